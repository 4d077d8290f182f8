"""Everything that the measures look at, whether it comes from a run or from another tool."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...inference.survey import Survey, survey_of
from ...plan.structure.group_level import is_grade
from ...plan.summary import DesignRecord
from ...spec.evidence import Evidence
from ...spec.panel import Panel
from .cells import Cells, SharedCells
from .coding import Coder
from .sample import Sample
from .variables import COARSE_LEVELS, Variable

MOST_SUBGROUP_COLUMNS = 8
MOST_PAIRED_FILES = 5
NEARLY_NEVER = 0.02  # of how often two people would differ by chance
NOT_OFFERED = 0.3  # of people would fall in an empty cell if they were dealt to groups at random


@dataclass(frozen=True)
class Control:
    """`files` were made without the `held_out` rows of `people`."""

    people: Sample
    observed: Sample
    held_out: np.ndarray
    files: Sequence[Sample]

    def split(self, success: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each person's success among these rows: the members', then that of those held out."""
        members = self.people.by_person(success, rows & ~self.held_out)
        return members, self.people.by_person(success, rows & self.held_out)


@dataclass(frozen=True)
class Release:
    """An earlier release about the same people. It may lack some of this one's columns.

    `real` is None once its dataset has been destroyed.
    """

    real: Sample | None
    files: Sequence[Sample]

    def holds(self, names: Iterable[str]) -> bool:
        return set(names) <= self._names

    @cached_property
    def _names(self) -> set[str]:
        return set(self.files[0].table.names)


