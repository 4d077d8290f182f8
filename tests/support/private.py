"""A survey with strong relationships, and its public domain."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from synthweb.engine.privacy.noise import Curator

from .synthesis import run_of

DOMAIN = {
    "region": ["north", "south", "east", "west"],
    "schooling": [1, 2, 3, 4, 5],
    "sector": ["farm", "factory", "office", "shop", "school"],
    "owner": ["No", "Yes"],
    "income": {"min": 0, "max": 500_000},
}
SAMPLE_DOMAIN = {
    "grade": [3, 4, 5, 6, 7, 8],
    "gender": ["Female", "Male"],
    "low_income": ["No", "Yes"],
    "math_score": {"min": 200, "max": 800},
    "reading_score": {"min": 200, "max": 800},
}


def survey(rows=25_000, seed=0):
    rng = np.random.default_rng(seed)
    region = rng.choice(4, rows, p=[0.4, 0.3, 0.2, 0.1])
    schooling = np.clip(np.rint(rng.normal(1 + 0.6 * region, 1)), 0, 4).astype(int)
    sector = np.where(rng.random(rows) < 0.6, schooling, rng.integers(5, size=rows))
    income = np.rint(rng.lognormal(9.5 + 0.3 * schooling, 0.4))
    return pd.DataFrame(
        {
            "region": np.array(DOMAIN["region"])[region],
            "schooling": schooling + 1,
            "sector": np.array(DOMAIN["sector"])[sector],
            "owner": np.where(rng.random(rows) < income / 60_000, "Yes", "No"),
            "income": income,
        }
    )


def private_run(frame, method="mst", epsilon=1, domain=DOMAIN, syntheses=1, privacy=(), **settings):
    given = {"method": method, "epsilon": epsilon, "domain": domain, **dict(privacy)}
    return run_of(frame, privacy=given, syntheses=syntheses, **settings)


def two_way_error(real, synthetic):
    cuts = real["income"].quantile([0.2, 0.4, 0.6, 0.8])
    real, synthetic = (
        each.assign(income=np.searchsorted(cuts, each["income"].astype(float))).astype(str)
        for each in (real, synthetic.astype({"schooling": "Int64"}))
    )
    shares = (
        [each.value_counts(list(pair), normalize=True) for each in (real, synthetic)]
        for pair in combinations(real, 2)
    )
    return np.mean([ours.sub(theirs, fill_value=0).abs().sum() / 2 for ours, theirs in shares])


@pytest.fixture
def repeatable_noise(monkeypatch):
    """Seeded draws in place of OpenDP's, at the same scale and cost, for statistical tests."""
    rng = np.random.default_rng(5)

    def charged(self, rho):
        assert rho <= self.left * (1 + 1e-9)
        self.spent += rho

    def measure(self, counts, rho, sensitivity=1):
        charged(self, rho)
        return counts + np.rint(rng.normal(0, self.scale(rho, sensitivity), counts.shape)).astype(
            int
        )

    def select(self, scores, rho, sensitivity=1):
        charged(self, rho)
        return int(np.argmax(scores + rng.gumbel(0, self.scale(rho, sensitivity), len(scores))))

    seeded = np.random.default_rng
    monkeypatch.setattr(Curator, "measure", measure)
    monkeypatch.setattr(Curator, "select", select)
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed=None: rng if seed is None else seeded(seed)
    )
    monkeypatch.setattr("secrets.randbits", lambda bits: int(rng.integers(2**62)))
