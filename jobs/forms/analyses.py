"""An analysis, built from menus."""

from typing import Any

from django import forms

from synthweb.engine.evaluate.propose import analysis_problems, released_columns
from synthweb.engine.spec.evidence import Analysis

from ..models import Run
from .widgets import Menu, Ticks, as_choices

MOST_TERMS = 30
FAMILIES = [
    ("gaussian", "Linear: a number"),
    ("binomial", "Logistic: a yes or no"),
    ("multilevel", "Multilevel: a number, with an intercept for each group"),
]


class AnalysisForm(forms.Form):
    family = forms.ChoiceField(label="Kind of model", choices=FAMILIES, widget=Menu)
    outcome = forms.ChoiceField(label="Outcome", widget=Menu)
    cluster = forms.ChoiceField(
        label="Group",
        required=False,
        widget=Menu,
        help_text="Linear and logistic models cluster their standard errors by it.",
    )
    terms = forms.MultipleChoiceField(label="Predictors", required=False, widget=Ticks)

    def __init__(self, data: Any, *, run: Run) -> None:
        super().__init__(data)
        self.profile = run.profile
        columns = as_choices(column.name for column in released_columns(run.profile, run.spec))
        groups = as_choices(reversed(run.summary.design.groups))
        choices = {"outcome": [("", "Choose"), *columns], "terms": columns}
        for name, options in (choices | {"cluster": [("", "None"), *groups]}).items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    def clean_terms(self) -> list[str]:
        terms = list(dict.fromkeys(self.cleaned_data["terms"]))
        if len(terms) > MOST_TERMS:
            raise forms.ValidationError(f"Choose at most {MOST_TERMS} predictors.")
        return terms

    def clean(self) -> None:
        if not self.errors:
            cluster = self.cleaned_data["cluster"] or None
            self.analysis = Analysis(**self.cleaned_data | {"cluster": cluster})
            for problem in analysis_problems(self.analysis, self.profile):
                self.add_error(None, problem.message)
