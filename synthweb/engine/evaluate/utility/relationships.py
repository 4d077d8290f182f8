"""Pairs of columns: correlations, two-way tables and the k-marginal score."""

from dataclasses import dataclass, replace
from itertools import combinations, groupby
from operator import itemgetter

import numpy as np

from ...table import NumberColumn
from ..checks import Check, Reading, worst
from ..study import Sample, Study
from ..study.crossing import cross
from ..study.features import mean_of_files
from .figures import FEWEST_ROWS, Correlation, Pair

ALL_PAIRS_UP_TO = 30
SAMPLED_PAIRS = 200
CORRELATIONS_KEPT = 1000
ROWS_AT_ONCE = 8_000


def measure_correlations(study: Study) -> tuple[list[Correlation], Check | None]:
    names = study.numbers
    if len(names) < 2:
        return [], None
    real, rows = mean_of_files(correlations(sample, names) for sample in study.completed)
    synthetic = mean_of_files(correlations(file, names) for file in study.files)[0]
    tails = np.abs(correlations(_tail_coded(study), names) - correlations(study.real, names))[0]
    effects = np.array([study.design_effects[name] for name in names])
    noise = (1 - real**2 / 2) * np.sqrt(
        np.maximum.outer(effects, effects) * (1 + 1 / len(study.files)) / rows
    )
    first, second = np.nonzero(np.triu((rows >= FEWEST_ROWS) & np.isfinite(real - synthetic), 1))
    gaps = np.abs(real - synthetic)[first, second]
    kept = np.sort(np.argsort(3 * noise[first, second] - gaps)[:CORRELATIONS_KEPT])
    figures, readings = [], []
    for i, j in zip(first[kept], second[kept], strict=True):
        a, b, ours, theirs = names[i], names[j], real[i, j], synthetic[i, j]
        figures.append(Correlation(first=a, second=b, real=ours, synthetic=theirs))
        finding = f"“{a}” and “{b}” correlate at {theirs:.2f}, and really at {ours:.2f}."
        unseen = (study.filled.get(a, 0) + study.filled.get(b, 0)) / 4
        allowance = unseen + np.nan_to_num(tails[i, j])
        readings.append(Reading(abs(ours - theirs), noise[i, j], finding, (a, b), allowance))
    return figures, worst("correlations", readings)


