"""What the averages of all the files reveal about a few people: alone, or between releases."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from ..checks import Check, Reading, Status, critical_value, not_run, nothing_to_attack, worst
from ..study import Cells, Release, Sample, Study
from ..study.features import Feature, Tally, features_of
from .excess import WITH_EARLIER
from .figures import Recovery
from .nearest import extended, fingerprints

MOST_FEATURES = 40
ENOUGH_GROUPS = 20  # for a column to be judged on its own
ALL_COLUMNS = "all columns together"
REAL_DATA_GONE = "An earlier release's real data was destroyed, so who changed is unknown."

# A figure, the number of independent observations behind it, and the columns to blame.
Found = tuple[Recovery, float, tuple[str, ...]]


def measure_averaging(study: Study) -> tuple[list[Recovery], Check]:
    features = _features(study)
    if not study.known_groups or not features:
        return [], nothing_to_attack("averaging", "The files name no real groups.")
    cells, limit = study.group_cells[study.groups[-1]], study.evidence.policy.small_group
    small = np.flatnonzero(cells.people < limit)
    if not len(small):
        return [], nothing_to_attack("averaging", f"No group has fewer than {limit} people.")
    public = _public_knowledge(study, features, cells, small)

    def recover(people: Sample, files: Iterable[Sample]) -> list[Found]:
        truth, sizes = _means([people], features, cells, small)
        guess = _means(files, features, cells, small)[0]
        return _correlate(study, "averaging", features, truth, guess, public, np.sqrt(sizes))

    found = recover(study.observed, study.files)
    if earlier := [release.files for release in study.earlier if release.holds(study.groups)]:
        found += [
            (figure.model_copy(update={"with_earlier": True}), size, columns)
            for figure, size, columns in recover(study.observed, chain(study.files, *earlier))
        ]
    outsiders: list[Found] = []
    if control := study.control:
        outsiders = recover(control.observed.take(control.held_out), control.files)
    check = _judge("averaging", found, outsiders, f"of under {limit} people")
    credit = {figure.target: figure.correlation for figure, _, _ in outsiders}
    return [f.model_copy(update={"held_out": credit.get(f.target)}) for f, _, _ in found], check


def measure_differencing(study: Study) -> tuple[list[Recovery], Check]:
    """Two releases that differ by a few people give those people away if their totals are exact."""
    if not study.earlier:
        return [], nothing_to_attack("differencing", "No earlier release is about these people.")
    found: list[Found] = []
    for release in study.earlier:
        features = [feature for feature in _features(study) if release.holds([feature.column])]
        for depth in range(len(study.known_groups) + 1) if features and release.real else ():
            if release.holds(study.groups[:depth]):
                found += _difference(study, release, features, study.groups[:depth])
    check = _judge("differencing", found, [], "that changed by a few people")
    failed = check.under(study.evidence.policy).status is Status.FAIL
    if not failed and not all(release.real for release in study.earlier):
        check = not_run("differencing", REAL_DATA_GONE)
    return [figure for figure, _, _ in found], check


def _difference(
    study: Study, release: Release, features: list[Feature], names: tuple[str, ...]
) -> list[Found]:
    assert release.real is not None
    cells = study.cells(names)
    changed = _changed_people(study.observed, release.real, cells, features)
    # In a panel, each person who joins or leaves brings several rows.
    people = changed * cells.people / cells.sizes
    groups = np.flatnonzero((changed > 0) & (people < study.evidence.policy.small_group))
    if not len(groups):
        return []
    sides = ([study.observed], [release.real], study.files, release.files)
    now, then, shown_now, shown_then = (_means(s, features, cells, groups)[0] for s in sides)
    scale = (cells.sizes[groups] / np.sqrt(changed[groups]))[None]
    return _correlate(
        study, "differencing", features, now - then, shown_now - shown_then, [], scale
    )


def _changed_people(now: Sample, then: Sample, cells: Cells, features: list[Feature]) -> np.ndarray:
    """How many records of each group are in only one of the two real datasets."""
    names = [feature.column for feature in features[:3]]
    groups = np.concatenate([cells.of(sample) for sample in (now, then)])
    hashes = [extended(fingerprints(s, names), cells.of(s)) for s in (now, then)]
    _, first, kinds = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    surplus = np.bincount(kinds, np.repeat([1, -1], [len(side) for side in hashes]))
    return np.bincount(groups[first], np.abs(surplus), cells.count + 1)[:-1]


def _features(study: Study) -> list[Feature]:
    """A rare trait is left out if it can be, as one coincidence would make its correlation."""
    hidden = set(study.synthesised) - set(study.offered)
    names = [name for name in (*study.outcomes, *study.synthesised) if name in hidden]
    features = features_of(study, list(dict.fromkeys(names))[: 2 * MOST_FEATURES])

    def varied(feature: Feature) -> bool:
        counts = np.bincount(study.real.coarse(feature.column))
        return bool(counts.max() < 0.9 * counts.sum())

    return (list(filter(varied, features)) or features)[:MOST_FEATURES]


def _means(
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


def _public_knowledge(
    study: Study, features: list[Feature], cells: Cells, small: np.ndarray
) -> list[np.ndarray]:
    """What may fairly be known of a group: its state, districts, kept columns, grades and size."""
    real, limit = study.real, study.evidence.policy.small_group
    outer = [study.group_cells[name] for name in study.groups[:-1]]
    kept = [Cells(real, [name]) for name in (*study.kept, *study.offered) if name in study.columns]
    known = np.zeros((1 + len(outer) + bool(kept), len(features), len(small)))
    for i, feature in enumerate(features):
        values = feature.of(real)
        known[0, i] = centre = np.nanmean(values)
        values = values - centre
        guesses = [_explained(values, [system], limit) for system in outer]
        guesses += [_explained(values, kept, limit)] if kept else []
        for layer, guess in zip(known[1:], guesses, strict=True):
            layer[i] = (np.bincount(cells.real, guess) / cells.sizes)[small]
    size = np.broadcast_to(np.log(cells.sizes[small]), known[0].shape)
    return [*known, size] if len(small) >= ENOUGH_GROUPS else list(known)


def _explained(values: np.ndarray, systems: list[Cells], fewest: int) -> np.ndarray:
    """An additive fit on these systems of cells, using only the cells that are large enough."""
    fitted = np.zeros(len(values))
    for cells in systems * (3 if len(systems) > 1 else 1):
        sizes, totals = Tally(values - fitted).sums(cells.real, cells.count, 1)
        fitted += np.where(sizes >= fewest, totals / sizes.clip(1), 0)[cells.real]
    return fitted


def _correlate(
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


def _judge(check: str, found: list[Found], outsiders: list[Found], groups: str) -> Check:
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
