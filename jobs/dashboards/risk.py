"""The risk dashboard."""

from django.utils.text import capfirst

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.catalogue import CHECKS
from synthweb.engine.evaluate.risk.figures import Attack, RiskFigures

from ..charts import Series, Table, bars, intervals, spell
from .at_risk import at_risk, headline
from .view import NOISE_NOTE, TWO_SIDED_95, Menus, Section, View, count, in_words, with_noise

MOST_PLOTTED = 12
NO_CONTROL = " No records were held out, so members cannot be compared with other people."


def summary(report: Report, menus: Menus) -> View:
    risk = report.risk
    lede = (
        f"The intruder has all {report.files} files, and {risk.earlier_releases or 'no'} earlier "
        f"release{'s' * (risk.earlier_releases != 1)} about these people. They know each person's "
        f"{in_words(risk.keys) or 'name only'}, and want {in_words(risk.sensitive) or 'nothing'}."
    )
    if risk.held_out:
        lede += (
            f" Each attack is also tried on {risk.held_out:,} records that a control run never "
            "saw: what works as well on them is a general truth, and no leak."
        )
    return View(lede, stats=headline(risk.at_risk))


def identity(report: Report, menus: Menus) -> View:
    risk, stats = report.risk, {}
    if risk.uniques:
        stats["Records with unique keys"] = spell(risk.uniques.real, ".1%")
        stats["Unique in a file too"] = spell(risk.uniques.replicated, ".1%")
    if risk.match_risk:
        stats["Expected right matches"] = count(risk.match_risk.expected_matches)
        stats["True match rate"] = spell(risk.match_risk.true_match_rate, ".2%")
        stats["False match rate"] = spell(risk.match_risk.false_match_rate, ".1%")
    lede = "Can an intruder who knows the keys single out a person, or find their row?"
    attacks = [attack for attack in risk.attacks if attack.check in ("uniques", "match_risk")]
    return View(lede + NO_CONTROL * (not risk.held_out), _attacks(attacks), stats)


def attributes(report: Report, menus: Menus) -> View:
    risk = report.risk
    if not risk.attribution:
        return View("These attacks need keys and sensitive columns. Name some and run again.")
    attacks = [attack for attack in risk.attacks if attack.target]
    names = list(risk.sensitive)
    if chosen := menus.choose("column", "Sensitive column", ["Every one", *names]):
        attacks = [attack for attack in attacks if attack.target == names[chosen - 1]]
    lede = (
        "Can an intruder learn a sensitive value? A number counts as learned when the guess is in "
        "the right fifth of its range."
    )
    figures = [*_attacks(attacks), attribution_table(risk), _uniform_groups(risk)]
    return View(lede + NO_CONTROL * (not risk.held_out), figures)


def _attacks(attacks: list[Attack]) -> list[Table]:
    def subject(attack: Attack) -> str:
        return f"{attack.target}: {attack.people}" if attack.target else capfirst(attack.people)

    if not attacks:
        return []
    ranked = sorted(attacks, key=lambda a: TWO_SIDED_95 * (a.noise or 0) - (a.excess or 0))
    worst = ranked[:MOST_PLOTTED]
    chart = intervals(
        "How much better each attack does on members than on people held out",
        [f"{CHECKS[attack.check].title}\n({subject(attack)})" for attack in worst],
        [with_noise("Excess", ((attack.excess, attack.noise) for attack in worst))],
        label="Attack",
        value="Excess success",
        fmt=".1%",
        note=NOISE_NOTE,
    )
    table = Table(
        title="Each attack's success, the clearest excess first",
        header=["Attack", "Target", "People held out", "On members", "On those held out", "Excess"],
        labels=2,
        rows=[
            [
                *(CHECKS[a.check].title, subject(a), count(a.held_out)),
                *(spell(a.member_rate, ".1%"), spell(a.held_out_rate, ".1%")),
                spell(a.excess, "+.1%"),
            ]
            for a in ranked
        ],
    )
    return [chart, table]


