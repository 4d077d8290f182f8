"""Weights, strata and clusters, and the variance of an estimate under them."""

from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..plan.summary import DesignRecord
from ..table import NumberColumn, Table
from ..table.table import renumber


@dataclass(frozen=True)
class Survey:
    """A code or weight for every row of one file; None where the design has no such thing."""

    weights: np.ndarray | None = None
    strata: np.ndarray | None = None
    clusters: np.ndarray | None = None

    @property
    def simple(self) -> bool:
        return self.weights is None and self.strata is None and self.clusters is None

    def variance_of_totals(self, scores: np.ndarray) -> tuple[np.ndarray, int]:
        """The linearised variance of each column's total, and its degrees of freedom.

        `scores` has a row for every record, zero for those outside the analysis, so that a
        cluster with none inside it still counts. A stratum's only cluster is centred on zero.
        """
        strata = np.zeros(len(scores), np.intp) if self.strata is None else self.strata
        if self.clusters is not None:
            units = renumber(self.clusters * (strata.max() + 1) + strata)
            of_unit = np.empty(units.max() + 1, np.intp)
            of_unit[units] = strata
            scores, strata = sum_by(units, scores), of_unit
        sizes = np.bincount(strata)
        centres = sum_by(strata, scores) * ((sizes > 1) / np.maximum(sizes, 1))[:, None]
        factor = sizes / np.maximum(sizes - 1, 1)
        variance = factor[strata] @ (scores - centres[strata]) ** 2
        return variance, len(scores) - int(np.count_nonzero(sizes))


def survey_of(table: Table, design: DesignRecord, cluster: str | None = None) -> Survey:
    """The design's own strata and clusters, unless the analyst names a `cluster` instead. Failing
    those, the clusters of a panel are its people."""
    weights = weights_of(table, design.weight)
    if cluster is not None and cluster != design.survey_cluster:
        return Survey(weights, None, units_of(table, cluster, design))
    strata, clusters = (
        units_of(table, name, design) if name is not None and name in table else None
        for name in (design.survey_strata, design.survey_cluster or (design.time and design.id))
    )
    return Survey(weights, strata, clusters)


def weights_of(table: Table, name: str | None) -> np.ndarray | None:
    """Weights that average one. A row with a blank or negative weight counts for nothing."""
    if name is None or name not in table:
        return None
    column = table[name]
    if not isinstance(column, NumberColumn) or not (column.values > 0).any():
        raise InputError(f"The weight column “{name}” holds no positive numbers.")
    weights = np.fmax(column.values, 0)
    return weights / weights.mean()


def units_of(table: Table, name: str, design: DesignRecord) -> np.ndarray:
    """Number a column's values. A school's code may be unique only within its district."""
    groups = design.groups
    names = groups[: groups.index(name) + 1] if name in groups else (name,)
    return table.cells(name for name in names if name in table)


def sum_by(codes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(codes, column) for column in matrix.T])
