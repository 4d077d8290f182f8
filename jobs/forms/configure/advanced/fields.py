"""Fields for a spec's settings.

Menus accept what they did not offer: a spec may name a column that has since been dropped, and the
plan explains that better than a form could.
"""

from collections.abc import Iterable
from typing import Any

from django import forms

from synthweb.engine.plan.roles import resolve_roles
from synthweb.engine.spec import Role

from ...widgets import Menu, Offered, Ticks, as_choices
from ..section import Section


def _choices(offered: Offered, current: Iterable[str]) -> list[tuple[str, str]]:
    labels = dict(as_choices(offered))
    return [*labels.items(), *((name, name) for name in current if name not in labels)]


class Pick(forms.CharField):
    """One name. `unset` is the label of choosing none, where that is allowed."""

    def __init__(
        self,
        label: str,
        offered: Offered,
        current: str | None,
        *,
        unset: str | None = None,
        help_text: str = "",
    ) -> None:
        choices = [("", unset or "Choose…"), *_choices(offered, [current] if current else [])]
        super().__init__(
            label=label,
            required=unset is None,
            strip=False,
            help_text=help_text,
            widget=Menu(choices=choices),
            error_messages={"required": "Choose one."},
        )


class Picks(forms.MultipleChoiceField):
    """Several names. Those that were chosen before keep their order."""

    def __init__(
        self, label: str, offered: Offered, current: Iterable[str] | None, **options: Any
    ) -> None:
        self._current = list(current or ())
        choices = _choices(offered, self._current)
        options.setdefault("required", False)
        super().__init__(label=label, choices=choices, widget=Ticks, **options)

    def valid_value(self, value: str) -> bool:
        return True

    def clean(self, value: Any) -> list[str]:
        ticked = super().clean(value)
        return list(dict.fromkeys([*(name for name in self._current if name in ticked), *ticked]))


class Percentage(forms.FloatField):
    """A share, typed as a percentage."""

    def __init__(self, label: str, lowest: float = 0.01, highest: float = 100, **options: Any):
        super().__init__(label=f"{label} (%)", min_value=lowest, max_value=highest, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{100 * value:.12g}" if isinstance(value, int | float) else value

    def clean(self, value: Any) -> float | None:
        percentage = super().clean(value)
        return percentage and round(percentage / 100, 14)


def modelled(section: Section) -> list[str]:
    """The columns that the models see."""
    roles = resolve_roles(section.spec, section.profile)
    return [name for name, role in roles.items() if role is not Role.DROP]
