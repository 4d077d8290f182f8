"""The steward's saved analyses, on the real data and pooled over the synthetic files."""

import math

from ...errors import InputError
from ...inference.combining import Pooled
from ...inference.pooling import pool_coded
from ...inference.terms import INTERCEPT, Terms, code_terms
from ...spec.evidence import Analysis
from ..checks import Check, counted
from ..study import Study
from .figures import AnalysisResult, Coefficient, Interval

LARGE_MISS = 0.25


def measure_analyses(study: Study) -> tuple[list[AnalysisResult], Check | None]:
    results = [compare_analysis(study, analysis) for analysis in study.evidence.analyses or ()]
    clear = [(result, c) for result in results for c in significant_coefficients(result)]
    if not clear:
        return results, None
    misled = [(result, c) for result, c in clear if c.misleading]
    finding = f"{len(clear) - len(misled)} of {len(clear)} significant coefficients held up."
    columns: tuple[str, ...] = ()
    if misled:
        result, coefficient = misled[0]
        columns = (result.analysis.outcome,)
        finding += f" One that did not is “{coefficient.term}” for “{columns[0]}”."
    # One miss among very few coefficients says little about the release.
    return results, counted("analyses", len(misled) / max(len(clear), 4), finding, columns)


def significant_coefficients(result: AnalysisResult) -> list[Coefficient]:
    return [
        coefficient
        for coefficient in result.coefficients
        if coefficient.term != INTERCEPT and _significant(coefficient.real)
    ]


def compare_analysis(study: Study, analysis: Analysis) -> AnalysisResult:
    imputations = len(study.completed)
    rule = "rubin" if imputations > 1 else "single"
    real_design = study.design.model_copy(
        update={
            "rule": rule,
            "imputations": imputations,
            "syntheses": 1,
            "size_ratio": 1,
            "inflation": 1,
        }
    )
    try:
        terms = _shared_levels(study, analysis)
        real = pool_coded(terms, (sample.table for sample in study.completed), real_design)
        synthetic = pool_coded(terms, (file.table for file in study.files), study.design)
    except InputError as error:
        return AnalysisResult(analysis=analysis, problem=str(error))
    coefficients = [compare_coefficient(name, real[name], synthetic[name]) for name in real]
    return AnalysisResult(analysis=analysis, coefficients=coefficients)


def _shared_levels(study: Study, analysis: Analysis) -> Terms:
    """The levels that the files have, with the commonest as reference so that it is well known."""
    file = next(iter(study.files)).table
    terms = code_terms(analysis, [study.real.table])
    released = code_terms(analysis, [file]).levels
    levels = dict(terms.levels)
    for name in (name for name in analysis.terms if name in levels):
        codes, spellings = study.real.table[name].factorize()
        shared = [level for level in levels[name] if level in released.get(name, ())]
        top = max(shared, key=lambda level: (codes == spellings.index(level)).sum(), default="")
        levels[name] = (top, *(level for level in shared if level != top))
    return Terms(analysis, levels)


def compare_coefficient(term: str, real: Pooled, synthetic: Pooled) -> Coefficient:
    """Interval overlap (Karr et al. 2006), and agreement in sign and significance."""
    ours, theirs = (
        Interval(estimate=p.estimate, low=p.low, high=p.high) for p in (real, synthetic)
    )
    overlap, agreement, misleading = None, "Not estimated", False
    if math.isfinite(real.se + synthetic.se) and min(real.se, synthetic.se) > 0:
        shared = min(real.high, synthetic.high) - max(real.low, synthetic.low)
        overlap = (shared / (real.high - real.low) + shared / (synthetic.high - synthetic.low)) / 2
        same_sign = real.estimate * synthetic.estimate > 0
        agreement = {
            (True, True): ("Worst", "Best"),
            (False, False): ("Neutral", "Best"),
            (True, False): ("II-", "II+"),
            (False, True): ("I-", "I+"),
        }[_significant(ours), _significant(theirs)][same_sign]
        missed = abs(synthetic.estimate - real.estimate) > LARGE_MISS * abs(real.estimate)
        misleading = agreement == "Worst" or (missed and overlap < 0)
    return Coefficient(
        term=term,
        real=ours,
        synthetic=theirs,
        overlap=overlap,
        agreement=agreement,
        misleading=misleading,
        note=synthetic.note,
    )


def _significant(interval: Interval) -> bool:
    return (
        interval.low is not None and interval.high is not None and interval.low * interval.high > 0
    )
