"""The steps that bring in another table."""

from typing import Any

from django import forms

from synthweb.engine.prepare import recipe

from ..lines import Lines
from .step import StepForm

KEY_PAIRS = 4


class StackForm(StepForm):
    kind = recipe.Stack
    title = "Stack tables"
    lede = "Put other years' rows under these. Columns are matched by name."

    def add_fields(self) -> None:
        self.ticks("others", "Add the rows of", self.other_tables)
        self.text(
            "column", "Name of a new column that says which table a row came from", "Optional."
        )
        self.fields["labels"] = Lines(
            label="Its values",
            help_text="One on each line: this table's first, then the others' in the order above. "
            "Without them, the tables' names are used.",
        )

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        names = (cleaned["table"], *cleaned["others"])
        return cleaned | {"labels": (cleaned["labels"] or names) if cleaned["column"] else ()}


class JoinForm(StepForm):
    kind = recipe.Join
    title = "Join a table"
    lede = "Add another table's columns to the rows with the same key."

    def add_fields(self) -> None:
        crosswalk = self.saved.get("crosswalk") or {}
        other = self.choose("other", "Add the columns of", self.other_tables)
        self.initial["through"] = crosswalk.get("table", "")
        bridges = [name for name in self.other_tables if name != other]
        through = self.choose("through", "Through a crosswalk", ["", *bridges], hidden=not bridges)
        field: Any = self.fields["through"]
        field.required, field.choices = (
            False,
            [("", "None: the ids are the same"), *field.choices[1:]],
        )
        self.sides = {"keys": (self.table, f"in “{self.table}”")}
        if through:
            self.sides |= {"ours": (through, "in the crosswalk")}
            self.sides |= {"theirs": (through, "becomes, in the crosswalk")}
        self.sides["other_keys"] = (other, f"in “{other}”")
        for pair in range(max(KEY_PAIRS, len(self.saved.get("keys", ())))):
            for side, (table, words) in self.sides.items():
                outline = self.tables.get(table)
                names = {"": "—"} | {c.name: c.name for c in (outline.columns if outline else ())}
                self.menu(f"{side}-{pair}", f"Key {pair + 1} {words}", names, required=False)
                chosen = (self.saved | crosswalk).get(side, ())
                self.initial[f"{side}-{pair}"] = chosen[pair] if pair < len(chosen) else ""
        fates = {"keep": "Keep them, with the new columns empty", "drop": "Drop them"}
        self.menu("unmatched", "Rows without a match", fates)

    def settings(self, cleaned: dict[str, Any]) -> dict[str, Any]:
        keys = {
            side: [
                value for name, value in cleaned.items() if value and name.startswith(f"{side}-")
            ]
            for side in self.sides
        }
        ends = list(map(len, keys.values()))
        if not all(ends) or ends[::2] != ends[1::2]:
            raise forms.ValidationError(
                "Choose at least one key, and a column for it in each table."
            )
        settings = {name: cleaned[name] for name in ("table", "other", "unmatched")} | keys
        if cleaned["through"]:
            bridge = {side: settings.pop(side) for side in ("ours", "theirs")}
            settings["crosswalk"] = {"table": cleaned["through"], **bridge}
        return settings
