"""Differential privacy: the method, the budget, and the domain that the steward says is public."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django import forms

from synthweb.engine.errors import InputError
from synthweb.engine.privacy.problems import needing_domain
from synthweb.engine.privacy.proposal import propose_domain
from synthweb.engine.profile import Profile
from synthweb.engine.spec import Spec, parse_settings
from synthweb.engine.spec.privacy import (
    DEFAULT_DELTA,
    Bounds,
    ColumnDomain,
    Privacy,
    parse_domain,
)

from ...actions.ledger import Balance, population_balance
from ..lines import Lines
from ..privacy import METHODS
from ..widgets import paragraph
from .section import Section, Settings

MOST_LINES = 8
PARTS = {"levels": "Levels", "min": "Lowest", "max": "Highest", "codes": "Codes"}


class PrivateSection(Section):
    prefix = "privacy"
    title = "Differential privacy"
    lede = "A mathematical guarantee for each person, at some cost in accuracy."
    settings = ("privacy",)
    template_name = "configure/private.html"

    method = forms.ChoiceField(
        label="Private method",
        choices={"": "None: use the method above"} | METHODS,
        required=False,
        help_text="It takes the place of the method above, and nothing is imputed.",
    )
    epsilon = forms.FloatField(
        min_value=0.001, max_value=1000, help_text="Smaller is more private. The files share it."
    )
    delta = forms.FloatField(min_value=1e-30, max_value=1e-3, help_text="Leave it tiny.")
    rows_per_person = forms.IntegerField(
        min_value=1, max_value=1000, help_text="The most that are used of any one id."
    )
    pasted = forms.CharField(
        label="Domain as JSON",
        required=False,
        widget=paragraph(4),
        help_text='Such as {"grade": [3, 4, 5], "score": {"min": 200, "max": 800}}. It replaces '
        "those columns' entries above.",
    )
    confirmed = forms.BooleanField(
        label="I confirm that these levels and bounds are public knowledge",
        required=False,
        help_text="They go into the package as they are, outside the guarantee.",
    )

    @classmethod
    def shown_for(cls, profile: Profile, spec: Spec) -> bool:
        return spec.privacy is not None

    def prepare(self) -> None:
        for name, domain in self._shown.items():
            for part in ("min", "max", "codes") if isinstance(domain, Bounds) else ("levels",):
                label = f"{PARTS[part]} of {name}"
                field: forms.Field = forms.CharField(label=label, required=False)
                if part in ("levels", "codes"):
                    rows = 1 if isinstance(domain, Bounds) else min(len(domain) + 1, MOST_LINES)
                    field = Lines(label=label, help_text="", widget=paragraph(rows))
                field.widget.attrs["aria-label"] = label
                self.fields[self._field(name, part)] = field

    @cached_property
    def balance(self) -> Balance:
        balances = map(population_balance, self.dataset.populations())
        return min(balances, key=lambda balance: balance.left_rho)

    def rows(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for name in self._shown:
            fields = {part: self._field(name, part) for part in PARTS}
            yield (
                name,
                {part: self[field] for part, field in fields.items() if field in self.fields},
            )

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        initial: dict[str, Any] = {"epsilon": 1, "delta": DEFAULT_DELTA, "rows_per_person": 1}
        if spec.privacy:
            initial |= spec.privacy.model_dump(exclude={"domain"})
            initial["confirmed"] &= self._shown.keys() <= spec.privacy.domain.keys()
        for name, domain in self._shown.items():
            parts: dict[str, Any] = {"levels": domain}
            if isinstance(domain, Bounds):
                low, high = domain.spelled
                parts = {"min": low, "max": high, "codes": domain.codes}
            initial |= {self._field(name, part): value for part, value in parts.items()}
        return initial

    def clean_pasted(self) -> dict[str, Any]:
        try:
            return parse_domain((self.cleaned_data["pasted"] or "{}").encode(), "The domain")
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def apply(self, settings: Settings) -> None:
        given = self.cleaned_data
        if not given["method"]:
            settings["privacy"] = None
            return
        domain = {name: entry for name in self._shown if (entry := self._entry(name))}
        privacy = {name: given[name] for name in Privacy.model_fields if name in given}
        checked = parse_settings(Privacy, privacy | {"domain": domain | given["pasted"]})
        settings["privacy"] = checked.model_dump(mode="json")

    @cached_property
    def _shown(self) -> dict[str, ColumnDomain]:
        """The saved domain of each column to release, or else a proposal."""
        saved = self.spec.privacy.domain if self.spec.privacy else {}
        names = needing_domain(self.spec, self.profile)
        proposed = {}
        if new := [name for name in names if name not in saved]:
            kernel = self.dataset.load_kernel()
            proposed = propose_domain(kernel, self.profile, new, self.spec.minimum_size)
        return {name: saved[name] if name in saved else proposed[name] for name in names}

    def _entry(self, name: str) -> Any:
        typed = {part: self.cleaned_data.get(self._field(name, part)) for part in PARTS}
        shown = self._shown[name]
        if not isinstance(shown, Bounds):
            return typed["levels"]
        limits = {part: typed[part] for part in ("min", "max", "codes")}
        return (typed["min"] or typed["max"]) and limits | {"decimals": shown.decimals}

    def _field(self, name: str, part: str) -> str:
        return f"{part}_{self._positions[name]}"

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.profile.names)}
