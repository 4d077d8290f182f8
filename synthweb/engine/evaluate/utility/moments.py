"""Means and variances, overall and by subgroup."""

from collections.abc import Iterable
from itertools import repeat
from math import prod

import numpy as np
import pyarrow as pa

from ..checks import Check, Reading, worst
from ..study import Sample, Study
from ..study.crossing import Coded, combined
from ..study.features import Tally, mean_of_files, sums_of
from .figures import FEWEST_ROWS, Moments

# Values that the files fill in, but the real data lacks, may differ from the rest by this many SDs.
UNSEEN_SHIFT = 0.75


class Breakdown:
    """Everyone, then each level of each subgroup column."""

    def __init__(self, study: Study) -> None:
        self.columns = study.subgroups
        self.sizes = [len(study.variables[name].coarse) for name in self.columns]
        self.parts: list[tuple[str | None, str | None]] = [(None, None)]
        for name in self.columns:
            self.parts += [(name, label) for label in study.variables[name].coarse.labels]

    def sums(self, sample: Sample, tallies: Iterable[Tally], powers: int = 2) -> np.ndarray:
        """Indexed by tally, power and part."""
        from scipy.sparse import csc_array

        # Rows are summed once into the combinations that occur, and those into the parts.
        columns = [Coded(np.zeros(sample.rows, np.uint8), 1), *map(sample.binned, self.columns)]
        known, cells = _compact(combined(columns, prod(self.sizes)))
        offsets = np.cumsum([1, *self.sizes[:-1]])
        places = [np.zeros(len(known), np.intp)]
        if self.columns:
            places += list(np.unravel_index(known, self.sizes) + offsets[:, None])
        rows = np.column_stack(places).ravel()
        starts = np.arange(len(known) + 1) * len(places)
        parts = csc_array((np.ones(len(rows)), rows, starts), (len(self.parts), len(known)))
        sums = sums_of(tallies, cells, len(known), powers)
        return (parts @ sums.reshape(-1, len(known)).T).T.reshape(len(sums), powers + 1, -1)

    def rows(self, sample: Sample) -> np.ndarray:
        counts = map(np.bincount, map(sample.coarse, self.columns), repeat(None), self.sizes)
        return np.concatenate([[sample.rows], *counts])

    def moments(self, sample: Sample, names: Iterable[str]) -> np.ndarray:
        """Means and variances in SDs of the real column, indexed by moment, column and part."""
        sums = self.sums(sample, (Tally(sample.standardised(n), sample.weights) for n in names))
        weight, mean = sums[:, 0], sums[:, 1] / sums[:, 0]
        unbiased = weight / (weight - 1) if sample.weights is None else 1
        return np.array([mean, np.maximum(sums[:, 2] / weight - mean**2, 0) * unbiased])


def _compact(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    encoded = pa.array(codes).dictionary_encode()
    return encoded.dictionary.to_numpy().astype(np.intp), encoded.indices.to_numpy().astype(np.intp)


def measure_moments(study: Study) -> tuple[list[Moments], list[Check | None]]:
    names = study.numbers
    if not names:
        return [], []
    breakdown = Breakdown(study)
    real_mean, real_variance = mean_of_files(breakdown.moments(s, names) for s in study.completed)
    mean, variance = mean_of_files(breakdown.moments(file, names) for file in study.files)

    sums = breakdown.sums(study.real, (Tally(study.real.standardised(n)) for n in names), 4)
    rows = sums[:, 0]
    m1, m2, m3, m4 = (sums[:, power] / rows for power in range(1, 5))
    fourth = m4 - 4 * m3 * m1 + 6 * m2 * m1**2 - 3 * m1**4
    excess = np.maximum(fourth - (m2 - m1**2) ** 2, 0)
    effects = np.array([study.design_effects[name] for name in names])[:, None]
    per_row = effects * (1 + 1 / (len(study.files) * study.design.size_ratio)) / rows
    # A subgroup in which a number hardly varies would make any difference look huge.
    scale = np.maximum(real_variance, real_variance[:, :1] / 4)
    smd, smd_noise = (mean - real_mean) / np.sqrt(scale), np.sqrt(per_row)
    gap = (variance - real_variance) / scale
    gap_noise = np.sqrt(np.maximum(excess / scale**2, excess[:, :1] / 4) * per_row)

    figures = []
    for i, name in enumerate(names):
        variable = study.variables[name]
        for j, (by, level) in enumerate(breakdown.parts):
            if rows[i, j] > 1 and by != name:
                figures.append(
                    Moments(
                        column=name,
                        by=by,
                        level=level,
                        rows=int(rows[i, j]),
                        real_mean=variable.mean + variable.sd * real_mean[i, j],
                        synthetic_mean=variable.mean + variable.sd * mean[i, j],
                        real_sd=variable.sd * np.sqrt(real_variance[i, j]),
                        synthetic_sd=variable.sd * np.sqrt(variance[i, j]),
                        smd=smd[i, j],
                        smd_noise=smd_noise[i, j],
                        variance_gap=gap[i, j],
                        variance_noise=gap_noise[i, j],
                    )
                )
    overall = [figure for figure in figures if figure.by is None]
    within = [f for f in figures if f.by and f.rows >= FEWEST_ROWS and _comparable(study, f)]
    return figures, [
        worst("means", (_mean_reading(study, figure) for figure in overall)),
        worst("variances", (_variance_reading(study, figure) for figure in overall)),
        worst("subgroup_means", (_mean_reading(study, figure) for figure in within)),
        worst("subgroup_variances", (_variance_reading(study, figure) for figure in within)),
    ]


def _comparable(study: Study, figure: Moments) -> bool:
    """Who is blank depends on what was imputed, so the blanks are shown but are no subgroup."""
    return figure.by is not None and figure.level != study.variables[figure.by].atoms[-1]


def _mean_reading(study: Study, figure: Moments) -> Reading:
    assert figure.smd is not None and figure.smd_noise is not None
    direction = "higher" if figure.smd > 0 else "lower"
    finding = f"The average of {_subject(figure)} is {abs(figure.smd):.3f} SD {direction}."
    return Reading(
        abs(figure.smd), figure.smd_noise, finding, _blamed(figure), _unseen(study, figure)
    )


def _variance_reading(study: Study, figure: Moments) -> Reading:
    gap, noise = figure.variance_gap, figure.variance_noise
    assert gap is not None and noise is not None
    direction = "larger" if gap > 0 else "smaller"
    finding = f"The variance of {_subject(figure)} is {abs(gap):.1%} {direction}."
    return Reading(abs(gap), noise, finding, _blamed(figure), _unseen(study, figure))


def _blamed(figure: Moments) -> tuple[str, ...]:
    return (figure.column, figure.by) if figure.by else (figure.column,)


def _unseen(study: Study, figure: Moments) -> float:
    return UNSEEN_SHIFT * (
        study.filled.get(figure.column, 0) + study.filled.get(figure.by or "", 0)
    )


def _subject(figure: Moments) -> str:
    where = f" where “{figure.by}” is {figure.level}" if figure.by else ""
    return f"“{figure.column}”{where}"
