"""One step of a run."""

from typing import Any

from synthweb.engine.pipeline.execute import run_step
from synthweb.engine.pipeline.run import Run
from synthweb.engine.pipeline.steps import Progress
from synthweb.engine.pipeline.store import Store
from synthweb.engine.spec import Spec


def work(step: str, store: Store, parameters: dict[str, Any], progress: Progress) -> None:
    spec = Spec.model_validate(parameters["spec"])
    run_step(step, Run(spec, parameters["seed"], store), progress)
