"""From a check to its answer: the only place where a researcher's request meets real rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...package.csv_format import as_text
from ...plan.nesting import as_category
from ...plan.summary import DesignRecord
from ...table import Table
from ..accounting import LEDGER_DELTA, rho_for
from ..noise import Curator
from .answers import Estimate, Result, Validated, Verified, figure
from .codebook import Codebook
from .framing import Framed
from .observed import validate_as_observed
from .pooled import SyntheticFile
from .requests import Check
from .validate import Z, validate
from .verify import verify


def answer_check(
    check: Check,
    result: Result,
    synthetic: SyntheticFile,
    design: DesignRecord,
    real: Framed,
    people: np.ndarray,
) -> Verified | Validated:
    """`people` numbers the person of each real row."""
    pooled = result.estimate_of(check.term)
    assert pooled
    sample = real.sample(check.term, result.levels, people)
    variance = synthetic.fit(result.levels).variances[result.estimates.index(pooled)]
    curator = Curator(rho_for(check.epsilon, LEDGER_DELTA))
    if check.is_verification:
        margin = Z * np.sqrt(variance * design.size_ratio)
        return verify(sample, *_claim(check, pooled, margin), pooled.parts, curator)
    like = synthetic.framed.sample(check.term, result.levels, synthetic.people)
    independent = (like.influence(like.fit()) ** 2).sum()
    design_effect = max(1, variance / independent) if independent else 1
    if check.is_formal:
        return validate(sample, like, curator, design_effect)
    cells = real.cells if real.question.kind == "mean" else []
    others = (real.sample(cell, {}, people) for cell in cells)
    return validate_as_observed(sample, others, check.epsilon, design_effect)


def as_in_package(kernel: Table, names: Iterable[str], codebook: Codebook) -> Table:
    """These columns, with their names and levels spelled as the package's CSV files spell them."""
    real_names, columns = {as_text(name): name for name in kernel.names}, []
    for name in names:
        column = kernel[real_names[name]]
        if quoted := {level[1:]: level for level in codebook[name].levels if level[0] == "'"}:
            column = as_category(column)
            column = replace(column, levels=tuple(quoted.get(v, v) for v in column.levels))
        columns.append(replace(column, name=name))
    return Table(columns)


def _claim(check: Check, pooled: Estimate, margin: float) -> tuple[float, float, str]:
    """The limits that the real estimate is said to lie within, and that claim in words."""
    assert pooled.estimate is not None
    if check.kind == "overlap":
        assert pooled.low is not None and pooled.high is not None
        low, high = pooled.low - margin, pooled.high + margin
        claim = f"“{check.term}” lies from {figure(low)} to {figure(high)}"
        return low, high, f"{claim}, where the real and synthetic intervals overlap"
    limit = check.threshold or 0
    if check.kind == "above" or (check.kind == "sign" and pooled.estimate >= 0):
        return limit, np.inf, f"“{check.term}” is above {limit:.15g}"
    return -np.inf, limit, f"“{check.term}” is below {limit:.15g}"
