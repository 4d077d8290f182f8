"""An empirical audit: how well can an attacker tell whether one person was in the data?

python -m benchmarks.privacy_audit [--trials N] [--epsilon E]

The attacker knows everyone else and sees every noisy measurement, which is more than the files
show. Their error rates give a lower bound on epsilon (Jagielski, Ullman and Oprea 2020).
"""

import argparse

import numpy as np
from scipy.stats import beta

from synthweb.engine.privacy.accounting import rho_for
from synthweb.engine.privacy.conform import conform
from synthweb.engine.privacy.noise import Curator
from synthweb.engine.privacy.queries.framing import Sample
from synthweb.engine.privacy.queries.validate import validate
from synthweb.engine.privacy.states import states_of
from synthweb.engine.privacy.synthesiser import measure
from synthweb.engine.spec.privacy import Privacy, PrivateMethod
from synthweb.engine.table import CategoryColumn

from .timing import print_table

DELTA = 1e-9
PEOPLE = 400
LEVELS = ("a", "b", "c")


class Weakened(Curator):
    """It believes that it keeps to its budget, but adds a tenth of the noise."""

    def __init__(self, rho, rows_per_person=1):
        super().__init__(100 * rho, rows_per_person)


def lower_bound(absent, present, doubt=0.01):
    """The epsilon that these scores prove. Half choose the threshold, and half test it."""

    def proven(absent, present, thresholds):
        hits, alarms = ((scores[:, None] > thresholds).sum(axis=0) for scores in (present, absent))
        least = np.nan_to_num(beta.ppf(doubt / 2, hits, len(present) - hits + 1))
        most = np.nan_to_num(beta.ppf(1 - doubt / 2, alarms + 1, len(absent) - alarms), nan=1)
        return np.log(np.maximum((least - DELTA) / most, 1))

    best = absent[::2][proven(absent[::2], present[::2], absent[::2]).argmax()]
    return float(proven(absent[1::2], present[1::2], np.array([best]))[0])


def audit_synthesis(method, epsilon, trials, curator=Curator, target_rows=1, bounded=True):
    """The target has `target_rows` rows. Unless `bounded`, each is wrongly taken for a person."""
    privacy = Privacy(method=method, epsilon=epsilon, domain=dict.fromkeys("xyz", LEVELS))
    others = np.random.default_rng(0).integers(2, size=(3, PEOPLE))

    def score(rows):
        codes = np.hstack([others, np.full((3, rows), 2)]).astype(np.int32)
        columns = [
            conform(CategoryColumn(name=name, codes=own, levels=LEVELS), LEVELS)
            for name, own in zip("xyz", codes, strict=True)
        ]
        people = np.arange(PEOPLE + rows)
        people = np.minimum(people, PEOPLE) if bounded else people
        measured = measure(columns, people, privacy, curator(rho_for(epsilon, DELTA)))
        margins = list(measured.margins.values())
        # The log likelihood ratio: the noise in each cell that the target would be in.
        total = sum(margin.counts[2] / margin.variances[2] for margin in margins)
        states = list(map(states_of, margins, measured.most_states))
        for table in measured.tables:
            of_cell = [states[column].of_cell for column in table.columns]
            counts = np.reshape(table.counts, [len(states[column]) for column in table.columns])
            sharing = [
                own[others[c]] == own[2] for c, own in zip(table.columns, of_cell, strict=True)
            ]
            known = np.all(sharing, axis=0).sum()
            total += (counts[tuple(own[2] for own in of_cell)] - known) / table.scale**2
        return total

    return lower_bound(*(np.array([score(n) for _ in range(trials)]) for n in (0, target_rows)))


def audit_validation(epsilon, trials, curator=Curator):
    """The target has twenty rows, each far outside the range of the synthetic values."""

    def sample(values):
        ones, people = np.ones(len(values)), np.minimum(np.arange(len(values)), 5 * PEOPLE)
        return Sample(ones[:, None], values, ones, people, 0, False)

    others = np.linspace(0, 1, 5 * PEOPLE)

    def estimates(values):
        for _ in range(trials):
            answer = validate(sample(values), sample(others), curator(rho_for(epsilon, DELTA)), 1)
            yield answer.estimate or 0

    neighbours = others, np.append(others, np.full(20, 1e9))
    return lower_bound(*(np.fromiter(estimates(values), float) for values in neighbours))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--epsilon", type=float, default=1)
    options = parser.parse_args()
    given = options.epsilon, options.trials
    # One number tells an attacker less than many tables do, and is quicker to make.
    longer = options.epsilon, 5 * options.trials
    audits = {
        **{method.value: lambda m=method: audit_synthesis(m, *given) for method in PrivateMethod},
        "mst, a person with 20 rows": lambda: audit_synthesis("mst", *given, target_rows=20),
        "validation": lambda: audit_validation(*longer),
        "mst with a tenth of the noise": lambda: audit_synthesis("mst", *given, Weakened),
        "mst with no bound on rows": lambda: audit_synthesis("mst", *given, Curator, 20, False),
        "validation with a tenth of the noise": lambda: audit_validation(*longer, Weakened),
    }
    rows = ([name, f"{audit():.2f}"] for name, audit in audits.items())
    print_table(["Mechanism", f"Epsilon proven, where {options.epsilon:g} is claimed"], rows)


if __name__ == "__main__":
    main()
