from functools import cached_property

from django.db import models
from django.urls import reverse

from synthweb.engine.plan.summary import PlanSummary
from synthweb.engine.spec import Spec

from ..states import JobState
from ..work.names import SUMMARY
from .base import Entity
from .blob import Folder
from .configuration import Configuration
from .dataset import Dataset
from .job import Job


class RunQuerySet(models.QuerySet["Run"]):
    def in_full(self) -> "RunQuerySet":
        return self.select_related("dataset__project", "job__created_by", "review__release")

    def awaiting_review(self) -> "RunQuerySet":
        return self.filter(job__state=JobState.DONE, review=None)


class Run(Entity):
    """One synthesis of a dataset. Its job holds the frozen spec, the seed and every output."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="runs")
    configuration = models.ForeignKey(Configuration, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    number = models.IntegerField()
    name = models.CharField(max_length=120)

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
