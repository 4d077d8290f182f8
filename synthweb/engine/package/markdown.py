"""Markdown in which a steward's or a file's text stays text."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress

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
    """Cells are Markdown already. A column with nothing in it is left out."""
    cells = list(rows)
    shown = [not cells or any(row[place] for row in cells) for place in range(len(headings))]
    lines = (headings, ["---"] * len(headings), *cells)
    return "\n".join(f"| {' | '.join(compress(line, shown))} |" for line in lines)


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def document(*blocks: str) -> bytes:
    return ("\n\n".join(block.strip("\n") for block in blocks if block) + "\n").encode()
