from functools import cached_property
from typing import TYPE_CHECKING

from django.db import models
from django.urls import reverse

from synthweb.engine.plan.summary import Event, NestLog, PlanSummary
from synthweb.engine.profile import Profile
from synthweb.engine.spec import Spec

from ..states import JobState
from ..storage import open_file
from ..work.names import PROFILE, SUMMARY
from .base import Entity
from .blob import Folder
from .configuration import Configuration
from .dataset import Dataset
from .job import Job

if TYPE_CHECKING:
    from .release import Release


class RunQuerySet(models.QuerySet["Run"]):
    def in_full(self) -> "RunQuerySet":
        return self.select_related("dataset__project", "job__created_by", "review__release")

    def listed(self) -> "RunQuerySet":
        """Without what is encrypted, which a list never shows."""
        secret = ("reason", "override_reason", "overridden", "release__withdrawal_reason")
        hidden = ("job__parameters", "job__problems", *(f"review__{name}" for name in secret))
        return self.in_full().defer(*hidden)

    def awaiting_review(self) -> "RunQuerySet":
        return self.filter(job__state=JobState.DONE, review=None)


class Run(Entity):
    """One synthesis of a dataset. Its job holds the frozen spec, the seed and every output."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    number = models.IntegerField()
    name = models.CharField(max_length=120)
    # The verdicts when it finished, so that a list of runs opens no file.
    utility = models.CharField(max_length=10, blank=True)
    risk = models.CharField(max_length=10, blank=True)
    review_requested_at = models.DateTimeField(null=True)

    objects = RunQuerySet.as_manager()

    class Meta:
        ordering = ["-created_at"]
        constraints = [models.UniqueConstraint(fields=["dataset", "number"], name="run_number")]

    def __str__(self) -> str:
        return f"Run {self.number} of {self.dataset}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def blobs(self) -> Folder:
        return Folder(self.job_id, self.dataset_id)

    @cached_property
    def spec(self) -> Spec:
        return Spec.model_validate(self.job.parameters["spec"])

    @cached_property
    def summary(self) -> PlanSummary:
        return self.blobs.load(SUMMARY, PlanSummary)

    @cached_property
    def profile(self) -> Profile:
        """As it was for this run. The dataset may have been read again since."""
        return self.blobs.load(PROFILE, Profile)

    def logs(self) -> list[NestLog]:
        nests = range(1, self.summary.design.imputations + 1)
        names = [f"{nest}/log.json" for nest in nests]
        files = self.blobs.files("main/")
        logs = []
        for file in (files[name] for name in names if name in files):
            with open_file(file) as stream:
                logs.append(NestLog.model_validate_json(stream.read()))
        return logs

    def events(self) -> list[Event]:
        """The automatic decisions. Nests decide much alike, so one speaks for a column."""
        of_nests: dict[object, Event] = {}
        for event in (event for log in self.logs() for event in log.events):
            of_nests.setdefault((event.kind, event.column or event.text), event)
        return [*self.summary.events, *of_nests.values()]

    @property
    def release(self) -> "Release | None":
        return getattr(self.review, "release", None) if self.is_decided else None

    @property
    def time_taken(self) -> str:
        start = self.job.created_at
        seconds = round(((self.job.finished_at or start) - start).total_seconds())
        return f"{seconds} s" if seconds < 120 else f"{round(seconds / 60):,} min"

    @property
    def is_finished(self) -> bool:
        return self.job.state == JobState.DONE

    @property
    def is_decided(self) -> bool:
        return hasattr(self, "review")

    @property
    def status(self) -> str:
        if self.is_decided:
            return "approved" if self.review.approved else "rejected"
        return "awaiting review" if self.is_finished else self.job.state
