"""What the risk checks assume about an intruder."""

import json
from typing import Any

from django import forms

from synthweb.engine.evaluate import propose_evidence
from synthweb.engine.plan.roles import resolve_roles
from synthweb.engine.spec import Role, Spec

from ..widgets import Ticks, as_choices
from .section import Section, Settings

LISTS = ("strata", "keys", "sensitive")


def _columns(label: str, help_text: str) -> forms.Field:
    ticks = Ticks(folded=True)
    return forms.MultipleChoiceField(label=label, help_text=help_text, required=False, widget=ticks)


class RiskSection(Section):
    prefix = "risk"
    title = "Risk checks"
    lede = "These choices change what is checked, not how the files are made."
    settings = (*(f"evidence.{name}" for name in LISTS), "evidence.small_stratum")
    follows = "columns"

    strata = _columns("Risk strata", "A person is at risk when few others share all of these.")
    small_stratum = forms.IntegerField(label="At risk in a stratum of fewer than", min_value=2)
    keys = _columns("What an intruder may know", "A neighbour or a classmate could know these.")
    sensitive = _columns("What must not be learned", "The checks try to guess these.")
    # The lists as they were drawn. One that comes back untouched keeps following the roles.
    shown = forms.CharField(widget=forms.HiddenInput, required=False)

    def prepare(self) -> None:
        roles = resolve_roles(self.spec, self.profile)
        released = {name for name, role in roles.items() if role in (Role.SYNTHESISE, Role.KEEP)}
        self.released = [n for n in self.profile.names if n in released or n in self.spec.groups]
        # A tick may arrive for a column that has just been dropped.
        choices = as_choices(self.profile.names if self.is_bound else self.released)
        for name in LISTS:
            self.fields[name].choices = choices  # type: ignore[attr-defined]

    def initial_from(self, spec: Spec) -> dict[str, Any]:
        evidence = propose_evidence(self.profile, spec)
        lists = {name: list(getattr(evidence, name)) for name in LISTS}
        proposed = {n: sorted(lists[n]) for n in LISTS if getattr(spec.evidence, n) is None}
        return lists | {"small_stratum": evidence.small_stratum, "shown": json.dumps(proposed)}

    def clean_shown(self) -> dict[str, Any]:
        shown = forms.JSONField(required=False).clean(self.cleaned_data["shown"])
        return shown if isinstance(shown, dict) else {}

    def apply(self, settings: Settings) -> None:
        evidence = settings["evidence"]
        evidence["small_stratum"] = self.cleaned_data["small_stratum"]
        for name in LISTS:
            ticked = self.cleaned_data[name]
            untouched = sorted(ticked) == self.cleaned_data["shown"].get(name)
            evidence[name] = None if untouched else [n for n in self.released if n in ticked]
