"""Widgets that are drawn without a template for each choice, so that wide files stay quick."""

from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

Offered = Iterable[str] | Mapping[str, str]


class Menu(forms.Select):
    """A select whose choices are a flat list."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value)
        options = "".join(
            f'<option value="{escape(key)}"{" selected" * (str(key) in chosen)}>'
            f"{escape(label)}</option>"
            for key, label in self.choices
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs) | {"name": name})
        return format_html("<select{}>{}</select>", attributes, mark_safe(options))


class Ticks(forms.CheckboxSelectMultiple):
    """A grid of checkboxes whose choices are a flat list. `folded` tucks the unticked ones away."""

    def __init__(self, *args: Any, folded: bool = False, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.folded = folded

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen, box = set(self.format_value(value)), f'<input type="checkbox" name="{escape(name)}"'
        shown: list[str] = []
        tucked: list[str] = []
        for key, label in self.choices:
            ticked = str(key) in chosen
            (tucked if self.folded and not ticked else shown).append(
                f'<label>{box} value="{escape(key)}"{" checked" * ticked}>{escape(label)}</label>'
            )
        grid = '<div class="choices">{}</div>'
        summary = f"{len(tucked)} more" if shown else f"None is ticked. Choose from {len(tucked)}"
        more = f'<details class="more"><summary>{summary}</summary>{grid}</details>'
        parts = ["".join(boxes) for boxes in (shown, tucked) if boxes]
        layout = grid * bool(shown) + more * bool(tucked)
        return mark_safe(layout.format(*parts))


def paragraph(rows: int = 3) -> forms.Textarea:
    return forms.Textarea({"rows": rows})


def as_choices(offered: Offered) -> list[tuple[str, str]]:
    """Names are their own labels, unless a mapping gives others."""
    return list(offered.items()) if isinstance(offered, Mapping) else [(n, n) for n in offered]
