"""The steps of a run and their order. The queue and the command line run the same ones."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from ..spec import Spec


class Stage(StrEnum):
    PLAN = "plan"
    IMPUTE = "impute"
    SYNTHESISE = "synthesise"
    CONTROL = "control"
    EVALUATE = "evaluate"
    PACKAGE = "package"


# Called with the stage that a step has reached and the share of that step that is done.
Progress = Callable[[Stage, float], None]


@dataclass(frozen=True)
class Step:
    """`cost` is the step's rough share of the work, for progress bars and time estimates."""

    name: str
    stage: Stage
    needs: tuple[str, ...]
    cost: float


def steps_for(spec: Spec) -> list[Step]:
    """Every step, each after those that it needs."""
    if spec.privacy:
        return _private_steps(spec)
    numbers = range(1, spec.file_counts[0] + 1)
    nests = [Step(f"nest-{number}", Stage.IMPUTE, ("plan",), 1) for number in numbers]
    controls = [
        Step(f"control-{number}", Stage.CONTROL, ("plan",), 0.9)
        for number in numbers
        if spec.evidence.control
    ]
    made = tuple(step.name for step in nests)
    controlled = tuple(step.name for step in controls)
    evidence = [
        Step("risk", Stage.EVALUATE, made + controlled, 0.2 * len(nests)),
        Step("utility", Stage.EVALUATE, made, 0.15 * len(nests)),
        Step("report", Stage.EVALUATE, ("risk", "utility"), 0.01 * len(nests)),
    ]
    if spec.panel.time:
        # A panel's utility and risk come from the same measures.
        evidence = [Step("evaluate", Stage.EVALUATE, made + controlled, 0.6 * len(nests))]
    # These come last because, being small, they keep every worker busy to the end.
    files = [Step(f"files-{number}", Stage.PACKAGE, (f"nest-{number}",), 0.1) for number in numbers]
    last = (evidence[-1].name, *(step.name for step in files))
    return [
        Step("plan", Stage.PLAN, (), 0.4),
        *nests,
        *controls,
        *evidence,
        *files,
        Step("package", Stage.PACKAGE, last, 0.03 * len(nests)),
    ]


def _private_steps(spec: Spec) -> list[Step]:
    files = spec.syntheses
    measures = [Step(f"measure-{n + 1}", Stage.SYNTHESISE, ("plan",), 1) for n in range(files)]
    made = [Step("draw", Stage.SYNTHESISE, tuple(step.name for step in measures), files)]
    if spec.evidence.control:
        made.append(Step("control", Stage.CONTROL, ("plan",), 2 * files))
    return [
        Step("plan", Stage.PLAN, (), 0.4),
        *measures,
        *made,
        Step("evaluate", Stage.EVALUATE, tuple(step.name for step in made), 2 * files),
        Step("package", Stage.PACKAGE, ("evaluate",), 0.2 * files),
    ]
