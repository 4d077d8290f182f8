"""The states of jobs, steps and releases, and the one table of legal moves."""

from typing import Any

from django.db.models import TextChoices


class Refused(Exception):
    """The state of things does not allow an action. The message is for the person who tried."""


class JobState(TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class StepState(TextChoices):
    WAITING = "waiting"
    READY = "ready"
    RUNNING = "running"
    DONE = "done"


class ReleaseState(TextChoices):
    CURRENT = "current"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"


ACTIVE = (JobState.QUEUED, JobState.RUNNING)

MOVES: dict[str, tuple[str, ...]] = {
    JobState.QUEUED: (JobState.RUNNING, JobState.CANCELLED),
    JobState.RUNNING: (JobState.DONE, JobState.FAILED, JobState.CANCELLED),
    JobState.FAILED: (JobState.QUEUED,),
    JobState.CANCELLED: (JobState.QUEUED,),
    JobState.DONE: (),
    ReleaseState.CURRENT: (ReleaseState.SUPERSEDED, ReleaseState.WITHDRAWN),
    ReleaseState.SUPERSEDED: (ReleaseState.WITHDRAWN,),
    ReleaseState.WITHDRAWN: (),
}


def move(subject: Any, state: str, **changes: Any) -> None:
    """Save a job or a release in a new state. The caller holds the lock on its row."""
    if state not in MOVES[subject.state]:
        noun = subject._meta.verbose_name
        raise Refused(f"This {noun} is {subject.state}, so it cannot be {state}.")
    changes["state"] = state
    for name, value in changes.items():
        setattr(subject, name, value)
    subject.save(update_fields=changes)
