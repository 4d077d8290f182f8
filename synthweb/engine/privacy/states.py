"""From a column's noisy cells to the few *states* that are tabulated with other columns.

Nothing here sees the data, so nothing here costs privacy.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import erfcx

from .margins import Margin

# A count is believed when it is this many standard deviations of its noise above zero.
BELIEVED = 3
# Among many empty intervals one may pass that by chance, so a run of them needs one this clear.
CERTAIN = 4.5
MOST_STATES = 300
FEWEST_BINS, MOST_BINS = 4, 32
# An interval that may hold only noise gets at most this share of its neighbour's weight.
TAIL_DECAY = 0.4


@dataclass(frozen=True)
class States:
    """`of_cell` gives each cell's state. Within a state, cells are drawn by their `weights`."""

    of_cell: np.ndarray
    weights: np.ndarray
    counts: np.ndarray
    variances: np.ndarray

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def shares(self) -> np.ndarray:
        return self.counts / self.counts.sum()


def states_of(margin: Margin, most: int = MOST_STATES) -> States:
    """Rare levels share a state (McKenna et al. 2021), and intervals join in bins of equal mass."""
    counts, noise = np.array(margin.counts), np.sqrt(margin.variances)
    intervals = margin.intervals
    believed = counts > BELIEVED * noise
    believed[:intervals] = _in_certain_runs(believed[:intervals], (counts / noise)[:intervals])
    weights = np.where(believed, counts, 0)
    weights[:intervals] = _without_stray_tails(counts[:intervals], believed[:intervals])
    # Most columns have no missing values, so these appear only if they are believed.
    rare = intervals + np.flatnonzero(~believed[intervals:-1])
    if len(rare) and not intervals:
        weights[rare] = _rare_weights(counts[rare], noise[rare])
    if not weights.any():
        weights[:-1] = np.append(np.diff(margin.edges), np.ones(len(counts) - 1 - intervals))
        weights /= weights.sum()

    labels = np.full(len(counts), -1)
    bins = 0
    if intervals:
        # With more bins, the cells of a two-way table would drown in noise.
        clear = np.sqrt(weights[:intervals].sum() / np.median(noise))
        bins = int(
            min(np.clip(clear, FEWEST_BINS, MOST_BINS), max(most - believed[intervals:].sum(), 1))
        )
        labels[:intervals] = _bins(weights[:intervals], bins)
    apart = intervals + np.flatnonzero(believed[intervals:])
    room = most - bins
    if len(apart) + (weights[intervals:][~believed[intervals:]].any()) > room:
        apart = apart[np.argsort(-counts[apart])[: max(room - 1, 0)]]
    labels[apart] = intervals + np.arange(len(apart))
    # A state that could never be drawn joins the largest.
    mass = np.bincount(labels + 1, weights)
    labels[(mass[labels + 1] == 0) | (most == 1)] = mass.argmax() - 1
    of_cell = np.unique(labels, return_inverse=True)[1]
    variances = np.bincount(of_cell, noise**2 * (weights > 0))
    return States(of_cell, weights, np.bincount(of_cell, weights), variances)


def _in_certain_runs(believed: np.ndarray, clarity: np.ndarray) -> np.ndarray:
    run = np.cumsum(~believed)
    certain = run[clarity > CERTAIN]
    return believed & np.isin(run, certain) if len(certain) else believed


def _without_stray_tails(counts: np.ndarray, believed: np.ndarray) -> np.ndarray:
    """Noise in the empty part of a range would otherwise put people at absurd values."""
    positive = np.maximum(counts, 0)
    if not believed.any():
        return positive
    weights = positive * believed
    for order in (slice(None), slice(None, None, -1)):
        reach = 0.0
        for cell in np.arange(len(counts))[order]:
            reach = positive[cell] if believed[cell] else reach * TAIL_DECAY
            weights[cell] = max(weights[cell], min(positive[cell], reach))
    return weights


def _rare_weights(counts: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Their noisy total, shared by posterior means under an exponential prior of that size."""
    total = max(counts.sum(), 0.1 * noise.mean())
    prior = max(total / len(counts), 0.1 * noise.mean())
    z = counts / noise - noise / prior
    means = noise * (z + np.sqrt(2 / np.pi) / erfcx(-z / np.sqrt(2)))
    return means * total / means.sum()


def _bins(weights: np.ndarray, most: int) -> np.ndarray:
    """Join the lightest neighbours until `most` runs of intervals are left."""
    starts = list(range(len(weights)))
    while len(starts) > most:
        mass = np.add.reduceat(weights, starts)
        del starts[int(np.argmin(mass[:-1] + mass[1:])) + 1]
    return np.searchsorted(starts, np.arange(len(weights)), "right") - 1
