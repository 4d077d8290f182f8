"""A field for a list of values, which may themselves hold commas."""

from typing import Any

from django import forms

from .widgets import paragraph


class Lines(forms.CharField):
    """One value on each line."""

    def __init__(self, **options: Any) -> None:
        defaults = {"required": False, "help_text": "One on each line.", "widget": paragraph()}
        super().__init__(**defaults | options)  # type: ignore[arg-type]

    def prepare_value(self, value: Any) -> Any:
        return value if value is None or isinstance(value, str) else "\n".join(value)

    def clean(self, value: Any) -> tuple[str, ...]:
        lines = (line.strip() for line in super().clean(value).splitlines())
        return tuple(dict.fromkeys(filter(None, lines)))
