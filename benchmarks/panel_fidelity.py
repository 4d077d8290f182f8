"""How well synthetic panels keep change over time, measured with pandas alone.

    python -m benchmarks.panel_fidelity FOLDER [NAME ...] [--files 5 4] [--cost]

FOLDER holds NAME.csv.gz for the public panels named below. Each measure is shown for the outcome
and for the column with the largest gap between its real value and its mean over the files. `--cost`
times the whole job, and the same file synthesised as if each row were a person.
"""

import argparse
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from synthweb.engine.evaluate import Report
from synthweb.engine.panel.waves import wave_numbers
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.run import REPORT, Run
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.read import frame_from_table, read_path, settled
from synthweb.engine.spec import Spec, parse_spec
from synthweb.engine.spec.panel import Panel
from synthweb.engine.table import Table

from .timing import print_table

FEW_VALUES = 12
FEWEST_PAIRS = 100


@dataclass(frozen=True)
class Case:
    """The within-person slopes are those of `outcome`, or of its logarithm, on `terms`."""

    id: str
    time: str
    outcome: str
    terms: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    by: tuple[str, ...] = ()
    take_log: bool = False


CASES = {
    "wagepan": Case("nr", "year", "lwage", ("union", "married", "exper")),
    "egsingle": Case("childid", "year", "math", ("year",), ("schoolid",)),
    "star_long": Case("id", "gr", "math", ("yrs",), ("sch",), take_log=True),
    "sgp_long": Case(
        *("ID", "YEAR", "SCALE_SCORE", ("GRADE",)),
        *(("DISTRICT_NUMBER", "SCHOOL_NUMBER"), ("CONTENT_AREA",), True),
    ),
}


class Tracks:
    """A panel's rows by person and further row keys, with their waves as numbers."""

    def __init__(self, frame: pd.DataFrame, case: Case, waves: pd.Series) -> None:
        self.frame, self.case = frame, case
        self.track = frame.groupby([case.id, *case.by], observed=True).ngroup()
        self._places = pd.Index(self.track * 1000 + waves.to_numpy())

    def lagged(self, name: str, lag: int) -> pd.Series:
        rows = self._places.get_indexer(self._places - lag)
        return self.frame[name].take(rows).reset_index(drop=True).where(rows >= 0)

    def correlation(self, name: str, lag: int) -> float:
        return self.frame[name].corr(self.lagged(name, lag), min_periods=FEWEST_PAIRS)

    def switching(self, name: str) -> float:
        now, then = self.frame[name], self.lagged(name, 1)
        return (now != then)[now.notna() & then.notna()].mean()

    def changing(self, name: str) -> int:
        return int((self.frame.groupby(self.case.id, observed=True)[name].nunique() > 1).sum())

    def slopes(self) -> np.ndarray:
        case = self.case
        both = self.frame[[case.outcome, *case.terms]].astype(float).dropna()
        if case.take_log:
            both[case.outcome] = np.log(both[case.outcome])
        both = (both - both.groupby(self.track).transform("mean")).to_numpy()
        return np.linalg.lstsq(both[:, 1:], both[:, 0])[0]

    def growth_icc(self) -> float:
        case = self.case
        schools = self.frame.groupby(list(case.groups), observed=True).ngroup()
        return icc(self.frame[case.outcome] - self.lagged(case.outcome, 1), schools)


def icc(values: pd.Series, units: pd.Series) -> float:
    """One-way analysis of variance."""
    values = values.dropna().astype(float)
    by = values.groupby(units)
    sizes, rows = by.size(), len(values)
    between = (sizes * (by.mean() - values.mean()) ** 2).sum() / (len(sizes) - 1)
    within = (by.var() * (sizes - 1)).sum() / (rows - len(sizes))
    variance = (between - within) / ((rows - (sizes**2).sum() / rows) / (len(sizes) - 1))
    return variance / (variance + within)


