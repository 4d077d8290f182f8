"""A question's answer from the synthetic files. Nothing here sees real data."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ...errors import InputError
from ...inference import combine
from ...inference.fitting import Fit, fit_file
from ...inference.survey import survey_of
from ...plan.summary import DesignRecord
from ...table import CategoryColumn, NumberColumn, Table
from ..conform import people_of
from .answers import Estimate, Result
from .codebook import Codebook
from .framing import Framed, terms_of
from .requests import Question
from .verify import parts_for


class SyntheticFile:
    """One file, framed for a question."""

    def __init__(
        self, table: Table, design: DesignRecord, question: Question, codebook: Codebook
    ) -> None:
        self.framed, self._table, self._question = (
            Framed(table, question, codebook),
            table,
            question,
        )
        # In a panel, one person's rows are not independent.
        person = design.id if design.time else None
        self.people = people_of(table[person] if person else None, table.rows)
        self._cluster = question.cluster or person
        self._design = design.model_copy(update={"weight": question.weight})

    def fit(self, levels: Mapping[str, tuple[str, ...]]) -> Fit:
        if not self._question.is_model:
            return self._fit_cells()
        table = self._table.with_columns(self.framed.model_table())
        return fit_file(terms_of(self._question, levels, self._cluster), table, self._design)

    def _fit_cells(self) -> Fit:
        framed, survey = self.framed, survey_of(self._table, self._design, self._cluster)
        estimates, variances = np.full((2, len(framed.cells)), np.nan)
        df = math.inf
        for position in range(len(framed.cells)):
            rows, values = framed.cell(position)
            if rows.sum() > 1:
                shares = framed.weights[rows] / framed.weights[rows].sum()
                estimates[position] = shares @ values[rows]
                influence = np.zeros((len(rows), 1))
                influence[rows, 0] = shares * (values[rows] - estimates[position])
                (variances[position],), df = survey.variance_of_totals(influence)
        return Fit(estimates, variances, df, clustered=survey.clusters is not None)


def pool_question(
    tables: Sequence[Table], design: DesignRecord, question: Question, codebook: Codebook
) -> Result:
    files = [SyntheticFile(table, design, question, codebook) for table in tables]
    first, rows = files[0], round(np.mean([file.framed.usable.sum() for file in files]))
    if not all(file.framed.usable.sum() > 1 for file in files):
        raise InputError("Too few synthetic rows pass the filters and have all these columns.")
    levels = _levels_in_use([file.framed for file in files]) if question.is_model else {}
    names = terms_of(question, levels).names if question.is_model else first.framed.cells
    fits = [file.fit(levels) for file in files]
    df, clustered = min(fit.df for fit in fits), any(fit.clustered for fit in fits)
    estimates, solution = [], None
    for position, name in enumerate(names):
        q, u = ([getattr(f, part)[position] for f in fits] for part in ("estimates", "variances"))
        pooled = combine(q, u, design, df, clustered=clustered)
        figures = {key: getattr(pooled, key) for key in ("estimate", "se", "low", "high")}
        parts = 0
        if math.isfinite(pooled.estimate):
            sample = first.framed.sample(name, levels, first.people)
            # A model's coefficients all come from the one fit.
            solution = solution if solution and question.is_model else sample.fit()
            parts = parts_for(sample, solution, design.size_ratio)
        known = {key: value if math.isfinite(value) else None for key, value in figures.items()}
        estimates.append(Estimate(term=name, note=pooled.note, parts=parts, **known))
    return Result(rows=rows, files=len(files), estimates=estimates, levels=levels)


def _levels_in_use(files: Sequence[Framed]) -> dict[str, tuple[str, ...]]:
    """The commonest is the reference, which makes the other coefficients the most precise."""
    levels = {}
    for column in files[0].columns:
        if isinstance(column, NumberColumn):
            continue
        assert isinstance(column, CategoryColumn)
        codes = [file.columns[column.name].factorize()[0][file.usable] for file in files]
        counts = np.bincount(np.concatenate(codes))
        used = sorted(np.flatnonzero(counts), key=lambda code: code != counts.argmax())
        if len(used) < 2:
            raise InputError(
                f"“{column.name}” has one value in these rows, so it predicts nothing."
            )
        levels[column.name] = tuple(column.levels[code] for code in used)
    return levels
