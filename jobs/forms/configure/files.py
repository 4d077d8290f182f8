"""How the files are made, and how many."""

from typing import Any

from django import forms

from synthweb.engine.spec import MethodName, Spec

from .section import Section, Settings

METHODS = {
    MethodName.MULTILEVEL: "Multilevel (default)",
    MethodName.CART: "Decision trees (CART)",
    MethodName.PARAMETRIC: "Parametric regression",
    MethodName.FOREST: "Random forest",
    MethodName.HOTDECK: "Hot deck",
    MethodName.QUANTILE: "Quantile regression",
}


class FilesSection(Section):
    prefix = "files"
    title = "Synthesis"
    lede = "Blanks are filled in several times, and each filled-in dataset is synthesised again."
    settings = ("method", "imputations", "syntheses", "minimum_size")
    template_name = "configure/fields.html"

    method = forms.ChoiceField(
        choices=[(name.value, METHODS.get(name, name.capitalize())) for name in MethodName],
        help_text="Multilevel keeps the differences between schools.",
    )
    imputations = forms.IntegerField(
        min_value=1, max_value=100, help_text="Times that the blanks are filled in."
    )
    syntheses = forms.IntegerField(
        min_value=1, max_value=100, help_text="Files made from each imputation."
    )
    minimum_size = forms.IntegerField(
        label="Minimum group size",
        min_value=1,
        max_value=10_000,
        help_text="Nothing is learned from a school or a category with fewer people.",
    )

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return spec.model_dump(mode="json", include=set(self.settings))

    def apply(self, settings: Settings) -> None:
        settings.update(self.cleaned_data)
