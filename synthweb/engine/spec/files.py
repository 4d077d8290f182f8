"""A spec's settings as a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

import tomli_w

from ..errors import InputError
from .spec import Spec


def read_settings(path: Path) -> dict[str, Any]:
    return parse_settings(path.read_bytes(), path.name)


def parse_settings(content: bytes, name: str) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}") from None


def spec_as_toml(spec: Spec) -> str:
    """Defaults are written too, so that the file means the same if a default ever changes."""
    return tomli_w.dumps(spec.model_dump(mode="json", exclude_none=True))
