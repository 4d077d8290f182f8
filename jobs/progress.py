"""How far a job has come, by stage, and how long it still needs."""

from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from .models import Job, Step
from .states import JobState, StepState

STAGE_LABELS = {
    "simulate": "Simulating students",
    "read": "Reading and profiling the file",
    "prepare": "Following the recipe",
    "plan": "Finding the rules in the data",
    "impute": "Imputing and synthesising",
    "control": "Making the control for the risk checks",
    "synthesise": "Measuring with noise, and synthesising",
    "evaluate": "Measuring utility and risk",
    "package": "Writing the package",
}
# Before this share of the work is done, its pace says little.
ENOUGH_TO_ESTIMATE = 0.05
# Longer than a worker takes to start.
OVERDUE = timedelta(seconds=45)


@dataclass(frozen=True)
class Stage:
    label: str
    percent: int
    state: str


@dataclass(frozen=True)
class Progress:
    percent: int
    stages: list[Stage]
    seconds_left: float | None
    why_waiting: str = ""

    @property
    def time_left(self) -> str:
        if self.seconds_left is None:
            return "Estimating the time left"
        if self.seconds_left < 7.5:
            return "A few seconds left"
        if self.seconds_left < 90:
            return f"About {5 * round(self.seconds_left / 5)} seconds left"
        return f"About {round(self.seconds_left / 60)} minutes left"


def progress_of(job: Job) -> Progress:
    steps = list(job.steps.all())
    by_stage: dict[str, list[Step]] = {}
    for step in steps:
        by_stage.setdefault(step.stage, []).append(step)
    stages = [
        Stage(STAGE_LABELS.get(name, name.capitalize()), int(100 * _share(own)), _state(own))
        for name, own in by_stage.items()
    ]
    return Progress(int(100 * _share(steps)), stages, _seconds_left(job, steps), _why_waiting(job))


def _why_waiting(job: Job) -> str:
    if job.state != JobState.QUEUED:
        return ""
    if Step.objects.filter(state=StepState.RUNNING).exists():
        return "The workers are busy with other jobs."
    if timezone.now() > job.due_at + OVERDUE:
        return "No worker seems to be running. Tell your operator."
    return ""


def _share(steps: list[Step]) -> float:
    return sum(step.cost * step.share_done for step in steps) / sum(step.cost for step in steps)


def _state(steps: list[Step]) -> str:
    states = {step.state for step in steps}
    if states == {StepState.DONE}:
        return "done"
    return "running" if StepState.RUNNING in states else "waiting"


def _seconds_left(job: Job, steps: list[Step]) -> float | None:
    """From the time that workers have spent, so that queueing and pauses do not count."""
    done = _share(steps)
    if job.state != JobState.RUNNING or done < ENOUGH_TO_ESTIMATE:
        return None
    spent = sum(step.seconds for step in steps)
    workers = max(1, sum(step.state == StepState.RUNNING for step in steps))
    return spent * (1 - done) / done / workers
