"""The values that a bounded number may take, and intervals of them."""

import math
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ..spec.privacy import Bounds

# A range with fewer steps than this may hide fractions that matter, as 0 to 4 does.
ENOUGH_STEPS = 300
FIRST_INTERVALS = 12
# With no more values than this, each is counted apart from the start.
FEW_VALUES = 32


@dataclass(frozen=True)
class Lattice:
    """The multiples of ten to the minus `decimals` within the bounds, as whole steps."""

    bounds: Bounds
    decimals: int

    @property
    def first(self) -> int:
        return math.ceil(Decimal(repr(self.bounds.low)).scaleb(self.decimals))

    @property
    def last(self) -> int:
        return max(self.first, math.floor(Decimal(repr(self.bounds.high)).scaleb(self.decimals)))

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    def steps(self, values: np.ndarray) -> np.ndarray:
        """The nearest step to each number, or the nearer bound."""
        inside = np.clip(values, self.bounds.low, self.bounds.high)
        return np.clip(np.rint(inside * 10.0**self.decimals), self.first, self.last).astype(int)

    def values(self, steps: np.ndarray) -> np.ndarray:
        return steps / 10.0**self.decimals

    def holds(self, values: np.ndarray) -> np.ndarray:
        scaled = values * 10.0**self.decimals
        return np.abs(scaled - np.rint(scaled)) < 1e-6

    def finer(self) -> "Lattice | None":
        """What to use if the values prove to lie between these steps, where that matters."""
        if self.bounds.decimals is not None or self.bounds.dates or self.size > ENOUGH_STEPS:
            return None
        more = math.ceil(math.log10(ENOUGH_STEPS / max(self.size - 1, 1)))
        return Lattice(self.bounds, self.decimals + more)

    def first_edges(self) -> np.ndarray:
        """Even intervals, with one each for the values that pile up: the bounds and zero."""
        first, end = self.first, self.last + 1
        if self.size <= FEW_VALUES:
            return np.arange(first, end + 1)
        even = first + self.size * np.arange(FIRST_INTERVALS + 1) // FIRST_INTERVALS
        edges = np.union1d(even, [first + 1, end - 1, 0, 1])
        return edges[(edges >= first) & (edges <= end)]


def lattice_of(bounds: Bounds) -> Lattice:
    """As fine as is declared, or else as the bounds are written."""
    decimals = bounds.decimals
    if decimals is None:
        exponents = (
            Decimal(repr(end)).normalize().as_tuple().exponent for end in (bounds.low, bounds.high)
        )
        decimals = min(9, max(0, *(-int(exponent) for exponent in exponents)))
    # Steps must stay exact as floats.
    room = math.floor(math.log10(2**53 / max(abs(bounds.low), abs(bounds.high))))
    return Lattice(bounds, 0 if bounds.dates else min(decimals, room))


def draw_steps(
    edges: np.ndarray, weights: np.ndarray, intervals: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A step in each of these intervals, leaning towards the denser neighbour as a tail does."""
    widths = np.diff(edges)
    density = weights / widths
    # A single value may be a spike, which says nothing of the slope beside it.
    wide = widths > 1
    tilts = np.zeros(len(widths))
    if wide.sum() > 1:
        logs = np.log(density[wide] + 1e-3 * density[wide].mean() + 1e-300)
        centres = (edges[:-1] - edges[0] + widths / 2)[wide]
        tilts[wide] = np.clip(np.gradient(logs, centres) * widths[wide], -3, 3)
    tilt = np.where(np.abs(tilts) < 1e-6, 1e-6, tilts)[intervals]
    share = np.log1p(rng.random(len(intervals)) * np.expm1(tilt)) / tilt
    offsets = np.minimum((share * widths[intervals]).astype(int), widths[intervals] - 1)
    return edges[intervals] + offsets
