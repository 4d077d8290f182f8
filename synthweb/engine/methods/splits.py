"""A column of levels as a tree of yes/no questions, so that any binary model can draw it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from .allowed import Allowed
from .calibration import highest, rounded_count
from .contract import LevelTarget, Predictors
from .selection import SAMPLE, spaced

# Levels are peeled off one by one up to here; beyond it they are halved, which is far cheaper.
LONGEST_CHAIN = 8
# Questions about fewer than this share of the rows are answered from their shares alone.
SMALLEST_MODELLED_SHARE = 1 / 64
FEWEST_CASES = 3
# Rules matter to a question if they move its log odds by this much.
SMALLEST_LEAN = 0.2


class Answerer(Protocol):
    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray: ...


# Fits one question from its predictors, its answers and its path from the root.
FitQuestion = Callable[[Predictors, np.ndarray, str], Answerer]
# May take over a whole branch, given its levels and rows. Its draws are levels.
FitBranch = Callable[[np.ndarray, np.ndarray], Answerer | None]


@dataclass(frozen=True)
class _Question:
    yes: np.ndarray
    no: np.ndarray
    share: float
    model: Answerer | None
    leans: bool


class SplitTree:
    """With `previous`, asks the same questions again. `exact` keeps unmodelled shares exact."""

    def __init__(
        self,
        predictors: Predictors,
        target: LevelTarget,
        fit_question: FitQuestion,
        *,
        exact: bool,
        fit_branch: FitBranch | None = None,
        previous: "SplitTree | None" = None,
    ) -> None:
        self.questions: dict[str, _Question] = {}
        self._branches: dict[str, Answerer] = {}
        self._levels = np.arange(len(target.numbers))
        self._exact = exact
        counts = self._counts = np.bincount(target.values, minlength=len(self._levels))
        places = np.zeros(len(counts))
        if len(counts) > LONGEST_CHAIN:
            places = level_places(predictors.x, target.values, len(counts))
        pending = [("", self._levels, np.arange(predictors.rows))]
        while pending:
            path, levels, rows = pending.pop()
            if len(levels) < 2:
                continue
            if fit_branch and (branch := fit_branch(levels, rows)):
                self._branches[path] = branch
                continue
            if previous:
                yes, no = previous.questions[path].yes, previous.questions[path].no
            else:
                yes, no = _split(levels, counts, target.numbers, places)
            answers = self._among(yes)[target.values[rows]]
            allowed = target.allowed.take(rows)
            free = allowed.any_of(yes) & allowed.any_of(no)
            cases, asked = int(answers[free].sum()), int(free.sum())
            model, leans = None, False
            worth_it = len(rows) >= SMALLEST_MODELLED_SHARE * predictors.rows or len(counts) <= 32
            if worth_it and min(cases, asked - cases) >= FEWEST_CASES:
                lean = self._lean(yes, no, allowed)[free]
                leans = bool(np.ptp(lean) > SMALLEST_LEAN)
                if previous and previous.questions[path].model:
                    leans = previous.questions[path].leans
                given = predictors.take(rows[free])
                model = fit_question(_with(given, lean) if leans else given, answers[free], path)
            share = cases / asked if asked else (answers.sum() + 0.5) / (len(rows) + 1)
            self.questions[path] = _Question(yes, no, share, model, leans)
            pending += _either_way(path, yes, no, rows, answers)

    def draw(
        self, predictors: Predictors, allowed: Allowed, rng: np.random.Generator
    ) -> np.ndarray:
        values = np.empty(predictors.rows, np.int32)
        pending = [("", self._levels, np.arange(predictors.rows))]
        while pending:
            path, levels, rows = pending.pop()
            if len(levels) == 1 or not len(rows):
                values[rows] = levels[0]
            elif path in self._branches:
                values[rows] = self._branches[path].draw(predictors.take(rows), rng)
            else:
                question, here = self.questions[path], allowed.take(rows)
                answers = here.any_of(question.yes)
                free = np.flatnonzero(answers & here.any_of(question.no))
                if len(free):
                    answers[free] = self._answer(question, predictors, allowed, rows[free], rng)
                pending += _either_way(path, question.yes, question.no, rows, answers)
        return values

    def _answer(
        self,
        question: _Question,
        predictors: Predictors,
        allowed: Allowed,
        rows: np.ndarray,
        rng: np.random.Generator,
    ) -> np.ndarray:
        if question.model:
            given = predictors.take(rows)
            if question.leans:
                given = _with(given, self._lean(question.yes, question.no, allowed.take(rows)))
            return question.model.draw(given, rng)
        if self._exact:
            return highest(rng.random(len(rows)), rounded_count(question.share, len(rows), rng))
        return rng.random(len(rows)) < question.share

    def _lean(self, yes: np.ndarray, no: np.ndarray, allowed: Allowed) -> np.ndarray:
        """How far the rules move each row's log odds of yes. Where they bar the commonest level
        on one side, a model without this would crowd that side's rare levels."""

        def permitted_share(levels: np.ndarray) -> np.ndarray:
            counts = self._counts[levels] + 0.5
            return np.maximum(allowed.patterns[:, levels] @ counts, 0.5) / counts.sum()

        return np.log(permitted_share(yes) / permitted_share(no)).astype(np.float32)[allowed.index]

    def _among(self, levels: np.ndarray) -> np.ndarray:
        marks = np.zeros(len(self._levels), bool)
        marks[levels] = True
        return marks


