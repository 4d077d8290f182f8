from typing import Any

from django import forms

from ..models import Run
from ..states import ReleaseState
from .widgets import paragraph

LONGEST = 5000


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[("approve", "Approve"), ("reject", "Reject")])
    seen = forms.CharField(widget=forms.HiddenInput)
    reason = forms.CharField(
        label="Reason for your decision",
        max_length=LONGEST,
        widget=paragraph(),
        help_text="Kept with your name, and not shown to researchers.",
    )
    override_reason = forms.CharField(
        label="Reason for overriding the risk checks",
        max_length=LONGEST,
        required=False,
        widget=paragraph(),
        help_text="Needed only to approve. Say why the risk is acceptable.",
    )
    supersedes: forms.Field = forms.ModelChoiceField(
        None, label="Earlier release that it replaces", required=False, empty_label="None"
    )

    def __init__(self, data: Any, *, run: Run, seen: str, blocked: bool) -> None:
        super().__init__(data, initial={"seen": seen})
        self.blocked = blocked
        self.current = run.dataset.population.releases.filter(state=ReleaseState.CURRENT)
        field: Any = self.fields["supersedes"]
        field.queryset = self.current
        field.label_from_instance = lambda release: f"{release}: {release.title}"

    def clean_override_reason(self) -> str:
        reason = self.cleaned_data["override_reason"]
        if self.blocked and self.cleaned_data.get("decision") == "approve" and not reason:
            raise forms.ValidationError("To approve despite the risk checks, write why.")
        return reason


class CommentForm(forms.Form):
    text = forms.CharField(label="Add a comment", max_length=LONGEST, widget=paragraph(2))
