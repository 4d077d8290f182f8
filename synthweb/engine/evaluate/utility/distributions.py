"""Each column's distribution, overall and by subgroup, and the odds of each level."""

from collections.abc import Iterable
from itertools import compress

import numpy as np

from ..checks import Check, Reading, worst
from ..study import Sample, Study
from ..study.cells import count_people
from ..study.crossing import Coded, cross
from ..study.features import mean_of_files
from .figures import FEWEST_ROWS, Distribution, Odds, Shares

MOST_BROKEN_DOWN = 60  # columns whose distribution is also kept for each subgroup
SUBGROUP_COLUMNS = 6


def measure_distributions(study: Study) -> tuple[list[Distribution], list[Odds], Check | None]:
    ends = np.cumsum([len(study.variables[name].atoms) for name in study.columns])[:-1]
    real, synthetic = (
        np.split(mean_of_files(_atom_shares(study, sample) for sample in samples), ends)
        for samples in (study.completed, study.files)
    )
    by_subgroup = _by_subgroup(study)
    distributions, odds = [], []
    readings: list[Reading] = []
    for name, ours, theirs in zip(study.columns, real, synthetic, strict=True):
        distributions.append(_distribution(study, name, ours, theirs, by_subgroup.get(name, [])))
        if study.variables[name].has_levels:
            levels = _odds(study, name, ours, theirs)
            odds += levels
            readings += _readings(study, name, levels)
    check = worst("levels", readings)
    if check is not None:
        ratios = {key: np.exp(getattr(check, key)) for key in ("value", "low", "high")}
        check = check.model_copy(update={key: float(ratio) for key, ratio in ratios.items()})
    return distributions, odds, check


def _atom_shares(study: Study, sample: Sample) -> np.ndarray:
    everyone = Coded(np.zeros(sample.rows, np.uint8), 1)
    atoms = (Coded(sample.atoms(name), len(study.variables[name].atoms)) for name in study.columns)
    shares = []
    for name, (counts,) in zip(study.columns, cross(everyone, atoms, sample.weights), strict=True):
        if name in study.filled:
            counts[-1] = 0
        shares.append(counts / counts.sum())
    return np.concatenate(shares)


Table = tuple[str, np.ndarray, np.ndarray, np.ndarray]


def _by_subgroup(study: Study) -> dict[str, list[Table]]:
    """For each column: a subgroup column, its sizes, and both sides' counts by level and bin."""
    names = list(dict.fromkeys((*study.outcomes, *study.columns)))[:MOST_BROKEN_DOWN]
    subgroups = study.subgroups[:SUBGROUP_COLUMNS]
    totals: dict[tuple[str, str], np.ndarray] = {}
    for pair in study.pairs():
        for side, sample in enumerate(pair):
            levels = {by: sample.binned(by) for by in subgroups}
            for name in names:
                bins = sample.binned(name, study.variables[name].display)
                others = {by: coded for by, coded in levels.items() if by != name}
                tables = cross(bins, others.values(), sample.weights)
                for by, counts in zip(others, tables, strict=True):
                    totals.setdefault((name, by), np.zeros((2, *counts.T.shape)))[side] += counts.T
    sizes = {
        by: np.bincount(study.real.coarse(by), minlength=len(study.variables[by].coarse))
        for by in subgroups
    }
    found: dict[str, list[Table]] = {}
    for (name, by), (real, synthetic) in totals.items():
        found.setdefault(name, []).append((by, sizes[by], real, synthetic))
    return found


def _distribution(
    study: Study, name: str, real: np.ndarray, synthetic: np.ndarray, tables: list[Table]
) -> Distribution:
    variable = study.variables[name]
    display = variable.display
    real, synthetic = (np.bincount(display.of_atom, s, len(display)) for s in (real, synthetic))
    shown = (real > 0) | (synthetic > 0)

    def shares(counts: np.ndarray) -> list[float]:
        return np.round(counts[shown] / counts[shown].sum(), 5).tolist()

    parts = [Shares(rows=study.real.rows, real=shares(real), synthetic=shares(synthetic))]
    for by, sizes, ours, theirs in tables:
        labels = study.variables[by].coarse.labels
        parts += [
            Shares(by=by, level=label, rows=rows, real=shares(ours[i]), synthetic=shares(theirs[i]))
            for i, (label, rows) in enumerate(zip(labels, sizes.tolist(), strict=True))
            if rows
        ]

    blank = len(variable.atoms) - 1
    seen = study.observed.atoms(name)
    imputed = (seen == blank) & (study.real.atoms(name) != blank)

    def binned(atoms: Iterable[np.ndarray]) -> list[float]:
        if not imputed.any():
            return []
        bins = display.of_atom.take(np.concatenate(list(atoms)))
        return shares(np.bincount(bins, minlength=len(display)))

    return Distribution(
        column=name,
        numeric=variable.numeric,
        bins=[label for label, show in zip(display.labels, shown, strict=True) if show],
        centres=list(compress(variable.centres, shown)),
        shares=parts,
        observed=binned([seen[seen != blank]]),
        imputed=binned(sample.atoms(name)[imputed] for sample in study.completed),
    )


def _odds(study: Study, name: str, real: np.ndarray, synthetic: np.ndarray) -> list[Odds]:
    labels = study.variables[name].atoms
    rows = np.bincount(study.real.atoms(name), minlength=len(labels))
    ratio = synthetic / (1 - synthetic) / (real / (1 - real))
    size = study.real.rows / study.design_effects[name]
    drawn = size * len(study.files) * study.design.size_ratio
    noise = np.sqrt(_log_odds_variance(real, size) + _log_odds_variance(synthetic, drawn))
    return [
        Odds(
            column=name,
            level=labels[i],
            rows=int(rows[i]),
            real=real[i],
            synthetic=synthetic[i],
            odds_ratio=ratio[i] if 0 < real[i] < 1 and synthetic[i] < 1 else None,
            log_noise=noise[i],
        )
        for i in np.flatnonzero((real > 0) | (synthetic > 0))
    ]


def _log_odds_variance(shares: np.ndarray, size: float) -> np.ndarray:
    return 1 / (shares * size + 0.5) + 1 / ((1 - shares) * size + 0.5)


def _readings(study: Study, name: str, levels: list[Odds]) -> Iterable[Reading]:
    """Levels near the minimum size are pooled on purpose, so they are shown but not judged.

    The size of a level that describes groups is the number of groups that have it.
    """
    fewest = max(FEWEST_ROWS, 2 * study.minimum_size)
    half = 0.5 / (study.real.rows * len(study.files))
    labels, atoms = study.variables[name].atoms, study.real.atoms(name)
    people = dict(zip(labels, count_people(atoms, study.real.persons, len(labels)), strict=True))
    for odds in levels:
        real, synthetic = odds.real, odds.synthetic
        assert real is not None and synthetic is not None and odds.log_noise is not None
        rows = max(people[odds.level], synthetic * study.real.rows * (odds.level == "(blank)"))
        if odds.column in study.group_level:
            rows *= study.group_cells[study.groups[-1]].count / study.real.rows
        if fewest <= rows and (odds.rows <= study.real.rows - fewest or synthetic < 0.5):
            ours, theirs = ((share + half) / (1 - share + half) for share in (real, synthetic))
            yield Reading(
                abs(np.log(theirs / ours)),
                odds.log_noise,
                f"“{odds.column}” is {odds.level} for {synthetic:.1%} of synthetic rows "
                f"and {real:.1%} of real ones.",
                (odds.column,),
                -2 * np.log1p(-min(study.filled.get(odds.column, 0), 0.99)),
            )
