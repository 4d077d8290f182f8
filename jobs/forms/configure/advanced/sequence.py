"""The visit sequence."""

from collections.abc import Iterator
from typing import Any

from synthweb.engine.spec import Spec

from ..section import Settings
from .listing import Entry, ListSection


class Visit(Entry):
    kind = "column"
    title = "Column"
    unique = ("column",)

    def prepare(self) -> None:
        self.add_pick("column", "Draw next", self.section.modelled)

    def apply(self, settings: Settings) -> None:
        settings["visit_sequence"].append(self.cleaned_data["column"])


class SequenceSection(ListSection):
    prefix = "sequence"
    title = "Order of the columns"
    lede = "The visit sequence. Those that you list are drawn first, and the rest follow."
    settings = ("visit_sequence",)
    kinds = ordered = (Visit,)
    nothing = "Columns are drawn in the file's order, each after those that it is worked out from."

    def entries_in(self, spec: Spec) -> Iterator[tuple[type[Entry], dict[str, Any]]]:
        for name in spec.visit_sequence:
            yield Visit, {"column": name}

    def reset(self, settings: Settings) -> None:
        settings["visit_sequence"] = []
