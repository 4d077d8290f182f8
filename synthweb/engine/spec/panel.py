"""The settings of longitudinal data, in which each person has several rows."""

from enum import StrEnum

from ..record import Record

MOST_OCCASIONS = 500


class Synthesiser(StrEnum):
    """The seven of Rashid, Drechsler and Mitra (2021)."""

    WIDE = "wide"
    FE1 = "fe1"
    FE2 = "fe2"
    HYB = "hyb"
    RE = "re"
    LSDV = "lsdv"
    IGN = "ign"


class Panel(Record):
    """The data is a panel once `time` is set. The id, `time` and `by` together identify a row."""

    time: str | None = None
    by: tuple[str, ...] = ()
    # The values of `time` from first to last. Unset, their order is read from how they are spelled.
    waves: tuple[str, ...] = ()
    synthesiser: Synthesiser = Synthesiser.WIDE

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.time, *self.by) if self.time else ()
