"""Markdown in which a steward's or a file's text stays text."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word means nothing to Markdown, and column names are full of them.
_ACTIVE = re.compile(r"[\\`*\[\]<>|~&#!]|(?<![^\W_])_|_(?![^\W_])")


def plain(text: str) -> str:
    return _ACTIVE.sub(r"\\\g<0>", " ".join(text.split()))


def paragraphs(text: str) -> str:
    return "\n".join(map(plain, text.strip().splitlines()))


def listing(names: Iterable[str]) -> str:
    *others, last = [plain(name) for name in names] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Cells are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *rows))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def document(*blocks: str) -> bytes:
    return ("\n\n".join(block.strip("\n") for block in blocks if block) + "\n").encode()
