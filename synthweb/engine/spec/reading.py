"""How to read the file."""

from ..record import Record


class Reading(Record):
    """Whatever is left unset is worked out from the file."""
