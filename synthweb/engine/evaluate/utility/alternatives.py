"""The synthetic release beside what agencies do today: suppress small cells, or swap records."""

from collections.abc import Iterable

import numpy as np

from ...synthesize.swap import swap_partners
from ..risk.at_risk import Targets
from ..risk.figures import AtRisk
from ..study import Cells, Sample, Study
from ..study.features import Feature, mean_of_files
from .figures import FEWEST_ROWS, Alternative, SubgroupEffect
from .groups import SMALL_ICC, group_sums, icc
from .moments import Breakdown

MOST_OUTCOMES = 6


def compare_alternatives(study: Study, at_risk: AtRisk | None) -> list[Alternative]:
    if at_risk is None:
        return []
    real, limit = study.real, study.evidence.policy.suppress_below
    cells, targets = Cells(real, at_risk.strata), Targets.among(study, real)
    shown = cells.people[cells.real] >= limit
    strata = " by ".join(at_risk.strata)
    alternatives = [
        _effects(
            study,
            "Synthesis",
            "This release. Its figures are averaged over the files.",
            study.completed,
            study.files,
            at_risk.exact,
        ),
        _effects(
            study,
            "Suppression",
            f"Withhold each record whose cell of {strata} holds fewer than {limit}.",
            [real],
            [real.take(np.flatnonzero(shown))],
            int(shown[targets.rows].sum()),
        ),
    ]
    keys = [name for name in at_risk.strata if name not in study.groups] or list(at_risk.strata)
    swapped = _swapped(study, targets, keys)
    unchanged = int((targets.distances(real, swapped, targets.rows) == 0).sum())
    description = f"At-risk records trade their {', '.join(keys)} in random pairs."
    return [*alternatives, _effects(study, "Swapping", description, [real], [swapped], unchanged)]


def _swapped(study: Study, targets: Targets, keys: list[str]) -> Sample:
    real = study.real
    partners = swap_partners(targets.small[targets.strata.real], study.random("swap"))
    table = real.table.with_columns(real.table[name].take(partners) for name in keys)
    return Sample(table, real.variables, real.weight)


def _effects(
    study: Study,
    name: str,
    description: str,
    sources: Iterable[Sample],
    files: Iterable[Sample],
    unchanged: int,
) -> Alternative:
    breakdown, outcomes = Breakdown(study), study.outcomes[:MOST_OUTCOMES]
    parts, features = len(breakdown.parts), [Feature(name) for name in outcomes[:2]]

    def figures(sample: Sample) -> np.ndarray:
        """Rows and means by part, then ICCs, all in one row so that they average together."""
        means, iccs = np.full((len(outcomes), parts), np.nan), [np.nan] * len(features)
        if sample.rows and outcomes:
            means = breakdown.moments(sample, outcomes)[0]
            if study.groups:
                iccs = [icc(sums) for sums in group_sums(study, sample, study.groups[-1], features)]
        return np.concatenate([breakdown.rows(sample), means.ravel(), iccs])

    cuts = [parts, parts * (1 + len(outcomes))]
    rows, means, iccs = np.split(mean_of_files(map(figures, sources)), cuts)
    left, new_means, new_iccs = np.split(mean_of_files(map(figures, files)), cuts)
    shifts = np.nan_to_num((new_means - means).reshape(-1, parts))
    effects = [
        SubgroupEffect(
            by=by,
            level=level,
            rows=round(rows[i]),
            lost=1 - left[i] / rows[i],
            bias=max(shifts[:, i], key=abs, default=None) if left[i] else None,
        )
        for i, (by, level) in enumerate(breakdown.parts)
        if by and rows[i] >= FEWEST_ROWS
    ]
    changes = (new_iccs - iccs) / np.maximum(iccs, SMALL_ICC)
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
