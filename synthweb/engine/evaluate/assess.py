"""From a study to its report."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..pipeline.run import REPORT, Run
from ..record import Record
from ..spec.evidence import Analysis, Policy
from .checks import Check
from .fitness import grade_fitness
from .panel.figures import PanelFigures
from .panel.measure import measure_panel
from .report import OVERVIEW, LaterAnalyses, Report, Risk, Utility
from .risk.identifiers import check_identifiers
from .risk.measure import measure_risk
from .study import Study
from .study.of_run import real_identifiers, study_of_run
from .utility.alternatives import compare_alternatives
from .utility.analyses import compare_analysis
from .utility.figures import Alternative, Breach
from .utility.measure import measure_utility

UTILITY, RISK = "evidence/utility.json", "evidence/risk.json"


class _UtilityPart(Record):
    """All of a report that does not wait for the attacks."""

    rows: int
    files: int
    groups: tuple[str, ...]
    policy: Policy
    utility: Utility
    alternatives: tuple[Alternative, ...]


def assess(
    study: Study,
    identifiers: Check,
    breaches: Iterable[Breach] = (),
    notes: Iterable[str] = (),
    progress: Callable[[float], None] = lambda done: None,
    more: Sequence[Check] = (),
) -> Report:
    """`more` are checks of the catalogue that were measured elsewhere."""
    # A figure that does not exist, such as the mean of nobody, is NaN until it is stored as None.
    with np.errstate(all="ignore"):
        panel, of_panel = measure_panel(study) if study.panel.time else (None, [])
        more = [*more, *of_panel]
        part = _utility_part(study, list(breaches), more, lambda done: progress(0.45 * done))
        risk = measure_risk(study, [identifiers, *more], lambda done: progress(0.45 + 0.5 * done))
    return Report.model_validate_json(_report(part, risk, panel, notes).model_dump_json())


def _utility_part(
    study: Study, breaches: list[Breach], more: Sequence[Check], progress: Callable[[float], None]
) -> _UtilityPart:
    utility = measure_utility(study, breaches, more, progress)
    return _UtilityPart(
        rows=study.real.rows,
        files=len(study.files),
        groups=study.groups,
        policy=study.evidence.policy,
        utility=utility,
        alternatives=compare_alternatives(study, utility),
    )


def _report(
    part: _UtilityPart, risk: Risk, panel: PanelFigures | None = None, notes: Iterable[str] = ()
) -> Report:
    alternatives = list(part.alternatives)
    if risk.at_risk:
        alternatives[0] = alternatives[0].model_copy(
            update={"at_risk_unchanged": risk.at_risk.exact}
        )
    return Report(
        **dict(part, alternatives=alternatives),
        notes=tuple(notes),
        risk=risk,
        panel=panel,
        fitness=grade_fitness(part.utility),
    )


def assess_run(run: Run, progress: Callable[[float], None]) -> Report:
    study = study_of_run(run)
    report = assess(study, _identifiers(run, study), _breaches(run), (), progress)
    run.save(OVERVIEW, report.overview)
    progress(1)
    return report


def assess_part(run: Run, part: str, progress: Callable[[float], None]) -> None:
    """The same report in three steps, of which utility and risk can run side by side."""
    if part == "report":
        report = _report(run.load(UTILITY, _UtilityPart), run.load(RISK, Risk))
        run.save(REPORT, report)
        run.save(OVERVIEW, report.overview)
        return
    study = study_of_run(run)
    with np.errstate(all="ignore"):
        if part == "utility":
            run.save(UTILITY, _utility_part(study, _breaches(run), [], progress))
        else:
            run.save(RISK, measure_risk(study, [_identifiers(run, study)], progress))


def _identifiers(run: Run, study: Study) -> Check:
    return check_identifiers(real_identifiers(run), (file.table for file in study.files))


def _breaches(run: Run) -> list[Breach]:
    logs = run.logs()
    return [
        Breach(
            rule=finding.text,
            declared=finding.declared,
            real=finding.real_breaches,
            synthetic=sum(sum(log.breaches[position : position + 1]) for log in logs),
        )
        for position, finding in enumerate(run.summary.findings)
    ]


def assess_analyses(
    run: Run, analyses: Sequence[Analysis], progress: Callable[[float], None]
) -> LaterAnalyses:
    study, results = study_of_run(run), []
    for analysis in analyses:
        with np.errstate(all="ignore"):
            results.append(compare_analysis(study, analysis))
        progress(len(results) / len(analyses))
    return LaterAnalyses(results=results)
