"""Single values that many people share, such as a top code or a figure about a whole district.

Everyone in an interval votes on each binary digit of their place in it. If one value holds most of
them, every vote is lopsided, and the winners spell it out.
"""

import numpy as np

from ..record import Record
from .noise import Curator

MOST_DIGITS = 16
# The mean majority must be this many standard deviations of noise, and this share of the votes.
CLEAR_NOISE, CLEAR_SHARE = 2.5, 0.5


class Spike(Record):
    """`share` of the people in `interval` are at `step`."""

    interval: int
    step: int
    share: float


def find_spikes(
    steps: np.ndarray, edges: np.ndarray, counts: np.ndarray, curator: Curator, rho: float
) -> list[Spike]:
    """`counts` are the intervals' noisy ones, which decide where it is worth looking."""
    widths = np.diff(edges)
    digits = np.ceil(np.log2(widths)).astype(int)
    crowded = counts[: len(widths)] > CLEAR_NOISE * curator.scale(rho) * np.sqrt(digits)
    chosen = np.flatnonzero(crowded & (digits > 1) & (digits <= MOST_DIGITS))
    if not len(chosen):
        return []
    # A vote is weighted so that each person's votes have the same length, in any interval.
    weights, votes = 1 / np.sqrt(digits[chosen]), []
    for interval, weight in zip(chosen, weights, strict=True):
        places = steps[(steps >= edges[interval]) & (steps < edges[interval + 1])] - edges[interval]
        ones = np.array([(places >> digit & 1).sum() for digit in range(digits[interval])])
        votes.append(weight * (2 * ones - len(places)))
    noisy, noise = curator.measure_sums(np.concatenate(votes), 1, rho)
    spikes = []
    tallies = np.split(noisy, np.cumsum(digits[chosen])[:-1])
    for interval, weight, tally in zip(chosen, weights, tallies, strict=True):
        place, majority = int((tally > 0) @ 2 ** np.arange(len(tally))), np.abs(tally).mean()
        share = majority / weight / counts[interval]
        if majority > CLEAR_NOISE * noise and share > CLEAR_SHARE and place < widths[interval]:
            step = edges[interval] + place
            spikes.append(Spike(interval=interval, step=step, share=min(share, 1)))
    return spikes
