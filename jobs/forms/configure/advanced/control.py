"""The control run, against which risk is judged."""

from typing import Any

from django import forms

from synthweb.engine.spec import Spec

from ..section import Section, Settings
from .fields import Percentage

FIELDS = ("control", "holdout_share", "delete_matches")


class ControlSection(Section):
    prefix = "control"
    title = "Control run"
    lede = "A second synthesis without some people, which shows what an attack gains by chance."
    settings = tuple(f"evidence.{name}" for name in FIELDS)

    control = forms.BooleanField(
        label="Make the control run",
        required=False,
        help_text="Without it a trial takes half the time, but cannot be approved as it is.",
    )
    holdout_share = Percentage("People left out of the control", 5, 50)
    delete_matches = forms.BooleanField(
        label="Delete synthetic rows that equal a real record at risk",
        required=False,
        help_text="Only if your policy demands it: the gaps can reveal those very records.",
    )

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return spec.evidence.model_dump(include=set(FIELDS))

    def apply(self, settings: Settings) -> None:
        settings["evidence"].update(self.cleaned_data)
