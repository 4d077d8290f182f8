"""A researcher's menus. They make the same records as the API's JSON."""

from typing import Any

from django import forms
from django.http import QueryDict

from synthweb.engine.privacy.queries.answers import Result
from synthweb.engine.privacy.queries.codebook import MOST_CELLS, Codebook, Field
from synthweb.engine.privacy.queries.requests import MOST_FILTERS, Check, Question
from synthweb.engine.spec import parse_settings

from ..models import Release
from .widgets import Menu, Ticks, as_choices, paragraph

KINDS = {
    "linear": "Linear model",
    "logistic": "Logistic model",
    "mean": "Mean or share",
    "table": "Table of shares",
}
COLUMN_LABELS = {"table": "Columns of the table", "mean": "For each value of (optional)"}
CHECKS = {
    "sign": "Verify that it has the same sign",
    "above": "Verify that it is above a threshold",
    "below": "Verify that it is below a threshold",
    "overlap": "Verify that the intervals overlap",
    "estimate": "Validate: give me a noisy real estimate",
    "observed": "Validate, not formally private (needs review)",
}
MOST_TICKS = 30
REDRAW = {
    "hx-post": "",
    "hx-vals": '{"draw": "1"}',
    "hx-target": "#builder",
    "hx-select": "#builder",
    "hx-swap": "outerHTML",
}


def _menu(label: str, names: list[str], empty: str, *, redraws: bool = False) -> forms.ChoiceField:
    choices, widget = [("", empty), *as_choices(names)], Menu(REDRAW if redraws else None)
    return forms.ChoiceField(label=label, choices=choices, widget=widget, required=False)


def _ticks(label: str, names: list[str]) -> forms.MultipleChoiceField:
    choices = as_choices(names)
    return forms.MultipleChoiceField(label=label, choices=choices, widget=Ticks, required=False)


class AnalysisForm(forms.Form):
    """Later menus follow from earlier ones. With `draw`, the data only shapes the form."""

    kind = forms.ChoiceField(label="Kind of analysis", choices=KINDS, widget=Menu(REDRAW))

    def __init__(self, data: QueryDict | None, release: Release, codebook: Codebook) -> None:
        super().__init__(None if data and "draw" in data else data, use_required_attribute=False)
        chosen = data or QueryDict()
        kind, fields = chosen.get("kind", "linear"), self.fields
        self._groups = release.design["groups"]
        listed = [name for name, field in codebook.items() if 0 < len(field.levels) <= MOST_CELLS]
        numbers = [n for n, field in codebook.items() if field.is_number and n not in self._groups]
        usable = [name for name in codebook if name in listed or name in numbers]
        if kind != "table":
            outcomes = listed if kind == "logistic" else usable
            fields["outcome"] = _menu("Outcome", outcomes, "Choose…", redraws=True)
            outcome = codebook.get(chosen.get("outcome", ""))
            if outcome and (kind == "logistic" or not outcome.is_number):
                fields["level"] = _menu("Value of the outcome to count", outcome.levels, "Choose…")
        label = COLUMN_LABELS.get(kind)
        fields["columns"] = _ticks(label or "Predictors", listed if label else usable)
        if not label and (few := [name for name in numbers if name in listed]):
            fields["categories"] = _ticks("Treat these predictors' numbers as categories", few)
        fields["weight"] = _menu("Weight", numbers, "None")
        fields["cluster"] = _menu("Cluster the errors by", list(codebook), "Nothing")
        if self._groups:
            fields[
                "cluster"
            ].help_text = (
                f"People in one {self._groups[-1]} are alike. Errors that ignore it are too small."
            )
        self._filters: list[dict[str, str]] = []
        for place in range(MOST_FILTERS):
            self._add_filter(place, codebook.get(chosen.get(f"column{place}", "")), codebook)
            if not any(chosen.get(f"column{later}") for later in range(place, MOST_FILTERS)):
                break
        self.initial = {"weight": release.design["weight"]} | {
            name: field.widget.value_from_datadict(chosen, {}, name)
            for name, field in fields.items()
            if name in chosen
        }

    def filters(self) -> list[list[Any]]:
        return [[self[name] for name in names.values()] for names in self._filters]

    def question(self) -> Question:
        given = {name: v for name, v in self.cleaned_data.items() if v not in (None, "", [])}
        filters = [
            {part: given[name] for part, name in names.items() if name in given}
            for names in self._filters
            if names["column"] in given
        ]
        for each in filters:
            if isinstance(each.get("values"), str):
                each["values"] = [each["values"]]
            if "code" in each:
                each["min"] = each["max"] = each.pop("code")
        settings = {name: value for name, value in given.items() if name in Question.model_fields}
        return parse_settings(Question, settings | {"filters": filters})

    def _add_filter(self, place: int, column: Field | None, codebook: Codebook) -> None:
        label, parts = f"Filter {place + 1}", dict[str, forms.Field]()
        parts["column"] = _menu(label, list(codebook), "No filter", redraws=True)
        is_group = column and column.name in self._groups
        if column and is_group and not column.levels:
            parts["code"] = forms.FloatField(label=f"{column.name} is", required=False)
        elif column and column.is_number and not is_group:
            parts["min"] = forms.FloatField(label=f"{column.name} is at least", required=False)
            parts["max"] = forms.FloatField(label=f"{column.name} is at most", required=False)
        elif column and len(column.levels) > MOST_TICKS:
            parts["values"] = _menu(f"{column.name} is", column.levels, "Choose…")
        elif column:
            parts["values"] = _ticks(f"{column.name} is one of", column.levels)
        self.fields |= {f"{part}{place}": field for part, field in parts.items()}
        self._filters.append({part: f"{part}{place}" for part in parts})


class CheckForm(forms.Form):
    term = forms.ChoiceField(label="Estimate", widget=Menu)
    kind = forms.ChoiceField(label="What to ask", widget=Menu)
    threshold = forms.FloatField(required=False, help_text="Only for above or below.")
    epsilon = forms.FloatField(
        min_value=0.1,
        max_value=10,
        initial=1,
        help_text="Twice the epsilon halves the noise, and costs about four times as much.",
    )

    def __init__(
        self, data: QueryDict | None, question: Question, result: Result, allows_informal: bool
    ) -> None:
        super().__init__(data)
        terms = [each.term for each in result.estimates if each.estimate is not None]
        offered = {"observed": allows_informal, "sign": not question.is_share}
        self.fields["term"].choices = as_choices(terms)  # type: ignore[attr-defined]
        self.fields["kind"].choices = {k: v for k, v in CHECKS.items() if offered.get(k, True)}  # type: ignore[attr-defined]
        self.initial = {"term": terms[1] if question.is_model and len(terms) > 1 else None}

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("kind") not in ("above", "below"):
            given["threshold"] = None
        elif given.get("threshold") is None and "threshold" not in self.errors:
            self.add_error("threshold", "Give the number to compare with.")

    def check(self) -> Check:
        return parse_settings(Check, self.cleaned_data)


class FeedbackForm(forms.Form):
    text = forms.CharField(label="Your feedback", max_length=5000, widget=paragraph(4))


class TokenForm(forms.Form):
    name = forms.CharField(label="Name of the new token", max_length=80)
