"""A file's columns before their types are known. Every format is brought to this form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..account import Answer, Layout, Note, Question
from ..spec.reading import ColumnType, Decimal

_PADDING = " \t\r\n\f\0\u00a0\u2007\u202f\u3000\ufeff\u200b"


@dataclass(frozen=True, kw_only=True, eq=False)
class Cells:
    """Row `i` holds `spellings[rows[i]]`, so that each repeated spelling is examined only once.

    An empty cell is "". `codes`, `type` and `decimal` are what the file itself declares.
    """

    name: str
    spellings: pa.Array
    rows: np.ndarray
    label: str = ""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    codes: tuple[str, ...] = ()
    type: ColumnType | None = None
    decimal: Decimal | None = None

    @classmethod
    def from_text(cls, name: str, text: pa.Array | pa.ChunkedArray) -> Self:
        """From strings, which may be dictionary-encoded. Stray spaces are removed."""
        if isinstance(text, pa.ChunkedArray):
            text = text.combine_chunks()
        if pa.types.is_dictionary(text.type):
            spellings, rows = text.dictionary.cast(pa.string()), text.indices
            if rows.null_count:
                rows = rows.cast(pa.int32()).fill_null(len(spellings))
                spellings = pa.concat_arrays([spellings, pa.array([""])])
            rows = rows.to_numpy()
        else:
            spellings, rows = text.cast(pa.string()), np.arange(len(text), dtype=np.int32)
        return cls(name=name, spellings=tidy(spellings.fill_null("")), rows=rows)

    @cached_property
    def counts(self) -> np.ndarray:
        """How many rows hold each spelling."""
        return np.bincount(self.rows, minlength=len(self.spellings))

    @cached_property
    def filled(self) -> np.ndarray:
        """Which spellings are not empty."""
        return self.lengths > 0

    @cached_property
    def lengths(self) -> np.ndarray:
        return pc.binary_length(self.spellings).to_numpy()

    def first(self, count: int) -> pa.Array:
        """The first spellings that are not empty."""
        return self.spellings.take(np.flatnonzero(self.filled)[:count])

    def at(self, row: int) -> str:
        return self.spellings[int(self.rows[row])].as_py()

    def take(self, rows: np.ndarray | slice) -> Self:
        """Spellings that no remaining row holds become empty, so that they decide nothing."""
        taken = replace(self, rows=self.rows[rows])
        return taken.without(taken.counts == 0)

    def without(self, blank: np.ndarray) -> Self:
        """With the marked spellings made empty."""
        if not blank.any():
            return self
        return replace(self, spellings=pc.if_else(blank, "", self.spellings))

    def among(self, values: Iterable[str]) -> np.ndarray:
        """Which spellings are one of these values."""
        wanted = pa.array(list(values), pa.string())
        found = np.isin(self.lengths, pc.binary_length(wanted).to_numpy())
        if found.any():
            found[found] = flags(pc.is_in(self.spellings.filter(found), wanted))
        return found

    def first_row(self, spellings: np.ndarray) -> int:
        """The first row, counted from 1, that holds one of the marked spellings."""
        return int(spellings[self.rows].argmax()) + 1


@dataclass
class Sheet:
    """The table found in a file, and the remarks that gather while it is read."""

    columns: list[Cells]
    layout: Layout
    notes: list[Note] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    # Lines at the end that never became rows.
    lines_left_out: int = 0

    def note(self, text: str, column: str = "") -> None:
        if (note := Note(text=text, column=column)) not in self.notes[-1:]:
            self.notes.append(note)

    def ask(self, column: str, text: str, answers: Mapping[str, dict]) -> None:
        options = tuple(Answer(text=key, settings=value) for key, value in answers.items())
        self.questions.append(Question(column=column, text=text, answers=options))


def flags(marks: pa.Array) -> np.ndarray:
    return marks.to_numpy(zero_copy_only=False)


def matching(spellings: pa.Array, pattern: str, among: np.ndarray | None = None) -> np.ndarray:
    """Which spellings match the whole pattern, in any letter case. Only those `among` are tried."""
    if among is not None:
        found = among.copy()
        if among.any():
            found[among] = matching(spellings.filter(among), pattern)
        return found
    return flags(pc.match_substring_regex(spellings, f"^(?:{pattern})$", ignore_case=True))


def tidy(spellings: pa.Array) -> pa.Array:
    if pc.all(pc.string_is_ascii(spellings)).as_py():
        return pc.ascii_trim(spellings, _PADDING[:6])
    return pc.utf8_trim(pc.utf8_normalize(spellings, "NFC"), _PADDING)
