"""The net under the rules.

Columns are drawn within their rules, but earlier draws can leave a later column no value at all.
Such a row takes over the values of a sound synthetic row like it.
"""

from collections.abc import Callable

import numpy as np

from ..methods.groups import renumber
from ..plan.constraints import Formula
from ..plan.plan import Plan
from ..plan.variables import Frame, Variable

ATTEMPTS = 8


def count_breaches(plan: Plan, frame: Frame) -> np.ndarray:
    return np.array([constraint.breaches(frame).sum() for constraint in plan.constraints], int)


def repair(
    plan: Plan, frame: Frame, redrawn: Callable[[Variable], np.ndarray], rng: np.random.Generator
) -> int:
    """Mend `frame` in place, and return how many rows needed it."""
    changeable = [v for v in plan.variables if v.redrawn != 0 and v.depth is None]
    masks = {variable.name: redrawn(variable) for variable in changeable}
    mended = np.zeros(frame.rows, bool)
    for attempt in range(ATTEMPTS):
        broken = np.zeros(frame.rows, bool)
        for constraint in plan.constraints:
            # A breach among cells that all stay real is the kernel's own.
            touched = [masks[name] for name in constraint.finding.columns if name in masks]
            if touched:
                broken |= constraint.breaches(frame) & np.any(touched, axis=0)
        if not broken.any() or broken.all():
            break
        mended |= broken
        donors = _donors(_likeness(plan, frame, attempt), broken, rng)
        for variable in changeable:
            rows = np.flatnonzero(broken & masks[variable.name])
            states, numbers = frame.states[variable.name], frame.number(variable.name)
            frame.put(variable, rows, states[donors[rows]], numbers[donors[rows]])
        _recompute(plan, frame, masks)
    return int(mended.sum())


def _likeness(plan: Plan, frame: Frame, attempt: int) -> np.ndarray:
    """Donors share what a row cannot change: at first its group, later only ruled columns."""
    cells = frame.groups.index if attempt < ATTEMPTS // 2 else np.zeros(frame.rows, np.intp)
    ruled = {name for constraint in plan.constraints for name in constraint.finding.columns}
    for variable in plan.variables:
        fixed = variable.redrawn is not None or variable.depth is not None
        if fixed and variable.name in ruled and attempt < ATTEMPTS - 2:
            crossed = cells * (len(variable.levels) + 1) + frame.states[variable.name] + 1
            _, cells = renumber(crossed)
    return cells


def _donors(cells: np.ndarray, broken: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random sound row from each row's cell, or the row itself if the cell has none."""
    sound = np.flatnonzero(~broken)
    sound = sound[np.argsort(cells[sound], kind="stable")]
    sizes = np.bincount(cells[sound], minlength=cells.max() + 1)
    within = (rng.random(len(cells)) * sizes[cells]).astype(np.intp)
    picks = (np.cumsum(sizes) - sizes)[cells] + within
    return np.where(
        sizes[cells] > 0, sound[np.minimum(picks, len(sound) - 1)], np.arange(len(cells))
    )


def _recompute(plan: Plan, frame: Frame, masks: dict[str, np.ndarray]) -> None:
    """Copying rows moves group means, and may bring a result without its kept terms."""
    formulas = {each.column: each for each in plan.constraints if isinstance(each, Formula)}
    for variable in plan.variables:
        if variable.name in formulas and variable.name in masks and variable.open >= 0:
            result = variable.rounded(formulas[variable.name].result(frame))
            states = frame.states[variable.name]
            rows = masks[variable.name] & (states == variable.open) & np.isfinite(result)
            frame.put(variable, rows, states[rows], result[rows])