def _tail_coded(study: Study) -> Sample:
    """A safe file leaves out what a few extreme records do to a correlation."""
    real, columns = study.real, []
    for column in (real.table[name] for name in study.numbers):
        assert isinstance(column, NumberColumn)
        seen = column.values[~np.isnan(column.values)]
        few = min(study.minimum_size - 1, len(seen) // 20)
        low, high = np.partition(seen, [few, -few - 1])[[few, -few - 1]]
        columns.append(replace(column, values=column.values.clip(low, high)))
    return Sample(real.table.with_columns(columns), real.variables, real.weight)


def correlations(sample: Sample, names: tuple[str, ...]) -> np.ndarray:
    """Each pair's weighted correlation over the rows that have both, and the number of them."""
    weight, total, square, product = np.zeros((4, len(names), len(names)))
    values = [sample.values(name) for name in names]
    means = np.array([[sample.variables[name].mean] for name in names])
    for start in range(0, sample.rows, ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        z = np.array([column[part] for column in values])
        z -= means
        weights = np.ones(z.shape[1]) if sample.weights is None else sample.weights[part]
        present = weights[None]
        if (missing := np.isnan(z)).any():
            z[missing] = 0
            seen = 1.0 - missing
            present = seen * weights
            weight += present @ seen.T
        else:
            weight += weights.sum()
        total += z @ present.T
        square += z**2 @ present.T
        product += (z if sample.weights is None else z * weights) @ z.T
    spread = square - total**2 / weight
    return np.array([(product - total * total.T / weight) / np.sqrt(spread * spread.T), weight])


@dataclass(frozen=True)
class Tables:
    pairs: list[Pair]
    k_marginal: float | None
    k_marginal_by_chance: float | None
    checks: list[Check | None]


def measure_tables(study: Study) -> Tables:
    chosen = list(combinations(study.columns, 2))
    if not chosen:
        return Tables([], None, None, [])
    if len(study.columns) >= ALL_PAIRS_UP_TO:
        picks = study.random("pairs").choice(len(chosen), SAMPLED_PAIRS, replace=False)
        chosen = [chosen[pick] for pick in np.sort(picks)]

    def compared(pair: tuple[Sample, Sample]) -> np.ndarray:
        real, synthetic = (_cross(study, sample, chosen) for sample in pair)
        effects = [max(study.design_effects[name] for name in names) for names in chosen]
        joint = [study.joint_effect(*names) for names in chosen]
        return np.array(list(map(compare_tables, real, synthetic, effects, joint)))

    figures = mean_of_files(map(compared, study.pairs(3)))
    usable = np.isfinite(figures[:, 0])
    if not usable.any():
        return Tables([], None, None, [])
    chosen = [names for names, use in zip(chosen, usable, strict=True) if use]
    distance, chance, s_pmse, lost, pattern, noise = figures[usable].T
    pairs = [
        Pair(first=a, second=b, distance=distance[i], noise=chance[i], s_pmse=s_pmse[i])
        for i, (a, b) in enumerate(chosen)
    ]
    score, by_chance = 1000 * (1 - distance.mean()), 1000 * (1 - chance.mean())
    unseen = np.mean([sum(study.filled.get(name, 0) for name in names) for names in chosen])
    marginals = Reading(
        distance.mean(),
        chance.mean() / np.sqrt(2 * len(study.columns)),
        f"The k-marginal score is {score:.0f}; a second real sample would score {by_chance:.0f}.",
        chosen[int(np.argmax(distance - chance))],
        chance.mean() + unseen / 2,
    )
    # Columns that are hardly related have no pattern to lose.
    spread = float(np.sqrt(2 * (noise**2).sum()))
    whole = max(pattern.sum(), 3 * spread, 0.001)
    share, (a, b) = max(lost.sum(), 0) / whole, chosen[int(np.argmax(lost))]
    finding = f"{share:.0%} of the real pattern is lost or changed, most of all in “{a}” by “{b}”."
    relationships = Reading(share, spread / whole, finding, (a, b), unseen / 2)
    checks = [worst("relationships", [relationships]), worst("marginals", [marginals])]
    return Tables(pairs, score, by_chance, checks)


def _cross(study: Study, sample: Sample, pairs: list[tuple[str, str]]) -> list[np.ndarray]:
    """The tables leave out the blanks of a column that only the files have filled in."""
    codes = {name: sample.binned(name) for name in set().union(*pairs)}
    sizes = {name: coded.size - (name in study.filled) for name, coded in codes.items()}
    tables = []
    for first, with_first in groupby(pairs, itemgetter(0)):
        seconds = [second for _, second in with_first]
        found = cross(codes[first], (codes[name] for name in seconds), sample.weights)
        tables += [t[: sizes[first], : sizes[name]] for name, t in zip(seconds, found, strict=True)]
    return tables


def compare_tables(
    real: np.ndarray, synthetic: np.ndarray, effect: float = 1, joint_effect: float = 1
) -> list[float]:
    """Distance, its chance level, S_pMSE, pattern lost, real pattern, and the noise of the loss.

    The design effects are those of the cells, and of the departures from independence.
    """
    n, m = real.sum(), synthetic.sum()
    if min(n, m) < FEWEST_ROWS:
        return [np.nan] * 6
    p, q = real / n, synthetic / m
    per_row = effect * (1 / n + 1 / m)
    pooled = (real + synthetic) / (n + m)
    chance = np.sqrt(2 / np.pi * pooled * (1 - pooled) * per_row).sum() / 2
    used, c = pooled > 0, m / (n + m)
    terms = (synthetic - real * c / (1 - c))[used] ** 2 / (c * (real + synthetic)[used])
    s_pmse = terms.sum() / max(used.sum() - 1, 1) / effect

    per_row = joint_effect * (1 / n + 1 / m)
    p_apart, q_apart = (np.outer(t.sum(axis=1), t.sum(axis=0)) for t in (p, q))
    scale = (p + q + p_apart + q_apart) / 4
    scale[scale == 0] = np.inf
    free = np.outer(1 - pooled.sum(axis=1), 1 - pooled.sum(axis=0))
    df = (free.clip(0) * pooled / scale).sum()
    lost = ((p - p_apart - q + q_apart) ** 2 / scale).sum() - df * per_row
    pattern = ((p - p_apart) ** 2 / scale).sum() - df * joint_effect / n
    distance = np.abs(p - q).sum() / 2
    return [distance, chance, s_pmse, lost, pattern, np.sqrt(2 * df) * per_row]
