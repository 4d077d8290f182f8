"""Levels, from a tree of mixed logits. Numbers on a short scale are drawn as numbers instead."""

import numpy as np

from ..allowed import Allowed
from ..contract import LevelModel, LevelTarget, NumberTarget, Options, Predictors
from ..logit import MixedLogit
from ..margin import Margin
from ..splits import SplitTree, level_centres
from .numbers import MultilevelNumber

# A scale's levels differ mostly along one straight line; codes such as 1 = single, 2 = widowed don't.
SHARE_ALONG_THE_SCALE = 0.8


class MultilevelLevels:
    def __init__(
        self,
        predictors: Predictors,
        target: LevelTarget,
        options: Options,
        rng: np.random.Generator,
        previous: LevelModel | None = None,
    ) -> None:
        earlier = previous if isinstance(previous, MultilevelLevels) else None
        self._logits: dict[str, MixedLogit] = {}

        def fit_question(asked: Predictors, answers: np.ndarray, path: str) -> MixedLogit:
            start = earlier._logits.get(path) if earlier else None
            self._logits[path] = MixedLogit(asked, answers, target.people, options, rng, start)
            return self._logits[path]

        def fit_scale(levels: np.ndarray, rows: np.ndarray) -> _Scale | None:
            if _is_scale(predictors, target, levels, rows):
                return _Scale(predictors, target, levels, rows, options, rng)
            return None

        self._tree: SplitTree = SplitTree(
            predictors,
            target,
            fit_question,
            exact=not options.proper,
            fit_branch=None if options.proper else fit_scale,
            previous=earlier._tree if earlier else None,
        )

    def draw(
        self, predictors: Predictors, allowed: Allowed, rng: np.random.Generator
    ) -> np.ndarray:
        return self._tree.draw(predictors, allowed, rng)


def _is_scale(
    predictors: Predictors, target: LevelTarget, levels: np.ndarray, rows: np.ndarray
) -> bool:
    """Whether these are all the number levels, with no rule between them, and act as a scale."""
    numeric = np.flatnonzero(~np.isnan(target.numbers))
    if len(numeric) < 3 or not np.array_equal(levels, numeric) or len(rows) < len(levels):
        return False
    patterns = target.allowed.patterns[:, levels]
    if (patterns.any(axis=1) != patterns.all(axis=1)).any():
        return False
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
    ) -> None:
        self._levels, self._numbers = levels, target.numbers[levels]
        values = target.numbers[target.values[rows]]
        # Rare levels are pooled already.
        self._margin = Margin(values, minimum=1, decimals=None)
        number = NumberTarget(
            values=values, observed=target.observed[rows], people=target.people, margin=self._margin
        )
        self._model = MultilevelNumber(predictors.take(rows), number, options, rng)

    def draw(self, predictors: Predictors, rng: np.random.Generator) -> np.ndarray:
        values = self._margin.release(self._model.draw(predictors, rng), rng)
        return self._levels[np.searchsorted(self._numbers, values)]
