"""Utility of columns taken together: correlations, two-way tables and the propensity model."""

from collections.abc import Mapping

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.utility.figures import UtilityFigures

from ..charts import Chart, Table, heat_map, spell
from .view import Menus, View

MOST_COLUMNS = 20
MOST_PAIRS = 10

ByPair = Mapping[tuple[str, str], float | None]


def relationships(report: Report, menus: Menus) -> View:
    utility = report.utility
    figures = [*_correlations(utility), *_two_way_tables(utility)]
    if not figures:
        return View("There is no pair of columns to compare.")
    stats = {
        "k-marginal score": spell(utility.k_marginal, ".0f"),
        "Score by chance": spell(utility.k_marginal_by_chance, ".0f"),
    }
    if model := utility.propensity:
        stats |= {
            "pMSE": spell(model.pmse, ".5f"),
            "pMSE ratio": spell(model.ratio, ".1f"),
            "SPECKS": spell(model.specks, ".3f"),
            "SPECKS by chance": spell(model.specks_by_chance, ".3f"),
        }
    lede = (
        "The k-marginal score is 1,000 when every two-way table matches. pMSE and SPECKS say how "
        "well a model tells synthetic rows from real ones: a pMSE ratio of 1 is a second real "
        "sample's, and under 3 is good."
    )
    return View(lede, figures, stats)


def _correlations(utility: UtilityFigures) -> list[Table]:
    if not utility.correlations:
        return []
    real = {(c.first, c.second): c.real for c in utility.correlations}
    gaps = {(c.first, c.second): (c.synthetic or 0) - (c.real or 0) for c in utility.correlations}
    names = _worst_columns(gaps)
    return [
        _map(
            "Real correlations", names, real, most=1, signed=True, note="For every pair of numbers."
        ),
        _map(
            "Synthetic minus real correlations",
            names,
            gaps,
            most=0.2,
            signed=True,
            note="A pale map is a faithful one.",
        ),
    ]


def _two_way_tables(utility: UtilityFigures) -> list[Table]:
    if not utility.pairs:
        return []
    ratios = {(pair.first, pair.second): pair.s_pmse for pair in utility.pairs}
    worst = sorted(utility.pairs, key=lambda pair: -(pair.s_pmse or 0))[:MOST_PAIRS]
    note = "Each table's pMSE ratio. Sampling noise gives about 1, and under 10 is acceptable."
    return [
        _map("Two-way tables", _worst_columns(ratios), ratios, most=10, signed=False, note=note),
        Table(
            title="The two-way tables that differ most",
            header=["Columns", "pMSE ratio", "Rows misplaced", "By chance"],
            rows=[
                [
                    *(f"{pair.first} by {pair.second}", spell(pair.s_pmse, ".1f")),
                    *(spell(pair.distance, ".1%"), spell(pair.noise, ".1%")),
                ]
                for pair in worst
            ],
        ),
    ]


def _worst_columns(values: ByPair) -> list[str]:
    """The columns of the largest values, in the file's order."""
    ranked = sorted(values, key=lambda pair: -abs(values[pair] or 0))
    chosen = list(dict.fromkeys(name for pair in ranked for name in pair))[:MOST_COLUMNS]
    return [n for n in dict.fromkeys(name for pair in values for name in pair) if n in chosen]


def _map(
    title: str, names: list[str], values: ByPair, *, most: float, signed: bool, note: str
) -> Chart:
    cells = [[values.get((a, b), values.get((b, a))) for b in names] for a in names]
    if len({name for pair in values for name in pair}) > len(names):
        note += f" Only the {len(names)} columns that differ most are shown."
    return heat_map(title, names, names, cells, most=most, signed=signed, label="Column", note=note)
