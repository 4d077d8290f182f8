"""Widgets that are drawn without a template for each choice, so that wide files stay quick."""

from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe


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
    """A grid of checkboxes whose choices are a flat list."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen, box = set(self.format_value(value)), f'<input type="checkbox" name="{escape(name)}"'
        boxes = "".join(
            f'<label>{box} value="{escape(key)}"{" checked" * (str(key) in chosen)}>'
            f"{escape(label)}</label>"
            for key, label in self.choices
        )
        return format_html('<div class="choices">{}</div>', mark_safe(boxes))


def paragraph(rows: int = 3) -> forms.Textarea:
    return forms.Textarea({"rows": rows})
