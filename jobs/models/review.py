from django.conf import settings
from django.db import models

from synthweb.secrecy import EncryptedField

from .base import Entity
from .project import Project
from .run import Run


class Review(Entity):
    """A named person's decision, bound to the hashes of what they saw. It outlives the run."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="reviews")
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="review")
    reviewer = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    approved = models.BooleanField()
    own_work = models.BooleanField()
    # Reasons are encrypted, since people quote the evidence in them.
    reason = EncryptedField(default=str)
    override_reason = EncryptedField(default=str)
    overridden = EncryptedField(default=list)
    files_hash = models.CharField(max_length=64)
    evidence_hash = models.CharField(max_length=64)
    policy_hash = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"{'Approved' if self.approved else 'Rejected'} by {self.reviewer}"


class Comment(Entity):
    run = models.ForeignKey(Run, models.CASCADE, related_name="comments")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = EncryptedField()

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return f"Comment by {self.author}"
