from django.db import models

from synthweb.engine.spec.evidence import Analysis

from .base import Entity
from .dataset import Dataset
from .job import Job
from .run import Run


class SavedAnalysis(Entity):
    """A model that researchers will fit. Every later run of the dataset is tried on it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="analyses")
    stored_analysis = models.JSONField()

    class Meta:
        ordering = ["created_at"]

    def __str__(self) -> str:
        return str(self.analysis)

    @property
    def analysis(self) -> Analysis:
        return Analysis.model_validate(self.stored_analysis)


class Refit(Entity):
    """The job that tries a finished run on the analyses that were saved after it began."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="refit")
    job = models.OneToOneField(Job, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Later analyses of {self.run}"
