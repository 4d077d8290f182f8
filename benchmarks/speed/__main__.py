"""Time the product, and the Python pair beside it.

    python -m benchmarks.speed [SECTION ...] [--file STATE.csv]

Every job is 5 imputations x 4 syntheses with its control, evidence and package, on one worker
unless the row says otherwise. Without sections it runs them all, which takes over an hour.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from synthweb.engine.spec import MethodName

from ..timing import Usage, print_table, synthweb, timed
from .shapes import SHAPES

PAIR = ("miceforest==6.0.5", "lightgbm==4.6.0", "python-synthpop==0.1.2")
NESTS = 5
ID, GROUPS = "student_id", ["district", "school"]
DESIGNS = {
    "kept gender": ["--keep=gender"],
    "full": ["--design=full"],
    "selective": ["--design=selective", "--keys=gender,race"],
    "swap": ["--design=swap", "--keys=gender,race"],
}
THROUGH_PYTHON = f"""
import sys, pandas, synthweb.api
data = pandas.read_csv(sys.argv[1], dtype=dict.fromkeys({[ID, *GROUPS]}, str))
synthweb.api.synthesize(data, id={ID!r}, groups={GROUPS}).write(sys.argv[2])
"""
LIBRARIES = "import django, celery, pandas, sklearn.tree, statsmodels.api, plotly.graph_objects"
# Sections that are benchmarks of their own.
OTHERS = ("formats", "evidence", "pages", "browser")
Rows = Iterator[list[str]]


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.file: Path = options.file or self.sample(75_000)

    def sample(self, students: int) -> Path:
        path = self.scratch / f"sample-{students}.csv"
        if not path.exists():
            synthweb("sample", path, "--students", students)
        return path

    def job(self, file: Path, *options: str, workers: int = 1) -> Usage:
        with tempfile.TemporaryDirectory(dir=self.scratch) as out:
            parts = [f"--id={ID}", f"--groups={','.join(GROUPS)}", f"--workers={workers}"]
            return synthweb("synthesize", file, f"--out={out}", *parts, *options)

    @cached_property
    def default(self) -> Usage:
        return self.job(self.file)

    @cached_property
    def pair(self) -> float:
        return self.time_pair()

    def time_pair(self) -> float:
        """CPU seconds for the whole job: one nest is timed and multiplied out."""
        python = (self.options.pair_environment or self.scratch / "pair") / "bin" / "python"
        if not python.exists():
            timed(sys.executable, "-m", "venv", python.parents[1])
            timed(python, "-m", "pip", "install", *PAIR)
        command = [python, Path(__file__).with_name("pair.py"), self.file, ID, *GROUPS]
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        return NESTS * float(subprocess.check_output(command, env=one_thread))

    def beside_pair(self, name: str, usage: Usage) -> list[str]:
        return [name, *figures(usage), f"{self.pair / usage.cpu:.1f}"]

    def through_python(self) -> Usage:
        with tempfile.TemporaryDirectory(dir=self.scratch) as out:
            return timed(sys.executable, "-c", THROUGH_PYTHON, self.file, out)

    def interfaces(self) -> Rows:
        """Medians of a few turns, since a shared machine's speed drifts from minute to minute."""
        ways = {
            "Command line": lambda: self.job(self.file),
            "Command line, two workers": lambda: self.job(self.file, workers=2),
            "Python": self.through_python,
        }
        turns = [
            (self.time_pair(), [way() for way in ways.values()]) for _ in range(self.options.turns)
        ]
        self.pair = statistics.median(pair for pair, _ in turns)
        yield ["Python pair", f"{self.pair:.0f}", "", "", "1"]
        for name, usages in zip(ways, zip(*(own for _, own in turns), strict=True), strict=True):
            yield self.beside_pair(name, sorted(usages, key=lambda u: u.cpu)[len(usages) // 2])

    def methods(self) -> Rows:
        for method in list(MethodName)[1:]:
            yield self.beside_pair(f"`{method}`", self.job(self.file, f"--method={method}"))

    def designs(self) -> Rows:
        for name, options in DESIGNS.items():
            yield self.beside_pair(name, self.job(self.file, *options))

    def sizes(self) -> Rows:
        yield ["Importing the libraries", *figures(timed(sys.executable, "-c", LIBRARIES)), ""]
        state = self.job(self.sample(75_000)) if self.options.file else self.default
        for rows in self.options.rows:
            usage = state if rows == 75_000 else self.job(self.sample(rows))
            yield [
                f"{rows:,} rows",
                *figures(usage),
                f"{usage.cpu / rows / state.cpu * 75_000:.2f}",
            ]

    def shapes(self) -> Rows:
        per_cell = self.default.cpu / pd.read_csv(self.file).size
        for name, make in SHAPES.items():
            frame, path = make(np.random.default_rng(1)), self.scratch / "shape.csv"
            frame.to_csv(path, index=False)
            usage, label = self.job(path), f"{name}, {len(frame):,} x {frame.shape[1] - 1}"
            yield [label, *figures(usage), f"{usage.cpu / frame.size / per_cell:.2f}"]


SECTIONS: dict[str, tuple[Callable[[Bench], Rows], str]] = {
    "interfaces": (Bench.interfaces, "Times as fast as the pair"),
    "methods": (Bench.methods, "Times as fast as the pair"),
    "designs": (Bench.designs, "Times as fast as the pair"),
    "sizes": (Bench.sizes, "Cost per row, against 75,000"),
    "shapes": (Bench.shapes, "Cost per cell, against the state file"),
}


def figures(usage: Usage) -> list[str]:
    return [f"{usage.cpu:.1f}", f"{usage.wall:.1f}", f"{usage.megabytes:,.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    every = [*SECTIONS, *OTHERS]
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(every))
    parser.add_argument(
        "--file", type=Path, help=f"with {ID}, {', '.join(GROUPS)}, gender and race"
    )
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000, 75_000, 750_000, 3_000_000])
    parser.add_argument("--turns", type=int, default=3, help="of the interfaces and the pair")
    parser.add_argument("--pair-environment", type=Path, help="where to keep it between runs")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(every):
        parser.error(f"no such section: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for name in options.sections or every:
            print(f"\n## {name.capitalize()}\n", flush=True)
            if name in OTHERS:
                subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
            else:
                rows, ratio = SECTIONS[name]
                print_table(["Work", "CPU seconds", "Seconds", "Peak MB", ratio], rows(bench))


if __name__ == "__main__":
    main()
