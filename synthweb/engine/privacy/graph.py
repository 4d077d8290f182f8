"""Orders in which to sum out columns, and the size of the tables that each order needs."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

Clique = tuple[int, ...]


def neighbours_in(cliques: Iterable[Clique], columns: int) -> list[set[int]]:
    neighbours: list[set[int]] = [set() for _ in range(columns)]
    for clique in cliques:
        for column in clique:
            neighbours[column].update(other for other in clique if other != column)
    return neighbours


def greedy_order(cliques: Iterable[Clique], sizes: Sequence[int]) -> list[int]:
    """Next is the column that joins the fewest strangers, then the one with the smallest table."""
    neighbours, order = neighbours_in(cliques, len(sizes)), []
    left = set(range(len(sizes)))

    def cost(column: int) -> tuple[int, int]:
        around = neighbours[column]
        strangers = sum(len(around - neighbours[other]) - 1 for other in around)
        return strangers, sizes[column] * prod(sizes[other] for other in around)

    while left:
        column = min(left, key=cost)
        for other in neighbours[column]:
            neighbours[other] = (neighbours[other] | neighbours[column]) - {other, column}
        left.remove(column)
        order.append(column)
    return order


def scopes_of(cliques: Iterable[Clique], order: Sequence[int]) -> dict[int, Clique]:
    """For each column in `order`: itself, then the later columns that its table spans."""
    place = {column: position for position, column in enumerate(order)}
    spans: dict[int, set[int]] = {column: {column} for column in order}
    for clique in cliques:
        spans[min(clique, key=place.__getitem__)].update(clique)
    scopes = {}
    for column in order:
        scopes[column] = scope = tuple(sorted(spans[column], key=place.__getitem__))
        if len(scope) > 1:
            spans[scope[1]].update(scope[1:])
    return scopes


def model_cells(cliques: Iterable[Clique], order: Sequence[int], sizes: Sequence[int]) -> int:
    return sum(prod(sizes[c] for c in scope) for scope in scopes_of(cliques, order).values())


def cells_with_each(
    pairs: Iterable[Clique], cliques: Iterable[Clique], order: Sequence[int], sizes: Sequence[int]
) -> Iterator[int]:
    """`model_cells` of the cliques and one of the pairs, found from the tables that it widens."""
    place = {column: position for position, column in enumerate(order)}
    scopes = {column: set(scope) for column, scope in scopes_of(cliques, order).items()}
    cells = {column: prod(sizes[c] for c in scope) for column, scope in scopes.items()}
    before = sum(cells.values())
    for pair in pairs:
        total, passed = before, set(pair)
        while len(passed) > 1:
            home = min(passed, key=place.__getitem__)
            if not (new := passed - scopes[home]):
                break
            total += cells[home] * (prod(sizes[c] for c in new) - 1)
            passed = (passed | scopes[home]) - {home}
        yield total
