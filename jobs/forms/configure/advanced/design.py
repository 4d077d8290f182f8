"""What kind of release is made, and the survey design that it carries."""

from typing import Any

from django import forms

from synthweb.engine.plan.roles import resolve_id
from synthweb.engine.profile import Profile
from synthweb.engine.spec import Design, Spec

from ..section import Section, Settings
from .fields import Percentage, Pick, Picks, modelled

MOST_STRATA = 15
DESIGNS = {
    Design.PARTIAL.value: "Partial: real schools and their sizes, synthetic people",
    Design.FULL.value: "Full: new schools as well as new people",
    Design.SELECTIVE.value: "Selective: real records, with the keys of risky ones replaced",
    Design.SWAP.value: "Swapping: real records, with keys exchanged (for comparison only)",
}


class DesignSection(Section):
    prefix = "design"
    title = "Design"
    lede = "Partial, full or selective synthesis, a subsample, pseudonyms and strata."
    settings = (
        "design",
        "rows",
        "subsample",
        "pseudonymous_groups",
        "merge_small_groups",
        "within",
    )

    design = forms.ChoiceField(
        label="What is replaced",
        choices=DESIGNS,
        widget=forms.RadioSelect,
        help_text="The last two make one file, and need keys in the next section.",
    )
    rows = forms.IntegerField(
        label="Rows in each file of a full synthesis",
        required=False,
        min_value=10,
        max_value=10_000_000,
        help_text="Leave it blank for as many as the real file has.",
    )
    subsample = Percentage(
        "Share of the records to use",
        help_text="With a random subsample, nobody can be sure that a person is in the data.",
    )
    pseudonymous_groups = forms.BooleanField(
        label="Replace district and school codes with pseudonyms", required=False
    )
    merge_small_groups = forms.BooleanField(
        label="Merge schools that are below the minimum size", required=False
    )

    def prepare(self) -> None:
        few = [name for name in modelled(self) if self.profile.column(name).distinct <= MOST_STRATA]
        self.fields["within"] = Picks(
            "Synthesise separately within",
            few,
            self.spec.within,
            help_text="Each combination gets its own models, which keeps how relationships differ.",
        )

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return spec.model_dump(mode="json", include=set(self.settings))

    def apply(self, settings: Settings) -> None:
        settings.update(self.cleaned_data)


class SurveySection(Section):
    prefix = "survey"
    title = "Survey weights"
    lede = "The weight, strata and clusters. Every estimate applies them."
    settings = ("weight", "survey_strata", "survey_cluster")
    template_name = "configure/fields.html"

    @classmethod
    def shown_for(cls, profile: Profile, spec: Spec) -> bool:
        return spec.weight is not None

    def prepare(self) -> None:
        spec, profile = self.spec, self.profile
        apart = (resolve_id(spec, profile), *spec.groups)
        names = [name for name in profile.names if name not in apart]
        numbers = [name for name in names if profile.column(name).type == "number"]
        for field, label, offered, help_text in (
            ("weight", "Weight", numbers, "It is synthesised, never released as it is."),
            ("survey_strata", "Strata", names, "Their codes are replaced."),
            ("survey_cluster", "Clusters", names, "The primary sampling units."),
        ):
            current = getattr(spec, field)
            self.fields[field] = Pick(label, offered, current, unset="None", help_text=help_text)

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        return spec.model_dump(include=set(self.settings))

    def apply(self, settings: Settings) -> None:
        settings.update({field: name or None for field, name in self.cleaned_data.items()})
