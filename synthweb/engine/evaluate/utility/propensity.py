"""Whether a logistic model can tell synthetic rows from real ones (Snoke et al. 2018)."""

from itertools import combinations

import numpy as np
from scipy.special import expit, ndtr

from ...inference.regression import logistic
from ..checks import Check, Reading, worst
from ..study import Sample, Study
from ..study.features import features_of
from .figures import Propensity

MOST_ROWS = 8_000
MOST_TERMS = 100
ROWS_PER_TERM = 15
INTERACTING = 7
COMMON_SHARE = 0.005
LEAST_VARIANCE = 1e-4


def measure_propensity(study: Study) -> tuple[Propensity | None, Check | None]:
    names = [name for name in study.personal if study.filled.get(name, 0) < 0.25]
    if not set(names) - set(study.kept) or study.real.rows < 2 * ROWS_PER_TERM:
        return None, None
    random = study.random("propensity")
    results = [_fit(study, names, real, file, random) for real, file in study.pairs(2)]
    pmse, ratio, specks, chance, noise, parameters = np.mean(results, axis=0)
    figure = Propensity(
        pmse=pmse, ratio=ratio, specks=specks, specks_by_chance=chance, parameters=round(parameters)
    )
    finding = (
        f"SPECKS is {specks:.3f}, where chance gives {chance:.3f}; the pMSE ratio is {ratio:.1f}."
    )
    unseen = max((study.filled.get(name, 0) for name in names), default=0)
    return figure, worst("propensity", [Reading(specks, noise, finding, (), chance + unseen)])


def _fit(
    study: Study, names: list[str], real: Sample, file: Sample, random: np.random.Generator
) -> list[float]:
    real, file = (s.take(random.permutation(s.rows)[:MOST_ROWS]) for s in (real, file))
    most = min(MOST_TERMS, min(real.rows, file.rows) // ROWS_PER_TERM)
    terms, synthesised = _terms(study, names, real, file, most, random)
    x = np.array([np.ones(real.rows + file.rows), *terms]).T
    y = np.repeat([0.0, 1.0], [real.rows, file.rows])
    weights = np.concatenate(
        [np.ones(s.rows) if s.weights is None else s.weights for s in (real, file)]
    )
    # Rows in their own slots share their kept values, so those terms have no noise.
    fixed = x[:, ~np.array([False, *synthesised])]
    x = _basis(x)
    free = max(x.shape[1] - _basis(fixed).shape[1], 1)
    scores = expit(x @ logistic(x, y, weights, steps=5).coefficients)
    return [*propensity_figures(scores, y, weights, free), free]


def _basis(x: np.ndarray) -> np.ndarray:
    """Without the directions in which rows hardly differ, such as a derived column's rounding."""
    x = x / np.sqrt((x**2).mean(axis=0)).clip(1e-12)
    variances, directions = np.linalg.eigh(x.T @ x / len(x))
    wide = variances > LEAST_VARIANCE
    return x @ (directions[:, wide] / np.sqrt(variances[wide]))


def propensity_figures(
    scores: np.ndarray, synthetic: np.ndarray, weights: np.ndarray, parameters: int
) -> list[float]:
    """pMSE, its ratio to the null, SPECKS, and the chance level and noise of SPECKS."""
    c = np.average(synthetic, weights=weights)
    rows = weights.sum() ** 2 / (weights**2).sum()
    pmse = np.average((scores - c) ** 2, weights=weights)
    null = parameters * (1 - c) ** 2 * c / rows
    order = np.argsort(scores)
    steps = (weights * (synthetic / c - (1 - synthetic) / (1 - c)))[order] / weights.sum()
    last_of_tie = np.append(np.diff(scores[order]) > 1e-12, True)
    specks = np.abs(np.cumsum(steps)[last_of_tie]).max()
    per_row = 1 / (rows * c * (1 - c))
    chance = 2 * ndtr(np.sqrt(parameters * per_row) / 2) - 1
    return [pmse, pmse / null, specks, chance, np.sqrt(per_row) / 2]


def _terms(
    study: Study, names: list[str], real: Sample, file: Sample, most: int, rng: np.random.Generator
) -> tuple[list[np.ndarray], list[bool]]:
    """Main effects, products of the leading columns, then bins; and which are synthesised."""
    leading = dict.fromkeys((*study.outcomes[:4], *study.subgroups, *names))
    names = [name for name in leading if name in names]
    scores = {}
    for feature in features_of(study, names[: most // 2]):
        values = np.concatenate([feature.of(real), feature.of(file)])
        missing = np.isnan(values)
        if feature.column in study.filled:
            # Blank out as many synthetic values, or the blanks alone would give the rows away.
            extra = missing[: real.rows].mean() - missing[real.rows :].mean()
            missing[real.rows :] |= rng.random(file.rows) < extra
        centre = values[~missing].mean() if (~missing).any() else 0
        scores[feature.column] = np.where(missing, 0, np.clip(values - centre, -5, 5))
    terms = [(values, (name,)) for name, values in scores.items()]
    pairs: list[tuple[np.ndarray, tuple[str, ...]]] = [
        (scores[a] * scores[b], (a, b)) for a, b in combinations(list(scores)[:INTERACTING], 2)
    ]
    chosen = [*terms, *pairs]
    for name in names:
        if len(chosen) >= most:
            break
        codes = np.concatenate([real.coarse(name), file.coarse(name)])
        if name in study.filled:
            continue
        if name in study.numbers and name in scores and not study.variables[name].has_levels:
            chosen.append((scores[name] ** 2, (name,)))
        common = np.flatnonzero(np.bincount(codes) >= COMMON_SHARE * len(codes))
        if len(common) > 2 or name not in scores:
            chosen += [(codes == code, (name,)) for code in common[1:]]
    chosen = chosen[:most]
    return [term for term, _ in chosen], [not set(used) <= set(study.kept) for _, used in chosen]
