"""Running one step."""

import sys
from functools import lru_cache

from threadpoolctl import ThreadpoolController

from ..evaluate import evaluate_run
from ..evaluate.assess import assess_part
from ..memory import reusing_memory
from ..package import write_files, write_package
from ..panel.nest import PanelNest, plan_panel
from ..privacy import steps as private
from .nest import Nest
from .planning import plan_run
from .run import REPORT, Run
from .steps import Progress, Stage


@lru_cache(1)
def _libraries(modules: int) -> ThreadpoolController:
    """Finding them takes longer than a small step, and only an import can load another."""
    return ThreadpoolController()


def run_step(name: str, run: Run, progress: Progress) -> None:
    """Steps share the cores, and one BLAS thread gives the same bytes on any number of them."""
    kind, _, number = name.partition("-")
    with _libraries(len(sys.modules)).limit(limits=1), reusing_memory():
        match kind:
            case _ if run.spec.privacy and kind in private.STEPS:
                private.run_private_step(run, kind, number)
            case "plan" if run.spec.panel.time:
                plan_panel(run)
            case "nest" | "control" if run.spec.panel.time:
                PanelNest(run, int(number), kind == "control", progress).make()
            case "plan":
                plan_run(run)
            case "nest" | "control":
                Nest(run, int(number), kind == "control", progress).make()
            case "evaluate":
                run.save(REPORT, evaluate_run(run, lambda done: progress(Stage.EVALUATE, done)))
            case "utility" | "risk" | "report":
                assess_part(run, kind, lambda done: progress(Stage.EVALUATE, done))
            case "files":
                write_files(run, int(number))
            case "package":
                write_package(run)
            case _:
                raise ValueError(f"There is no step {name}.")
