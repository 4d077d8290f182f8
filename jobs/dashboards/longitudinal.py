"""The dashboard of change over time."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.panel.figures import Compared, PanelFigures

from ..charts import Chart, Series, Table, bars, heat_map, intervals, lines, spell
from .analyses import Comparison
from .view import Menus, Section, View, amount, count, with_noise

MOST_PLOTTED = 12
# Everyone is new in the first wave and gone after the last, which would dwarf the others.
ATTRITION = {
    "Present": ("People in each wave", slice(None)),
    "First seen": ("Late entrants, by their first wave", slice(1, None)),
    "Last seen": ("Early leavers, by their last wave", slice(-1)),
    "Back after a gap": ("People who are back after a gap", slice(1, None)),
}
EVERYONE = "Everyone"


class WideTable(Table):
    @property
    def is_wide(self) -> bool:
        return True


def summary(panel: PanelFigures, menus: Menus) -> View:
    stats = {
        "People": count(panel.people),
        f"Waves of “{panel.time}”": count(panel.waves),
        "Fixed traits": count(len(panel.fixed)),
    }
    overall = [table for table in panel.of_kind("trajectory") if not table.by]
    figures = [_trajectory(panel, table, 0) for table in overall[:1]]
    return View("", [*figures, *map(_lags, panel.of_kind("lags")[:1])], stats)


def trajectories(panel: PanelFigures, menus: Menus) -> View:
    tables = panel.of_kind("trajectory")
    if not tables:
        return View("No number changes over time.")
    tables = _narrowed(tables, menus, "column", "Average of", lambda table: table.column)
    tables = _narrowed(tables, menus, "series", "For", lambda table: table.series)
    (table,) = _narrowed(tables, menus, "by", "By", lambda table: table.by or EVERYONE)
    charts = [_trajectory(panel, table, row) for row in range(len(table.rows))]
    return View("Does each subgroup follow its real course? Very small ones are left out.", charts)


def persistence(panel: PanelFigures, menus: Menus) -> View:
    lags, variances = panel.of_kind("lags"), panel.of_kind("variance")
    if not lags:
        return View("No number changes over time.")
    (chosen,) = _narrowed(lags, menus, "column", "Correlations of", lambda table: table.column)
    shown = variances[:MOST_PLOTTED]
    icc = bars(
        "Share of the variance between people",
        [table.column for table in shown],
        _both([t.real[0][2] for t in shown], [t.synthetic[0][2] for t in shown]),
        label="Column",
        value="Person ICC",
        horizontal=True,
    )
    parts = WideTable(
        title="Variance between and within people",
        header=[
            *("Column", "Real, between", "Synthetic, between"),
            *("Real, within", "Synthetic, within"),
        ],
        rows=[
            [
                t.column,
                *(amount(side[0][part]) for part in (0, 1) for side in (t.real, t.synthetic)),
            ]
            for t in variances
        ],
    )
    growth = [
        bars(
            f"Share of the variance in growth that lies between one “{table.rows[0]}” and another",
            table.columns,
            _row(table, 0),
            label="Column",
            value="Intraclass correlation of the change since the last wave",
            horizontal=True,
        )
        for table in panel.of_kind("growth")
    ]
    lede = "Are people as like their earlier selves as they really are?"
    return View(lede, [_lags(chosen), icc, *growth, parts])


def transitions(panel: PanelFigures, menus: Menus) -> View:
    tables = panel.of_kind("transitions")
    if not tables:
        return View("No category changes over time.")
    (table,) = _narrowed(tables, menus, "column", "Column", lambda table: table.column)
    figures: list[Table] = [
        heat_map(
            f"{side} changes of “{table.column}”",
            [f"From {level}" for level in table.rows],
            [f"To {level}" for level in table.columns],
            shares,
            most=1,
            label="Last wave",
            note="From one wave to the next. Each row adds up to 1.",
        )
        for side, shares in (("Real", table.real), ("Synthetic", table.synthetic))
    ]
    rates = [(t.column, t.real[0][0], t.synthetic[0][0]) for t in panel.of_kind("switching")]
    rates.sort(key=lambda rate: -abs((rate[1] or 0) - (rate[2] or 0)))
    switching = Table(
        title="How often each column changes from one wave to the next",
        note=f"Fixed for each person: {', '.join(panel.fixed)}." * bool(panel.fixed),
        header=["Column", "Real", "Synthetic"],
        rows=[[name, *(spell(rate, ".1%") for rate in both)] for name, *both in rates],
    )
    return View("Do people change category as they really do?", [*figures, switching])


def paths(panel: PanelFigures, menus: Menus) -> View:
    (attrition,) = panel.of_kind("attrition")
    balanced = all(people == panel.people for people in attrition.real[0])
    figures: list[Table] = []
    for name, *counts in zip(attrition.rows, attrition.real, attrition.synthetic, strict=True):
        title, shown = ATTRITION[name]
        real, synthetic = (each[shown] for each in counts)
        if any((*real, *synthetic)):
            waves, both = attrition.columns[shown], _both(real, synthetic)
            figures.append(bars(title, waves, both, label=panel.time, value="People", fmt=",.0f"))
    figures += [
        bars(
            f"Movers: in another “{group}” than in the wave before",
            table.columns,
            _row(table, row),
            label=panel.time,
            value="Share of those in both waves",
            fmt=".1%",
        )
        for table in panel.of_kind("mobility")
        for row, group in enumerate(table.rows)
        if any((*table.real[row], *table.synthetic[row]))
    ]
    stats = {}
    if rare := panel.paths:
        stats = {
            "Paths that only one person has": count(rare.unique),
            "Of those, found in a file": spell(rare.reappear, ".1%"),
            "Expected by chance": spell(rare.by_chance, ".1%"),
        }
    lede = "Do people enter, leave and move as they really do, but not along their own paths?"
    return View(lede + " Everyone is really present in every wave." * balanced, figures, stats)


def models(panel: PanelFigures, menus: Menus) -> View:
    fits = dict(zip(("Fixed", "Random"), map(Comparison, panel.models), strict=False))
    figures: list[Table] = [
        replace(fit.chart, title=f"{kind} effects", note=f"{fit.chart.title}.")
        for kind, fit in fits.items()
        if fit.result.coefficients
    ]
    figures += [
        replace(WideTable(**vars(fit.table)), title=f"{kind} effects. {fit.table.title}")
        for kind, fit in fits.items()
    ]
    if not figures:
        return View("No number changes over time, so there is no model to fit.")
    return View("Would the two usual models of a panel give the real answers?", figures)


def own_means(panel: PanelFigures, menus: Menus) -> View:
    shown = sorted(panel.own_means, key=lambda f: (f.held_out or 0) - (f.members or 0))
    shown = shown[:MOST_PLOTTED]
    if not shown:
        return View("This takes a number that changes over time, and a run with its control.")
    chart = intervals(
        "How closely the files' average follows each person's real mean",
        [figure.column for figure in shown],
        [
            with_noise("Members", ((f.members, f.members_noise) for f in shown)),
            with_noise("Held out", ((f.held_out, f.held_out_noise) for f in shown)),
        ],
        label="Column",
        value="Correlation",
        fmt=".2f",
        note=(
            "It leaks only where members are clearly to the right of those held out, whom no model "
            "saw. Both are high for what follows from the grade, such as age."
        ),
    )
    return View("Does averaging the files give away a person's own average?", [chart])


def _narrowed(
    tables: list[Compared], menus: Menus, name: str, label: str, key: Callable[[Compared], str]
) -> list[Compared]:
    options = list(dict.fromkeys(map(key, tables)))
    chosen = options[menus.choose(name, label, options)]
    return [table for table in tables if key(table) == chosen]


def _both(real: Sequence[float | None], synthetic: Sequence[float | None]) -> list[Series]:
    return [Series("Real", real), Series("Synthetic", synthetic)]


def _row(table: Compared, row: int) -> list[Series]:
    return _both(table.real[row], table.synthetic[row])


def _trajectory(panel: PanelFigures, table: Compared, row: int) -> Chart:
    title = f"Average “{table.column}”" + f" for {table.series}" * bool(table.series)
    title += f", where “{table.by}” is {table.rows[row]}" * bool(table.by)
    series = _row(table, row)
    return lines(title, table.columns, series, label=panel.time, value=table.column, fmt=",.4g")


def _lags(table: Compared) -> Chart:
    title = f"Correlation of “{table.column}” with its earlier values"
    series = _row(table, 0)
    return lines(
        title, table.columns, series, label="Waves apart", value="Correlation", reference=0
    )


def _section(label: str, build: Callable[[PanelFigures, Menus], View]) -> Section:
    def view(report: Report, menus: Menus) -> View:
        if report.panel is None:
            return View("This run does not follow people over time.")
        return build(report.panel, menus)

    return Section(label, view)


SECTIONS = {
    "summary": _section("Verdict", summary),
    "trajectories": _section("Trajectories", trajectories),
    "persistence": _section("Persistence", persistence),
    "transitions": _section("Transitions", transitions),
    "paths": _section("Attrition and mobility", paths),
    "models": _section("Fixed and random effects", models),
    "means": _section("Own averages", own_means),
}
