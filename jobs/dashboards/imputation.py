"""Whether imputation settled, and how the imputed values compare with the observed ones."""

from collections.abc import Sequence

import numpy as np

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.convergence import DRIFTING, drift
from synthweb.engine.evaluate.utility.figures import Distribution
from synthweb.engine.plan.summary import NestLog, Trace

from ..charts import Chart, Series, Table, bars, lines, spell
from .columns import MANY_BINS
from .view import Menus, View

MOST_CHAINS = 6


def imputation(logs: Sequence[NestLog], report: Report, menus: Menus) -> View:
    chains: dict[str, list[Trace]] = {}
    for trace in (trace for log in logs for trace in log.traces):
        chains.setdefault(trace.column, []).append(trace)
    if not chains:
        return View("No value was imputed: there were no blanks, or they were kept as blanks.")
    drifts = {name: drift(traces) for name, traces in chains.items()}
    names = sorted(chains, key=lambda name: -(drifts[name] or 0))
    name = names[menus.choose("column", "Column, least settled first", names)]
    shapes = {figure.column: figure for figure in report.utility.distributions if figure.imputed}

    figures: list[Table] = [_against_observed(shapes[name])] if name in shapes else []
    figures += _traces(chains[name])
    figures.append(
        Table(
            title="Every imputed column",
            note="Drift is how far all the imputations moved together over the later cycles, "
            f"beyond chance, in standard deviations of the values. Under {DRIFTING} is settled.",
            header=["Column", "Verdict", "Drift"],
            labels=2,
            rows=[[each, _verdict(drifts[each]), spell(drifts[each], ".3f")] for each in names],
        )
    )
    return View(_lede([drifts[each] for each in names]), figures)


def _verdict(figure: float | None) -> str:
    if figure is None:
        return "Cannot tell"
    return "Still drifting" if figure >= DRIFTING else "Settled"


def _lede(drifts: Sequence[float | None]) -> str:
    if None in drifts:
        return "It takes two imputations of three cycles to tell whether the values have settled."
    if drifting := sum((figure or 0) >= DRIFTING for figure in drifts):
        return (
            f"{drifting} of {len(drifts)} imputed columns had not settled. Run again with more "
            "cycles, which are under Advanced, Missing values."
        )
    return "The imputed values had settled in every column, so more cycles would change little."


def _against_observed(figure: Distribution) -> Chart:
    kind = lines if figure.numeric and len(figure.bins) > MANY_BINS else bars
    return kind(
        f"Observed and imputed values of “{figure.column}”",
        figure.bins,
        [Series("Observed", figure.observed), Series("Imputed", figure.imputed)],
        label=figure.column,
        value="Share of records",
        fmt=".1%",
        note="They differ if the people with blanks differ. Look for an unexplained shift.",
    )


def _traces(chains: Sequence[Trace]) -> list[Chart]:
    first, shown = chains[0], chains[:MOST_CHAINS]
    cycles = [str(cycle) for cycle in range(1, len(first.means) + 1)]
    note = "The lines should cross freely, with no common trend."
    if len(chains) > len(shown):
        note += f" These are the first {len(shown)} of {len(chains)}."
    statistics = {first.statistic: [chain.means for chain in shown]}
    # A share's spread only repeats the share.
    if first.statistic == "mean":
        statistics["standard deviation"] = [chain.spreads for chain in shown]
    return [
        lines(
            f"Imputed “{first.column}” by cycle: {statistic}",
            cycles,
            [Series(f"Imputation {number}", each) for number, each in enumerate(values, 1)],
            label="Cycle",
            value=statistic[0].upper() + statistic[1:],
            fmt=",.1f" if np.abs(values).max() >= 100 else ".3f",
            note=note,
        )
        for statistic, values in statistics.items()
    ]
