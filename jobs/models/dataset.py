from functools import cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.urls import reverse

from ..states import JobState
from ..work.names import PROFILE
from .base import Entity
from .blob import Folder
from .project import Population, Project

if TYPE_CHECKING:
    from synthweb.engine.profile import Profile


class Dataset(Entity):
    """A confidential table. Destroying it deletes every row that cascades from it."""

    project = models.ForeignKey(Project, models.PROTECT, related_name="datasets")
    population = models.ForeignKey(Population, models.PROTECT, related_name="datasets")
    name = models.CharField(max_length=200)
    filename = models.CharField(max_length=255, blank=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # The latest job that reads or builds the table.
    job = models.ForeignKey("Job", models.SET_NULL, null=True, related_name="+")
    # What it was built from. Destroying any of those destroys this too.
    sources = models.ManyToManyField("self", symmetrical=False, related_name="derived")
    rows = models.BigIntegerField(null=True)
    columns = models.IntegerField(null=True)
    keep_until = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def blobs(self) -> Folder:
        return Folder(self.pk, self.pk)

    @property
    def is_ready(self) -> bool:
        return self.job is not None and self.job.state == JobState.DONE

    @property
    def status(self) -> str:
        return "ready" if self.is_ready else self.job.state if self.job else JobState.FAILED

    @cached_property
    def profile(self) -> "Profile":
        from synthweb.engine.profile import Profile

        return self.blobs.load(PROFILE, Profile)
