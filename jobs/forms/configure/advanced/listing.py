"""A section that holds a list, such as rules, to which the steward adds entries."""

import json
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar

from django import forms

from synthweb.engine.errors import InputError
from synthweb.engine.spec import ColumnSpec, Spec

from ...lines import Lines
from ...widgets import Offered
from ..section import Section, Settings
from .fields import Pick, Picks, modelled

MOST_ENTRIES = 1_000


class Entry(forms.Form):
    """One entry of a list. Two entries of a kind may not agree in all the `unique` fields.

    `depends` gives, for a field, the menu whose change redraws it and clears it.
    """

    kind: ClassVar[str]
    title: ClassVar[str]
    unique: ClassVar[tuple[str, ...]] = ()
    depends: ClassVar[dict[str, str]] = {}

    def __init__(self, section: "ListSection", position: int, **source: Any) -> None:
        prefix = f"{section.prefix}-{position}"
        super().__init__(prefix=prefix, use_required_attribute=False, **source)
        self.section = section
        self.prepare()

    def prepare(self) -> None:
        """Add the fields."""

    def apply(self, settings: Settings) -> None:
        raise NotImplementedError

    def menus(self) -> dict[str, str]:
        """What each menu that others depend on holds, to be posted back as `<menu>-was`."""
        return {menu: json.dumps(self[menu].value() or "") for menu in self.depends.values()}

    def as_typed(self) -> dict[str, Any]:
        changed = {menu for menu, now in self.menus().items() if now != self.current(f"{menu}-was")}
        return {f.name: f.data for f in self if self.depends.get(f.name) not in changed}

    def current(self, name: str) -> Any:
        return self.data.get(self.add_prefix(name)) if self.is_bound else self.initial.get(name)

    def several(self, name: str) -> list[str]:
        if self.is_bound:
            return self.data.getlist(self.add_prefix(name))  # type: ignore[attr-defined]
        return list(self.initial.get(name) or ())

    def type_of(self, field: str) -> str:
        """The type of the column that a menu names."""
        profile, name = self.section.profile, self.current(field)
        return profile.column(name).type if name in profile.names else ""

    def values_of(self, field: str) -> tuple[str, ...]:
        profile, name = self.section.profile, self.current(field)
        return profile.column(name).values if name in profile.names else ()

    def add_pick(self, name: str, label: str, offered: Offered, **options: Any) -> None:
        self.fields[name] = Pick(label, offered, self.current(name), **options)

    def add_picks(self, name: str, label: str, offered: Offered, **options: Any) -> None:
        self.fields[name] = Picks(label, offered, self.several(name), **options)

    def add_values(self, name: str, label: str, of: str, *, blank: bool, required: bool) -> None:
        """Some of the values of the column that the menu `of` names, once it names one."""
        if values := self.values_of(of):
            offered = {value: value for value in values} | ({"": "(blank)"} if blank else {})
            self.add_picks(name, label, offered, required=required)
        elif self.type_of(of) or self.current(name):
            help_text = "One on each line, as the file spells them."
            self.fields[name] = Lines(label=label, required=required, help_text=help_text)


class ListSection(Section):
    """Its buttons post `<prefix>-change`, and it comes back as typed with that change made."""

    kinds: ClassVar[tuple[type[Entry], ...]]
    nothing: ClassVar[str]
    ordered: ClassVar[tuple[type[Entry], ...]] = ()
    template_name = "configure/listing.html"

    def entries_in(self, spec: Spec) -> Iterable[tuple[type[Entry], dict[str, Any]]]:
        raise NotImplementedError

    def reset(self, settings: Settings) -> None:
        """Write the section's own fields, and take out all that its entries may put back."""
        raise NotImplementedError

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return {}

    def apply(self, settings: Settings) -> None:
        self.reset(settings)
        for entry in self.entries:
            entry.apply(settings)
        tidy(settings["columns"])

    @cached_property
    def modelled(self) -> list[str]:
        return modelled(self)

    @cached_property
    def numbers(self) -> list[str]:
        return [n for n in self.modelled if self.profile.column(n).type in ("number", "date")]

    @property
    def redrawing(self) -> bool:
        return self.data.get("draw") == self.prefix

    @cached_property
    def entries(self) -> list[Entry]:
        if not self.is_bound:
            listed = list(self.entries_in(self.spec))
        else:
            by_name = {kind.kind: kind for kind in self.kinds}
            names = self.data.getlist(self.add_prefix("kinds"))  # type: ignore[attr-defined]
            if len(names) > MOST_ENTRIES or not by_name.keys() >= set(names):
                raise InputError(f"“{self.title}” takes at most {MOST_ENTRIES:,} known entries.")
            posted = [by_name[name](self, n, data=self.data) for n, name in enumerate(names)]
            if not self.redrawing:
                return posted
            listed = [(type(entry), entry.as_typed()) for entry in posted]
            self._change(listed)
        return [kind(self, n, initial=values) for n, (kind, values) in enumerate(listed)]

    def rows(self) -> Iterator[tuple[Entry, bool]]:
        """Each entry, and whether it can move up."""
        for position, entry in enumerate(self.entries):
            above = self.entries[position - 1] if position else None
            yield entry, isinstance(entry, self.ordered) and type(above) is type(entry)

    def additions(self) -> list[tuple[str, str]]:
        return [(kind.kind, kind.title) for kind in self.kinds]

    def is_valid(self) -> bool:
        # An entry that is half filled in has no place in a spec, and must not be lost.
        return not self.redrawing and super().is_valid()

    def clean(self) -> None:
        seen = set()
        for number, entry in enumerate(() if self.redrawing else self.entries, 1):
            if entry.is_valid() and entry.unique:
                identity = (entry.kind, *(entry.cleaned_data[name] for name in entry.unique))
                if identity in seen:
                    entry.add_error(entry.unique[0], "This is already listed above.")
                seen.add(identity)
            if entry.errors:
                self.add_error(None, f"{self.title}: finish or remove entry {number}.")

    def _change(self, listed: list[tuple[type[Entry], dict[str, Any]]]) -> None:
        change = self.data.get(self.add_prefix("change"))
        for kind in self.kinds:
            if change == f"add {kind.kind}":
                order = self.kinds.index
                later = [n for n, (other, _) in enumerate(listed) if order(other) > order(kind)]
                listed.insert(later[0] if later and self.ordered else len(listed), (kind, {}))
        for position in range(len(listed)):
            if change == f"remove {position}":
                del listed[position]
            elif change == f"raise {position}" and position:
                listed.insert(position - 1, listed.pop(position))


def forget(columns: Settings, *names: str) -> None:
    """Take these settings out of every column's."""
    for own in columns.values():
        for name in names:
            own.pop(name, None)


def tidy(columns: Settings) -> None:
    """Take out the columns for which nothing is set."""
    automatic = ColumnSpec().model_dump(mode="json")
    for name in [name for name, own in columns.items() if automatic | own == automatic]:
        del columns[name]
