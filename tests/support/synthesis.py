"""Running the engine on a data frame, without its evidence or package."""

import numpy as np
import pandas as pd

from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.read import frame_from_table, table_from_frame
from synthweb.engine.spec import parse_spec

AFTER_SYNTHESIS = (Stage.CONTROL, Stage.EVALUATE, Stage.PACKAGE)


def run_of(frame, seed=1, skip=AFTER_SYNTHESIS, **settings):
    spec = parse_spec({"imputations": 1, "syntheses": 2, **settings})
    return run_locally(table_from_frame(frame, spec.reading), spec, seed, skip=skip)


def files_of(frame, seed=1, **settings):
    return frames_of(run_of(frame, seed, **settings))


def frames_of(run):
    return [frame_from_table(file.table) for file in run.files()]


def summary_of(frame, **settings):
    return run_of(frame, skip=(Stage.IMPUTE, *AFTER_SYNTHESIS), **settings).summary


def rules_of(frame, **settings):
    return [finding.text for finding in summary_of(frame, **settings).findings]


def schools(rng, count=40, size=30, between=0.5):
    """Students with a prior score, and a score whose slope on it is 0.6."""
    school = np.repeat(np.arange(count), size)
    prior = rng.normal(rng.normal(0, 0.4, count)[school], 1)
    score = rng.normal(0.6 * prior + rng.normal(0, between, count)[school], 0.7)
    return pd.DataFrame(
        {
            "school": [f"S{code:03d}" for code in school],
            "sex": rng.choice(["F", "M"], len(school)),
            "prior": (50 + 10 * prior).round(1),
            "score": (50 + 10 * score).round(1),
        }
    )


def icc(frame, column, group="school"):
    """One-way analysis of variance."""
    by = frame[column].astype(float).groupby(frame[group])
    sizes, rows = by.size(), len(frame)
    between = (sizes * (by.mean() - frame[column].mean()) ** 2).sum() / (len(sizes) - 1)
    within = (by.var() * (sizes - 1)).sum() / (rows - len(sizes))
    variance = (between - within) / ((rows - (sizes**2).sum() / rows) / (len(sizes) - 1))
    return variance / (variance + within)
