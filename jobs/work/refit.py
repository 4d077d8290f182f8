"""Try a finished run on further analyses."""

from collections.abc import Callable
from typing import Any

from synthweb.engine.evaluate import analyse_run
from synthweb.engine.pipeline.run import Run
from synthweb.engine.pipeline.store import Store
from synthweb.engine.spec import Spec
from synthweb.engine.spec.evidence import Analysis

RESULTS = "evidence/later-analyses.json"


def work(
    step: str, store: Store, parameters: dict[str, Any], progress: Callable[[str, float], None]
) -> None:
    # Fitting draws nothing, so the run's seed need not be copied here.
    run = Run(Spec.model_validate(parameters["spec"]), 0, store)
    analyses = [Analysis.model_validate(analysis) for analysis in parameters["analyses"]]
    run.save(RESULTS, analyse_run(run, analyses, lambda done: progress(step, done)))
