from typing import Any

from django import forms

from .. import permissions
from ..models import Release
from .widgets import paragraph


class GrantForm(forms.Form):
    researcher: forms.Field = forms.ModelChoiceField(None, empty_label="Choose a researcher")

    def __init__(self, data: Any, *, release: Release) -> None:
        super().__init__(data)
        self.researchers = permissions.researchers_of(release.project).order_by("name", "email")
        if data is None:
            self.researchers = self.researchers.exclude(grants__release=release)
        field: Any = self.fields["researcher"]
        field.queryset = self.researchers
        field.label_from_instance = lambda user: user.signature


class SupersedeForm(forms.Form):
    successor: forms.Field = forms.ModelChoiceField(
        None, label="Release that takes its place", empty_label=None
    )

    def __init__(self, data: Any, *, release: Release) -> None:
        super().__init__(data)
        self.successors = release.possible_successors()
        field: Any = self.fields["successor"]
        field.queryset = self.successors
        field.label_from_instance = lambda later: f"{later}: {later.title}"


class WithdrawForm(forms.Form):
    reason = forms.CharField(
        label="Reason for withdrawing",
        max_length=5000,
        widget=paragraph(2),
        help_text="Researchers see that it was withdrawn, but not why.",
    )


class RevokeForm(forms.Form):
    grant = forms.UUIDField()
