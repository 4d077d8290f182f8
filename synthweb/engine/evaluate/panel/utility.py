"""Whether the files change over time as the real data does."""

from collections.abc import Iterator

import numpy as np

from ...inference.effects import with_effects
from ...spec.evidence import Analysis
from ..checks import Check, Reading, counted, worst
from ..study.features import mean_of_files
from ..utility.analyses import compare_analysis
from ..utility.figures import AnalysisResult
from .change import Change, Measured
from .figures import Compared
from .following import Timetable

MOST_TERMS = 3
# The check that each kind of table feeds, and its finding.
CHECKS = {
    "trajectory": (
        "trajectories",
        "In wave {place}{where}, “{column}” averages {synthetic:,.4g}, and really {real:,.4g}.",
    ),
    "lags": (
        "persistence",
        "At lag {place}, “{column}” correlates with itself at {synthetic:.2f}, and really at "
        "{real:.2f}.",
    ),
    "variance": (
        "person_icc",
        "{synthetic:.0%} of the variance of “{column}” lies between people, and really {real:.0%}.",
    ),
    "switching": (
        "switching",
        "“{column}” changes in {synthetic:.1%} of steps between waves, and really in {real:.1%}.",
    ),
}


def measure_change(timetable: Timetable, change: Change) -> tuple[list[Compared], list[Check]]:
    study, changers = timetable.study, dict.fromkeys(timetable.fixed, 0)
    reals: dict[int, list[Measured]] = {}
    files: list[list[Measured]] = []
    for source, sample in study.pairs():
        if source.nest not in reals:
            reals[source.nest] = list(change.measure(timetable.follow(source)))
        file = timetable.follow(sample)
        files.append(list(change.measure(file)))
        changers = {name: max(most, file.changers(name)) for name, most in changers.items()}

    tables: list[Compared] = []
    readings: dict[str, list[Reading]] = {name: [] for name, _ in CHECKS.values()}
    for position, first in enumerate(next(iter(reals.values()))):
        real, synthetic = (
            mean_of_files(each[position].values for each in side)
            for side in (reals.values(), files)
        )
        heading = first.heading
        if heading.kind in CHECKS:
            scale = study.variables[heading.column].sd if heading.kind == "trajectory" else 1
            readings[CHECKS[heading.kind][0]] += _readings(first, real, synthetic, scale)
        if np.isfinite(real).any():
            tables.append(_filled(heading, real, synthetic))
    checks = [worst(name, found) for name, found in readings.items()]
    if changers:
        name = max(changers, key=changers.__getitem__)
        finding = f"None of the {len(changers)} traits that are fixed for a person changes."
        if changers[name]:
            finding = f"“{name}” never really changes, but does for {changers[name]:,} people."
        checks.append(counted("fixed_traits", changers[name], finding, (name,)))
    return tables, [check for check in checks if check]


def _readings(
    measured: Measured, real: np.ndarray, synthetic: np.ndarray, scale: float
) -> Iterator[Reading]:
    heading, noise = measured.heading, np.broadcast_to(measured.noise, real.shape)
    for cell in zip(*np.nonzero(np.isfinite(real + synthetic + noise)), strict=True):
        where = f" for {heading.series}" * bool(heading.series)
        where += f" where “{heading.by}” is {heading.rows[cell[0]]}" * bool(heading.by)
        finding = CHECKS[heading.kind][1].format(
            column=heading.column,
            place=heading.columns[cell[1]],
            where=where,
            real=real[cell],
            synthetic=synthetic[cell],
        )
        gap = abs(synthetic[cell] - real[cell])
        yield Reading(gap / scale, noise[cell] / scale, finding, (heading.column,))


def _filled(heading: Compared, real: np.ndarray, synthetic: np.ndarray) -> Compared:
    """Without the rows that have too few real people, or the columns that nobody reaches."""
    rows = np.isfinite(real).any(axis=1)
    columns = np.ones(real.shape[1], bool)
    if heading.kind == "transitions":
        columns = rows | (np.nansum(real, axis=0) + np.nansum(synthetic, axis=0) > 0)
    return heading.model_copy(
        update={
            "rows": tuple(np.compress(rows, heading.rows).tolist()),
            "columns": tuple(np.compress(columns, heading.columns).tolist()),
            "real": tuple(map(tuple, real[np.ix_(rows, columns)].tolist())),
            "synthetic": tuple(map(tuple, synthetic[np.ix_(rows, columns)].tolist())),
        }
    )


def fit_both_models(timetable: Timetable, change: Change) -> list[AnalysisResult]:
    """The first outcome on time and on a few circumstances that change within people."""
    study = timetable.study
    if not change.outcomes:
        return []
    real, outcome = timetable.real, change.outcomes[0]

    def changers(name: str) -> int:
        """Something that follows from the wave alone has nothing to add to time."""
        atoms = real.sample.atoms(name)
        usual = np.empty(len(timetable.waves), atoms.dtype)
        usual[real.layout.wave] = atoms
        return real.changers(name) * bool((usual[real.layout.wave] != atoms).any())

    def is_flag(name: str) -> bool:
        return np.count_nonzero(np.bincount(real.sample.atoms(name))) == 2

    flags = [name for name in timetable.varying if name in study.personal and is_flag(name)]
    terms = [name for name in flags if changers(name) >= 2 * study.evidence.policy.small_group]
    y = np.nan_to_num(real.sample.standardised(outcome))
    terms.sort(key=lambda name: -abs(np.corrcoef(y, real.sample.atoms(name))[0, 1]))
    analysis = Analysis(outcome=outcome, terms=(*terms[:MOST_TERMS], timetable.time))
    return [
        compare_analysis(study, with_effects(analysis, study.design, effects))
        for effects in ("fixed", "random")
    ]
