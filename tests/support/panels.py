"""Students followed over years, from a known model."""

import numpy as np
import pandas as pd

from benchmarks.panel_fidelity import Case, Tracks
from tests.support import factories

GRADES = np.array(["K", "1", "2", "3", "4", "5", "6", "7"])
TUTORING_EFFECT = 8


def students(seed=0, people=800, years=5, schools=12, subjects=(), missing=0.0):
    """They enter late, drop out, repeat grades and move, and some schools add more each year."""
    rng = np.random.default_rng(seed)
    shape = people, years
    year = np.broadcast_to(np.arange(years), shape)
    first = rng.choice(3, (people, 1), p=[0.8, 0.1, 0.1])
    last = years - 1 - rng.choice(2, (people, 1), p=[0.85, 0.15])
    grade = rng.integers(3, size=(people, 1)) + np.cumsum(rng.random(shape) > 0.04, axis=1)
    moves = (rng.random(shape) < 0.1) * rng.integers(1, schools, shape)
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
        "score": 400 + ability + gains - 10 * poor + TUTORING_EFFECT * tutored,
    }
    present = (first <= year) & (year <= last)
    frame = pd.DataFrame({n: np.broadcast_to(v, shape)[present] for n, v in columns.items()})
    if subjects:
        frame = pd.concat([frame.assign(subject=name) for name in subjects], ignore_index=True)
    frame["score"] = (frame.score + rng.normal(0, 10, len(frame))).round(1)
    for name in ("sex", "lunch", "score"):
        frame[name] = frame[name].mask(rng.random(len(frame)) < missing)
    return frame


def settings(**panel):
    return {"id": "id", "groups": ["school"], "panel": {"time": "year", **panel}}


def tracks(frame):
    by = ("subject",) * ("subject" in frame)
    case = Case("id", "year", "score", ("tutored", "year"), ("school",), by)
    return Tracks(frame.reset_index(drop=True), case, frame.year.astype(int) - 2015)


def paths(frame):
    steps = frame.year.astype(str) + frame.school.astype(str) + " "
    return steps.groupby(frame.id).sum()


def panel_run(project, steward):
    csv = students(people=500, years=4).to_csv(index=False).encode()
    spec = factories.small_spec(imputations=1, syntheses=3, **settings())
    return factories.make_run(factories.make_dataset(project, steward, csv), spec)
