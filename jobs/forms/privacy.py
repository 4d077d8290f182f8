"""A population's privacy limits, and the preview of private synthesis."""

from django import forms
from django.http import QueryDict

from synthweb.engine.privacy.preview import MOST_EPSILONS, PreviewRequest
from synthweb.engine.privacy.queries.codebook import Codebook
from synthweb.engine.spec import parse_settings
from synthweb.engine.spec.privacy import MOST_LEVELS, PrivateMethod

from .. import permissions
from ..models import Population
from .widgets import Ticks, as_choices

METHODS = {
    PrivateMethod.MST.value: "MST (quick)",
    PrivateMethod.AIM.value: "AIM (keeps more)",
    PrivateMethod.PRIVBAYES.value: "PrivBayes",
    PrivateMethod.HISTOGRAM.value: "Histogram (few columns)",
}


def _limit(label: str, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(label=label, min_value=0, max_value=1000, help_text=help_text)


class BudgetForm(forms.Form):
    epsilon = _limit("Epsilon in all", "For every private run and every researcher together.")
    researcher_epsilon = _limit("Epsilon for each researcher", "Zero stops their checks.")
    allows_informal = forms.BooleanField(
        label="Take requests for estimates that are not formally private",
        required=False,
        help_text="They have less noise and no guarantee. Each waits for a steward's review.",
    )


class AllowanceForm(forms.Form):
    user: forms.ModelChoiceField = forms.ModelChoiceField(
        None, label="Researcher", empty_label="Choose…"
    )
    epsilon = _limit("Their epsilon")

    def __init__(self, data: QueryDict | None, population: Population) -> None:
        super().__init__(data, prefix="own")
        researchers = permissions.researchers_of(population.project).order_by("email")
        self.fields["user"].queryset = researchers  # type: ignore[attr-defined]


class PreviewForm(forms.Form):
    method = forms.ChoiceField(choices=METHODS)
    epsilons = forms.CharField(
        label="Values of epsilon",
        initial="0.3 1 3 10",
        help_text=f"Up to {MOST_EPSILONS}, with spaces between them.",
    )
    syntheses = forms.IntegerField(
        label="Files", min_value=1, max_value=100, initial=4, help_text="They share the epsilon."
    )
    columns = forms.MultipleChoiceField(widget=Ticks)

    def __init__(self, data: QueryDict | None, codebook: Codebook) -> None:
        super().__init__(data)
        names = [name for name, field in codebook.items() if len(field.levels) < MOST_LEVELS]
        self.fields["columns"].choices = as_choices(names)  # type: ignore[attr-defined]
        self.initial = {"columns": names}

    def clean_epsilons(self) -> list[float]:
        words = self.cleaned_data["epsilons"].replace(", ", " ").split()
        try:
            return sorted(set(map(float, words)))
        except ValueError:
            raise forms.ValidationError("Write numbers such as 0.5, with spaces between.") from None

    def request(self) -> PreviewRequest:
        return parse_settings(PreviewRequest, self.cleaned_data)
