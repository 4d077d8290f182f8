"""The three kinds of column, and how each is spelled in a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

BLANK = -1
SECONDS_PER_DAY = 86_400


@dataclass(frozen=True, kw_only=True, eq=False)
class _Named:
    name: str
    label: str = ""
    value_labels: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class CategoryColumn(_Named):
    """`codes` index `levels`, with BLANK for an empty cell.

    `missing_codes` are the levels that stand for an absent answer, such as "-8".
    """

    codes: np.ndarray
    levels: tuple[str, ...]
    missing_codes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def blank(self) -> np.ndarray:
        return self.codes == BLANK

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, codes=self.codes[rows])

    def factorize(self) -> tuple[np.ndarray, tuple[str, ...]]:
        """A code for each row (BLANK if empty) and the spelling of each code."""
        return self.codes, self.levels

    def spell(self) -> pa.Array:
        return _spell_codes(self.codes, self.levels)


@dataclass(frozen=True, kw_only=True, eq=False)
class NumberColumn(_Named):
    """Numbers, or dates as days since 1970 when `date_format` is set.

    `values` is NaN where the cell is empty or holds a code such as "N" or "-8". Those cells
    have their index into `levels` in `codes`, which is BLANK elsewhere and None without levels.
    `decimals` is the precision, None for unrounded numbers; `padded` keeps trailing zeros.
    """

    values: np.ndarray
    decimals: int | None = None
    padded: bool = False
    date_format: str | None = None
    codes: np.ndarray | None = None
    levels: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def blank(self) -> np.ndarray:
        empty = np.isnan(self.values)
        return empty if self.codes is None else empty & (self.codes == BLANK)

    def take(self, rows: np.ndarray) -> Self:
        codes = None if self.codes is None else self.codes[rows]
        return replace(self, values=self.values[rows], codes=codes)

    def factorize(self) -> tuple[np.ndarray, tuple[str, ...]]:
        codes, spellings = self._distinct()
        return codes, tuple(spellings.to_pylist())

    def spell(self) -> pa.Array:
        codes, spellings = self._distinct()
        return spellings.take(pa.array(codes, mask=codes == BLANK))

    def spell_numbers(self, numbers: np.ndarray) -> pa.Array:
        """Any numbers, written the way this column writes its own."""
        if self.date_format:
            seconds = np.round(numbers * SECONDS_PER_DAY).astype("datetime64[s]")
            return pc.strftime(pa.array(seconds), self.date_format)
        if self.decimals is None:
            return pa.array(numbers).cast(pa.string())
        rounded = np.round(numbers, self.decimals) + 0.0  # adding zero turns -0.0 into 0.0
        text = pa.array([f"{number:.{self.decimals}f}" for number in rounded.tolist()], pa.string())
        if self.padded or not self.decimals:
            return text
        return pc.utf8_rtrim(pc.utf8_rtrim(text, "0"), ".")

    def _distinct(self) -> tuple[np.ndarray, pa.Array]:
        """Codes into the numbers in rising order, followed by `levels`."""
        encoded = pa.array(self.values, from_pandas=True).dictionary_encode()
        numbers = encoded.dictionary.to_numpy()
        order = np.argsort(numbers)
        rank = np.append(np.argsort(order), BLANK).astype(np.int32)
        codes = rank[encoded.indices.fill_null(BLANK).to_numpy()]
        if self.codes is not None:
            codes = np.where(self.codes == BLANK, codes, self.codes + len(numbers))
        spellings = [self.spell_numbers(numbers[order]), pa.array(self.levels, pa.string())]
        return codes, pa.concat_arrays(spellings)


@dataclass(frozen=True, kw_only=True, eq=False)
class TextColumn(_Named):
    """Text that rarely repeats, such as ids, names and notes. An empty cell is null."""

    text: pa.Array

    def __len__(self) -> int:
        return len(self.text)

    @property
    def blank(self) -> np.ndarray:
        return self.text.is_null().to_numpy(zero_copy_only=False)

    def take(self, rows: np.ndarray) -> Self:
        return replace(
            self, text=self.text.filter(rows) if rows.dtype == bool else self.text.take(rows)
        )

    def factorize(self) -> tuple[np.ndarray, tuple[str, ...]]:
        encoded = self.text.dictionary_encode()
        return encoded.indices.fill_null(BLANK).to_numpy(), tuple(encoded.dictionary.to_pylist())

    def spell(self) -> pa.Array:
        return self.text


Column = CategoryColumn | NumberColumn | TextColumn


def _spell_codes(codes: np.ndarray, levels: tuple[str, ...]) -> pa.Array:
    return pa.array(levels, pa.string()).take(pa.array(codes, mask=codes == BLANK))
