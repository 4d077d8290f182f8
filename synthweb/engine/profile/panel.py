"""The columns that tell one person's rows apart."""

from collections.abc import Sequence

import numpy as np

from ..names import vocabulary
from ..spec.panel import MOST_OCCASIONS, Panel
from ..spec.reading import ColumnType
from ..table.table import renumber
from .facts import Facts

# The likeliest first. A grade or an age can stand in for time, but people repeat them.
_TIME_WORDS = (
    vocabulary("year yr schoolyear sy ay wave time occasion period round visit sweep cycle"),
    vocabulary("term semester season quarter month week date session admin administration"),
    vocabulary("grade gr age t"),
)
_SERIES_WORDS = vocabulary("subject content area test domain course assessment measure")
MOST_SERIES = 30
MOST_CANDIDATES, MOST_BY = 60, 2
# Of the repeats of an id. A few duplicated rows are reported when the run is checked.
STRAY = 0.002


def propose_panel(person: Facts | None, others: Sequence[Facts]) -> Panel:
    """A time column, and any further row keys, with which the id no longer repeats."""
    if person is None or person.present < 1.05 * person.distinct:
        return Panel()
    allowed = STRAY * (person.present - person.distinct)

    def split(cells: np.ndarray, by: Facts) -> np.ndarray:
        return renumber(cells * (int(by.codes.max()) + 2) + by.codes + 1)

    def repeats(cells: np.ndarray) -> int:
        return len(cells) - int(cells.max()) - 1

    people = renumber(person.codes.astype(np.intp) + 1)
    whole = [
        facts for facts in others if not facts.missing and 2 <= facts.distinct <= MOST_OCCASIONS
    ]
    times = [f for words in _TIME_WORDS for f in whole if words.intersection(f.words)]
    times += [facts for facts in whole if facts.type == ColumnType.DATE]
    series = [facts for facts in whole if facts.distinct <= MOST_SERIES]
    series.sort(key=lambda facts: (_SERIES_WORDS.isdisjoint(facts.words), facts.distinct))
    for time in times[:MOST_CANDIDATES]:
        cells = split(people, time)
        by: list[str] = []
        if repeats(cells) > 0.9 * repeats(people):
            continue
        while repeats(cells) > allowed and len(by) < MOST_BY:
            best = min(
                series[:MOST_CANDIDATES], key=lambda f: repeats(split(cells, f)), default=time
            )
            cells = split(cells, best)
            by.append(best.name)
        if repeats(cells) <= allowed:
            return Panel(time=time.name, by=tuple(by))
    return Panel()
