"""What each epsilon would do to utility, tried on a synthetic file. It spends nothing."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from pydantic import Field

from ..errors import InputError
from ..record import Record
from ..spec.privacy import Bounds, ColumnDomain, Epsilon, Privacy, PrivateMethod
from ..table import NumberColumn, Table
from .queries.codebook import Codebook

MOST_EPSILONS = 6


class PreviewRequest(Record):
    version: Literal[1] = 1
    method: PrivateMethod
    epsilons: tuple[Epsilon, ...] = Field(min_length=1, max_length=MOST_EPSILONS)
    syntheses: int = Field(ge=1, le=100)
    columns: tuple[str, ...] = Field(min_length=2)


class PreviewScores(Record):
    """K-marginal scores of one private file at each epsilon, and two to judge them by."""

    version: Literal[1] = 1
    scores: tuple[float | None, ...]
    independent: float | None
    second_sample: float | None


def preview(
    request: PreviewRequest, stand_in: Table, codebook: Codebook, progress: Callable[[float], None]
) -> PreviewScores:
    from .accounting import rho_for
    from .conform import conform
    from .noise import Curator
    from .problems import width_problems
    from .synthesiser import draw, measure

    if problems := list(width_problems(request.method, len(request.columns))):
        raise InputError(problems)
    stand_in = stand_in.select(request.columns)
    domain = {column.name: _domain_of(stand_in, column.name, codebook) for column in stand_in}
    columns = [conform(column, domain[column.name]) for column in stand_in]
    score, scores = _scorer(stand_in), []
    for epsilon in request.epsilons:
        privacy = Privacy(method=request.method, epsilon=epsilon, domain=domain)
        curator = Curator(rho_for(epsilon, privacy.delta) / request.syntheses)
        measured = measure(columns, np.arange(stand_in.rows), privacy, curator)
        scores.append(score(draw(measured, privacy.domain))[0])
        progress(len(scores) / len(request.epsilons))
    rng = np.random.default_rng()
    shuffled = Table(column.take(rng.permutation(stand_in.rows)) for column in stand_in)
    independent, second_sample = score(shuffled)
    return PreviewScores(scores=scores, independent=independent, second_sample=second_sample)


def _domain_of(table: Table, name: str, codebook: Codebook) -> ColumnDomain:
    field, column = codebook[name], table[name]
    if field.levels or not isinstance(column, NumberColumn) or np.isnan(column.values).all():
        return (*field.levels, *field.codes) or ("none",)
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    return Bounds(min=low, max=max(high, low + 1e-6), codes=tuple(field.codes[:100]))


def _scorer(stand_in: Table) -> Callable[[Table], tuple[float | None, float | None]]:
    """The dashboards' own measure, so that a preview and a run can be compared."""
    from ..evaluate.study.of_files import study_of_files
    from ..evaluate.utility.relationships import measure_tables
    from ..profile import profile_table
    from ..spec import Spec

    profile = profile_table(stand_in)

    def score(file: Table) -> tuple[float | None, float | None]:
        study = study_of_files(stand_in, [file], None, stand_in.names, profile, Spec())
        with np.errstate(all="ignore"):
            tables = measure_tables(study)
        return tables.k_marginal, tables.k_marginal_by_chance

    return score
