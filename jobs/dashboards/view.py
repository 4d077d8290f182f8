"""What each part of a dashboard is made from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.utils.text import get_text_list

from synthweb.engine.evaluate import Report

from ..charts import Series, Table, spell

TWO_SIDED_95 = 1.96
NOISE_NOTE = "Whiskers show sampling noise. If one crosses the dotted line, chance may explain it."


@dataclass(frozen=True)
class View:
    """`stats` are headline figures by name. A view with no figures explains why in `lede`."""

    lede: str
    figures: Sequence[Table] = ()
    stats: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Menu:
    name: str
    label: str
    options: Sequence[str]
    chosen: int


class Menus:
    """The reader's choices. They travel as positions, so that no value gets into a URL."""

    def __init__(self, query: Mapping[str, object] | None = None) -> None:
        self._query = query or {}
        self.shown: list[Menu] = []

    def choose(self, name: str, label: str, options: Sequence[str]) -> int:
        positions = {str(position): position for position in range(len(options))}
        chosen = positions.get(str(self._query.get(name)), 0)
        if len(options) > 1:
            self.shown.append(Menu(name, label, options, chosen))
        return chosen


@dataclass(frozen=True)
class Section:
    label: str
    build: Callable[[Report, Menus], View]
    needs_groups: bool = False


def with_noise(name: str, figures: Iterable[tuple[float | None, float | None]]) -> Series:
    """Each value, given with its standard error, and its 95% interval."""
    pairs = list(figures)
    low, high = (
        [None if v is None or e is None else v + side * TWO_SIDED_95 * e for v, e in pairs]
        for side in (-1, 1)
    )
    return Series(name, [value for value, _ in pairs], low, high)


def clearness(value: float | None, noise: float | None) -> tuple[float, float]:
    """How far a difference stands out from its noise. The worst cases sort highest."""
    size = abs(value or 0)
    return max(size - TWO_SIDED_95 * (noise or 0), 0), size / (noise or 1)


def amount(value: float | None) -> str:
    """A figure in a column's own units."""
    return spell(value, ",.1f" if value and abs(value) >= 1000 else ".4g")


def count(value: float | None) -> str:
    """A number of people, which may be an expected one."""
    if value is not None and 0 < value < 10 and value != round(value):
        return f"{value:.2g}" if value >= 0.01 else "under 0.01"
    return spell(value, ",.0f")


def in_words(names: Sequence[str]) -> str:
    return get_text_list(list(names), "and")
