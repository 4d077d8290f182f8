from functools import cached_property
from typing import Any, Literal

from django.conf import settings
from django.db import models
from django.urls import reverse

from synthweb.engine.account import Account, Question
from synthweb.engine.prepare.recipe import Recipe
from synthweb.engine.prepare.report import RecipeReport
from synthweb.engine.profile import Profile
from synthweb.engine.profile.preview import Preview
from synthweb.engine.spec.reading import Reading
from synthweb.engine.table import Table, load_table

from ..states import JobState
from ..work.names import ACCOUNT, KERNEL, PREVIEW, PROFILE, RECIPE_REPORT
from .base import Entity
from .blob import Folder
from .project import Population, Project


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
    # The reader has a question for the steward, or a step of the recipe was refused.
    unsettled = models.BooleanField(default=False)
    keep_until = models.DateField(null=True, blank=True)

    class Meta:
        ordering = ["-created_at"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    def with_relatives(self, relation: Literal["sources", "derived"]) -> list["Dataset"]:
        """Itself, and then every dataset that the relation reaches, however indirectly."""
        found = [self]
        for each in found:
            relatives = getattr(each, relation).select_related("population")
            found += [relative for relative in relatives if relative not in found]
        return found

    def populations(self) -> list[Population]:
        """Its own and those of all that it was built from, in the order in which to lock them."""
        found = {each.population for each in self.with_relatives("sources")}
        return sorted(found, key=lambda each: each.pk)

    @property
    def blobs(self) -> Folder:
        return Folder(self.pk, self.pk)

    @property
    def is_ready(self) -> bool:
        return self.status == "ready"

    @property
    def status(self) -> str:
        if self.job is None or self.job.state != JobState.DONE:
            return self.job.state if self.job else JobState.FAILED
        return "needs attention" if self.unsettled else "ready"

    @cached_property
    def profile(self) -> Profile:
        return self.blobs.load(PROFILE, Profile)

    @property
    def reading(self) -> Reading:
        """The steward's corrections to how the upload is read."""
        return Reading.model_validate(self._parameters.get("reading", {}))

    @cached_property
    def account(self) -> Account | None:
        """The reader's account of the last time that the upload could be read."""
        return self.blobs.load(ACCOUNT, Account) if ACCOUNT in self.blobs else None

    @property
    def questions(self) -> tuple[Question, ...]:
        return self.account.questions if self.account else ()

    @property
    def recipe(self) -> Recipe | None:
        stored = self._parameters.get("recipe")
        return Recipe.model_validate(stored) if stored else None

    @property
    def recipe_tables(self) -> dict[str, "Dataset"]:
        """The dataset that stands behind each of the recipe's tables."""
        sources = {str(source.pk): source for source in self.sources.select_related("job")}
        names = self._parameters["recipe"]["tables"]
        return dict(zip(names, map(sources.__getitem__, self._parameters["sources"]), strict=True))

    @cached_property
    def recipe_report(self) -> RecipeReport | None:
        return self.blobs.load(RECIPE_REPORT, RecipeReport) if RECIPE_REPORT in self.blobs else None

    @property
    def built(self) -> RecipeReport | None:
        """The report, once it is that of the present recipe."""
        return self.recipe_report if self.job and self.job.state == JobState.DONE else None

    @cached_property
    def preview(self) -> Preview | None:
        return self.blobs.load(PREVIEW, Preview) if PREVIEW in self.blobs else None

    def load_kernel(self) -> Table:
        with self.blobs.read(KERNEL) as stream:
            return load_table(stream)

    @property
    def _parameters(self) -> dict[str, Any]:
        return self.job.parameters if self.job else {}
