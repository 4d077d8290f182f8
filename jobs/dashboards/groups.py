"""Utility by school and district, or whatever the groups are."""

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.utility.figures import GroupMeans, Icc, SubgroupGap

from ..charts import Series, Table, bars, lines, spell
from .view import Menus, View, count

MOST_PLOTTED = 12


def groups(report: Report, menus: Menus) -> View:
    utility = report.utility
    if not utility.icc:
        return View("This run has no groups, such as schools, to compare.")
    names = list(dict.fromkeys(figure.group for figure in utility.icc))
    group = names[menus.choose("group", "Group", names)]
    iccs = [figure for figure in utility.icc if figure.group == group]
    figures: list[Table] = [
        bars(
            f"Share of the variation that lies between one “{group}” and another (ICC)",
            [_subject(figure) for figure in iccs[:MOST_PLOTTED]],
            [
                Series("Real", [figure.real for figure in iccs[:MOST_PLOTTED]]),
                Series("Synthetic", [figure.synthetic for figure in iccs[:MOST_PLOTTED]]),
            ],
            label="Column",
            value="Intraclass correlation",
            horizontal=True,
        ),
        icc_table(iccs),
    ]
    means = [figure for figure in utility.group_means if figure.group == group]
    if means:
        chosen = menus.choose("column", "Averages of", [figure.column for figure in means])
        figures += _group_means(means[chosen])
    if utility.subgroup_gaps and group == names[0]:
        figures.append(_gaps(group, utility.subgroup_gaps))
    return View("Do the groups differ as they really do, and does each keep its place?", figures)


def icc_table(iccs: list[Icc]) -> Table:
    return Table(
        title="Intraclass correlations",
        note="A large change in an ICC that is nearly nought matters little.",
        header=["Column", "Group", "Real", "Synthetic", "Change"],
        labels=2,
        rows=[
            [
                *(_subject(f), f.group, spell(f.real, ".4f")),
                *(spell(f.synthetic, ".4f"), spell(f.change, "+.1%")),
            ]
            for f in iccs
        ],
    )


def _subject(figure: Icc) -> str:
    return f"{figure.column}: {figure.level}" if figure.level else figure.column


def _group_means(figure: GroupMeans) -> list[Table]:
    step = (figure.groups - 1) / max(len(figure.curve) - 1, 1)
    curve = lines(
        f"Error in each “{figure.group}” average of “{figure.column}”, sorted",
        [round(1 + place * step) for place in range(len(figure.curve))],
        [Series("SMD", figure.curve)],
        label=f"Rank among the {figure.groups:,} with more than five records",
        value="Synthetic minus real, in SDs",
        x_fmt=",.0f",
        reference=0,
        note=(
            f"The typical error is {spell(figure.median, '.3f')} SD; a second real sample would "
            f"give {spell(figure.noise, '.3f')}. Groups below the minimum size miss on purpose."
        ),
    )
    furthest = Table(
        title=f"Furthest from their real average of “{figure.column}”",
        note="Among groups of at least the minimum size.",
        header=[figure.group, "Records", "SMD"],
        rows=[[gap.label, count(gap.rows), spell(gap.smd, "+.3f")] for gap in figure.furthest],
    )
    return [curve, furthest]


def _gaps(group: str, gaps: tuple[SubgroupGap, ...]) -> Table:
    return Table(
        title=f"Subgroup gaps in “{gaps[0].column}”, within each “{group}”",
        note=(
            "The gap between a subgroup and the rest, in SDs, in groups that have enough of both. "
            "The spread says how much the gap varies from group to group."
        ),
        header=[
            *("Subgroup", "Groups", "Real gap", "Synthetic gap"),
            *("Real spread", "Synthetic spread", "Correlation"),
        ],
        rows=[
            [
                f"{gap.by}: {gap.level}",
                count(gap.groups),
                *(spell(mean, "+.2f") for mean in (gap.real_mean, gap.synthetic_mean)),
                *(spell(n, ".2f") for n in (gap.real_spread, gap.synthetic_spread)),
                spell(gap.correlation, ".2f"),
            ]
            for gap in gaps
        ],
    )
