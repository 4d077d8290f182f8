"""What the averages of all the files reveal about the people in small groups."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from ..checks import Check, nothing_to_attack
from ..study import Cells, Sample, Study
from ..study.features import Feature, Tally
from .figures import Recovery
from .recovery import ENOUGH_GROUPS, Found, correlate, hidden_features, judge, means_in


def measure_averaging(study: Study) -> tuple[list[Recovery], Check]:
    features = hidden_features(study)
    if not study.known_groups or not features:
        return [], nothing_to_attack("averaging", "The files name no real groups.")
    cells, limit = study.group_cells[study.groups[-1]], study.evidence.policy.small_group
    small = np.flatnonzero(cells.people < limit)
    if not len(small):
        return [], nothing_to_attack("averaging", f"No group has fewer than {limit} people.")
    public = _public_knowledge(study, features, cells, small)

    def recover(people: Sample, files: Iterable[Sample]) -> list[Found]:
        truth, sizes = means_in([people], features, cells, small)
        guess = means_in(files, features, cells, small)[0]
        return correlate(study, "averaging", features, truth, guess, public, np.sqrt(sizes))

    found = recover(study.observed, study.files)
    if earlier := [release.files for release in study.earlier if release.holds(study.groups)]:
        found += [
            (figure.model_copy(update={"with_earlier": True}), size, columns)
            for figure, size, columns in recover(study.observed, chain(study.files, *earlier))
        ]
    outsiders: list[Found] = []
    if control := study.control:
        outsiders = recover(control.observed.take(control.held_out), control.files)
    check = judge("averaging", found, outsiders, f"of under {limit} people")
    credit = {figure.target: figure.correlation for figure, _, _ in outsiders}
    return [f.model_copy(update={"held_out": credit.get(f.target)}) for f, _, _ in found], check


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
