"""Searching the audit log, and keeping or destroying a dataset."""

from typing import Any

from django import forms
from django.db.models import Q, QuerySet

from ..models import AuditEvent, Dataset

SEARCHED = ("actor", "action", "subject", "subject_id", "details", "address")


def _date(label: str, **options: Any) -> forms.DateField:
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    return forms.DateField(label=label, required=False, widget=widget, **options)


class AuditSearchForm(forms.Form):
    words = forms.CharField(label="Person, action or subject", required=False, max_length=200)
    since = _date("From")
    until = _date("To")
    hide_views = forms.BooleanField(label="Leave out page views", required=False)

    def search(self, events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        if not self.is_valid():
            return events.none()
        for word in self.cleaned_data["words"].split():
            matches = [(f"{name}__icontains", word) for name in SEARCHED]
            events = events.filter(Q(*matches, _connector=Q.OR))
        if since := self.cleaned_data["since"]:
            events = events.filter(time__date__gte=since)
        if until := self.cleaned_data["until"]:
            events = events.filter(time__date__lte=until)
        if self.cleaned_data["hide_views"]:
            events = events.exclude(action__endswith=".viewed")
        return events


class RetentionForm(forms.Form):
    keep_until = _date(
        "Keep until",
        help_text="It is destroyed as soon as this day has ended. Leave it empty to keep it.",
    )


class DestroyForm(forms.Form):
    name = forms.CharField(
        label="Type the dataset's name to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )

    def __init__(self, data: Any, dataset: Dataset) -> None:
        super().__init__(data)
        self.dataset = dataset

    def clean_name(self) -> str:
        typed = self.cleaned_data["name"]
        if typed.casefold().split() != self.dataset.name.casefold().split():
            raise forms.ValidationError("That is not this dataset's name. Nothing was destroyed.")
        return typed
