"""The synthetic release beside what agencies do today: suppress small cells, or swap records."""

from dataclasses import dataclass

import numpy as np

from ...synthesize.swap import swap_partners
from ..risk.at_risk import Targets, risk_strata
from ..study import Sample, Study
from ..study.features import Feature
from .figures import FEWEST_ROWS, Alternative, SubgroupEffect, UtilityFigures
from .groups import SMALL_ICC, group_sums, icc
from .moments import Breakdown

MOST_OUTCOMES = 6
ICC_OUTCOMES = 2


@dataclass(frozen=True)
class _Figures:
    """Rows by subgroup, each outcome's mean in SDs by subgroup, and the leading outcomes' ICCs."""

    rows: np.ndarray
    means: np.ndarray
    iccs: np.ndarray


def compare_alternatives(study: Study, utility: UtilityFigures) -> list[Alternative]:
    """Synthesis comes first. Only the attacks can tell what it leaves unchanged."""
    if not (names := risk_strata(study)):
        return []
    real, limit = study.real, study.evidence.policy.suppress_below
    cells, targets = study.cells(names), Targets.among(study, real)
    shown = cells.people[cells.real] >= limit
    strata = " by ".join(names)
    before = _measured(study, real)
    imputed, synthetic = _pooled(study, utility)
    alternatives = [
        _effects(
            study,
            "Synthesis",
            "This release. Its figures are averaged over the files.",
            imputed,
            synthetic,
            None,
        ),
        _effects(
            study,
            "Suppression",
            f"Withhold each record whose cell of {strata} holds fewer than {limit}.",
            before,
            _measured(study, real.take(np.flatnonzero(shown))),
            int(shown[targets.rows].sum()),
        ),
    ]
    keys = [name for name in names if name not in study.groups] or list(names)
    swapped = _swapped(study, targets, keys)
    unchanged = int((targets.distances(real, swapped, targets.rows) == 0).sum())
    description = f"At-risk records trade their {', '.join(keys)} in random pairs."
    after = _measured(study, swapped)
    return [*alternatives, _effects(study, "Swapping", description, before, after, unchanged)]


def _swapped(study: Study, targets: Targets, keys: list[str]) -> Sample:
    real = study.real
    partners = swap_partners(targets.small[targets.strata.real], study.random("swap"))
    table = real.table.with_columns(real.table[name].take(partners) for name in keys)
    return Sample(table, real.variables, real.weight)


def _measured(study: Study, sample: Sample) -> _Figures:
    breakdown, outcomes = Breakdown(study), study.outcomes[:MOST_OUTCOMES]
    features = [Feature(name) for name in outcomes[:ICC_OUTCOMES]]
    means, iccs = np.full((len(outcomes), len(breakdown.parts)), np.nan), [np.nan] * len(features)
    if sample.rows and outcomes:
        means = breakdown.moments(sample, outcomes)[0]
        if study.groups:
            iccs = [icc(sums) for sums in group_sums(study, sample, features)[study.groups[-1]]]
    return _Figures(breakdown.rows(sample), means, np.array(iccs))


def _pooled(study: Study, utility: UtilityFigures) -> list[_Figures]:
    """The same figures for the imputed datasets and for the files, as measured already."""
    breakdown, outcomes = Breakdown(study), study.outcomes[:MOST_OUTCOMES]
    means = np.full((2, len(outcomes), len(breakdown.parts)), np.nan)
    for figure in (figure for figure in utility.moments if figure.column in outcomes):
        place = outcomes.index(figure.column), breakdown.parts.index((figure.by, figure.level))
        both = np.array([figure.real_mean, figure.synthetic_mean], float)
        means[:, *place] = both / study.variables[figure.column].sd
    iccs = np.full((2, len(outcomes[:ICC_OUTCOMES])), np.nan)
    # The innermost groups' outcomes come first.
    for column, found in enumerate(utility.icc[: iccs.shape[1]]):
        iccs[:, column] = np.array([found.real, found.synthetic], float)
    rows = breakdown.rows(study.real)
    ratios = np.concatenate([[1], *(_share_ratios(study, utility, n) for n in breakdown.columns)])
    return list(map(_Figures, (rows, rows * ratios * study.design.size_ratio), means, iccs))


def _share_ratios(study: Study, utility: UtilityFigures, name: str) -> np.ndarray:
    """Each subgroup's share of the files over its real share."""
    variable = study.variables[name]
    shares = np.zeros((2, len(variable.coarse)))
    for odds in (odds for odds in utility.odds if odds.column == name):
        level = variable.coarse.of_atom[variable.atoms.index(odds.level)]
        shares[:, level] += odds.real or 0, odds.synthetic or 0
    return np.where(shares[0] > 0, shares[1] / shares[0], 1)


def _effects(
    study: Study,
    name: str,
    description: str,
    before: _Figures,
    after: _Figures,
    unchanged: int | None,
) -> Alternative:
    rows, left = before.rows, after.rows
    shifts = np.nan_to_num(after.means - before.means)
    effects = [
        SubgroupEffect(
            by=by,
            level=level,
            rows=round(rows[i]),
            lost=1 - left[i] / rows[i],
            bias=max(shifts[:, i], key=abs, default=None) if left[i] else None,
        )
        for i, (by, level) in enumerate(Breakdown(study).parts)
        if by and rows[i] >= FEWEST_ROWS
    ]
    changes = (after.iccs - before.iccs) / np.maximum(before.iccs, SMALL_ICC)
    biases = [effect.bias for effect in effects if effect.bias is not None]
    return Alternative(
        name=name,
        description=description,
        rows_lost=max(0, round(rows[0] - left[0])),
        worst_bias=max(biases, key=abs, default=None),
        worst_icc_change=max(changes[np.isfinite(changes)], key=abs, default=None),
        at_risk_unchanged=unchanged,
        subgroups=effects,
    )
