"""Whether being in a table says something about a person, which makes group sizes confidential."""

from collections.abc import Mapping

from ..names import CODE_WORDS, DISTRICT_WORDS, SCHOOL_WORDS, vocabulary, words
from ..table import Table
from .keys import column_of
from .recipe import Coarsen, Filter, Join, Recode, Rename, Stack, Step
from .tally import Tally

# Enrolment by these is published anyway. A filter on any other column tells something about people.
_PUBLIC_WORDS = CODE_WORDS | DISTRICT_WORDS | SCHOOL_WORDS
_PUBLIC_WORDS |= vocabulary(
    """grade gr level year yr academic sy term semester wave cohort subject content area test tested
    assessment administration valid case name county region state type emh"""
)
# Alone these could be anything, such as an achievement level or a list of students.
_VAGUE_WORDS = CODE_WORDS | vocabulary("level type name test tested assessment case")
# A table that lacks more of the people than this is a list of some of them.
STRAGGLERS = 0.1


class Selection:
    def __init__(self, tables: tuple[str, ...], earlier: Mapping[str, tuple[str, ...]]) -> None:
        self._chosen_by = {name: earlier.get(name, ()) for name in tables}
        # Columns whose names look harmless, but which were made from something that is not.
        self._disguised: set[str] = set()

    def chosen_by(self, table: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._chosen_by[table]))

    def follow(self, step: Step, before: Table, after: Table, tally: Tally) -> None:
        reasons: tuple[str, ...] = ()
        match step:
            case Stack():
                reasons = tuple(each for other in step.others for each in self._chosen_by[other])
            case Join() if tally.unmatched:
                # Being on another table's list, say of homeless students, is a trait too.
                listed = tally.unmatched > STRAGGLERS * before.rows
                traits = self._chosen_by[step.other] or (step.other,) * listed
                if step.unmatched == "drop":
                    reasons = traits
                elif traits:
                    self._disguised |= set(after.names) - set(before.names)
            case Filter() if after.rows < before.rows and self._is_sensitive(before, step.column):
                reasons = (step.column,)
            case Rename() | Recode() | Coarsen() if self._is_sensitive(before, step.column):
                self._disguised |= set(after.names) - set(before.names)
        self._chosen_by[step.table] += reasons

    def _is_sensitive(self, table: Table, name: str) -> bool:
        name = column_of(table, name).name
        parts = {word for word in words(name) if not word.isdigit()}
        return name in self._disguised or parts <= _VAGUE_WORDS or not parts <= _PUBLIC_WORDS