@dataclass(frozen=True, kw_only=True)
class Study:
    """`observed` is the real data with its blanks, and `completed` its imputed datasets.

    `real` is the first of those: the version of each person that the attacks try to learn.
    `columns` are those compared, apart from the groups. `filled` gives the share of a column that
    is blank in `completed` but not in the files, which cannot be compared. `same_groups` says that
    the files' groups are the real ones.
    """

    coder: Coder
    observed: Sample
    real: Sample
    completed: Sequence[Sample]
    files: Sequence[Sample]
    columns: tuple[str, ...]
    kept: tuple[str, ...]
    design: DesignRecord
    evidence: Evidence
    same_groups: bool
    minimum_size: int
    random: Callable[[str], np.random.Generator]
    # Survey strata may stand in for groups, but then no promise is made about any one of them.
    keeps_group_means: bool = True
    # The rows whose kept values, or `selective_keys`, were drawn anew because they are rare.
    redrawn: np.ndarray | None = None
    selective_keys: tuple[str, ...] = ()
    control: Control | None = None
    panel: Panel = field(default_factory=Panel)
    earlier: tuple[Release, ...] = ()
    filled: Mapping[str, float] = field(default_factory=dict)
    _effects: dict[tuple[str, bool], float] = field(default_factory=dict, init=False)
    _cells: dict[tuple[Sample, tuple[str, ...]], Cells] = field(default_factory=dict, init=False)

    @property
    def variables(self) -> Mapping[str, Variable]:
        return self.coder.variables

    @property
    def groups(self) -> tuple[str, ...]:
        return self.design.groups

    @property
    def known_groups(self) -> tuple[str, ...]:
        """The group columns by which an intruder can look a person up in the files."""
        return self.groups if self.same_groups else ()

    def among(self, names: tuple[str, ...] | None) -> tuple[str, ...]:
        """Those of `names` that the files hold. A group brings the groups that it lies in."""
        usable: list[str] = []
        for name in names or ():
            if name in self.known_groups:
                usable += self.groups[: self.groups.index(name) + 1]
            elif name in self.columns:
                usable.append(name)
        return tuple(dict.fromkeys(usable))

    def with_row_keys(self, names: tuple[str, ...] | None) -> tuple[str, ...]:
        """As `among`. With a panel's row keys too, a cell holds each person at most once."""
        return self.among(names and (*names, *self.panel.keys))

    def cells(self, names: Iterable[str], people: Sample | None = None) -> Cells:
        """The real data's, or those of these people. The measures share them."""
        key = people or self.real, tuple(names)
        if key not in self._cells:
            self._cells[key] = SharedCells(*key)
        return self._cells[key]

    @cached_property
    def group_cells(self) -> dict[str, Cells]:
        return {name: self.cells(self.groups[:depth]) for depth, name in enumerate(self.groups, 1)}

    @cached_property
    def numbers(self) -> tuple[str, ...]:
        return tuple(name for name in self.columns if self.variables[name].sd > 0)

    @cached_property
    def group_level(self) -> frozenset[str]:
        """The columns that describe a group, and so are the same for everyone in it."""
        if not self.groups:
            return frozenset()
        cells = self.group_cells[self.groups[-1]]
        order = np.argsort(cells.real, kind="stable")
        together = np.diff(cells.real[order]) == 0

        def constant(name: str) -> bool:
            atoms, blank = self.real.atoms(name).take(order), len(self.variables[name].atoms) - 1
            first, second = atoms[:-1], atoms[1:]
            seen = together & (first != blank) & (second != blank)
            pairs, differ = np.count_nonzero(seen), np.count_nonzero((first != second) & seen)
            if pairs < 10 or differ >= NEARLY_NEVER * pairs:
                return False
            by_chance = 1 - ((np.bincount(first[seen]) / pairs) ** 2).sum()
            return bool(differ < NEARLY_NEVER * by_chance * pairs)

        return frozenset(filter(constant, self.columns))

    @cached_property
    def offered(self) -> tuple[str, ...]:
        """The keys of which each group offers only some values, as a school does its grades."""
        if not self.known_groups:
            return ()
        cells = self.group_cells[self.groups[-1]]
        large = cells.people >= self.evidence.policy.small_group

        def offered(name: str) -> bool:
            bins = len(self.variables[name].coarse)
            table = np.bincount(
                cells.real * bins + self.real.coarse(name), None, cells.count * bins
            )
            table = table.reshape(-1, bins)[large, :-1]
            expected = np.outer(table.sum(axis=1), table.sum(axis=0))
            return bool(expected[table == 0].sum() > NOT_OFFERED * expected.sum())

        keys = self.with_row_keys(self.evidence.keys)
        return tuple(
            name
            for name in self.personal
            if is_grade(name) or name in self.panel.keys or (name in keys and offered(name))
        )

    @cached_property
    def personal(self) -> tuple[str, ...]:
        """The columns that tell one member of a group from another."""
        return tuple(
            name
            for name in self.columns
            if name not in self.group_level and np.ptp(self.real.atoms(name)) > 0
        )

    @cached_property
    def synthesised(self) -> tuple[str, ...]:
        return tuple(name for name in self.personal if name not in self.kept)

    @cached_property
    def subgroups(self) -> tuple[str, ...]:
        """The columns by which results are broken down: those of the risk settings come first."""

        def suitable(name: str) -> bool:
            variable = self.variables[name]
            levels = np.count_nonzero(np.bincount(self.real.atoms(name)))
            most = 4 if variable.numeric else 2 * COARSE_LEVELS
            return name in self.personal and variable.has_levels and int(levels) <= most

        evidence = self.evidence
        named = (*(evidence.strata or ()), *(evidence.keys or ()), *(evidence.sensitive or ()))
        ordered = dict.fromkeys((*self.among(named), *self.columns))
        return tuple(n for n in ordered if n in self.columns and suitable(n))[
            :MOST_SUBGROUP_COLUMNS
        ]

    @cached_property
    def outcomes(self) -> tuple[str, ...]:
        """The personal numbers, with those that the steward cares most about first."""
        named = [analysis.outcome for analysis in self.evidence.analyses or ()]
        ordered = dict.fromkeys((*named, *(self.evidence.sensitive or ()), *self.numbers))
        numbers = [name for name in ordered if name in self.numbers and name in self.personal]
        return tuple(name for name in numbers if name not in self.subgroups)

    def pairs(self, most: int = MOST_PAIRED_FILES) -> Iterator[tuple[Sample, Sample]]:
        """A few files spread over the nests, each with the dataset that it was made from."""
        count = len(self.files)
        chosen = np.unique(np.linspace(0, count, most, endpoint=False).astype(int)).tolist()
        return self.with_sources(self.files[position] for position in chosen)

    def with_sources(self, files: Iterable[Sample]) -> Iterator[tuple[Sample, Sample]]:
        sources = iter(self.completed)
        source = next(sources)
        for file in files:
            while source.nest < file.nest:
                source = next(sources)
            yield source, file

    @cached_property
    def design_effects(self) -> dict[str, float]:
        """How many times larger each column's sampling variance is than in a simple sample."""
        return {name: self._design_effect(name, self._redrawn(name)) for name in self.columns}

    def joint_effect(self, first: str, second: str) -> float:
        """The same for an association, which is clustered only as far as both its columns are."""
        by_group = self._redrawn(first) or self._redrawn(second)
        effects = [self._design_effect(name, by_group) for name in (first, second)]
        return min(effects) if by_group else max(effects)

    def _redrawn(self, name: str) -> bool:
        """Whether a sound file draws this column anew for whole groups."""
        return bool(self.groups) and (name in self.group_level or not self.same_groups)

    @cached_property
    def _survey(self) -> Survey:
        survey = survey_of(self.real.table, self.design)
        return replace(survey, clusters=self.real.persons) if survey.clusters is None else survey

    def _design_effect(self, name: str, by_group: bool) -> float:
        if (name, by_group) not in self._effects:
            survey = self._survey
            if by_group:
                survey = Survey(survey.weights, None, self.group_cells[self.groups[-1]].real)
            self._effects[name, by_group] = design_effect(self.real, name, survey)
        return self._effects[name, by_group]


def design_effect(sample: Sample, name: str, survey: Survey) -> float:
    if survey.simple:
        return 1
    codes = sample.coarse(name)
    present = codes != len(sample.variables[name].coarse) - 1
    weights = present * (1.0 if survey.weights is None else survey.weights)
    if not weights.any():
        return 1
    centred = codes - np.average(codes, weights=weights)
    simple = np.average(centred**2, weights=weights) * weights.sum() ** 2 / present.sum()
    variance = survey.variance_of_totals((weights * centred)[:, None])[0][0]
    return max(1, float(variance / simple)) if simple > 0 else 1
