"""How to read the file."""

from enum import StrEnum
from typing import Literal

from pydantic import Field

from ..record import Record

Decimal = Literal[".", ","]
# "excel" and "sas" are day counts: from 30 December 1899 and from 1 January 1960.
DateOrder = Literal["day-first", "month-first", "excel", "sas"]


class ColumnType(StrEnum):
    NUMBER = "number"
    DATE = "date"
    CATEGORY = "category"
    TEXT = "text"


class ColumnReading(Record):
    """`missing` values become empty cells. `codes` keep their meaning, as "not applicable" does.

    Setting `codes`, even to an empty list, stops the search for codes among the numbers.
    """

    type: ColumnType | None = None
    missing: tuple[str, ...] = ()
    codes: tuple[str, ...] | None = None
    decimal: Decimal | None = None
    dates: DateOrder | None = None
    keep_case: bool = False


class Reading(Record):
    """Whatever is left unset is worked out from the file. Rows and lines count from 1."""

    member: str | None = None
    sheet: str | None = None
    # The path of a SAS format catalogue, from the data file's folder. Only commands use it.
    catalogue: str | None = None
    encoding: str | None = Field(default=None, pattern=r"^[\w-]{1,30}$")
    separator: str | None = Field(default=None, min_length=1, max_length=1)
    # 0 means that the file has no column names.
    header_row: int | None = Field(default=None, ge=0, le=1000)
    skip_last_rows: int | None = Field(default=None, ge=0, le=1000)
    decimal: Decimal | None = None
    dates: DateOrder | None = None
    missing: tuple[str, ...] = ()
    columns: dict[str, ColumnReading] = Field(default_factory=dict)

    def column(self, name: str) -> ColumnReading:
        return self.columns.get(name, ColumnReading())

    def with_column(self, name: str, settings: ColumnReading) -> "Reading":
        return self.model_copy(update={"columns": self.columns | {name: settings}})
