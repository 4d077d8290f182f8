"""The thresholds and sizes of the disclosure policy."""

from collections.abc import Iterator
from typing import Any

from django import forms

from synthweb.engine.evaluate.catalogue import CHECKS, RISK, UTILITY, Definition, threshold_of
from synthweb.engine.spec.evidence import LARGEST_SIZE, Policy, Threshold

from ..models import PolicyVersion
from .widgets import paragraph

SIZES = ("small_group", "k_anonymity", "suppress_below")
LEVELS = {"warn": "warns above", "fail": "fails above"}
UNITS = {"share": "%", "sd": "SD", "count": "rows", "ratio": "times", "number": ""}


def _size(label: str, help_text: str) -> forms.Field:
    return forms.IntegerField(label=label, help_text=help_text, min_value=2, max_value=LARGEST_SIZE)


def _scale(definition: Definition) -> int:
    """Shares are typed as percentages."""
    return 100 if definition.unit == "share" else 1


class PolicyForm(forms.Form):
    small_group = _size("A group is small below", "The files must not reveal such a group's data.")
    k_anonymity = _size("Kept values must be shared by", "For columns that are released unchanged.")
    suppress_below = _size("Today, cells are suppressed below", "Used only for the comparison.")
    reason = forms.CharField(label="Reason for the change", max_length=2000, widget=paragraph())
    replaces = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, data: Any, *, version: PolicyVersion, editable: bool) -> None:
        policy = version.policy
        initial = {name: getattr(policy, name) for name in SIZES}
        super().__init__(data, initial=initial | {"replaces": version.number})
        for name, definition in CHECKS.items():
            for level, words in LEVELS.items():
                limit = getattr(threshold_of(name, policy), level)
                self.fields[f"{name}_{level}"] = forms.FloatField(
                    min_value=1 if definition.unit == "ratio" else 0,
                    required=level == "warn",
                    initial=None if limit is None else f"{limit * _scale(definition):g}",
                    widget=forms.NumberInput({"aria-label": f"{definition.title} {words}"}),
                )
        for field in self.fields.values():
            field.disabled = not editable

    def groups(self) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        for title, checks in (("Risk", RISK), ("Utility", UTILITY)):
            rows = [
                {
                    "definition": definition,
                    "unit": UNITS[definition.unit],
                    "fields": [self[f"{name}_{level}"] for level in LEVELS],
                }
                for name, definition in checks.items()
            ]
            yield title, rows

    def clean(self) -> None:
        """Every threshold is stored, so that a later change of defaults alters no old version."""
        thresholds = {}
        for name, definition in CHECKS.items():
            warn, fail = (self.cleaned_data.get(f"{name}_{level}") for level in LEVELS)
            if warn is None:
                continue
            if fail is not None and fail < warn:
                self.add_error(f"{name}_fail", "This cannot be below the level that warns.")
                continue
            scale = _scale(definition)
            thresholds[name] = Threshold(warn=warn / scale, fail=fail and fail / scale)
        if not self.errors:
            self.policy = Policy(thresholds=thresholds, **{n: self.cleaned_data[n] for n in SIZES})
