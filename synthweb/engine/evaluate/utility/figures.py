"""The figures behind the utility checks.

Real figures are averaged over the imputed datasets, and synthetic ones over the files. A `noise`
is the standard error that sampling alone gives the figure beside it.
"""

from ...record import Record
from ...spec.evidence import Analysis

Figure = float | None
Figures = tuple[Figure, ...]

FEWEST_ROWS = 20  # below this a subgroup's noise cannot itself be estimated


class Moments(Record):
    """Of everyone, or of those whose column `by` is `level`."""

    column: str
    by: str | None = None
    level: str | None = None
    rows: int
    real_mean: Figure
    synthetic_mean: Figure
    real_sd: Figure
    synthetic_sd: Figure
    smd: Figure
    smd_noise: Figure
    variance_gap: Figure
    variance_noise: Figure


class Shares(Record):
    by: str | None = None
    level: str | None = None
    rows: int
    real: Figures
    synthetic: Figures


class Distribution(Record):
    """Everyone comes first in `shares`, then each subgroup."""

    column: str
    numeric: bool
    bins: tuple[str, ...]
    shares: tuple[Shares, ...]
    # The middle of each bin that holds numbers. Codes and blanks come after those.
    centres: tuple[float, ...] = ()
    # The shares among the values that were observed, and among those that were imputed.
    observed: Figures = ()
    imputed: Figures = ()


class Odds(Record):
    column: str
    level: str
    rows: int
    real: Figure
    synthetic: Figure
    odds_ratio: Figure
    log_noise: Figure


class Icc(Record):
    """`level` is set where the measure is the share of a subgroup."""

    group: str
    column: str
    level: str | None = None
    real: Figure
    synthetic: Figure
    change: Figure


class GroupGap(Record):
    label: str
    rows: int
    smd: float


class GroupMeans(Record):
    """`curve` is the groups' SMDs in rising order, thinned evenly when there are many."""

    group: str
    column: str
    groups: int
    median: Figure
    noise: Figure
    curve: Figures
    furthest: tuple[GroupGap, ...]


class SubgroupGap(Record):
    """The gap between one subgroup and the rest, in SDs, in groups with enough of both."""

    column: str
    by: str
    level: str
    groups: int
    real_mean: Figure
    synthetic_mean: Figure
    real_spread: Figure
    synthetic_spread: Figure
    correlation: Figure


class Pair(Record):
    """`distance` is the share of rows that would have to change cell; `noise` its chance level."""

    first: str
    second: str
    distance: Figure
    noise: Figure
    s_pmse: Figure


class Correlation(Record):
    first: str
    second: str
    real: Figure
    synthetic: Figure


class Propensity(Record):
    pmse: Figure
    ratio: Figure
    specks: Figure
    specks_by_chance: Figure
    parameters: int


class Interval(Record):
    estimate: Figure
    low: Figure
    high: Figure


class Coefficient(Record):
    """`overlap` may be negative. `agreement` is a label of the sign-and-significance table."""

    term: str
    real: Interval
    synthetic: Interval
    overlap: Figure
    agreement: str
    misleading: bool
    note: str = ""


class AnalysisResult(Record):
    analysis: Analysis
    coefficients: tuple[Coefficient, ...] = ()
    problem: str = ""


class Breach(Record):
    rule: str
    declared: bool
    real: int
    synthetic: int


class UtilityFigures(Record):
    moments: tuple[Moments, ...] = ()
    distributions: tuple[Distribution, ...] = ()
    odds: tuple[Odds, ...] = ()
    icc: tuple[Icc, ...] = ()
    group_means: tuple[GroupMeans, ...] = ()
    subgroup_gaps: tuple[SubgroupGap, ...] = ()
    correlations: tuple[Correlation, ...] = ()
    pairs: tuple[Pair, ...] = ()
    k_marginal: Figure = None
    k_marginal_by_chance: Figure = None
    propensity: Propensity | None = None
    analyses: tuple[AnalysisResult, ...] = ()
    breaches: tuple[Breach, ...] = ()


class SubgroupEffect(Record):
    """The share of a subgroup that is lost, and the largest shift in one of its means, in SDs."""

    by: str
    level: str
    rows: int
    lost: Figure
    bias: Figure


class Alternative(Record):
    """What one way of protecting the data does to it."""

    name: str
    description: str
    rows_lost: int
    worst_bias: Figure
    worst_icc_change: Figure
    at_risk_unchanged: int | None
    subgroups: tuple[SubgroupEffect, ...]
