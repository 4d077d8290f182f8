"""Two-way tables. Counting is what costs, so several columns share each pass over the rows."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

ROWS_PER_CELL = 10  # of a joint table, which must stay small beside the rows that fill it


class Coded(NamedTuple):
    """A code below `size` for each row."""

    codes: np.ndarray
    size: int


def cross(
    first: Coded, others: Iterable[Coded], weights: np.ndarray | None = None
) -> Iterator[np.ndarray]:
    """For each of `others`, the table of rows by `first` and by it."""
    bundle: list[Coded] = []
    cells = first.size
    for other in others:
        if bundle and cells * other.size * ROWS_PER_CELL > len(first.codes):
            yield from _cross_jointly(first, bundle, cells, weights)
            bundle, cells = [], first.size
        bundle.append(other)
        cells *= other.size
    if bundle:
        yield from _cross_jointly(first, bundle, cells, weights)


def _cross_jointly(
    first: Coded, bundle: list[Coded], cells: int, weights: np.ndarray | None
) -> Iterator[np.ndarray]:
    joint = np.bincount(combined([*bundle, first], cells), weights, cells)
    for other in bundle[:-1]:
        joint = joint.reshape(other.size, -1, first.size)
        yield np.einsum("ijk->ik", joint).T
        joint = joint.sum(axis=0)
    yield joint.reshape(-1, first.size).T


def combined(columns: list[Coded], cells: int) -> np.ndarray:
    """Each row's place in the flattened table of `cells` cells that these columns span."""
    places = columns[0].codes.astype(np.min_scalar_type(cells))
    for codes, size in columns[1:]:
        places *= size
        places += codes.astype(places.dtype, copy=False)
    return places