def figures(tracks: Tracks, numbers: list[str], categories: list[str]) -> pd.Series:
    found = {}
    for name in numbers:
        found |= {(f"Lag {lag}", name): tracks.correlation(name, lag) for lag in (1, 4)}
        found["Person ICC", name] = icc(tracks.frame[name], tracks.track)
    found |= {("Switching", name): tracks.switching(name) for name in categories}
    slopes = zip(tracks.case.terms, tracks.slopes(), strict=True)
    found |= {("Within slope", name): slope for name, slope in slopes}
    if tracks.case.groups:
        found["School ICC of growth", tracks.case.outcome] = tracks.growth_icc()
    return pd.Series(found)


def spec_of(case: Case, files: list[int], synthesiser: str) -> Spec:
    panel = {"time": case.time, "by": case.by, "synthesiser": synthesiser}
    counts = dict(zip(("imputations", "syntheses"), files, strict=True))
    return parse_spec({"id": case.id, "groups": case.groups, "panel": panel, **counts})


def timed_run(kernel: Table, spec: Spec, options: argparse.Namespace) -> tuple[Run, float]:
    skip = () if options.cost else (Stage.CONTROL, Stage.EVALUATE, Stage.PACKAGE)
    start = time.process_time()
    return run_locally(kernel, spec, options.seed, skip=skip), time.process_time() - start


def compare(kernel: Table, case: Case, run: Run) -> tuple[pd.DataFrame, int]:
    """The real and synthetic figures, and the people whose fixed traits change."""

    def tracks_of(table: Table) -> Tracks:
        waves = pd.Series(wave_numbers(table[case.time], ())[0])
        return Tracks(frame_from_table(table), case, waves)

    released = next(run.files()).table.names
    real = tracks_of(kernel.select(released))
    names = [name for name in released if name not in (case.id, case.time, *case.by)]
    fixed = [name for name in names if not real.changing(name)]
    varying = real.frame[[name for name in names if name not in fixed]]
    numbers = [name for name in varying.select_dtypes("number") if name not in case.groups]
    categories = [n for n in varying if n not in numbers or varying[n].nunique() <= FEW_VALUES]
    measured, changing = [], 0
    for file in run.files():
        tracks = tracks_of(file.table)
        measured.append(figures(tracks, numbers, categories))
        changing += sum(map(tracks.changing, fixed))
    both = {"real": figures(real, numbers, categories), "ours": pd.DataFrame(measured).mean()}
    return pd.DataFrame(both).dropna(), changing


def rows_of(name: str, options: argparse.Namespace) -> Iterator[list[str]]:
    case = CASES[name]
    spec = spec_of(case, options.files, options.synthesiser)
    kernel = settled(*read_path(options.folder / f"{name}.csv.gz", spec.reading))
    run, seconds = timed_run(kernel, spec, options)
    both, changing = compare(kernel, case, run)
    for measure, part in both.groupby(level=0, sort=False):
        gaps = (part.ours - part.real).abs().sort_values(ascending=False)
        outcome = [key for key in gaps.index if key[1] == case.outcome]
        for key in dict.fromkeys([*gaps.index[: options.worst], *outcome]):
            real, ours = part.loc[key]
            yield [name, measure, key[1], f"{real:.3f}", f"{ours:.3f}", f"{ours - real:+.3f}"]
    yield [name, "Fixed traits that change", "", "0", str(changing), ""]
    if options.cost:
        report = run.load(REPORT, Report)
        yield [
            name,
            "Utility, risk",
            "",
            "",
            f"{report.utility.verdict}, {report.risk.verdict}",
            "",
        ]
        del run
        flat = timed_run(kernel, spec.model_copy(update={"id": None, "panel": Panel()}), options)[1]
        cost = f"{seconds:.0f}, against {flat:.0f} by rows"
        yield [name, "CPU seconds", "", "", cost, f"{seconds / flat:.1f} times"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--files", type=int, nargs=2, default=[5, 4], metavar=("M", "R"))
    parser.add_argument("--synthesiser", default="wide")
    parser.add_argument("--worst", type=int, default=1, help="columns to list for each measure")
    parser.add_argument("--cost", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with np.errstate(all="ignore"):
        rows = (row for name in options.names for row in rows_of(name, options))
        print_table(["File", "Measure", "Column", "Real", "Synthetic", "Gap"], rows)


if __name__ == "__main__":
    main()
