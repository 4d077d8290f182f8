"""What goes into the package."""

from ..record import Record


class Packaging(Record):
    title: str = "Synthetic data release"
