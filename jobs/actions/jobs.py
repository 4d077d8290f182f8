"""Starting, cancelling and resuming jobs of any kind."""

import logging
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any, Protocol

from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from synthweb.accounts.models import User
from synthweb.celery import app

from .. import permissions
from ..models import Dataset, Job, Step
from ..states import JobState, Refused, StepState, move
from ..storage import StoredFile
from . import audit

# Some thirty times what a cell takes. Small jobs overtake a large one for that long, and then it
# has every other turn however many more arrive.
PATIENCE_SECONDS_PER_CELL = 1e-4

log = logging.getLogger("synthweb.queue")


class PlannedStep(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def stage(self) -> str: ...
    @property
    def needs(self) -> tuple[str, ...]: ...
    @property
    def cost(self) -> float: ...


@transaction.atomic
def start_job(
    *,
    actor: User,
    dataset: Dataset | None,
    kind: str,
    steps: Iterable[PlannedStep | str],
    parameters: Mapping[str, Any],
    inputs: Mapping[str, StoredFile],
    cells: int,
) -> Job:
    """For other actions, which check permission and audit. `cells` is the job's rough size.

    A step given as a plain name runs after the one before it.
    """
    job = Job.objects.create(
        dataset=dataset,
        kind=kind,
        parameters=parameters,
        created_by=actor,
        cells=cells,
        due_at=_due(cells),
    )
    job.blobs.link(inputs)
    rows: list[Step] = []
    for step in steps:
        if isinstance(step, str):
            needs = [row.name for row in rows[-1:]]
            rows.append(Step(job=job, name=step, stage=step, needs=needs, cost=1))
        else:
            rows.append(
                Step(job=job, name=step.name, stage=step.stage, needs=step.needs, cost=step.cost)
            )
    Step.objects.bulk_create(rows)
    offer_steps(job)
    return job


@transaction.atomic
def cancel_job(*, actor: User, job: Job) -> None:
    permissions.check_can_control(actor, job)
    job = job.locked()
    halt(job, JobState.CANCELLED)
    record_event(actor, "job.cancelled", job)


@transaction.atomic
def resume_job(*, actor: User, job: Job) -> None:
    """Finished steps are kept."""
    permissions.check_can_control(actor, job)
    job = job.locked()
    if not job.resumable:
        raise Refused("This job would fail in the same way again. Put its problems right instead.")
    move(job, JobState.QUEUED, problems=[], finished_at=None, due_at=_due(job.cells))
    job.steps.update(losses=0)
    offer_steps(job)
    record_event(actor, "job.resumed", job)


def halt(job: Job, state: JobState, **changes: Any) -> None:
    """A worker finds at its next heartbeat that its step is no longer running, and stops."""
    move(job, state, finished_at=timezone.now(), **changes)
    job.steps.exclude(state=StepState.DONE).update(
        state=StepState.WAITING, share_done=0, seconds=0, activity=""
    )


def offer_steps(job: Job) -> None:
    """Make ready each step that now has all it needs."""
    steps = list(Step.objects.filter(job=job))
    done = {step.name for step in steps if step.state == StepState.DONE}
    ids = [s.pk for s in steps if s.state == StepState.WAITING and done.issuperset(s.needs)]
    Step.objects.filter(pk__in=ids).update(state=StepState.READY, announced_at=Now())
    transaction.on_commit(lambda: announce(ids))


def announce(step_ids: Iterable[int]) -> None:
    try:
        for step_id in step_ids:
            app.send_task("work", args=[step_id])
    except Exception:
        log.warning("the broker took no message; the sweeper will send it again", exc_info=True)


def record_event(actor: User | None, action: str, job: Job, **details: Any) -> None:
    if job.dataset:
        audit.record(actor, action, job.dataset.project, subject_of(job), kind=job.kind, **details)


def subject_of(job: Job) -> Any:
    return getattr(job, "run", job.dataset)


def _due(cells: int) -> datetime:
    return timezone.now() + timedelta(seconds=cells * PATIENCE_SECONDS_PER_CELL)
