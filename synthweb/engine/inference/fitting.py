"""One analysis of one file, with the standard errors that its design calls for."""

import math
from dataclasses import dataclass

import numpy as np

from ..plan.summary import DesignRecord
from ..table import Table
from ..table.table import renumber
from . import regression
from .survey import Survey, survey_of, units_of
from .terms import Terms


@dataclass(frozen=True)
class Fit:
    """NaN marks a coefficient that this file cannot estimate. `clustered` says that `df` counts
    clusters instead of rows."""

    estimates: np.ndarray
    variances: np.ndarray
    df: float
    clustered: bool = False


def fit_file(terms: Terms, table: Table, design: DesignRecord, like: Fit | None = None) -> Fit:
    """`like` is the fit of a similar file, from which an iterative fit can start."""
    analysis = terms.analysis
    survey = survey_of(table, design, analysis.cluster)
    arrays = terms.arrays(table, None if survey.weights is None else survey.weights > 0)
    x, y, rows = arrays.x, arrays.y, arrays.rows
    failed = np.full(x.shape[1], np.nan)
    if len(y) < 2:
        return Fit(failed, failed, math.nan)
    weights = np.ones(len(y)) if survey.weights is None else survey.weights[rows]

    # Centring keeps a year or a date from being mistaken for the intercept.
    shift = np.eye(x.shape[1])
    if not analysis.within:
        shift[0, 1:] = -x[:, 1:].mean(axis=0)
        x[:, 1:] += shift[0, 1:]

    absorbed = 0
    if analysis.family == "binomial":
        usable = like is not None and np.isfinite(like.estimates).all()
        start = np.linalg.solve(shift, like.estimates) if like and usable else None
        solution = regression.logistic(x, y, weights, start)
    elif analysis.family == "multilevel":
        assert survey.clusters is not None
        solution = regression.random_intercept(x, y, weights, renumber(survey.clusters[rows]))
        survey = Survey() if survey.weights is None else survey
    elif analysis.within:
        groups = renumber(units_of(table, analysis.within, design)[rows])
        solution, absorbed = regression.linear_within(x, y, weights, groups), int(groups.max()) + 1
    else:
        solution = regression.linear(x, y, weights)

    bread = shift @ solution.bread
    df: float = len(y) - solution.rank - absorbed
    if df < 1:
        return Fit(failed, failed, math.nan)
    if survey.simple:
        variances = solution.scale * np.diag(bread @ shift.T)
        df = math.inf if analysis.family == "binomial" else df
    else:
        influence = np.zeros((table.rows, x.shape[1]))
        influence[rows] = (solution.x @ bread.T) * solution.residuals[:, None]
        variances, design_df = survey.variance_of_totals(influence)
        # Fixed effects use up degrees of freedom unless they lie inside the clusters.
        free = df if survey.clusters is None else df + absorbed
        variances, df = variances * (len(y) - 1) / free, min(df, design_df)
    # The intercept, at zero in every term, is known only if all that was centred is.
    estimable = (np.abs(shift) @ ~solution.estimable == 0) & (df >= 1)
    return Fit(
        np.where(estimable, shift @ solution.coefficients, np.nan),
        np.where(estimable, variances, np.nan),
        df,
        clustered=survey.clusters is not None,
    )
