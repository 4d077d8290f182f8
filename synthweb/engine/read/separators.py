"""Find what divides a text file's lines into fields."""

import re
from collections import Counter

from ..errors import InputError, Problem
from .header import HEAD_ROWS

SEPARATORS = ",\t;|^~\x01\x1f"
# Exports of free text use separators such as ~|~, which no cell is likely to hold.
_COMPOUND = re.compile(r"([|~^*#@])\1*(?!\1)[|~^*#@]+")
_LINE_END = re.compile(r"\r\n|\r|\n")


def find_separator(text: str) -> str:
    """The one that splits most lines into the same number of fields."""
    if declared := re.match(r'"?sep=(.)"?\s', text):
        return declared[1]
    lines = [line for line in _LINE_END.split(text, HEAD_ROWS)[:HEAD_ROWS] if line.strip()]
    lines = [re.sub(r'"[^"]*"', "", line) for line in lines]

    def agreement(separator: str) -> tuple[float, int]:
        counts = Counter(line.count(separator) for line in lines)
        found = [(times, count) for count, times in counts.items() if count]
        times, count = max(found, default=(0, 0))
        return (times, count) if times * 2 >= len(lines) else (0, 0)

    best = max(SEPARATORS, key=agreement)
    runs = Counter(found[0] for line in lines for found in _COMPOUND.finditer(line))
    for compound in sorted(dict(runs.most_common(10)), key=len):  # empty cells run several together
        times, count = agreement(compound)
        if times and (times, count * max(compound.count(best), 1)) >= agreement(best):
            return compound
    if agreement(best)[0]:
        return best
    if lines and (in_header := max(SEPARATORS, key=lines[0].count)) in lines[0]:
        return in_header
    return " " if agreement(" ")[0] == len(lines) > 1 else ","


def check_one_column(name: str, cells: list[str]) -> None:
    """A table that was not split has its names, or a whole record, run together."""
    marks = [set(re.findall(r"[^\w.,/()-]", text)) for text in (name, *cells)]
    shared = {mark for mark in set.intersection(*marks) if name.count(mark) > 1}
    if shared or re.search(r"\d{6}", name):
        message = (
            "No separator divides the file into columns. Set reading.separator. If the columns "
            "are lined up at fixed widths, save the file as CSV or as a workbook first."
        )
        raise InputError([Problem(message, "reading.separator")])
