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

    def encode(self) -> tuple[np.ndarray, pa.Array]:
        """As `factorize`, with the spellings as an array."""
        return self.codes, pa.array(self.levels, pa.string())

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
        codes, spellings = self.encode()
        return codes, tuple(spellings.to_pylist())

    def spell(self) -> pa.Array:
        codes, spellings = self.encode()
        return spellings.take(pa.array(codes, mask=codes == BLANK))

    def typed(self) -> pa.Array:
        """The values as floats, dates or times, null where there is none."""
        if self.date_format:
            seconds = pa.array(np.round(self.values * SECONDS_PER_DAY), from_pandas=True)
            moments = seconds.cast(pa.int64()).cast(pa.timestamp("s"))
            return moments if "%M" in self.date_format else moments.cast(pa.date32())
        values = self.values if self.decimals is None else self.values.round(self.decimals)
        return pa.array(values, from_pandas=True)

    def spell_numbers(self, numbers: np.ndarray) -> pa.Array:
        """Any numbers, written the way this column writes its own."""
        if self.date_format:
            seconds = np.round(numbers * SECONDS_PER_DAY).astype("datetime64[s]")
            return pc.strftime(pa.array(seconds), self.date_format)
        if self.decimals is None:
            return pa.array(numbers).cast(pa.string())
        text = _fixed_point(np.asarray(numbers, float), self.decimals)
        if self.padded or not self.decimals:
            return text
        return pc.utf8_rtrim(pc.utf8_rtrim(text, "0"), ".")

    def encode(self) -> tuple[np.ndarray, pa.Array]:
        """Codes into the numbers in rising order, followed by `levels`."""
        encoded = pa.array(self.values + 0.0, from_pandas=True).dictionary_encode()  # no -0.0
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
        codes, spellings = self.encode()
        return codes, tuple(spellings.to_pylist())

    def encode(self) -> tuple[np.ndarray, pa.Array]:
        encoded = self.text.dictionary_encode()
        return encoded.indices.fill_null(BLANK).to_numpy(), encoded.dictionary

    def spell(self) -> pa.Array:
        return self.text


Column = CategoryColumn | NumberColumn | TextColumn


def _spell_codes(codes: np.ndarray, levels: tuple[str, ...]) -> pa.Array:
    return pa.array(levels, pa.string()).take(pa.array(codes, mask=codes == BLANK))


def _fixed_point(numbers: np.ndarray, decimals: int) -> pa.Array:
    scaled = np.rint(numbers * 10.0**decimals)
    if not (np.abs(scaled) < 2**53).all():
        return pa.array([f"{number:.{decimals}f}" for number in numbers.tolist()], pa.string())
    if not decimals:
        return pa.array(scaled.astype(np.int64)).cast(pa.string())
    digits = pa.array(np.abs(scaled).astype(np.int64)).cast(pa.string())
    digits = pc.ascii_lpad(digits, decimals + 1, "0")
    unsigned = pc.binary_replace_slice(digits, -decimals, -decimals, ".")
    return pc.binary_join_element_wise(pc.if_else(scaled < 0, "-", ""), unsigned, "")
