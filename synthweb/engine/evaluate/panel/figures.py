"""The figures behind the checks of a panel."""

from typing import Literal

from ...record import Record
from ..utility.figures import AnalysisResult, Figure

Kind = Literal[
    "trajectory", "lags", "variance", "growth", "transitions", "switching", "attrition", "mobility"
]
Matrix = tuple[tuple[Figure, ...], ...]


class Compared(Record):
    """One table, real and synthetic. `series` spells the further row keys, such as the subject,
    and `by` names the column whose levels are the `rows`."""

    kind: Kind
    column: str = ""
    series: str = ""
    by: str = ""
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    real: Matrix = ()
    synthetic: Matrix = ()


class OwnMean(Record):
    """How well the control's files, averaged, follow each person's real mean of a column."""

    column: str
    members: Figure
    held_out: Figure
    members_noise: Figure
    held_out_noise: Figure


class RarePaths(Record):
    """Of the paths that only one real person has, the share that a file holds."""

    unique: int
    reappear: Figure
    by_chance: Figure


class PanelFigures(Record):
    time: str
    people: int
    waves: int
    fixed: tuple[str, ...]
    tables: tuple[Compared, ...]
    models: tuple[AnalysisResult, ...]
    own_means: tuple[OwnMean, ...]
    paths: RarePaths | None

    def of_kind(self, kind: Kind) -> list[Compared]:
        return [table for table in self.tables if table.kind == kind]
