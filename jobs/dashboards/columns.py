"""Utility, one column at a time: distributions, averages, spreads and odds."""

import math
from collections.abc import Sequence
from typing import Any

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.utility.figures import (
    FEWEST_ROWS,
    Distribution,
    Moments,
    Odds,
    Shares,
)

from ..charts import Chart, Series, Table, bars, intervals, lines, spell
from .view import NOISE_NOTE, TWO_SIDED_95, Menus, View, amount, clearness, count, with_noise

MOST_PLOTTED = 30
MOST_LISTED = 500
MANY_BINS = 8


def distributions(report: Report, menus: Menus) -> View:
    def distance(figure: Distribution) -> float:
        pairs = zip(figure.shares[0].real, figure.shares[0].synthetic, strict=True)
        return sum(abs((ours or 0) - (theirs or 0)) for ours, theirs in pairs)

    figures = sorted(report.utility.distributions, key=distance, reverse=True)
    if not figures:
        return View("No column is compared.")
    figure = figures[menus.choose("column", "Column, worst first", [f.column for f in figures])]
    subgroups = list(dict.fromkeys(s.by for f in figures for s in f.shares if s.by))
    by = [None, *subgroups][menus.choose("by", "Broken down by", ["Nothing", *subgroups])]
    parts = [shares for shares in figure.shares if shares.by == by] or figure.shares[:1]
    lede = "The real data, with its blanks imputed, against the synthetic files."
    return View(lede, [_overlay(figure, shares) for shares in parts])


def _overlay(figure: Distribution, shares: Shares) -> Chart:
    title = f"“{figure.column}”" + (f" where “{shares.by}” is {shares.level}" if shares.by else "")
    note = f"{shares.rows:,} real records." + " So few are noisy." * (shares.rows < 200)
    axes: dict[str, Any] = {"label": figure.column, "value": "Share of records", "fmt": ".1%"}
    sides = {"Real": shares.real, "Synthetic": shares.synthetic}
    if (numbers := len(figure.centres)) <= MANY_BINS:
        kind = lines if figure.numeric and not numbers and len(figure.bins) > MANY_BINS else bars
        return kind(title, figure.bins, list(map(Series, sides, sides.values())), note=note, **axes)
    for label, real, synthetic in list(zip(figure.bins, *sides.values(), strict=True))[numbers:]:
        note += f" {label}: {spell(real, '.1%')} real, {spell(synthetic, '.1%')} synthetic."
    series = [Series(name, values[:numbers]) for name, values in sides.items()]
    return lines(title, figure.centres, series, labels=figure.bins[:numbers], note=note, **axes)


def moments(report: Report, menus: Menus) -> View:
    overall = [figure for figure in report.utility.moments if figure.by is None]
    if not overall:
        return View("No column holds numbers.")
    names = [figure.column for figure in overall]
    options = ["Every number, for everyone", *(f"{name}, by subgroup" for name in names)]
    figures = overall
    if chosen := menus.choose("column", "Show", options):
        figures = [f for f in report.utility.moments if f.column == names[chosen - 1]]
    table = Table(
        title="The figures behind the charts",
        header=[
            *("Column", "Records", "Real mean", "Synthetic mean", "SMD"),
            *("Real SD", "Synthetic SD", "Variance difference"),
        ],
        rows=[
            [
                *(_subject(f), count(f.rows), amount(f.real_mean), amount(f.synthetic_mean)),
                *(spell(f.smd, "+.3f"), amount(f.real_sd), amount(f.synthetic_sd)),
                spell(f.variance_gap, "+.1%"),
            ]
            for f in figures
        ],
    )
    lede = "The standardised mean difference (SMD) is the gap in averages over the real SD."
    return View(lede, [mean_chart(figures, MOST_PLOTTED), _variance_chart(figures), table])


def mean_chart(figures: Sequence[Moments], most: int) -> Chart:
    worst = sorted(_large(figures), key=lambda f: clearness(f.smd, f.smd_noise), reverse=True)[
        :most
    ]
    return intervals(
        "Differences in averages, clearest first",
        [_subject(figure) for figure in worst],
        [with_noise("SMD", ((figure.smd, figure.smd_noise) for figure in worst))],
        label="Column",
        value="Synthetic minus real, in standard deviations",
        note=NOISE_NOTE,
    )


def _variance_chart(figures: Sequence[Moments]) -> Chart:
    ranked = sorted(
        _large(figures), key=lambda f: clearness(f.variance_gap, f.variance_noise), reverse=True
    )
    worst = ranked[:MOST_PLOTTED]
    return intervals(
        "Differences in variance, clearest first",
        [_subject(figure) for figure in worst],
        [with_noise("Difference", ((f.variance_gap, f.variance_noise) for f in worst))],
        label="Column",
        value="Synthetic minus real, over the real variance",
        fmt=".1%",
        note=NOISE_NOTE,
    )


def _large(figures: Sequence[Moments]) -> Sequence[Moments]:
    return [figure for figure in figures if figure.rows >= FEWEST_ROWS] or figures


def _subject(figure: Moments) -> str:
    return f"{figure.column} ({figure.by}: {figure.level})" if figure.by else figure.column


def odds(report: Report, menus: Menus) -> View:
    levels = list(report.utility.odds)
    if not levels:
        return View("No column holds categories.")
    names = list(dict.fromkeys(level.column for level in levels))
    if chosen := menus.choose("column", "Column", ["Every column", *names]):
        levels = [level for level in levels if level.column == names[chosen - 1]]
    note = "Levels below the minimum size are pooled on purpose, so the files lack them."
    listed = levels
    if len(levels) > MOST_LISTED:
        listed = _clearest(levels)[:MOST_LISTED]
        note += f" These are the {MOST_LISTED} clearest differences of {len(levels):,}."
    table = Table(
        title="Odds ratio of each level",
        note=note,
        header=["Column", "Level", "Records", "Real", "Synthetic", "Odds ratio", "Range of chance"],
        labels=2,
        rows=[
            [
                *(o.column, o.level, count(o.rows), spell(o.real, ".2%")),
                *(spell(o.synthetic, ".2%"), spell(o.odds_ratio, ".3f")),
                f"{1 / _reach(o):.2f} to {_reach(o):.2f}",
            ]
            for o in listed
        ],
    )
    lede = "An odds ratio of 1 means that a level is exactly as common as it really is."
    return View(lede, [odds_chart(levels, MOST_PLOTTED // 2), table])


def odds_chart(levels: Sequence[Odds], most: int) -> Chart:
    worst = _clearest([o for o in levels if o.odds_ratio and o.rows >= FEWEST_ROWS])[:most]
    ratios = [(level.odds_ratio or 1, _reach(level)) for level in worst]
    values, low, high = ([ratio * reach**side for ratio, reach in ratios] for side in (0, -1, 1))
    return intervals(
        "Differences in category shares, clearest first",
        [f"{level.column}: {level.level}" for level in worst],
        [Series("Odds ratio", values, low, high)],
        label="Level",
        value="Synthetic odds over real odds",
        reference=1,
        note=NOISE_NOTE,
    )


def _clearest(levels: Sequence[Odds]) -> list[Odds]:
    def rank(level: Odds) -> tuple[float, float]:
        return clearness(math.log(level.odds_ratio or 1), level.log_noise)

    return sorted(levels, key=rank, reverse=True)


def _reach(level: Odds) -> float:
    return math.exp(TWO_SIDED_95 * (level.log_noise or 0))
