"""How often 95% intervals cover the truth when paths are synthesised and values are missing.

    python -m benchmarks.panel_coverage [--runs 200]

Each run samples 400 students in 20 schools over 4 years, so that nearly every path is rare, blanks
a tenth of three columns, makes 3 x 2 files and pools by the nested rule. The row `real` analyses
the complete sample itself.
"""

import argparse

import numpy as np
import pandas as pd

from synthweb.engine.inference import pool_tables
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.plan.summary import DesignRecord
from synthweb.engine.read import frame_from_table
from synthweb.engine.spec import parse_spec
from synthweb.engine.spec.evidence import Analysis

from .evidence import as_table
from .timing import print_table

GRADES = np.array(["K", "1", "2", "3", "4", "5", "6", "7"])
TUTORING_EFFECT, POVERTY_EFFECT, MOVE_RATE = 8, -10, 0.1
SPEC = parse_spec(
    {"id": "id", "groups": ["school"], "panel": {"time": "year"}, "imputations": 3, "syntheses": 2}
)
WITHIN = Analysis(outcome="score", terms=("tutored", "poor", "year"), within="id")
# Name: the analysis, its coefficient, and the true value.
ESTIMANDS = {
    "Fixed-effects slope": (WITHIN, "tutored", TUTORING_EFFECT),
    "Slope on a status that seldom changes": (WITHIN, "poor", POVERTY_EFFECT),
    "Rate of moving school": (Analysis(outcome="moved"), "Intercept", MOVE_RATE),
}


def students(
    seed: int = 0,
    people: int = 800,
    years: int = 5,
    schools: int = 12,
    subjects: tuple[str, ...] = (),
    missing: float = 0,
) -> pd.DataFrame:
    """They enter late, drop out, repeat grades and move, and some schools add more each year."""
    rng = np.random.default_rng(seed)
    shape = people, years
    year = np.broadcast_to(np.arange(years), shape)
    first = rng.choice(3, (people, 1), p=[0.8, 0.1, 0.1])
    last = years - 1 - rng.choice(2, (people, 1), p=[0.85, 0.15])
    grade = rng.integers(3, size=(people, 1)) + np.cumsum(rng.random(shape) > 0.04, axis=1)
    moves = (rng.random(shape) < MOVE_RATE) * rng.integers(1, schools, shape)
    school = (rng.integers(schools, size=(people, 1)) + np.cumsum(moves, axis=1)) % schools
    ability = rng.normal(0, 20, (people, 1))
    poor = (rng.random((people, 1)) < 0.4) ^ (np.cumsum(rng.random(shape) < 0.05, axis=1) % 2 == 1)
    tutored = rng.random(shape) < np.where(ability < 0, 0.5, 0.15)
    gains = np.cumsum(rng.normal(15, 3, schools)[school] + rng.normal(0, 6, shape), axis=1)
    columns = {
        "id": 7_000_000 + np.arange(people)[:, None],
        "year": 2015 + year,
        "school": np.char.add("S", school.astype(str)),
        "grade": GRADES[grade],
        "sex": rng.choice(["F", "M"], (people, 1)),
        "age": 5 + grade[:, :1] + rng.integers(2, size=(people, 1)) + year,
        "lunch": np.where(poor, "free", "paid"),
        "tutored": tutored.astype(int),
        "score": 400 + ability + gains + POVERTY_EFFECT * poor + TUTORING_EFFECT * tutored,
    }
    present = (first <= year) & (year <= last)
    frame = pd.DataFrame({n: np.broadcast_to(v, shape)[present] for n, v in columns.items()})
    if subjects:
        frame = pd.concat([frame.assign(subject=name) for name in subjects], ignore_index=True)
    frame["score"] = (frame.score + rng.normal(0, 10, len(frame))).round(1)
    for name in ("sex", "lunch", "score"):
        frame[name] = frame[name].mask(rng.random(len(frame)) < missing)
    return frame


def pooled(files: list[pd.DataFrame], design: DesignRecord) -> list[tuple[float, bool]]:
    """Each estimand's error, and whether its interval covers the truth."""
    tables = []
    for file in files:
        last = file.groupby("id").school.shift()
        moved = (file.school != last).astype(float).where(last.notna())
        tables.append(as_table(file.assign(moved=moved, poor=(file.lunch == "free").astype(int))))
    found = []
    for analysis, term, truth in ESTIMANDS.values():
        result = pool_tables(tables, design, analysis)[term]
        found.append((result.estimate - truth, result.low <= truth <= result.high))
    return found


def one_run(seed: int) -> list[list[tuple[float, bool]]]:
    complete, given = (students(seed, 400, 4, 20, missing=share) for share in (0, 0.1))
    skip = (Stage.CONTROL, Stage.EVALUATE, Stage.PACKAGE)
    run = run_locally(as_table(given), SPEC, seed, skip=skip)
    design, alone = run.summary.design, {"rule": "single", "imputations": 1, "syntheses": 1}
    files = [frame_from_table(file.table) for file in run.files()]
    return [pooled([complete], design.model_copy(update=alone)), pooled(files, design)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    means = np.mean([one_run(seed) for seed in range(parser.parse_args().runs)], axis=0)
    print_table(
        ["Data", *(f"{name}: coverage, bias" for name in ESTIMANDS)],
        (
            [name, *(f"{100 * covers:.1f}, {bias:+.3f}" for bias, covers in row)]
            for name, row in zip(("real", "synthetic"), means, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
