"""What goes into the package."""

from enum import StrEnum

from pydantic import Field

from ..record import Record


class FileFormat(StrEnum):
    """Formats offered beside CSV."""

    PARQUET = "parquet"
    STATA = "stata"
    SPSS = "spss"
    SAS = "sas"


class Packaging(Record):
    """Empty `terms` give the standard terms of use."""

    title: str = Field(default="Synthetic data release", min_length=1, max_length=200)
    publisher: str = Field(default="", max_length=200)
    year: int | None = Field(default=None, ge=1900, le=2200)
    contact: str = Field(default="", max_length=200)
    description: str = Field(default="", max_length=5_000)
    terms: str = Field(default="", max_length=20_000)
    formats: tuple[FileFormat, ...] = ()
