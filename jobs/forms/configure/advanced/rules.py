"""The steward's own rules."""

import json
import math
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import product
from typing import Any

from django import forms

from synthweb.engine.spec import Spec

from ..section import Settings
from .listing import Entry, ListSection

MOST_COMBINATIONS = 400
FIRST_DAY = date(1970, 1, 1)


class Day(forms.DateField):
    """A date, which a spec holds as days since 1970."""

    widget = forms.DateInput({"type": "date"})

    def prepare_value(self, value: Any) -> Any:
        if isinstance(value, int | float):
            days = min(max(value, (date.min - FIRST_DAY).days), (date.max - FIRST_DAY).days)
            return (FIRST_DAY + timedelta(days)).isoformat()
        return value

    def clean(self, value: Any) -> int | None:
        day = super().clean(value)
        return day and (day - FIRST_DAY).days


class Rule(Entry):
    def add_amount(self, name: str, label: str, of: str) -> None:
        kind = Day if self.type_of(of) == "date" else forms.FloatField
        self.fields[name] = kind(label=label, required=False)

    def apply(self, settings: Settings) -> None:
        settings["rules"].append({"kind": self.kind, **self.cleaned_data})


class Skip(Rule):
    kind = "skip"
    title = "Skip pattern"
    depends = {"is_in": "when", "below": "when", "above": "when", "value": "column"}

    def prepare(self) -> None:
        self.add_pick("when", "Where", self.section.modelled)
        if self.type_of("when") in ("number", "date"):
            self.add_amount("below", "Is below", "when")
            self.add_amount("above", "Or is above", "when")
        self.add_values("is_in", "Is any of", "when", blank=True, required=False)
        self.add_pick("column", "Then", self.section.modelled)
        if self.values_of("column") or not self.type_of("column"):
            self.add_pick("value", "Is always", self.values_of("column"), unset="(blank)")
        else:
            self.fields["value"] = forms.CharField(
                label="Is always", required=False, help_text="Leave it empty for a blank."
            )

    def clean(self) -> None:
        chosen = self.cleaned_data
        limits = (chosen.get("below"), chosen.get("above"))
        if not self.errors and not chosen.get("is_in") and limits == (None, None):
            self.add_error("when", "Say for which of its values the rule holds.")


class Inequality(Rule):
    kind = "inequality"
    title = "Inequality"

    def prepare(self) -> None:
        self.add_pick("smaller", "Column", self.section.numbers)
        self.add_pick("larger", "Is at most", self.section.numbers)
        self.fields["strict"] = forms.BooleanField(label="And never equal to it", required=False)


class Bounds(Rule):
    kind = "bounds"
    title = "Bounds"
    depends = {"min": "column", "max": "column"}

    def prepare(self) -> None:
        self.add_pick("column", "Column", self.section.numbers)
        self.add_amount("min", "Is at least", "column")
        self.add_amount("max", "Is at most", "column")


class Sum(Rule):
    kind = "sum"
    title = "Sum"

    def prepare(self) -> None:
        self.add_pick("total", "Column", self.section.numbers)
        self.add_picks("parts", "Is the sum of", self.section.numbers)

    def clean_parts(self) -> list[str]:
        return _two_or_more(self.cleaned_data["parts"])


class Combinations(Rule):
    kind = "combinations"
    title = "Allowed combinations"
    depends = {"allowed": "columns"}

    def prepare(self) -> None:
        profile, names = self.section.profile, self.several("columns")
        # Ticks come back in the order shown, which must be that of the values in a combination.
        self.add_picks("columns", "Of these columns", [*names, *self.section.modelled])
        values = [profile.column(name).values if name in profile.names else () for name in names]
        offered: list[Any] = []
        if len(names) > 1 and math.prod(map(len, values)) <= MOST_COMBINATIONS:
            offered = list(product(*values))
        # Those that a spec file listed stay, even if the menus could not have offered them.
        offered += [each for each in _read(self.several("allowed")) if len(each) == len(names)]
        if offered:
            self.add_picks(
                "allowed",
                "Allow only",
                {json.dumps(each): " and ".join(v or "(blank)" for v in each) for each in offered},
                help_text="With none ticked, the combinations in the real data are allowed.",
            )

    def clean_columns(self) -> list[str]:
        return _two_or_more(self.cleaned_data["columns"])

    def clean_allowed(self) -> list[list[str]]:
        return _read(self.cleaned_data["allowed"])


def _read(ticks: list[str]) -> list[list[str]]:
    try:
        return [[str(value) for value in json.loads(tick)] for tick in ticks]
    except (ValueError, TypeError, RecursionError):
        return []


def _two_or_more(names: list[str]) -> list[str]:
    if len(names) < 2:
        raise forms.ValidationError("Tick at least two.")
    return names


class RulesSection(ListSection):
    prefix = "rules"
    title = "Rules"
    lede = "Skip patterns, inequalities, bounds, sums and combinations that no row may break."
    settings = ("rules",)
    kinds = (Skip, Inequality, Bounds, Sum, Combinations)
    nothing = "The rules that the data plainly follow are found and kept without your help."

    def entries_in(self, spec: Spec) -> Iterator[tuple[type[Entry], dict[str, Any]]]:
        by_name = {kind.kind: kind for kind in self.kinds}
        for rule in spec.rules:
            values = rule.model_dump(mode="json")
            values["allowed"] = [json.dumps(each) for each in values.get("allowed", ())]
            yield by_name[rule.kind], values

    def reset(self, settings: Settings) -> None:
        settings["rules"] = []
