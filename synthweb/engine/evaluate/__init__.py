"""How useful and how risky a set of synthetic files is. Everything here is confidential.

Pages import the records and the checks, so the measures are imported only when they are run.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..spec.evidence import Analysis
from .propose import evidence_problems, propose_evidence
from .report import LaterAnalyses, Report

if TYPE_CHECKING:
    from ..pipeline.run import Run

__all__ = ["Report", "analyse_run", "evaluate_run", "evidence_problems", "propose_evidence"]


def evaluate_run(run: "Run", progress: Callable[[float], None]) -> Report:
    """All the evidence about a run. Its overview is saved in the run's store."""
    from .assess import assess_run

    return assess_run(run, progress)


def analyse_run(
    run: "Run", analyses: Sequence[Analysis], progress: Callable[[float], None]
) -> LaterAnalyses:
    """Real against synthetic results of further analyses."""
    from .assess import assess_analyses

    return assess_analyses(run, analyses, progress)
