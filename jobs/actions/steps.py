"""A step's life on a worker. Every write is conditional on still holding the latest attempt."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Expression, F, QuerySet
from django.db.models.functions import Now
from django.utils import timezone
from django.utils.module_loading import import_string

from synthweb.celery import count_messages

from ..kinds import KINDS
from ..models import Dataset, Job, Step
from ..states import JobState, StepState, move
from ..storage import StoredFile
from .jobs import announce, halt, offer_steps, record_event

MOST_LOSSES = 3
WORKER_LOST = (
    f"The worker stopped {MOST_LOSSES} times during the same step. Ask your operator to check "
    "the workers, and then resume."
)


def claim_next(*, smallest: bool = False) -> Step | None:
    """The first ready step of the job that is due first, or else of the smallest."""
    order = ("job__cells",) * smallest + ("job__due_at", "pk")
    ready = Step.objects.filter(state=StepState.READY).select_related("job")
    while step := ready.order_by(*order).first():
        with transaction.atomic():
            job = _lock_job(step)
            claimed = ready.filter(pk=step.pk, attempt=step.attempt).update(
                state=StepState.RUNNING, attempt=step.attempt + 1, leased_until=_lease()
            )
            if job and claimed:
                if job.state == JobState.QUEUED:
                    move(job, JobState.RUNNING)
                step.attempt += 1
                return step
    return None


def heartbeat(step: Step) -> bool:
    """Renew the lease and save the progress. False once the step is no longer this worker's."""
    progress = {"activity": step.activity, "share_done": step.share_done, "seconds": step.seconds}
    return bool(_held(step).update(leased_until=_lease(), **progress))


@transaction.atomic
def publish(step: Step, files: Mapping[str, StoredFile]) -> bool:
    """All of the step's output appears at once, or none of it does."""
    # A kind's `finish` may change the dataset, whose lock comes before the job's.
    if dataset := step.job.dataset_id:
        Dataset.objects.select_for_update(no_key=True).filter(pk=dataset).first()
    job = _lock_job(step)
    done = {"state": StepState.DONE, "share_done": 1, "seconds": step.seconds, "activity": ""}
    if not job or not _held(step).update(**done):
        return False
    job.blobs.link(files)
    if job.steps.exclude(state=StepState.DONE).exists():
        offer_steps(job)
    else:
        move(job, JobState.DONE, finished_at=timezone.now())
        import_string(KINDS[job.kind].finish)(job)
        record_event(None, "job.finished", job)
    return True


@transaction.atomic
def fail(step: Step, problems: list[dict[str, Any]], *, resumable: bool) -> None:
    job = _lock_job(step)
    if job and _held(step).exists():
        halt(job, JobState.FAILED, problems=problems, resumable=resumable)
        record_event(None, "job.failed", job, step=step.name)


def lose(step: Step, message: str) -> None:
    """The attempt died. Try again a bounded number of times, and then fail with `message`."""
    if _held(step).filter(losses__gte=MOST_LOSSES - 1).exists():
        fail(step, [{"message": message}], resumable=True)
    else:
        hand_back(step, losses=F("losses") + 1)


def hand_back(step: Step, **changes: Any) -> None:
    fresh = {"share_done": 0, "seconds": 0, "activity": "", "announced_at": Now()}
    if _held(step).update(state=StepState.READY, **fresh, **changes):
        announce([step.pk])


def requeue_expired() -> None:
    for step in Step.objects.filter(state=StepState.RUNNING, leased_until__lt=Now()):
        lose(step, WORKER_LOST)


def announce_again() -> None:
    """Replace messages that may have been lost. A repeated one does no harm."""
    overdue = Now() - timedelta(seconds=settings.LEASE_SECONDS / 2)
    unclaimed = Step.objects.filter(state=StepState.READY, announced_at__lt=overdue)
    ids = list(unclaimed.values_list("pk", flat=True))
    # Any message wakes a worker for every step, so more would only pile up.
    if ids and not count_messages():
        Step.objects.filter(pk__in=ids).update(announced_at=Now())
        announce(ids)


def _held(step: Step) -> QuerySet[Step]:
    return Step.objects.filter(pk=step.pk, state=StepState.RUNNING, attempt=step.attempt)


def _lock_job(step: Step) -> Job | None:
    return Job.objects.select_for_update(no_key=True).filter(pk=step.job_id).first()


def _lease() -> Expression:
    """By the database's clock, which all hosts share."""
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)
