from collections.abc import Collection

from django.conf import settings
from django.db import models
from django.urls import reverse

from synthweb.secrecy import EncryptedField

from ..states import ReleaseState
from .base import Entity
from .blob import Folder
from .project import Population, Project
from .review import Review


class Release(Entity):
    """An approved package. Its files never change, and it outlives its dataset."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="releases")
    population = models.ForeignKey(Population, models.PROTECT, related_name="releases")
    # The other populations whose people a recipe brought in.
    also_about = models.ManyToManyField(Population, related_name="+")
    review = models.OneToOneField(Review, models.PROTECT, related_name="release")
    number = models.IntegerField()
    title = models.TextField()
    # The engine's DesignRecord, as it stands in the package's manifest.
    design = models.JSONField()
    state = models.CharField(max_length=20, choices=ReleaseState, default=ReleaseState.CURRENT)
    successor = models.ForeignKey("self", models.PROTECT, null=True, related_name="predecessors")
    withdrawal_reason = EncryptedField(default=str)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="release_number")]

    def __str__(self) -> str:
        return f"Release {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.pk])

    @classmethod
    def about(cls, populations: Collection[Population]) -> models.QuerySet["Release"]:
        """Every release that has people of any of these."""
        joined = cls.objects.filter(also_about__in=populations)
        return cls.objects.filter(models.Q(population__in=populations) | models.Q(pk__in=joined))

    @property
    def blobs(self) -> Folder:
        return Folder(self.pk, None)

    @property
    def is_withdrawn(self) -> bool:
        return self.state == ReleaseState.WITHDRAWN

    @property
    def file_count(self) -> int:
        return self.design["imputations"] * self.design["syntheses"]

    def possible_successors(self) -> models.QuerySet["Release"]:
        later = Release.objects.filter(project=self.project_id, number__gt=self.number)
        return later.filter(state=ReleaseState.CURRENT)


class Grant(Entity):
    """A researcher's access to one release."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="grants")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="grants")
    accepted_at = models.DateTimeField(null=True)
    accepted_terms = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["release", "user"], name="one_grant_each")]

    def __str__(self) -> str:
        return f"{self.release} for {self.user.email}"
