"""Give each column its type, asking wherever the file leaves a real doubt."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..errors import InputError, Problem
from ..names import names_a_birth, names_a_code, names_a_date, names_a_measure, words
from ..spec.reading import ColumnReading, ColumnType, Decimal, Reading
from ..spelling import ISO_DATE
from ..table import BLANK, Column, NumberColumn, Table
from . import codes
from .categories import read_words, sort_levels
from .cells import Cells, Sheet, matching
from .dates import EPOCHS, Dates, looks_like_dates, parse_dates
from .numbers import (
    SAMPLE,
    Numbers,
    decimal_marks,
    may_group_thousands,
    parse_numbers,
    without_lexile_marks,
)

MOST_CODES = 8
ROUNDED_CODE = r"\d(\.\d{1,5})?E\+1\d"
# Codes are also written in these ways.
CODE_LIKE_DATES = r"(%[a-zA-Z])+|%Y-%m|%.\.%.\.%y"


def infer_table(sheet: Sheet, reading: Reading) -> Table:
    names = {cells.name for cells in sheet.columns}
    if unknown := [name for name in reading.columns if name not in names]:
        raise InputError(
            Problem(
                f"reading.columns names “{name}”, but the file has no such column.",
                f"reading.columns.{name}",
            )
            for name in unknown
        )
    marks = decimal_marks(cells for cells in sheet.columns if not cells.type)
    return Table(_ColumnReader(cells, reading, marks, sheet).read() for cells in sheet.columns)


class _ColumnReader:
    def __init__(self, cells: Cells, reading: Reading, marks: set[Decimal], sheet: Sheet) -> None:
        own = reading.column(cells.name)
        self.settings: ColumnReading = own.model_copy(
            update={"decimal": own.decimal or reading.decimal, "dates": own.dates or reading.dates}
        )
        empty = {*codes.EMPTY_ANYWHERE, *reading.missing, *own.missing} - {*(own.codes or ())}
        self.cells = cells.without(cells.among(empty))
        self.name = cells.name
        self.wanted = own.type or cells.type
        self.declared = self.cells.among(cells.codes if own.codes is None else own.codes)
        self.file_marks = marks
        self.sheet = sheet

    def read(self) -> Column:
        column = None
        if self.wanted not in (ColumnType.CATEGORY, ColumnType.TEXT) and self.cells.filled.any():
            column = self._dates() or self._numbers()
        return column or read_words(self.cells, self.settings, self.sheet)

    def _dates(self) -> NumberColumn | None:
        cells, forced = self.cells, self.wanted == ColumnType.DATE
        hinted = forced or names_a_date(self.name)
        if self.settings.type == ColumnType.NUMBER or (self.wanted and not hinted):
            return None
        if not looks_like_dates(cells):
            return None
        dates = parse_dates(cells, self.settings.dates, past=names_a_birth(self.name))
        found = ~np.isnan(dates.days)
        if not found.any():
            return None
        none = matching(cells.spellings, "0+", ~found & hinted)
        endless = matching(cells.spellings, "9{6,8}", ~found & hinted)
        strays = self._strays(found | none | endless)
        if not hinted and self._may_be_codes(dates, strays):
            return None
        if cells.counts[strays].sum() > cells.counts[found].sum() and not forced:
            return None
        if dates.either_order:
            self._ask(
                "has dates that can be read with the day first or the month first.",
                {
                    "03/04 is 4 March": {"dates": "month-first"},
                    "03/04 is 3 April": {"dates": "day-first"},
                },
            )
        if dates.had_zones:
            self.sheet.note("Times are read as written, without their time zone.", self.name)
        coded = strays & ~self._mistyped(strays, matching(cells.spellings, r".*\d.*", strays))
        if self.settings.codes is None:
            coded |= np.isin(dates.days, codes.find_placeholder_dates(dates.days[found]))
        column = self._column(dates.days, coded | endless | self.declared)
        whole_days = not np.nansum(column.values % 1)
        return replace(column, date_format=dates.format, decimals=0 if whole_days else None)

    def _may_be_codes(self, dates: Dates, strays: np.ndarray) -> bool:
        """Without a name that says so, digits are dates only if every cell agrees."""
        if not re.fullmatch(CODE_LIKE_DATES, dates.format) or "%b" in dates.format.lower():
            return False
        found = ~np.isnan(dates.days)
        years = dates.days[found] / 365.25 + 1970
        likely = (years > 1900) & (years < 2100) | (years > 9998)
        spellings = pc.unique(self.cells.spellings.filter(found))[:SAMPLE].to_pylist()
        school_years = dates.format == "%Y-%m" and all(
            (int(text[:4]) + 1) % 100 == int(text[5:7]) for text in spellings
        )
        few = len(spellings) < (3 if dates.format.startswith("%Y") else 20)
        short = len(spellings[0]) <= 6
        doubts = (strays.any(), few, short, school_years, not likely.all(), names_a_code(self.name))
        return any(doubts)

    def _numbers(self) -> NumberColumn | None:
        cells, forced = without_lexile_marks(self.cells), self.wanted is not None
        sample = cells.spellings[:SAMPLE].filter(cells.filled[:SAMPLE])
        lettered = matching(sample, r".*[a-df-z].*|.*\d-\d.*")
        if not forced and len(pc.unique(sample.filter(lettered))) > 5 * MOST_CODES:
            return None
        decimal, doubtful = self._decimal_mark()
        numbers = parse_numbers(cells, decimal)
        found = numbers.found
        strays = self._strays(found)
        if not forced and not self._mostly_numbers(numbers, strays):
            return None
        if not forced and self._are_codes(numbers):
            self.cells = cells.without(~found & ~strays & ~self.declared)
            return None
        if not forced and names_a_code(self.name) and matching(sample, ROUNDED_CODE).any():
            self._ask(
                "has codes that a spreadsheet has rounded, such as 3.4E+11, so different ones may "
                "now look alike. Export the file again if you can.",
                {"use them as they are": {"type": "category"}},
            )
        if doubtful:
            self._ask(
                "has numbers such as 1,234 or 1.234, where the mark could separate thousands or "
                "decimals.",
                {"the decimal mark is a point": {"decimal": "."}}
                | {"the decimal mark is a comma": {"decimal": ","}},
            )
        coded = self.declared.copy()
        if strays.any():
            odd = strays & ~matching(cells.spellings, codes.KNOWN_CODES, strays)
            garbled = matching(cells.spellings, r".*\d.*[^+]|\d", odd)
            coded |= strays & ~self._mistyped(strays, garbled)
        values = numbers.values
        if self.settings.missing:  # "0" also empties "0.0"
            listed = Cells.from_text("", pa.array(self.settings.missing))
            values = np.where(np.isin(values, parse_numbers(listed, ".").values), np.nan, values)
        coded |= np.isin(values, values[coded & found])
        coded |= self._coded_numbers(values, ~np.isnan(values) & ~coded)
        decimals, padded = numbers.precision(~np.isnan(values) & ~coded)
        self._respell(coded & (values % 1 == 0), values)
        column = replace(self._column(values, coded), decimals=decimals, padded=padded)
        return self._day_counts(column)

    def _are_codes(self, numbers: Numbers) -> bool:
        """Old systems pad amounts with zeros too, and a few kinds of code have a point in them."""
        if {"code", "cd", "cip", "icd"} & set(words(self.name)) and np.nansum(numbers.values % 1):
            return True
        padded_amounts = names_a_measure(self.name) and numbers.found.sum() > 20
        return numbers.are_too_long() or (numbers.have_leading_zeros() and not padded_amounts)

    def _respell(self, whole: np.ndarray, values: np.ndarray) -> None:
        """The codes "-8", "-8.0" and "(8)" are one."""
        if whole.any():
            plain = pa.array([f"{value:.0f}" for value in values[whole]], pa.string())
            spellings = pc.replace_with_mask(self.cells.spellings, whole, plain)
            self.cells = replace(self.cells, spellings=spellings)

    def _strays(self, found: np.ndarray) -> np.ndarray:
        """The spellings that are neither a value nor a mark for an empty cell."""
        strays = self.cells.filled & ~found & ~self.declared
        return strays & ~matching(self.cells.spellings, codes.EMPTY_AMONG_NUMBERS, strays)

    def _mostly_numbers(self, numbers: Numbers, strays: np.ndarray) -> bool:
        if not numbers.found.any():
            return False
        others = pc.unique(self.cells.spellings.filter(strays))
        distinct = len(np.unique(numbers.values[numbers.found][:SAMPLE]))
        if matching(others, codes.KNOWN_CODES).all():
            return len(others) <= 30
        if matching(others, codes.GRADES).any() and distinct < 20:
            return False
        stray_rows = self.cells.counts[strays].sum()
        if stray_rows <= max(1, 0.01 * len(self.cells.rows)) and distinct > 2 * len(others):
            return True
        return len(others) <= MOST_CODES and distinct > 12

    def _mistyped(self, strays: np.ndarray, garbled: np.ndarray) -> np.ndarray:
        """Ask about cells that look like slips. They are empty once the steward sets the type."""
        cells = self.cells
        many = len(pc.unique(cells.spellings.filter(strays))) > 4 * MOST_CODES
        slips = strays if many else garbled & (cells.counts < 3)
        if not slips.any():
            return slips
        count, row = cells.counts[slips].sum(), cells.first_row(slips)
        kind = "date" if looks_like_dates(cells) else "number"
        where = f"{count:,} {'cell' if count == 1 else 'cells'}, first in data row {row:,}"
        if self.settings.type:
            self.sheet.note(f"What is not a {kind} is read as empty: {where}.", self.name)
        else:
            self._ask(
                f"holds {kind}s except in {where}.",
                {"read those cells as empty": {"type": kind}}
                | {"the whole column is a category": {"type": "category"}},
            )
        return slips

    def _decimal_mark(self) -> tuple[Decimal, bool]:
        """The mark, and whether it is in doubt."""
        if self.cells.type or self.cells.decimal:
            return ".", False
        if self.settings.decimal:
            return self.settings.decimal, False
        for marks in (decimal_marks([self.cells]), self.file_marks):
            if len(marks) == 1:
                return next(iter(marks)), False
        separator = self.sheet.layout.separator
        if may_group_thousands(self.cells, ","):
            return ".", separator not in (",", None)
        if separator == ";" and may_group_thousands(self.cells, "."):
            return ".", bool(matching(self.cells.spellings, r"-?\d{2,3}|.*\..*\..*").any())
        return ".", False

    def _coded_numbers(self, values: np.ndarray, plain: np.ndarray) -> np.ndarray:
        if self.settings.codes is not None or not plain.any() or names_a_code(self.name):
            return np.zeros(len(values), bool)
        sure, doubtful = codes.find_codes(values[plain], self.cells.counts[plain])
        if doubtful:
            marks = [f"{number:g}" for number in doubtful]
            others = [f"{number:g}" for number in sure]
            listed = " or ".join(marks)
            self._ask(
                f"has {listed} far {'above' if doubtful[0] > 0 else 'below'} its other values.",
                {
                    f"{listed} is a code to keep, such as “no score”": {"codes": marks + others},
                    f"{listed} is a missing value": {"missing": marks, "codes": others},
                    f"{listed} is a real value": {"codes": others},
                },
            )
        if sure:
            listed = ", ".join(f"{number:.0f}" for number in sure)
            self.sheet.note(f"Read as a code, not as a number: {listed}.", self.name)
        return np.isin(values, sure)

    def _day_counts(self, column: NumberColumn) -> NumberColumn:
        """Dates that were exported as the number of days since some first day."""
        named = names_a_date(self.name) and self.settings.type != "number"
        values = column.values[~np.isnan(column.values)] if named else np.empty(0)
        likely = len(values) > 0 and values.min() > 7_000 and values.max() < 60_000
        if not likely and self.wanted != ColumnType.DATE:
            return column
        if self.settings.dates in EPOCHS:
            days = column.values + EPOCHS[self.settings.dates]
            timed = column.decimals != 0
            return replace(column, values=days, date_format=ISO_DATE + " %H:%M:%S" * timed)
        self._ask(
            "is named as a date but holds plain numbers.",
            {
                "they are Excel dates": {"dates": "excel"},
                "they are SAS or Stata dates": {"dates": "sas"},
                "they are numbers": {"type": "number"},
            },
        )
        return column

    def _column(self, values: np.ndarray, coded: np.ndarray) -> NumberColumn:
        cells = self.cells
        coded = coded & (cells.counts > 0)
        column = NumberColumn(
            name=self.name,
            label=cells.label,
            value_labels=dict(cells.value_labels),
            values=np.where(coded, np.nan, values)[cells.rows],
        )
        if not coded.any():
            return column
        spellings = cells.spellings.filter(coded)
        levels = sort_levels(set(pc.unique(spellings).to_pylist()))
        level_of = np.full(len(values), BLANK, np.int32)
        level_of[coded] = pc.index_in(spellings, pa.array(levels)).to_numpy()
        return replace(column, codes=level_of[cells.rows], levels=levels)

    def _ask(self, text: str, answers: dict[str, dict]) -> None:
        self.sheet.ask(self.name, f"Column “{self.name}” {text}", answers)
