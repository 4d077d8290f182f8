"""A spec's settings as a TOML file."""

import tomllib
from pathlib import Path
from typing import Any

from ..errors import InputError


def read_settings(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not valid TOML: {error}") from None
