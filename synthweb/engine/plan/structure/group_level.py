"""Columns that describe a group rather than its people, and the grades that each group teaches."""

import re

import numpy as np

from ...methods.groups import Groups, renumber
from ..constraints import Key, Restriction
from ..draft import Draft, crosstab
from ..summary import Finding
from ..variables import MISSING, Variable
from . import holds

GRADE = re.compile(
    r"((student|enrolled|tested|test|current|school|assessment)[ _.]?)?"
    r"(grade|grd|gr|year[ _.]?group)([ _.]?(level|lvl|code|cd|id|num\w*|enrolled|tested))?",
    re.I,
)
# A level held by at most this share of a school, and fewer than the minimum, is a stray record.
STRAY_SHARE = 0.02
GROUPS_FOR_A_USUAL_SPAN = 3


def is_grade(name: str) -> bool:
    return bool(GRADE.fullmatch(name.strip()))


def find_group_columns(draft: Draft) -> None:
    """Judged on groups at or above the minimum, as all is constant in a group of one."""
    for name in draft.variables:
        if is_grade(name):
            continue
        codes = draft.table[name].encode()[0]
        for depth in range(len(draft.frame.groups.parents)):
            if not is_constant(codes, draft.frame.groups.above(depth), draft.minimum):
                break
            draft.update(name, depth=depth)


def level_out(draft: Draft) -> None:
    """Give each group's commonest value to all its rows, which also fills their blanks."""
    frame = draft.frame
    for name, variable in draft.variables.items():
        if variable.depth is None:
            continue
        groups = frame.groups.above(variable.depth)
        codes = np.where(frame.states[name] == MISSING, -1, draft.table[name].encode()[0] + 1)
        typical = groups.spread(_modal_rows(codes, groups))
        frame.states[name] = frame.states[name][typical]
        if name in frame.numbers:
            frame.numbers[name] = frame.numbers[name][typical]


def is_constant(codes: np.ndarray, groups: Groups, minimum: int) -> bool:
    judged = np.flatnonzero(
        (codes >= 0) & groups.spread(groups.sums(codes >= 0) >= max(minimum, 2))
    )
    if not len(judged):
        return False
    codes, groups = codes[judged], groups.take(judged)
    informative = len(codes) - np.bincount(codes).max()
    neighbours_differ = ((codes[1:] != codes[:-1]) & (np.diff(groups.index) == 0)).sum()
    if not holds(neighbours_differ / 2, informative, len(codes)):
        return False
    breaches = (codes != codes[groups.spread(_modal_rows(codes, groups))]).sum()
    return holds(breaches, informative, len(codes))


def _modal_rows(codes: np.ndarray, groups: Groups) -> np.ndarray:
    """For each group, a row that holds its commonest code that is not negative."""
    cells = renumber(groups.index * (int(codes.max()) + 2) + codes + 1)[1]
    support = np.where(codes >= 0, np.bincount(cells)[cells], 0)
    ranked = np.lexsort((support, groups.index))
    return ranked[np.maximum(np.cumsum(groups.sizes) - 1, 0)]


def find_spans(draft: Draft) -> None:
    """Levels that a group does not offer, as opposed to rare ones that it happens to lack."""
    groups = draft.frame.groups
    if not groups.parents:
        return
    for name, variable in draft.variables.items():
        if variable.depth is not None or variable.sources or not 2 <= len(variable.levels) <= 40:
            continue
        states = draft.frame.states[name]
        counts = crosstab(groups.index, states, (groups.count, len(variable.levels)))
        people = draft.people(np.where(states == MISSING, MISSING, groups.index), groups.count)
        large = people >= draft.minimum
        if not large.any() or not (
            is_grade(name) or _is_offered_in_blocks(counts[large], variable)
        ):
            continue
        taught = _taught(counts, draft.minimum) | variable.absent
        if taught[large].all():
            continue
        counts[people == 1] = 0
        taught[~large] = _usual_spans(counts[~large], taught[large]) if is_grade(name) else True
        keys = [Key(column=None, levels=groups.count), Key.of(variable)]
        text = f"Each group has only the values of {name} that it offers."
        draft.add(Restriction.of(keys, taught, Finding(kind="span", columns=(name,), text=text)))


def _taught(counts: np.ndarray, minimum: int) -> np.ndarray:
    stray = (counts < minimum) & (counts <= STRAY_SHARE * counts.sum(axis=1, keepdims=True))
    rare_everywhere = (counts * stray).sum(axis=0) > 0.1 * counts.sum(axis=0)
    return ~stray | rare_everywhere


def _is_offered_in_blocks(counts: np.ndarray, variable: Variable) -> bool:
    """Groups either lack a level or have plenty of it. Segregation leaves many with just a few."""
    counts = counts[:, ~variable.absent]
    if counts.shape[1] < 3 or variable.open >= 0:
        return False
    sizes = counts.sum(axis=1, keepdims=True)
    shares = counts / np.maximum(sizes, 1)
    telling = sizes * counts.sum(axis=0) / max(counts.sum(), 1) >= 5
    usual = (shares**2).sum(axis=0) / np.maximum(shares.sum(axis=0), 1e-9)
    lacking = (telling & (counts == 0)).sum()
    sparse = (telling & (counts > 0) & (shares < 0.2 * usual)).sum()
    return bool(lacking >= max(0.2 * telling.sum(), 5) and sparse <= 0.1 * lacking)


def _usual_spans(counts: np.ndarray, large_spans: np.ndarray) -> np.ndarray:
    """For each small school, the commonest span of grades that covers its own.

    That tells the kind of school, which is public, and no student's grade. A lone student shows
    nothing about what a school teaches, so theirs is not used.
    """
    spans, schools = np.unique(large_spans, axis=0, return_counts=True)
    usual = (schools >= GROUPS_FOR_A_USUAL_SPAN) & (spans.sum(axis=1) > 1)
    spans = spans[usual][np.argsort(-schools[usual], kind="stable")]
    spans = np.vstack([spans, np.ones(counts.shape[1], bool)])
    covers = counts @ ~spans.T == 0
    return np.where(counts.sum(axis=1, keepdims=True) > 1, spans[covers.argmax(axis=1)], True)
