"""Settings and measures for the simulated students who are followed over years."""

import numpy as np
import pandas as pd

from benchmarks.panel_coverage import students
from benchmarks.panel_fidelity import Case, Tracks
from tests.support import factories


def settings(**panel):
    return {"id": "id", "groups": ["school"], "panel": {"time": "year", **panel}}


def tracks(frame):
    by = ("subject",) * ("subject" in frame)
    case = Case("id", "year", "score", ("tutored", "year"), ("school",), by)
    return Tracks(frame.reset_index(drop=True), case, frame.year.astype(int) - 2015)


def paths(frame):
    steps = frame.year.astype(str) + frame.school.astype(str) + " "
    return steps.groupby(frame.id).sum()


def workers(seed=0, people=500, years=8):
    """They drift back to a sector of their own. Mining is rare, well paid and mostly digging."""
    rng = np.random.default_rng(seed)
    names = np.array(["shops", "works", "offices", "schools", "health", "farms", "mining"])
    shares = [0.3, 0.25, 0.2, 0.1, 0.085, 0.05, 0.015]
    shape = people, years
    own, sector = rng.choice(7, people, p=shares), rng.choice(7, shape, p=shares)
    for year in range(years):
        luck = rng.random(people)
        sector[:, year] = np.where(luck < 0.4, own, sector[:, year])
        sector[:, year] = np.where((luck > 0.65) & (year > 0), sector[:, year - 1], sector[:, year])
    job = rng.choice(["clerk", "seller", "fitter", "digger"], shape, p=[0.4, 0.3, 0.295, 0.005])
    job[(sector == 6) & (rng.random(shape) < 0.7)] = "digger"
    union = rng.random(shape) < 0.3
    pay = rng.normal(10, 0.5, (people, 1)) + rng.normal(0.5 * union + (sector == 6), 0.5)
    person, year = np.indices(shape)
    columns = {"id": person, "year": 2010 + year, "job": job, "sector": names[sector]}
    columns |= {"union": union.astype(int), "pay": pay.round(3)}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()})


def panel_run(project, steward):
    csv = students(people=500, years=4).to_csv(index=False).encode()
    spec = factories.small_spec(imputations=1, syntheses=3, **settings())
    return factories.make_run(factories.make_dataset(project, steward, csv), spec)
