"""Reading variables. A value that makes no sense stops start-up with a hint."""

import os
from collections.abc import Iterable
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def flag(name: str) -> bool:
    value = text(name, "no").lower()
    if value not in FLAGS:
        raise ImproperlyConfigured(f"{name} must be true or false.")
    return FLAGS[value]


def number(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above zero, such as {default}.")
    return int(value)


def choice(name: str, choices: Iterable[str], default: str, examples: str) -> str:
    value = text(name, default)
    for spelling in choices:
        if spelling.lower() == value.lower():
            return spelling
    raise ImproperlyConfigured(f"{name} must be a name such as {examples}.")


def url(name: str, schemes: tuple[str, ...], example: str) -> str:
    """The message never repeats the value, which may hold a password."""
    value = text(name)
    try:
        parts = urlsplit(value)
        valid = parts.scheme in schemes and parts.port != 0
    except ValueError:
        valid = False
    if value and not valid:
        raise ImproperlyConfigured(
            f"{name} must look like {example}. Percent-encode any punctuation in a password."
        )
    return value
