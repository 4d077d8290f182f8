"""Each column's own distribution, measured with noise. Every method starts here.

A column is counted in *cells*: a number's intervals, then its codes or a category's levels,
then missing. A number's crowded intervals are split and counted again, so that bounds which are
far too wide cost little.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from ..record import Record
from ..spec.privacy import Bounds, ColumnDomain
from ..table import BLANK, CategoryColumn, NumberColumn
from .lattice import FEW_VALUES, FIRST_INTERVALS, Lattice, lattice_of
from .noise import Curator
from .spikes import Spike, find_spikes

Conformed = CategoryColumn | NumberColumn

ROUNDS = 3
# A number that needs several rounds has this many times a category's budget.
NUMBER_SHARES = 2
PRECISION_SHARE = 0.15
SPIKE_SHARE = 0.25
MOST_PIECES = 8
# An interval is split into pieces of at least this many standard deviations of noise, and this
# share of the rows.
PIECE_NOISE, PIECE_SHARE = 4, 0.01


class Margin(Record):
    """Noisy `counts` of the cells, and their `variances`. `edges` are steps of a lattice."""

    counts: tuple[float, ...]
    variances: tuple[float, ...]
    edges: tuple[int, ...] = ()
    decimals: int = 0
    spikes: tuple[Spike, ...] = ()

    @property
    def intervals(self) -> int:
        return max(len(self.edges) - 1, 0)

    def cells_of(self, column: Conformed, domain: ColumnDomain) -> np.ndarray:
        if not isinstance(domain, Bounds):
            return _level_cells(column)
        assert isinstance(column, NumberColumn)
        return _number_cells(column, Lattice(domain, self.decimals), np.array(self.edges))


def measure_margins(
    columns: Sequence[Conformed], domain: Mapping[str, ColumnDomain], curator: Curator, rho: float
) -> list[Margin]:
    shares = [_shares(domain[column.name]) for column in columns]
    margins = []
    for column, share in zip(columns, shares, strict=True):
        own, cost = domain[column.name], rho * share / sum(shares)
        if isinstance(own, Bounds):
            assert isinstance(column, NumberColumn)
            margins.append(_measure_number(column, own, curator, cost))
        else:
            counts = np.bincount(_level_cells(column), minlength=len(own) + 1)
            variances = [curator.scale(cost) ** 2] * len(counts)
            noisy = curator.measure(counts, cost).tolist()
            margins.append(Margin(counts=noisy, variances=variances))
    return margins


def _shares(domain: ColumnDomain) -> int:
    if not isinstance(domain, Bounds):
        return 1
    return NUMBER_SHARES if lattice_of(domain).size > FEW_VALUES else 1


def _level_cells(column: Conformed) -> np.ndarray:
    if column.codes is None:
        return np.zeros(len(column), np.intp)
    return np.where(column.codes == BLANK, len(column.levels), column.codes)


def _number_cells(column: NumberColumn, lattice: Lattice, edges: np.ndarray) -> np.ndarray:
    cells = _level_cells(column) + len(edges) - 1
    present = ~np.isnan(column.values)
    cells[present] = np.searchsorted(edges, lattice.steps(column.values[present]), "right") - 1
    return cells


def _measure_number(column: NumberColumn, bounds: Bounds, curator: Curator, rho: float) -> Margin:
    lattice = lattice_of(bounds)
    if finer := lattice.finer():
        if _has_fractions(column, lattice, curator, rho * PRECISION_SHARE):
            lattice = finer
        rho *= 1 - PRECISION_SHARE
    rounds = ROUNDS if lattice.size > FEW_VALUES else 1
    locating = rho * SPIKE_SHARE * (lattice.size > FIRST_INTERVALS * MOST_PIECES)
    rho -= locating
    scale, others = curator.scale(rho / rounds), len(bounds.codes) + 1

    def count(edges: np.ndarray) -> np.ndarray:
        cells = _number_cells(column, lattice, edges)
        return curator.measure(np.bincount(cells, minlength=len(edges) - 1 + others), rho / rounds)

    edges = lattice.first_edges()
    counts = count(edges).astype(float)
    variances = np.full(len(counts), scale**2)
    for _ in range(rounds - 1):
        piece = max(PIECE_NOISE * scale, PIECE_SHARE * counts.sum())
        widths = np.diff(edges)
        pieces = np.clip(counts[:-others] // piece, 1, np.minimum(widths, MOST_PIECES)).astype(int)
        cuts = [a + w * np.arange(k) // k for a, w, k in zip(edges, widths, pieces, strict=False)]
        edges = np.concatenate([*cuts, edges[-1:]])
        pieces = np.append(pieces, np.ones(others, int))
        counts, variances = _reconcile(counts, variances, pieces, count(edges), scale**2)
    steps = lattice.steps(column.values[~np.isnan(column.values)])
    return Margin(
        spikes=find_spikes(steps, edges, counts, curator, locating) if locating else (),
        counts=counts.tolist(),
        variances=variances.tolist(),
        edges=edges.tolist(),
        decimals=lattice.decimals,
    )


def _has_fractions(column: NumberColumn, lattice: Lattice, curator: Curator, rho: float) -> bool:
    on_steps = lattice.holds(column.values[~np.isnan(column.values)])
    between, on = curator.measure(np.bincount(on_steps, minlength=2), rho)
    return bool(between > np.clip(on, curator.scale(rho), 4 * curator.scale(rho)))


def _reconcile(
    counts: np.ndarray, variances: np.ndarray, pieces: np.ndarray, fresh: np.ndarray, noise: float
) -> tuple[np.ndarray, np.ndarray]:
    """Least squares for the pieces, given what was known of the cells that they were cut from."""
    parent = np.repeat(np.arange(len(pieces)), pieces)
    gain = (noise / (variances + pieces * noise))[parent]
    return fresh + gain * (counts - np.bincount(parent, fresh))[parent], noise * (1 - gain)
