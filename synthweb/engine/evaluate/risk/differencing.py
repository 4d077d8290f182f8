"""What subtracting an earlier release reveals about the few people who joined or left."""

import numpy as np

from ..checks import Check, Status, not_run, nothing_to_attack
from ..study import Cells, Release, Sample, Study
from ..study.features import Feature
from .figures import Recovery
from .nearest import extended, fingerprints
from .recovery import Found, correlate, hidden_features, judge, means_in

REAL_DATA_GONE = "An earlier release's real data was destroyed, so who changed is unknown."


def measure_differencing(study: Study) -> tuple[list[Recovery], Check]:
    """Two releases that differ by a few people give those people away if their totals are exact."""
    if not study.earlier:
        return [], nothing_to_attack("differencing", "No earlier release is about these people.")
    found: list[Found] = []
    for release in study.earlier:
        features = [
            feature for feature in hidden_features(study) if release.holds([feature.column])
        ]
        for depth in range(len(study.known_groups) + 1) if features and release.real else ():
            if release.holds(study.groups[:depth]):
                found += _difference(study, release, features, study.groups[:depth])
    check = judge("differencing", found, [], "that changed by a few people")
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
    now, then, shown_now, shown_then = (means_in(s, features, cells, groups)[0] for s in sides)
    scale = (cells.sizes[groups] / np.sqrt(changed[groups]))[None]
    return correlate(study, "differencing", features, now - then, shown_now - shown_then, [], scale)


def _changed_people(now: Sample, then: Sample, cells: Cells, features: list[Feature]) -> np.ndarray:
    """How many records of each group are in only one of the two real datasets."""
    names = [feature.column for feature in features[:3]]
    groups = np.concatenate([cells.of(sample) for sample in (now, then)])
    hashes = [extended(fingerprints(s, names), cells.of(s)) for s in (now, then)]
    _, first, kinds = np.unique(np.concatenate(hashes), return_index=True, return_inverse=True)
    surplus = np.bincount(kinds, np.repeat([1, -1], [len(side) for side in hashes]))
    return np.bincount(groups[first], np.abs(surplus), cells.count + 1)[:-1]
