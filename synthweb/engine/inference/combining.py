"""The combining rules. A release's design record names the one that applies."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from ..errors import InputError
from ..plan.summary import DesignRecord
from ..spec import Design

Numbers = Sequence[float] | np.ndarray

NOT_POSITIVE = "The rule's variance was not positive, so its conservative form was used."
ONE_FILE = "One file cannot show the variance between files, so there is no interval."
ONE_IMPUTATION = "Missing values were imputed only once, so the interval omits imputation error."
REPLACED = "One partly changed file cannot show the error that changing it added."
ONE_SYNTHESIS = "With one synthesis of each imputation Rubin's rule was used; it is conservative."


@dataclass(frozen=True)
class Pooled:
    """An estimate with its 95% interval. `note` says why a fallback was needed.

    A figure that cannot be had is NaN, and `df` is infinite for a normal interval.
    """

    estimate: float
    se: float
    df: float
    low: float
    high: float
    note: str = ""

    @property
    def fallback(self) -> bool:
        return bool(self.note)


class Total(NamedTuple):
    variance: float
    df: float
    note: str = ""


def combine(
    estimates: Numbers,
    variances: Numbers,
    design: DesignRecord,
    complete_df: float = math.inf,
    *,
    clustered: bool = False,
) -> Pooled:
    """Pool one estimate and its usual variance from each file, in imputation-major order.

    `complete_df` is the degrees of freedom that the estimate has in one file. The rules assume
    many; with `clustered` there may be few, and the result is given no more than that.
    """
    files = design.imputations * design.syntheses
    q, u = np.asarray(estimates, float).ravel(), np.asarray(variances, float).ravel()
    if len(q) != files or len(u) != files:
        raise InputError(f"This design needs an estimate and a variance from all {files} files.")
    failed = int((~np.isfinite(q + u)).sum())
    if failed:
        note = f"It could not be estimated in {failed} of {files} files, so it was not pooled."
        return Pooled(math.nan, math.nan, math.nan, math.nan, math.nan, note)
    nests = q.reshape(design.imputations, design.syntheses)
    total = _total(nests, float(u.mean()), design, complete_df)
    if clustered:
        total = total._replace(df=min(total.df, complete_df))
    if design.imputed_once and not total.note:
        total = total._replace(note=ONE_IMPUTATION)
    return _interval(float(q.mean()), total)


def _total(nests: np.ndarray, ubar: float, design: DesignRecord, complete_df: float) -> Total:
    q, ratio = nests.ravel(), design.size_ratio
    if design.rule == "single":
        changed = design.design in (Design.SELECTIVE, Design.SWAP)
        return Total(design.inflation * ubar, complete_df, REPLACED if changed else "")
    if design.rule == "simple":
        return Total(simple_variance(ubar, len(q), ratio), complete_df)
    if len(q) == 1:
        return Total(math.nan, math.nan, ONE_FILE)
    ubar *= ratio
    if design.rule == "partial":
        return partial_rule(q, ubar, complete_df)
    if design.rule == "rubin":
        return rubin_rule(q, ubar, complete_df)
    if design.imputations == 1:
        return partial_rule(q, ubar, complete_df)._replace(note=ONE_IMPUTATION)
    if design.syntheses == 1:
        return rubin_rule(q, ubar, complete_df)._replace(note=ONE_SYNTHESIS)
    return nested_rule(nests, ubar, complete_df)


def rubin_rule(q: np.ndarray, ubar: float, complete_df: float) -> Total:
    """Rubin (1987), with the small-sample degrees of freedom of Barnard and Rubin (1999)."""
    m, v = len(q), complete_df
    added = (1 + 1 / m) * _variance(q)
    if added == 0:
        return Total(ubar, v)
    missing = added / (ubar + added)
    inverse_df = missing**2 / (m - 1)
    if math.isfinite(v) and missing < 1:
        inverse_df += (v + 3) / (v * (v + 1) * (1 - missing))
    return Total(ubar + added, 1 / inverse_df)


def partial_rule(q: np.ndarray, ubar: float, complete_df: float) -> Total:
    """Reiter (2003)."""
    m, b = len(q), _variance(q)
    if b == 0:
        return Total(ubar, complete_df)
    return Total(ubar + b / m, (m - 1) * (1 + m * ubar / b) ** 2)


def nested_rule(nests: np.ndarray, ubar: float, complete_df: float) -> Total:
    """Reiter (2004), for imputations in rows and their syntheses in columns."""
    m, r = nests.shape
    between = (1 + 1 / m) * _variance(nests.mean(axis=1))
    within = float(np.mean([_variance(nest) for nest in nests])) / r
    if between == 0 and within == 0:
        return Total(ubar, complete_df)
    total = ubar + between - within
    if total <= 0:
        df = (m - 1) * (1 + ubar / between) ** 2 if between else complete_df
        return Total(ubar + between, df, NOT_POSITIVE)
    df = total**2 / (between**2 / (m - 1) + within**2 / (m * (r - 1)))
    return Total(total, max(m - 1, df))


def simple_variance(ubar: float, files: int, ratio: float) -> float:
    """Raab, Nowok and Dibben (2018), for wholly synthesised variables."""
    return ubar * (ratio + 1 / files)


def _variance(values: np.ndarray) -> float:
    # Equal values must give exactly zero, which subtracting their mean does not promise.
    return float(np.var(values - values[0], ddof=1))


def _interval(estimate: float, total: Total) -> Pooled:
    se = math.sqrt(total.variance)
    margin = se * float(ndtri(0.975) if math.isinf(total.df) else stdtrit(total.df, 0.975))
    return Pooled(estimate, se, float(total.df), estimate - margin, estimate + margin, total.note)