def attribution_table(risk: RiskFigures) -> Table:
    return Table(
        title="Attribute disclosure in one file",
        note=(
            "DCAP is the chance that a row with a person's keys has their value. DiSCO is the "
            "share of people for whom every such row has it, and TCAP that share among those whose "
            "keys appear. All three include general truths, so none is judged by itself."
        ),
        header=[
            "Column",
            "DCAP",
            "Without keys",
            "In the real data",
            "TCAP",
            "DiSCO",
            "Real DiSCO",
        ],
        rows=[
            [a.column]
            + [
                spell(share, ".1%")
                for share in (a.dcap, a.floor, a.real_dcap, a.tcap, a.disco, a.real_disco)
            ]
            for a in risk.attribution
        ],
    )


def _uniform_groups(risk: RiskFigures) -> Table:
    return Table(
        title="Real groups in which everyone shares an uncommon value",
        note="A group is two or more people with the same keys.",
        header=["Column", "Groups", "People", "People for whom the files show it"],
        rows=[
            [each.column, count(each.groups), count(each.people), count(each.shown)]
            for each in risk.uniform_groups
        ],
    )


def closeness(report: Report, menus: Menus) -> View:
    risk = report.risk
    figures: list[Table] = [
        bars(
            f"Distance to the closest real record {figure.view}",
            [f"Closest {share:.0%}" for share in figure.quantiles],
            [Series("Real records", figure.real), Series("Synthetic rows", figure.synthetic)],
            value="Gower distance",
            fmt=".4f",
            note="Synthetic bars that are much shorter than the real ones would mean copying.",
        )
        for figure in risk.distances
        if any((*figure.real, *figure.synthetic))
    ]
    if risk.membership:
        chart = intervals(
            "Telling members from people held out",
            [capfirst(f"{figure.people} {figure.view}".strip()) for figure in risk.membership],
            [with_noise("AUC", ((figure.auc, figure.noise) for figure in risk.membership))],
            label="People",
            value="AUC, where 0.5 is a coin toss",
            reference=0.5,
            note=NOISE_NOTE,
        )
        figures.append(chart)
    lede = "Do the files lie closer to the people they were made from than they should?"
    for figure in risk.distances:
        if figure.real and not any((*figure.real, *figure.synthetic)):
            twin = f"an exact twin {figure.view}".strip()
            lede += f" At least half of the records, real and synthetic alike, have {twin}."
    if risk.nearer_members is not None:
        lede += (
            f" {risk.nearer_members:.1%} of rows are nearer to a member than to as many people "
            "who were held out. Chance gives 50%."
        )
    return View(lede + NO_CONTROL * (not risk.held_out), figures)


def averaging(report: Report, menus: Menus) -> View:
    recoveries = sorted(report.risk.recoveries, key=lambda each: -(each.correlation or 0))
    if not recoveries:
        return View("No group is small enough, or has changed little enough, to be attacked.")
    table = Table(
        title="What the files' averages recover",
        note="A correlation of 0 is nothing learned, and 1 is everything. Few groups are noisy.",
        header=["Attack", "Target", "Groups", "Correlation", "For people held out"],
        labels=2,
        rows=[
            [
                CHECKS[each.check].title + ", with earlier releases" * each.with_earlier,
                *(capfirst(each.target), count(each.groups)),
                *(spell(each.correlation, ".2f"), spell(each.held_out, ".2f")),
            ]
            for each in recoveries
        ],
    )
    lede = "Does averaging all the files, or subtracting an earlier release, reveal a few people?"
    return View(lede, [table])


SECTIONS = {
    "summary": Section("Verdict", summary),
    "at-risk": Section("At-risk records", at_risk),
    "identity": Section("Singling out", identity),
    "attributes": Section("Sensitive values", attributes),
    "closeness": Section("Closeness and membership", closeness),
    "averaging": Section("Small groups", averaging),
}
