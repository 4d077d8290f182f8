"""Following people over time."""

from typing import Any

from django import forms

from synthweb.engine.profile import Profile
from synthweb.engine.spec import Spec
from synthweb.engine.spec.panel import MOST_OCCASIONS, Synthesiser

from ..lines import Lines
from ..widgets import Menu, Ticks, as_choices
from .section import Section, Settings

MOST_SERIES = 60
SYNTHESISERS = {
    Synthesiser.WIDE.value: "WIDE: wave by wave (recommended)",
    Synthesiser.FE1.value: "FE1: fixed effects, with drawn means",
    Synthesiser.HYB.value: "HYB: hybrid (reveals people's means)",
    Synthesiser.RE.value: "RE: random effects (reveals people's means)",
    Synthesiser.LSDV.value: "LSDV: person dummies (reveals people's means)",
    Synthesiser.FE2.value: "FE2: fixed effects (publishes people's means)",
    Synthesiser.IGN.value: "IGN: unrelated rows (loses growth)",
}


class LongitudinalSection(Section):
    prefix = "longitudinal"
    title = "People over time"
    lede = "For a file with several rows for each person, such as one a year."
    settings = ("panel",)
    template_name = "configure/longitudinal.html"

    time = forms.ChoiceField(
        label="Time column",
        required=False,
        widget=Menu,
        help_text="The year or wave. The Identifier column says who each row is about.",
    )
    synthesiser = forms.ChoiceField(
        choices=SYNTHESISERS,
        widget=Menu,
        help_text="After a run, you can compare all seven in one step.",
    )
    by = forms.MultipleChoiceField(
        label="Further row keys",
        required=False,
        widget=Ticks(folded=True),
        help_text="What tells apart a person's rows in one wave, such as the subject.",
    )
    waves = Lines(
        label="Order of the waves",
        help_text="One on each line, earliest first. Years, grades and terms need no list.",
    )

    def prepare(self) -> None:
        def offered(most: int) -> list[tuple[str, str]]:
            return as_choices(
                column.name
                for column in self.profile.columns
                if column.name in self.spec.panel.keys
                or (2 <= column.distinct <= most and not column.identifier)
            )

        none = ("", "None: each person has one row")
        self.fields["time"].choices = [none, *offered(10 * MOST_OCCASIONS)]  # type: ignore[attr-defined]
        self.fields["by"].choices = offered(MOST_SERIES)  # type: ignore[attr-defined]

    @classmethod
    def shown_for(cls, profile: Profile, spec: Spec) -> bool:
        return bool(spec.panel.time or profile.panel.time)

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return spec.panel.model_dump(mode="json")

    def apply(self, settings: Settings) -> None:
        settings["panel"] = self.cleaned_data if self.cleaned_data["time"] else {}
