"""Coverage of validation intervals, and verdicts of verification, where the truth is known.

python -m benchmarks.privacy_checks [--runs N] [--people N] [--epsilon E]

Each run draws a new real file. Its stand-in for the synthetic file is *wrong*: it has lost the
effect in question, and its tails are cut.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np
from scipy.special import expit

from synthweb.engine.privacy.accounting import LEDGER_DELTA, rho_for
from synthweb.engine.privacy.noise import Curator
from synthweb.engine.privacy.queries.framing import Sample
from synthweb.engine.privacy.queries.validate import validate
from synthweb.engine.privacy.queries.verify import parts_for, verify

from .timing import print_table


def _sample(y, *predictors, weights=None, rows_each=1, logistic=False):
    ones = np.ones(len(y))
    x, people = np.column_stack([ones, *predictors]), np.arange(len(y)) // rows_each
    weights = ones if weights is None else weights
    return Sample(x, y.astype(float), weights, people, int(bool(predictors)), logistic)


def share(rng, n, truth):
    return _sample(rng.random(n) < truth + 0.05)


def skewed_mean(rng, n, truth):
    return _sample(rng.lognormal(size=n) - np.exp(0.5) + truth)


def weighted_mean(rng, n, truth):
    return _sample(rng.normal(truth, 1, n), weights=rng.lognormal(0, 0.5, n))


def slope(rng, n, truth):
    x, other = rng.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], n).T
    return _sample(truth * x + other + rng.normal(size=n) * (1 + (x > 0)) / 1.5, x, other)


def gap_among_dummies(rng, n, truth):
    low_income, race = rng.random(n) < 0.4, rng.choice(5, n, p=[0.5, 0.25, 0.15, 0.08, 0.02])
    y = truth * low_income + 0.2 * race + rng.normal(size=n)
    return _sample(y, low_income, *(race == level for level in range(1, 5)))


def panel_slope(rng, n, truth):
    x, effect = (np.repeat(rng.normal(size=n), 3) for _ in range(2))
    return _sample(truth * x + effect + rng.normal(size=3 * n), x, rows_each=3)


def log_odds(rng, n, truth):
    treated, score = rng.random(n) < 0.5, rng.normal(size=n)
    y = rng.random(n) < expit(-1 + truth * treated + 0.7 * score)
    return _sample(y, treated, score, logistic=True)


# Each with the value of its estimand when the effect is 0.3.
CASES = {
    share: 0.35,
    skewed_mean: 0.3,
    weighted_mean: 0.3,
    slope: 0.3,
    gap_among_dummies: 0.3,
    panel_slope: 0.3,
    log_odds: 0.3,
}


def stand_in(case, rng, people, effect=0.0):
    sample = case(rng, people, effect)
    return replace(sample, y=np.clip(sample.y, *np.sort(sample.y)[[9, -10]]))


def coverage(case, runs, people, epsilon, rng):
    """The share answered, the share of those that cover, and their width over the real one's."""
    covered, widths = [], []
    for _ in range(runs):
        real, curator = case(rng, people, 0.3), Curator(rho_for(epsilon, LEDGER_DELTA))
        answer = validate(real, stand_in(case, rng, people), curator, 1)
        if answer.estimate is not None:
            covered.append(answer.low <= CASES[case] <= answer.high)
            se = np.linalg.norm(real.influence(real.fit()))
            widths.append((answer.high - answer.low) / (2 * 1.96 * se))
    return len(covered) / runs, np.mean(covered or np.nan), np.median(widths or np.nan)


def verdicts(case, standard_errors, runs, people, epsilon, rng):
    """On the claim that the estimand is above a limit which it exceeds by so many errors."""
    found = Counter()
    for _ in range(runs):
        real, like = case(rng, people, 0.3), stand_in(case, rng, people, 0.3)
        fit = like.fit()
        limit = CASES[case] - standard_errors * np.linalg.norm(like.influence(fit))
        curator = Curator(rho_for(epsilon, LEDGER_DELTA))
        found[verify(real, limit, np.inf, "", parts_for(like, fit, 1), curator).verdict] += 1
    return {verdict: found[verdict] / runs for verdict in ("supported", "contradicted")}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--people", type=int, default=10_000)
    parser.add_argument("--epsilon", type=float, default=1)
    options, rng = parser.parse_args(), np.random.default_rng(1)

    def row(case):
        answered, covered, width = coverage(
            case, options.runs, options.people, options.epsilon, rng
        )
        given = options.runs // 5, options.people, options.epsilon, rng
        edge, clear = (verdicts(case, errors, *given) for errors in (0, 5))
        shares = (answered, covered, edge["supported"], edge["contradicted"], clear["supported"])
        cells = [f"{value:.1%}" for value in shares]
        return [case.__name__.replace("_", " "), *cells[:2], f"{width:.1f}", *cells[2:]]

    headings = ["Estimand", "Answered", "Coverage", "Width over real"]
    headings += ["Supported at the limit", "Contradicted at the limit", "Supported 5 SE inside"]
    print_table(headings, map(row, CASES))


if __name__ == "__main__":
    main()
