"""The kernel's groups: sorting rows into them, merging small ones and hiding their codes."""

from collections.abc import Iterable, Sequence

import numpy as np

from ..methods.groups import Groups, renumber
from ..table import CategoryColumn, Column, Table

MERGED = "merged"


def nest(table: Table, names: Sequence[str], rng: np.random.Generator) -> tuple[np.ndarray, Groups]:
    """The row order that sorts by group, at random within each, and the groups in that order.

    Rows with a blank code form a group of their own within the level above.
    """
    cells = np.zeros(table.rows, np.intp)
    parents: list[np.ndarray] = []
    for name in names:
        codes, levels = table[name].factorize()
        keys, cells = renumber(cells * (len(levels) + 1) + codes + 1)
        parents.insert(0, keys // (len(levels) + 1))
    shuffle = rng.permutation(table.rows)
    order = shuffle[np.argsort(cells[shuffle], kind="stable")]
    return order, Groups(cells[order], tuple(parents))


def count_people(codes: np.ndarray, size: int, person: np.ndarray | None) -> np.ndarray:
    """How many people have each code below `size`. Without `person`, each row is one."""
    if person is not None:
        pairs = np.sort(person * np.int64(size + 1) + codes + 1)
        codes = pairs[np.diff(pairs, prepend=-1) > 0] % (size + 1) - 1
    return np.bincount(codes + 1, minlength=size + 1)[1:]


def small_with_cover(
    sizes: np.ndarray, cells: np.ndarray, parents: np.ndarray, minimum: int
) -> np.ndarray:
    """Marks the small cells, and a parent's smallest other one where they hold too few people.

    `cells` and `parents` are those of each row.
    """
    parent_of = np.zeros(len(sizes), np.intp)
    parent_of[cells] = parents
    marked = sizes < minimum
    people = np.bincount(parent_of, sizes * marked)[parent_of]
    covers = np.flatnonzero(~marked & (people > 0) & (people < minimum))
    covers = covers[np.argsort(sizes[covers], kind="stable")]
    marked[covers[np.unique(parent_of[covers], return_index=True)[1]]] = True
    return marked


def merge_small_groups(
    table: Table,
    names: Sequence[str],
    labels: dict[str, str],
    minimum: int,
    person: np.ndarray | None = None,
) -> Table:
    """Merge the small groups under each parent, with its smallest other group if they stay small.

    `labels` maps each column of names to the group column that it names.
    """
    for position, name in enumerate(names):
        parents, cells = table.cells(names[:position]), table.cells(names[: position + 1])
        sizes = count_people(cells, int(cells.max()) + 1, person)
        merged = small_with_cover(sizes, cells, parents, minimum)
        numbers = np.cumsum(np.bincount(parents, merged[cells]) > 0)
        texts = [f"{MERGED} {number}" for number in range(1, numbers[-1] + 1)]
        new_codes = np.where(merged[cells], numbers[parents] - 1, -1)
        renamed = [name, *(label for label, named in labels.items() if named == name)]
        table = table.with_columns(_relabel(table[each], new_codes, texts) for each in renamed)
    return table


def pseudonymous(table: Table, names: Sequence[str], rng: np.random.Generator) -> Table:
    """Replace the codes of these nested columns by numbers in a random order."""
    cells = [table.cells(names[: position + 1]) for position in range(len(names))]
    return table.with_columns(
        numbered(table[name], cell, rng) for name, cell in zip(names, cells, strict=True)
    )


def numbered(source: Column, cells: np.ndarray, rng: np.random.Generator) -> CategoryColumn:
    count = int(cells.max()) + 1
    levels = tuple(f"SYN{number:0{len(str(count))}d}" for number in range(1, count + 1))
    codes = rng.permutation(count).astype(np.int32)[cells]
    return CategoryColumn(name=source.name, label=source.label, codes=codes, levels=levels)


def as_category(column: Column) -> CategoryColumn:
    codes, levels = column.factorize()
    return CategoryColumn(
        name=column.name,
        label=column.label,
        value_labels=column.value_labels,
        codes=codes,
        levels=levels,
    )


def _relabel(column: Column, new_codes: np.ndarray, texts: Iterable[str]) -> CategoryColumn:
    codes, levels = column.factorize()
    codes = np.where(new_codes >= 0, new_codes + len(levels), codes).astype(np.int32)
    return CategoryColumn(
        name=column.name, label=column.label, codes=codes, levels=(*levels, *texts)
    )
