"""Whether the checks fail what they should, pass what they should, and how long they take.

    python -m benchmarks.evidence forgeries [FILE] [--id COL] [--groups COLS]
    python -m benchmarks.evidence unsound [--runs 5] [--students 5000]
    python -m benchmarks.evidence sound [--runs 100] [--students 2000]
    python -m benchmarks.evidence speed [--students 75000]

`forgeries` judges the default method's files, and bad imitations of them, as `evaluate` does with
no hold-out. `unsound` and `sound` count the failures of whole runs, each with its control, on
freshly simulated students.
"""

import argparse
import io
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.checks import Status
from synthweb.engine.evaluate.files import evaluate_tables
from synthweb.engine.pipeline.execute import run_step
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.run import REPORT, Run
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.read import read_table
from synthweb.engine.spec import Spec, parse_spec
from synthweb.engine.spec.reading import Reading
from synthweb.engine.table import Column, NumberColumn, Table
from synthweb.sample import simulate_state_file

STUDENTS = {"id": "student_id", "groups": ["district", "school"]}
UNSOUND: dict[str, dict[str, Any]] = {
    "School dummies, no minimum size": {"method": "parametric", "minimum_size": 1},
    "One-record leaves": {"method": "cart", "minimum_size": 1, "leaf_size": 1},
}
IN_TINY_SCHOOLS = 0.06
MIXED_IN = 0.05
SCORE_LEVELS = 25  # a number with more values than this is a score
POINT = 0.02  # of a standard deviation


def as_table(frame: pd.DataFrame) -> Table:
    return read_table(io.BytesIO(frame.to_csv(index=False).encode()), "file.csv", Reading())


def as_frame(table: Table) -> pd.DataFrame:
    return pd.DataFrame({column.name: column.spell().to_pandas() for column in table})


def make_files(kernel: Table, spec: Spec, seed: int) -> Run:
    return run_locally(kernel, spec, seed, skip=(Stage.EVALUATE, Stage.PACKAGE))


def forgeries(
    kernel: Table, good: pd.DataFrame, spec: Spec, rng: np.random.Generator
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each has fresh ids, its own row order, and the columns of the `good` synthetic file."""
    kernel = kernel.select(name for name in good if name in kernel)
    moved = [_moved(c, rng) for c in kernel if c.name not in (spec.id, *spec.groups)]
    real = as_frame(kernel)
    copied = real.sample(frac=MIXED_IN, random_state=rng)
    made = {
        "copy": real,
        "moved": as_frame(kernel.with_columns(moved)),
        "mixed": pd.concat([good.iloc[len(copied) :], copied]),
        "shuffled": real.apply(lambda column: rng.permutation(column.to_numpy())),
    }
    for name, frame in made.items():
        ids = {spec.id: [f"NEW{row}" for row in range(len(frame))]} if spec.id else {}
        yield name, frame.sample(frac=1, random_state=rng).assign(**ids)


def _moved(column: Column, rng: np.random.Generator) -> Column:
    if not isinstance(column, NumberColumn) or len(column.factorize()[1]) <= SCORE_LEVELS:
        return column
    point = POINT * np.nanstd(column.values)
    if column.decimals is not None:
        point = max(round(point, column.decimals), 10**-column.decimals)
    return replace(column, values=column.values + point * rng.choice([-2, -1, 1, 2], len(column)))


def failures(report: Report) -> list[str]:
    checks = (*report.risk.checks, *report.utility.checks)
    return [check.name for check in checks if check.status is Status.FAIL]


def judge_forgeries(real: Table, spec: Spec, seed: int) -> None:
    control_off = spec.evidence.model_copy(update={"control": False})
    run = make_files(real, spec.model_copy(update={"evidence": control_off}), seed)
    files = [as_frame(file.table) for file in run.files()]
    made = forgeries(real, files[0], spec, np.random.default_rng(seed))
    for name, frames in [("default", files), *((name, [frame]) for name, frame in made)]:
        report = evaluate_tables(real, [as_table(frame) for frame in frames], spec)
        verdicts = f"risk {report.risk.verdict}, utility {report.utility.verdict}"
        print(f"{name:<10}{verdicts}  {' '.join(failures(report))}")


def with_tiny_schools(students: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Some students move to schools of about two, so that there are small groups to attack."""
    rng = np.random.default_rng(seed)
    movers = students.sample(frac=IN_TINY_SCHOOLS, random_state=rng).school
    annexes = rng.integers(movers.map(movers.value_counts()) // 2 + 1).astype(str)
    students.loc[movers.index, "school"] = movers + "-" + annexes
    return students


def count_failures(settings: dict[str, Any], runs: int, students: int, seed: int) -> None:
    failed, checks = 0, Counter[str]()
    for number in range(seed, seed + runs):
        kernel = as_table(with_tiny_schools(simulate_state_file(students, number), number))
        run = run_locally(kernel, parse_spec(STUDENTS | settings), number, skip=(Stage.PACKAGE,))
        report = run.load(REPORT, Report)
        for check in (*report.risk.checks, *report.utility.checks):
            if check.status is not Status.PASS:
                print(f"Seed {number}, {check.status}: {check.finding}", file=sys.stderr)
        failed += bool(failures(report))
        checks.update(failures(report))
    print(f"{failed} of {runs} runs failed: {dict(checks.most_common())}")


def time_evidence(kernel: Table, spec: Spec, seed: int) -> None:
    started = time.process_time()
    run = make_files(kernel, spec, seed)
    print(f"{time.process_time() - started:6.2f} CPU s  the files and the control")
    for step in ("risk", "utility", "report"):
        started = time.process_time()
        run_step(step, run, lambda stage, done: None)
        print(f"{time.process_time() - started:6.2f} CPU s  {step}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["forgeries", "unsound", "sound", "speed"])
    parser.add_argument("file", type=Path, nargs="?", help="default: simulated students")
    parser.add_argument("--id")
    parser.add_argument("--groups", type=lambda text: text.split(","), default=[])
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if given.study == "sound":
        count_failures({}, given.runs, given.students, given.seed)
    elif given.study == "unsound":
        for name, settings in UNSOUND.items():
            print(name, end=": ")
            count_failures(settings, given.runs, given.students, given.seed)
    else:
        if given.file:
            with given.file.open("rb") as stream:
                kernel = read_table(stream, given.file.name, Reading())
            spec = Spec(id=given.id, groups=given.groups)
        else:
            kernel = as_table(simulate_state_file(given.students, given.seed))
            spec = parse_spec(STUDENTS)
        (judge_forgeries if given.study == "forgeries" else time_evidence)(kernel, spec, given.seed)


if __name__ == "__main__":
    main()
