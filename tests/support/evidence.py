"""Small tables with a known model, so that the measures are tested apart from any synthesiser."""

import numpy as np
import pandas as pd

from benchmarks.evidence import as_table
from synthweb.engine.evaluate.files import evaluate_tables
from synthweb.engine.spec import parse_spec

KEYS = ["school", "sex", "race"]
SETTINGS = {"strata": KEYS, "keys": KEYS, "sensitive": ["lunch"], "analyses": []}


def pupils(seed, rows=1200, schools=30):
    """Each seed is a fresh sample from the same schools, so it is a perfect synthetic file."""
    rng, fixed = np.random.default_rng(seed), np.random.default_rng(0)
    sizes = fixed.gamma(2, size=schools)
    school = fixed.choice(schools, rows, p=sizes / sizes.sum())
    poor = rng.random(rows) < 0.4
    ability = fixed.normal(0, 0.5, schools)[school] - 0.5 * poor + rng.normal(size=rows)
    return pd.DataFrame(
        {
            "id": [f"P{seed}-{row}" for row in range(rows)],
            "school": [f"S{code:03d}" for code in school],
            "sex": rng.choice(["F", "M"], rows),
            "race": rng.choice(["A", "B", "C"], rows, p=[0.6, 0.3, 0.1]),
            "lunch": np.where(poor, "free", "paid"),
            "maths": np.round(500 + 50 * ability),
            "reading": np.round(500 + 40 * ability + rng.normal(0, 30, rows)),
            "science": np.round(500 + 30 * ability + rng.normal(0, 40, rows)),
        }
    )


def pupil_spec(evidence=None, **settings):
    spec = {"id": "id", "groups": ["school"], "evidence": SETTINGS | (evidence or {})}
    return parse_spec(spec | settings)


def evaluate(real, files, holdout=None, evidence=None, **settings):
    held_out = None if holdout is None else as_table(holdout)
    spec = pupil_spec(evidence, **settings)
    return evaluate_tables(as_table(real), [as_table(file) for file in files], spec, held_out)


def check(report, name):
    return next(c for c in (*report.risk.checks, *report.utility.checks) if c.name == name)
