from django.db import models
from django.urls import reverse

from .base import Entity
from .project import Project


class Certificate(Entity):
    """All that is left of a destroyed dataset. It has the dataset's id."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="certificates")
    dataset_name = models.CharField(max_length=200)
    uploaded_at = models.DateTimeField()
    ordered_by = models.TextField()
    cause = models.TextField()
    runs = models.IntegerField()
    files = models.IntegerField()
    size = models.BigIntegerField()
    releases_kept = models.JSONField(default=list)
    audit_sequence = models.BigIntegerField()
    audit_hash = models.CharField(max_length=64)
    # The keys go at once. The encrypted files follow, and are tried again if storage is down.
    files_removed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return f"Certificate of destruction for {self.dataset_name}"

    def get_absolute_url(self) -> str:
        return reverse("certificate", args=[self.pk])
