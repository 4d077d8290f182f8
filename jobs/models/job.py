from django.conf import settings
from django.db import models

from synthweb.secrecy import EncryptedField

from ..states import ACTIVE, JobState, StepState
from .base import Entity
from .blob import Folder
from .dataset import Dataset


class Job(Entity):
    """Work for the workers. Its folder holds its inputs and what its finished steps wrote."""

    # A job that reads only released files has none, and outlives any destruction.
    dataset = models.ForeignKey(Dataset, models.CASCADE, null=True, related_name="jobs")
    kind = models.CharField(max_length=30)
    parameters = EncryptedField(default=dict)
    state = models.CharField(max_length=20, choices=JobState, default=JobState.QUEUED)
    # Why it failed: the fields of a Problem for each thing to put right.
    problems = EncryptedField(default=list)
    # Failed for a reason outside its inputs, so that trying again may help.
    resumable = models.BooleanField(default=True)
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # Workers take turns at the smallest job and the one that is due first. A larger is due later.
    cells = models.BigIntegerField(default=0)
    due_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"{self.kind} job"

    @property
    def blobs(self) -> Folder:
        return Folder(self.pk, self.dataset_id)

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE


class Step(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="steps")
    name = models.CharField(max_length=60)
    stage = models.CharField(max_length=30)
    needs = models.JSONField(default=list)
    cost = models.FloatField()
    state = models.CharField(
        max_length=20, choices=StepState, default=StepState.WAITING, db_index=True
    )
    # Rises with each claim. Only the worker that holds the latest attempt may publish.
    attempt = models.IntegerField(default=0)
    # Attempts that ended with a dead worker or engine, since the job was last started.
    losses = models.IntegerField(default=0)
    leased_until = models.DateTimeField(null=True)
    announced_at = models.DateTimeField(null=True)
    activity = models.CharField(max_length=30, blank=True)
    share_done = models.FloatField(default=0)
    seconds = models.FloatField(default=0)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["job", "name"], name="step_name")]

    def __str__(self) -> str:
        return self.name