def _either_way(
    path: str, yes: np.ndarray, no: np.ndarray, rows: np.ndarray, answers: np.ndarray
) -> list[tuple[str, np.ndarray, np.ndarray]]:
    # With answers in no order, `compress` is several times as fast as indexing.
    return [(f"{path}y", yes, rows.compress(answers)), (f"{path}n", no, rows.compress(~answers))]


def _with(predictors: Predictors, feature: np.ndarray) -> Predictors:
    x = np.vstack([feature, predictors.x])
    return replace(predictors, x=x, required=predictors.required + 1)


def _split(
    levels: np.ndarray, counts: np.ndarray, numbers: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    numeric = ~np.isnan(numbers[levels])
    if numeric.any() and not numeric.all():
        return levels[numeric], levels[~numeric]
    if not numeric.any():
        if len(levels) <= LONGEST_CHAIN or counts[levels].max() > 0.3 * counts[levels].sum():
            commonest = levels == levels[counts[levels].argmax()]
            return levels[commonest], levels[~commonest]
        levels = levels[np.argsort(places[levels], kind="stable")]
    running = np.cumsum(counts[levels] + 1e-3)
    middle = int(np.abs(running[:-1] - running[-1] / 2).argmin()) + 1
    return levels[middle:], levels[:middle]


def level_places(x: np.ndarray, values: np.ndarray, levels: int) -> np.ndarray:
    """The levels along the direction in which their people differ most, so like go together."""
    if not len(x):
        return np.zeros(levels)
    centres, sizes = level_centres(x, values, levels)
    direction = np.linalg.eigh(centres * sizes @ centres.T)[1][:, -1]
    return direction @ centres


def level_centres(x: np.ndarray, values: np.ndarray, levels: int) -> tuple[np.ndarray, np.ndarray]:
    """Each level's mean of the standardised features (features by levels), and its rows."""
    sample = spaced(len(values), SAMPLE)
    x, values = x[:, sample], values[sample]
    sizes, rows = np.bincount(values, minlength=levels), len(values)
    x = x - x.mean(axis=1, keepdims=True)
    membership = csr_array((np.ones(rows, x.dtype), values, np.arange(rows + 1)), (rows, levels))
    deviations = np.sqrt(np.vecdot(x, x) / rows)[:, None]
    return (x @ membership) / (deviations + 1e-3) / np.maximum(sizes, 1), sizes
