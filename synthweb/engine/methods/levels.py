"""Levels, from a tree of yes/no questions. Numbers on a short scale are drawn as numbers instead.

A method supplies the model of one question and the model of a number.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..spec.columns import Family
from .allowed import Allowed
from .contract import LevelModel, LevelTarget, NumberModel, NumberTarget, Options, Predictors
from .margin import Margin
from .splits import Answerer, SplitTree, level_centres, level_places

# A scale's levels differ mostly along a straight line; codes like 1 = single, 2 = widowed do not.
SHARE_ALONG_THE_SCALE = 0.8
FAMILIES_OF_SCALES = (Family.LINEAR, Family.ORDINAL, Family.POISSON)


class Levels:
    """`fit_answer` takes the arguments of `MixedLogit`, and `fit_number` those of the contract."""

    def __init__(
        self,
        predictors: Predictors,
        target: LevelTarget,
        options: Options,
        rng: np.random.Generator,
        previous: LevelModel | None = None,
        *,
        fit_answer: Callable[..., Answerer],
        fit_number: Callable[..., NumberModel],
    ) -> None:
        told = options.family in FAMILIES_OF_SCALES
        earlier = previous if isinstance(previous, Levels) and not told else None
        self._answers: dict[str, Answerer] = {}
        if options.family is Family.ORDINAL and np.isnan(target.numbers).all():
            target = replace(target, numbers=_ranks(predictors, target))

        def fit_question(asked: Predictors, answers: np.ndarray, path: str) -> Answerer:
            start = earlier._answers.get(path) if earlier else None
            self._answers[path] = fit_answer(asked, answers, target.people, options, rng, start)
            return self._answers[path]

        def fit_scale(levels: np.ndarray, rows: np.ndarray) -> _Scale | None:
            if _may_be_scale(target, levels, rows) and (
                told or _acts_as_scale(predictors, target, levels, rows)
            ):
                return _Scale(predictors, target, levels, rows, options, rng, fit_number)
            return None

        self._tree: SplitTree = SplitTree(
            predictors,
            target,
            fit_question,
            exact=not options.proper,
            fit_branch=fit_scale if told or not (options.proper or options.family) else None,
            previous=earlier._tree if earlier else None,
        )

    def draw(
        self, predictors: Predictors, allowed: Allowed, rng: np.random.Generator
    ) -> np.ndarray:
        values = self._tree.draw(predictors, allowed, rng)
        # A scale knows nothing of rules that bind only the rows being drawn.
        if len(barred := np.flatnonzero(~allowed.permits(values))):
            distances = np.abs(np.arange(allowed.patterns.shape[1]) - values[barred, None])
            permitted = allowed.patterns[allowed.index[barred]]
            values[barred] = np.where(permitted, distances, np.inf).argmin(axis=1)
        return values


def _ranks(predictors: Predictors, target: LevelTarget) -> np.ndarray:
    """Words carry no order, so it is read from how their people differ."""
    places = level_places(predictors.x, target.values, len(target.numbers))
    return np.argsort(np.argsort(places, kind="stable")).astype(float)


def _may_be_scale(target: LevelTarget, levels: np.ndarray, rows: np.ndarray) -> bool:
    """Whether these are all the number levels, with no rule between them."""
    numeric = np.flatnonzero(~np.isnan(target.numbers))
    if len(numeric) < 3 or not np.array_equal(levels, numeric) or len(rows) < len(levels):
        return False
    patterns = target.allowed.patterns[:, levels]
    return bool((patterns.any(axis=1) == patterns.all(axis=1)).all())


def _acts_as_scale(
    predictors: Predictors, target: LevelTarget, levels: np.ndarray, rows: np.ndarray
) -> bool:
    groups, values = predictors.groups.take(rows), np.searchsorted(levels, target.values[rows])
    numbers = target.numbers[levels]
    peers = groups.spread(groups.sums(numbers[values])) - numbers[values]
    others = groups.spread(groups.sizes) - 1
    peer_mean = np.where(others > 0, peers / np.maximum(others, 1), numbers[values].mean())
    x = predictors.take(rows).x
    if groups.count >= 20:
        x = np.vstack([x, peer_mean])
    centres, sizes = level_centres(x, values, len(levels))
    scale = numbers - np.average(numbers, weights=sizes)
    along = ((centres @ (sizes * scale)) ** 2).sum() / max(sizes @ scale**2, 1e-12)
    across = (centres**2 @ sizes).sum() - along
    by_chance = 1.5 * len(x) * (len(levels) - 2)
    return bool(across - by_chance <= along * (1 / SHARE_ALONG_THE_SCALE - 1))


class _Scale:
    """One model for the whole scale, so that a school is high or low on all of it."""

    def __init__(
        self,
        predictors: Predictors,
        target: LevelTarget,
        levels: np.ndarray,
        rows: np.ndarray,
        options: Options,
        rng: np.random.Generator,
        fit_number: Callable[..., NumberModel],
    ) -> None:
        self._levels = levels[np.argsort(target.numbers[levels])]
        self._numbers, self._proper = target.numbers[self._levels], options.proper
        values = target.numbers[target.values[rows]]
        # Rare levels are pooled already.
        self._margin = Margin(values, minimum=1, decimals=None)
        number = NumberTarget(
            values=values, observed=target.observed[rows], people=target.people, margin=self._margin
        )
        self._model = fit_number(predictors.take(rows), number, options, rng)

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        draws, margin = self._model.draw(predictors, rng), self._margin
        values = margin.nearest_real(draws) if self._proper else margin.release(draws, rng)
        return self._levels[np.searchsorted(self._numbers, values)]
