"""Each column's own method, family, predictors and terms."""

from collections.abc import Iterator
from typing import Any

from django import forms

from synthweb.engine.plan.problems import HIGHEST_DEGREE
from synthweb.engine.spec import MethodName, Spec
from synthweb.engine.spec.columns import Family

from ..section import Settings
from .listing import Entry, ListSection, forget
from .missing import METHOD_NAMES

FAMILIES = {family.value: family.capitalize() for family in Family} | {
    Family.POISSON.value: "Poisson (counts)"
}
SETTINGS = ("method", "family", "predictors", "interactions", "polynomials")


class ColumnModel(Entry):
    kind = "model"
    title = "A column's model"
    unique = ("column",)
    depends = {"family": "method", "predictors": "limit"}

    def prepare(self) -> None:
        names = self.section.modelled
        self.add_pick("column", "Column", names)
        self.add_pick("method", "Method", METHOD_NAMES, unset="The overall method")
        method = self.current("method") or self.section.spec.method
        if method == MethodName.PARAMETRIC or self.current("family"):
            self.add_pick("family", "Family", FAMILIES, unset="Decide from the data")
        choice = {"ticked": "Only those that I tick"}
        self.add_pick("limit", "Predictors", choice, unset="Every earlier column")
        if self.current("limit"):
            self.add_picks(
                "predictors",
                "Predict it from",
                [name for name in names if name != self.current("column")],
                help_text="They are drawn before it, unless your own order says otherwise.",
            )

    def apply(self, settings: Settings) -> None:
        chosen = self.cleaned_data
        settings["columns"].setdefault(chosen["column"], {}).update(
            method=chosen["method"] or None,
            family=chosen.get("family") or None,
            predictors=chosen.get("predictors"),
        )


class Interaction(Entry):
    kind = "interaction"
    title = "Interaction"
    unique = ("column", "first", "second")

    def prepare(self) -> None:
        for name, label in zip(self.unique, ("In the model of", "Between", "And"), strict=True):
            self.add_pick(name, label, self.section.modelled)

    def apply(self, settings: Settings) -> None:
        column, *pair = (self.cleaned_data[name] for name in self.unique)
        settings["columns"].setdefault(column, {}).setdefault("interactions", []).append(pair)


class Polynomial(Entry):
    kind = "polynomial"
    title = "Polynomial"
    unique = ("column", "of")

    def prepare(self) -> None:
        self.add_pick("column", "In the model of", self.section.modelled)
        self.add_pick("of", "Powers of", self.section.numbers)
        self.fields["degree"] = forms.IntegerField(
            label="Up to degree", min_value=2, max_value=HIGHEST_DEGREE, initial=2
        )

    def apply(self, settings: Settings) -> None:
        own = settings["columns"].setdefault(self.cleaned_data["column"], {})
        own.setdefault("polynomials", {})[self.cleaned_data["of"]] = self.cleaned_data["degree"]


class ModelsSection(ListSection):
    prefix = "models"
    title = "Models of single columns"
    lede = "A column's own method, predictors, interactions and polynomial terms."
    settings = ("leaf_size", *(f"columns.*.{name}" for name in SETTINGS))
    kinds = (ColumnModel, Interaction, Polynomial)
    nothing = "Every column uses the overall method, and all the columns before it."

    leaf_size = forms.IntegerField(
        label="Fewest donors in a leaf or stratum",
        required=False,
        min_value=1,
        help_text="Blank gives up to 50. It is never below the minimum group size.",
    )

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return {"leaf_size": spec.leaf_size}

    def entries_in(self, spec: Spec) -> Iterator[tuple[type[Entry], dict[str, Any]]]:
        for name, own in spec.columns.items():
            if own.method or own.family or own.predictors is not None:
                limit = "" if own.predictors is None else "ticked"
                yield ColumnModel, own.model_dump(mode="json") | {"column": name, "limit": limit}
            for first, second in own.interactions:
                yield Interaction, {"column": name, "first": first, "second": second}
            for other, degree in own.polynomials.items():
                yield Polynomial, {"column": name, "of": other, "degree": degree}

    def reset(self, settings: Settings) -> None:
        settings["leaf_size"] = self.cleaned_data["leaf_size"]
        forget(settings["columns"], *SETTINGS)
