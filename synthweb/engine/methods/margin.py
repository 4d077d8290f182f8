"""A number column's distribution, made safe to release.

Values that at least `minimum` people share are released as they are, which keeps spikes, floors,
ceilings and heaping. All others are replaced, in blocks of at least `minimum`, by values spread
evenly around the block's mean. The two tails are coded to a single value each.
"""

from functools import cached_property

import numpy as np
from scipy.special import ndtri

from .heaping import heaped

# With so few distinct values, each reads as a level, and a rare one joins its neighbour.
FEW_VALUES = 30
# A tail value counts towards the top code only up to this many tail widths beyond the others.
OUTLIER_FENCE = 3
# As a share of the largest draw: too little to matter, and well above what sorting rounds off.
TIE_BREAK = 1e-5
SKEWED = 1.0
# The kurtosis of a normal distribution is 3, and of a uniform one 1.8.
FLAT = 2.2


class Margin:
    def __init__(
        self, values: np.ndarray, minimum: int, decimals: int | None, is_date: bool = False
    ) -> None:
        self._real, self._is_date = np.sort(values), is_date
        self._minimum = max(1, min(minimum, len(values)))
        self._decimals = decimals
        self._step = _grid_step(self._real, decimals)
        self._coded = self._code_tails()

    @property
    def low(self) -> float:
        return float(self._coded[0])

    @property
    def high(self) -> float:
        return float(self._coded[-1])

    @property
    def real_range(self) -> tuple[float, float]:
        """For imputed values, which stay confidential."""
        return float(self._real[0]), float(self._real[-1])

    def protect(self, values: np.ndarray) -> np.ndarray:
        """Real values with their tails coded, as models should see them."""
        inner_low, inner_high = self._real[self._minimum - 1], self._real[-self._minimum]
        if inner_low >= inner_high:
            return np.clip(values, self.low, self.high)
        return np.where(
            values < inner_low, self.low, np.where(values > inner_high, self.high, values)
        )

    @cached_property
    def skewed(self) -> bool:
        centred = self._coded - self._coded.mean()
        squares = centred * centred
        return bool(abs(np.mean(squares * centred)) > SKEWED * np.mean(squares) ** 1.5)

    @cached_property
    def _far_from_normal(self) -> bool:
        """A flat distribution, such as of ages, would pile up at its ends if a group shifted it."""
        squares = (self._coded - self._coded.mean()) ** 2
        flat = np.mean(squares * squares) < FLAT * np.mean(squares) ** 2
        return self.skewed or bool(flat and np.count_nonzero(np.diff(self._coded)) > FEW_VALUES)

    def scores(self, values: np.ndarray) -> np.ndarray:
        """The scale to model on: normal scores if far from normal, else standard units."""
        return np.interp(values, *self._scale) if self._far_from_normal else self.standard(values)

    def standard(self, values: np.ndarray) -> np.ndarray:
        mean, deviation = self._moments
        return (values - mean) / deviation

    def unscore(self, scores: np.ndarray) -> np.ndarray:
        if self._far_from_normal:
            return np.interp(scores, self._scale[1], self._scale[0])
        mean, deviation = self._moments
        return mean + deviation * scores

    def nearest_real(self, values: np.ndarray) -> np.ndarray:
        """For imputed values, which stay confidential."""
        return nearest(self._real, values)

    def quantiles(self, count: int) -> np.ndarray:
        """`count` releasable values, in rising order."""
        positions = (np.arange(count) + 0.5) * (len(self._real) / max(count, 1))
        return self._smoothed[positions.astype(np.intp)]

    def release(self, draws: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Releasable values in the same rank order as `draws`, ties broken at random."""
        jitter = TIE_BREAK * (np.abs(draws).max(initial=0) or 1) * rng.random(len(draws))
        return in_order_of(draws + jitter, self.quantiles(len(draws)))

    @cached_property
    def _moments(self) -> tuple[float, float]:
        return float(self._coded.mean()), float(self._coded.std()) or 1.0

    @cached_property
    def _scale(self) -> tuple[np.ndarray, np.ndarray]:
        count = len(self._coded)
        shares = 1 / (1 + np.exp(-np.linspace(-1, 1, 65) * np.log(2 * count)))
        knots = np.unique(self._coded[(shares * count).astype(np.intp).clip(0, count - 1)])
        ranks = np.searchsorted(self._coded, knots) + np.searchsorted(self._coded, knots, "right")
        return knots, ndtri(ranks / (2 * count))

    def _code_tails(self) -> np.ndarray:
        coded, size = self._real.copy(), self._minimum
        if len(coded) < 2 * size:
            coded[:] = self._on_grid(np.median(coded))
            return coded
        coded[-size:] = self._top_code(self._real, 1)
        coded[:size] = self._top_code(-self._real[::-1], -1)
        return np.sort(coded)

    def _top_code(self, rising: np.ndarray, sign: int) -> float:
        size = self._minimum
        edge = rising[-size]
        if edge == rising[-1]:
            return float(sign * edge)
        width = edge - rising[max(len(rising) // 2 - size, len(rising) - 5 * size, 0)]
        mean = np.minimum(rising[-size:], edge + OUTLIER_FENCE * width).mean()
        code = sign * self._on_grid(sign * mean)
        # Rounding must not give away an extreme that few people share.
        return float(sign * (code if code < rising[-1] else rising[rising < rising[-1]][-1]))

    def _on_grid(self, values: np.ndarray) -> np.ndarray:
        if self._decimals is None:
            return values
        origin = self._real[len(self._real) // 2]
        steps = np.round((values - origin) / self._step)
        return np.round(origin + steps * self._step, self._decimals)

    @cached_property
    def _smoothed(self) -> np.ndarray:
        coded, minimum = self._coded, self._minimum
        distinct, counts = np.unique(coded, return_counts=True)
        common = counts >= minimum
        if common.all():
            return coded
        if len(distinct) <= FEW_VALUES and counts[common].sum() > 0.9 * len(coded):
            return nearest(distinct[common], coded)
        is_common = np.repeat(common, counts)
        starts = _block_starts(coded, is_common, minimum)
        sizes = np.diff(starts, append=len(coded))
        centres = np.add.reduceat(coded, starts) / sizes
        # The tails are common values, so a block too small to average has one on either side.
        small = np.flatnonzero(sizes < minimum)
        centres[small] = (centres[small - 1] + centres[small + 1]) / 2
        gaps = np.diff(centres)
        widths = np.minimum(np.append(gaps, 0), np.insert(gaps, 0, 0))
        block = np.repeat(np.arange(len(starts)), sizes)
        offsets = (np.arange(len(coded)) - starts[block] + 0.5) / sizes[block] - 0.5
        smooth = np.where(is_common, coded, self._on_grid(centres[block] + widths[block] * offsets))
        rare = ~is_common | (coded != self._real)
        if self._decimals is not None:
            ends = self.low, self.high
            moved = heaped(smooth[rare], self._real[rare], self._step, self._is_date, ends)
            smooth[rare] = np.round(moved, self._decimals)
        return np.sort(smooth)


def in_order_of(draws: np.ndarray, rising: np.ndarray) -> np.ndarray:
    """The `rising` values, dealt out by the ranks of `draws`."""
    values = np.empty(len(draws))
    values[rising_order(draws)] = rising
    return values


def rising_order(values: np.ndarray) -> np.ndarray:
    """`argsort` for finite draws, at half the cost: a position rides in its value's last bits."""
    mask = (1 << len(values).bit_length()) - 1
    keys = values.astype(np.float64, copy=False).view(np.int64) & ~mask | np.arange(len(values))
    keys.view(np.float64).sort()
    return keys & mask


def nearest(rising: np.ndarray, values: np.ndarray) -> np.ndarray:
    return rising[np.searchsorted((rising[1:] + rising[:-1]) / 2, values)]


def _grid_step(rising: np.ndarray, decimals: int | None) -> float:
    """The column's real precision, such as 5 for a score that only takes multiples of five."""
    if decimals is None:
        return 0.0
    unit = 10.0**-decimals
    differences = np.diff(rising) / unit
    if not len(differences) or differences.max() > 2**52:
        return unit
    return unit * max(1, int(np.gcd.reduce(np.round(differences).astype(np.int64))))


def _block_starts(rising: np.ndarray, is_common: np.ndarray, minimum: int) -> np.ndarray:
    """Each common value is a block; the stretches between them are cut into equal blocks."""
    changes = (is_common[1:] | is_common[:-1]) & (rising[1:] != rising[:-1])
    starts = np.flatnonzero(np.insert(changes, 0, True))
    lengths = np.diff(starts, append=len(rising))
    blocks = np.where(is_common[starts], 1, np.maximum(lengths // minimum, 1))
    stretch = np.repeat(np.arange(len(starts)), blocks)
    position = np.arange(blocks.sum()) - np.repeat(np.cumsum(blocks) - blocks, blocks)
    return starts[stretch] + position * lengths[stretch] // blocks[stretch]
