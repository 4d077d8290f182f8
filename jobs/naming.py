"""Telling specs apart: a short name for a steward who types none, and each setting by its path."""

from collections.abc import Iterator, Mapping
from typing import Any

from synthweb.engine.spec import Design, Spec

SPELLINGS = {
    "cart": "CART",
    "hotdeck": "Hot deck",
    "privbayes": "PrivBayes",
    "mst": "MST",
    "aim": "AIM",
}


def spell_method(method: str) -> str:
    return SPELLINGS.get(method, method.capitalize())


def method_name(spec: Spec) -> str:
    return spell_method(spec.privacy.method if spec.privacy else spec.method)


def spec_name(spec: Spec) -> str:
    imputations, syntheses = spec.file_counts
    parts = [method_name(spec)]
    if spec.privacy:
        parts.append(f"epsilon {spec.privacy.epsilon:g}")
    elif spec.design is not Design.PARTIAL:
        parts.append(spec.design)
    if spec.panel.time:
        usual = spec.panel.synthesiser is Spec().panel.synthesiser
        parts.append("over time" if usual else f"over time by {spec.panel.synthesiser.name}")
    if imputations * syntheses > 1:
        parts.append(f"{imputations} by {syntheses}")
    if spec.minimum_size != Spec().minimum_size:
        parts.append(f"minimum size {spec.minimum_size}")
    return ", ".join(parts)


def set_values(spec: Spec, *, exclude_defaults: bool = True) -> dict[str, Any]:
    """By dotted path, such as `evidence.control`."""
    return dict(_flattened(spec.model_dump(mode="json", exclude_defaults=exclude_defaults)))


def _flattened(settings: Mapping[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{start}{name}.")
        else:
            yield start + name, value
