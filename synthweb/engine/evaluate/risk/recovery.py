"""How closely the files' means in a few groups follow the real ones."""

from collections.abc import Iterable

import numpy as np

from ..checks import Check, Reading, critical_value, nothing_to_attack, worst
from ..study import Cells, Sample, Study
from ..study.features import Feature, Tally, features_of
from .excess import WITH_EARLIER
from .figures import Recovery

MOST_FEATURES = 40
ENOUGH_GROUPS = 20  # for a column to be judged on its own
ALL_COLUMNS = "all columns together"

# A figure, the number of independent observations behind it, and the columns to blame.
Found = tuple[Recovery, float, tuple[str, ...]]


def hidden_features(study: Study) -> list[Feature]:
    """A rare trait is left out if it can be, as one coincidence would make its correlation."""
    hidden = set(study.synthesised) - set(study.offered)
    names = [name for name in (*study.outcomes, *study.synthesised) if name in hidden]
    features = features_of(study, list(dict.fromkeys(names))[: 2 * MOST_FEATURES])

    def varied(feature: Feature) -> bool:
        counts = np.bincount(study.real.coarse(feature.column))
        return bool(counts.max() < 0.9 * counts.sum())

    return (list(filter(varied, features)) or features)[:MOST_FEATURES]


def means_in(
    samples: Iterable[Sample], features: list[Feature], cells: Cells, groups: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and count in these groups, over all the samples together."""
    place = np.full(cells.count + 1, -1)
    place[groups] = np.arange(len(groups))
    sums = np.zeros((len(features), 2, len(groups)))
    for sample in samples:
        codes = place[cells.of(sample)]
        rows = np.flatnonzero(codes >= 0)
        part = sample.take(rows)
        for total, feature in zip(sums, features, strict=True):
            if feature.column in part.table:
                total += Tally(feature.of(part)).sums(codes[rows], len(groups), 1)
    return sums[:, 1] / sums[:, 0], sums[:, 0]


def correlate(
    study: Study,
    check: str,
    features: list[Feature],
    truth: np.ndarray,
    guess: np.ndarray,
    public: list[np.ndarray],
    scale: np.ndarray,
) -> list[Found]:
    """Partial correlations by feature and pooled. Arrays are indexed by feature and group."""
    rows = np.arange(0, study.real.rows, study.real.rows // 5000 + 1)
    some = study.real.take(rows)
    values = np.array([feature.of(some) for feature in features])
    values = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    spread = values.std(axis=1, keepdims=True).clip(1e-9)
    alike = (values / spread) @ (values / spread).T / len(rows)
    independent = len(features) ** 2 / max((alike**2).sum(), len(features))

    centre, *layers = public or [np.zeros_like(truth)]
    usable = np.isfinite(truth + guess)
    both = np.where(usable, np.array([truth - centre, guess - centre]) * scale / spread, 0)
    known = [np.where(usable, layer * scale / spread, 0) for layer in layers]
    groups, policy = int(usable.any(axis=0).sum()), study.evidence.policy
    found: list[Found] = []

    def record(target: str, pair: np.ndarray, size: float, columns: tuple[str, ...]) -> None:
        ours, theirs = pair.reshape(2, -1)
        r = ours @ theirs / np.sqrt((ours @ ours) * (theirs @ theirs))
        if np.isfinite(r):
            figure = Recovery(check=check, target=target, groups=groups, correlation=r)
            found.append((figure, size - len(known) - 1, columns))

    free = usable.sum()
    if groups < ENOUGH_GROUPS:
        if public and groups > 1 and (scale**2).sum(axis=1).max() >= policy.small_group:
            # The small groups' joint average is that of enough people.
            unit = np.where(usable, scale, 0)
            unit /= np.linalg.norm(unit, axis=1, keepdims=True).clip(1e-9)
            both, *known = (x - unit * (x * unit).sum(-1, keepdims=True) for x in (both, *known))
            free -= usable.any(axis=1).sum()
        both = _residuals(both.reshape(2, -1), [layer.ravel() for layer in known])
    for i, feature in enumerate(features) if groups >= ENOUGH_GROUPS else ():
        constant = usable[i] * np.broadcast_to(scale, usable.shape)[i]
        both[:, i] = _residuals(both[:, i], [constant, *(layer[i] for layer in known)])
        if usable[i].sum() >= ENOUGH_GROUPS:
            record(str(feature), both[:, i], usable[i].sum(), (feature.column,))
    record(ALL_COLUMNS, both, free * independent / len(features), ())
    return found


def _residuals(pair: np.ndarray, predictors: list[np.ndarray]) -> np.ndarray:
    """Scaled alike, and with outliers pulled in so that no one group makes a correlation."""
    if predictors:
        x = np.array(predictors).T
        pair = pair - (x @ np.linalg.lstsq(x, pair.T)[0]).T
    typical = np.sqrt((pair**2).sum(axis=1) / np.count_nonzero(pair, axis=1).clip(1))
    return np.clip(pair / typical.clip(1e-9)[:, None], -2.5, 2.5)


def judge(check: str, found: list[Found], outsiders: list[Found], groups: str) -> Check:
    """What the control clearly shows of people it never saw is a general truth, and is allowed."""
    z = critical_value(len(found))

    def at_least(figure: Recovery, size: float, z: float) -> float:
        r = np.clip(figure.correlation or 0, -0.999, 0.999)
        return float(np.tanh(np.arctanh(r) - z / np.sqrt(size - 3))) if size > 3 else -1

    general = {figure.target: max(0, at_least(figure, size, 2)) for figure, size, _ in outsiders}
    readings = []
    for figure, size, columns in found:
        r = figure.correlation or 0
        over = "In the one group" if figure.groups == 1 else f"Over {figure.groups:,} groups"
        finding = (
            f"{over} {groups}, the files' averages correlate with the truth at "
            f"{r:.2f} for {figure.target}{WITH_EARLIER * figure.with_earlier}."
        )
        if r > 0 >= at_least(figure, size, z):
            finding += " Over so few, chance can do as much."
        noise = max(r - at_least(figure, size, z), 0) / z
        readings.append(Reading(r - general.get(figure.target, 0), noise, finding, columns))
    return worst(check, readings) or nothing_to_attack(
        check, f"There are no groups {groups} to compare."
    )
