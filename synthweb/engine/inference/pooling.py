"""Fit an analysis to every file of a release and combine the results."""

from collections.abc import Iterable
from pathlib import Path

from ..plan.summary import DesignRecord
from ..spec.evidence import Analysis
from ..table import Table
from .combining import Pooled, combine
from .effects import with_effects
from .fitting import Fit, fit_file
from .terms import Terms, code_terms


def pool(release: Path, analysis: Analysis, effects: str | None = None) -> dict[str, Pooled]:
    """Pool an analysis over the files of an unpacked release."""
    from .release import read_release

    design, tables = read_release(release, analysis.columns)
    return pool_tables(tables, design, analysis, effects)


def pool_tables(
    tables: Iterable[Table], design: DesignRecord, analysis: Analysis, effects: str | None = None
) -> dict[str, Pooled]:
    """Pool an analysis over tables that come in imputation-major order, as `Run.files` do."""
    files = list(tables)
    return pool_coded(code_terms(with_effects(analysis, design, effects), files), files, design)


def pool_coded(terms: Terms, tables: Iterable[Table], design: DesignRecord) -> dict[str, Pooled]:
    fits: list[Fit] = []
    for table in tables:
        fits.append(fit_file(terms, table, design, like=fits[-1] if fits else None))
    df, clustered = min(fit.df for fit in fits), any(fit.clustered for fit in fits)
    return {
        name: combine(
            [fit.estimates[position] for fit in fits],
            [fit.variances[position] for fit in fits],
            design,
            df,
            clustered=clustered,
        )
        for position, name in enumerate(terms.names)
    }
