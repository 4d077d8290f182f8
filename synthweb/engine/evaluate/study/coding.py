"""Turn tables into samples that share the real data's variables."""

from collections.abc import Collection, Iterable

import numpy as np

from ...table import Column, NumberColumn, Table
from .align import align, as_category
from .sample import Sample
from .variables import describe


class Coder:
    """`compared` columns get variables, and those among `codes` are categories even if numeric.

    `carried` columns, such as the weight, come along as they are.
    """

    def __init__(
        self,
        real: Table,
        compared: Iterable[str],
        codes: Collection[str],
        carried: Iterable[str | None],
        weight: str | None,
    ) -> None:
        self._like = {name: _typed(real[name], name in codes) for name in compared}
        self._carried = [name for name in carried if name and name not in self._like]
        self._weight = weight
        self.variables = {name: describe(column) for name, column in self._like.items()}

    def sample(
        self,
        table: Table,
        nest: int = 0,
        slots: np.ndarray | None = None,
        persons: np.ndarray | None = None,
    ) -> Sample:
        columns = [align(table[name], like) for name, like in self._like.items() if name in table]
        columns += [table[name] for name in self._carried if name in table]
        return Sample(Table(columns), self.variables, self._weight, nest, slots, persons)


def _typed(column: Column, is_code: bool) -> Column:
    return column if isinstance(column, NumberColumn) and not is_code else as_category(column)
