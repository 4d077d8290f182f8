"""synthweb from Python. These are its only public names; see docs/python.md."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from .engine import inference
from .engine.errors import InputError
from .engine.pipeline.folder import write_results
from .engine.pipeline.local import run_locally
from .engine.pipeline.run import REPORT, Run
from .engine.read import frame_from_table, table_from_frame
from .engine.spec import parse_settings, parse_spec
from .engine.spec.evidence import Analysis

__all__ = ["InputError", "Synthesis", "pool", "synthesize"]

FIGURES = ["estimate", "se", "df", "low", "high", "fallback", "note"]


class Synthesis:
    """What `synthesize` returns. It holds the real data too: share only what `write` releases."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @cached_property
    def files(self) -> dict[tuple[int, int], pd.DataFrame]:
        """The synthetic files, by imputation and synthesis, each counted from 1."""
        return {
            (file.imputation, file.synthesis): frame_from_table(file.table)
            for file in self._run.files()
        }

    @cached_property
    def report(self) -> dict[str, Any]:
        """The confidential evidence, as in `report.json`."""
        from .engine.evaluate import Report

        return self._run.load(REPORT, Report).model_dump(mode="json")

    def write(self, folder: str | PathLike[str]) -> None:
        """Write `release` and `confidential` in the folder, as the command line does."""
        write_results(self._run, Path(folder))


def synthesize(data: pd.DataFrame, *, seed: int | None = None, **settings: Any) -> Synthesis:
    """Impute, synthesise and evaluate. `settings` are those of a spec file (docs/spec.md)."""
    if seed is not None and seed < 0:
        raise InputError("The seed must not be negative.")
    spec = parse_spec(settings)
    return Synthesis(run_locally(table_from_frame(data, spec.reading), spec, seed))


def pool(
    release: Synthesis | str | PathLike[str], outcome: str, terms: Sequence[str] = (), **model: Any
) -> pd.DataFrame:
    """Fit a regression to every file, and combine the results by the release's own rule.

    `release` is a `Synthesis` or the folder of an unpacked package. `model` takes the other
    options of the `pool` command, such as `family` and `cluster`.
    """
    effects = model.pop("effects", None)
    analysis = parse_settings(Analysis, {"outcome": outcome, "terms": terms, **model})
    pooled: Mapping[str, inference.Pooled]
    if isinstance(release, Synthesis):
        tables = (file.table for file in release._run.files())
        pooled = inference.pool_tables(tables, release._run.summary.design, analysis, effects)
    else:
        pooled = inference.pool(Path(release), analysis, effects)
    rows = [[getattr(each, figure) for figure in FIGURES] for each in pooled.values()]
    return pd.DataFrame(rows, pd.Index(list(pooled), name="term"), FIGURES)
