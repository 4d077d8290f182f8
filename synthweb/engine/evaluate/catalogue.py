"""Every check: what it asks, how it is measured, and its default thresholds with their reasons."""

from dataclasses import dataclass
from typing import Literal

from ..spec.evidence import Policy, Threshold

Unit = Literal["sd", "share", "ratio", "number", "count"]


@dataclass(frozen=True)
class Definition:
    title: str
    question: str
    method: str
    unit: Unit
    warn: float
    fail: float | None
    reason: str

    @property
    def defaults(self) -> str:
        warn = f"Warn {self.show(self.warn)}"
        return warn if self.fail is None else f"{warn}, fail {self.show(self.fail)}"

    def show(self, value: float | None) -> str:
        if value is None:
            return "\N{EN DASH}"
        formats = {"sd": "{:.3f} SD", "share": "{:z.1%}", "ratio": "{:.2f}", "count": "{:,.0f}"}
        return formats.get(self.unit, "{:z.3f}").format(value)


_EXCESS = "The excess is (rate for members - rate for the held out) / (1 - rate for the held out)."
_ATTACK = (
    "Keeping the differences between groups tells a little about their members. An attack that "
    "wins a quarter of the cases it would otherwise lose is learning about people."
)

UTILITY = {
    "means": Definition(
        "Averages",
        "Does each number keep its average?",
        "Synthetic mean minus real mean, over the real standard deviation (SMD).",
        "sd", 0.05, 0.1,
        "0.05 and 0.1 SD are usual limits for calling two samples balanced.",
    ),
    "variances": Definition(
        "Spread",
        "Does each number keep its spread?",
        "Synthetic variance minus real variance, over the real variance.",
        "share", 0.1, 0.3,
        "A variance that is 10% out moves a standard error by 5%; 30% moves it by 15%.",
    ),
    "levels": Definition(
        "Category shares",
        "Is each category as common as it really is?",
        "The odds of a level in the synthetic files over its real odds, or the inverse if larger.",
        "ratio", 1.25, 2,
        "Odds that are out by a quarter show in a table; doubled odds change its message.",
    ),
    "subgroup_means": Definition(
        "Subgroup averages",
        "Does each subgroup keep its average?",
        "The SMD within each subgroup.",
        "sd", 0.1, 0.5,
        "0.1 SD is a gap that researchers report; 0.5 SD is as large as the gaps they study.",
    ),
    "subgroup_variances": Definition(
        "Subgroup spread",
        "Does each subgroup keep its spread?",
        "The relative difference in variance within each subgroup.",
        "share", 0.25, None,
        "Few analyses rest on one subgroup's variance, so this only warns.",
    ),
    "icc": Definition(
        "Variation between groups",
        "Do schools, or other groups, differ as much as they really do?",
        "The change in the intraclass correlation (ICC), over the real ICC or 0.1 if larger.",
        "share", 0.05, 0.3,
        "Clustered standard errors and power calculations move almost in step with the ICC.",
    ),
    "group_means": Definition(
        "Group averages",
        "Does a typical school, or other group, keep its own average?",
        "The median size of the groups' SMDs, among those of at least the minimum size.",
        "sd", 0.05, 0.15,
        "Schools typically differ by 0.3 SD, so an error of 0.15 SD scrambles their order.",
    ),
    "correlations": Definition(
        "Correlations",
        "Does each pair of numbers keep its correlation?",
        "The largest difference in Pearson correlation.",
        "number", 0.05, None,
        "One pair among many only warns. Relationships as a whole are the next check.",
    ),
    "relationships": Definition(
        "Relationships between columns",
        "Do the two-way tables show the real patterns?",
        "The chi-square distance between real and synthetic departures from independence, over "
        "the size of the real departures, summed over pairs of columns.",
        "share", 0.05, 0.3,
        "Columns shuffled one by one score 100%.",
    ),
    "marginals": Definition(
        "Two-way tables",
        "What share of rows would have to move to match the real tables?",
        "Half the summed differences in cell shares, averaged over pairs of columns. The "
        "k-marginal score is 1,000 times one minus this.",
        "share", 0.03, 0.1,
        "These are k-marginal scores 30 and 100 points below what sampling noise allows.",
    ),
    "propensity": Definition(
        "Telling real from synthetic",
        "Can a model tell synthetic rows from real ones?",
        "SPECKS: the largest gap between the real and synthetic distributions of a logistic "
        "model's propensity scores.",
        "number", 0.1, 0.4,
        "At 0.1 the model is right 55% of the time, and at 0.4 it is right 70% of the time.",
    ),
    "trajectories": Definition(
        "Averages over time",
        "Does each subgroup follow its real course from wave to wave?",
        "The SMD in each wave, overall and within each subgroup.",
        "sd", 0.1, 0.5,
        "As for subgroup averages.",
    ),
    "persistence": Definition(
        "Correlations over time",
        "Does a person's number follow from their earlier ones as closely as it really does?",
        "The largest difference in a column's correlation with itself, one to six waves before.",
        "number", 0.05, 0.2,
        "Growth and value-added models rest on these. Waves made apart lose all of them.",
    ),
    "person_icc": Definition(
        "Variation between people",
        "Is the variance split between and within people as it really is?",
        "The largest difference in a column's intraclass correlation by person.",
        "number", 0.04, 0.2,
        "It sets the weight that a random-effects model gives to differences between people.",
    ),
    "switching": Definition(
        "Changes of category",
        "Do people change category as often as they really do?",
        "The largest difference in the share of steps between waves in which a column changes.",
        "share", 0.03, 0.1,
        "A fixed-effects model learns about a category only from those who change it.",
    ),
    "fixed_traits": Definition(
        "Fixed traits",
        "Does what is fixed for a person stay fixed?",
        "People in one file who have two values of a column that no real person changes.",
        "count", 0, 0,
        "As for rules.",
    ),
    "analyses": Definition(
        "Saved analyses",
        "Would researchers reach the same conclusions?",
        "The share of significant real coefficients that the synthetic files reverse, or miss by "
        "more than a quarter with no overlap between the intervals.",
        "share", 0, 0.5,
        "Any misleading coefficient deserves a look; most of them make the release misleading.",
    ),
    "rules": Definition(
        "Rules",
        "Is every synthetic row possible?",
        "Synthetic rows that break a declared or discovered rule, over all files.",
        "count", 0, 0,
        "One impossible row costs the trust of those who find it.",
    ),
}  # fmt: skip

RISK = {
    "identifiers": Definition(
        "Real identifiers",
        "Does a real id or name appear in the files?",
        "The share of a file's identifiers that are real ones.",
        "share", 0, 0.005,
        "A fresh id equals a real one only by rare accident.",
    ),
    "copies": Definition(
        "Copied records",
        "Are real records repeated more often than chance would repeat them?",
        "The share of a file's rows that equal a unique real record, beyond the share expected "
        "by chance and a quarter more: for all, and for unusual records. Chance is worked out "
        "from how often real records have a twin, how often synthetic rows do, and how often they "
        "equal a record that has one number moved a little.",
        "share", 0.002, 0.01,
        "One copied row in a hundred is a release of real records.",
    ),
    "closeness": Definition(
        "Distance to the closest record",
        "Are synthetic rows nearer to real people than real people are to each other?",
        "The share of synthetic rows within a short Gower distance of a real record, beyond the "
        "share of real records that would be so near another if there were twice as many.",
        "share", 0.005, 0.015,
        "This catches copies with small changes, even when they are a few rows in a hundred.",
    ),
    "exact_matches": Definition(
        "At-risk records matched exactly",
        "Is anyone in a small stratum reproduced, beyond chance?",
        f"The share of at-risk records that equal a row of any file. {_EXCESS}",
        "share", 0, 0.05,
        "Any excess deserves a look. With few columns, group effects alone add a few percent.",
    ),
    "near_matches": Definition(
        "At-risk records nearly matched",
        "Is anyone in a small stratum almost reproduced, beyond chance?",
        f"As exact matches, but each number may be out by a tenth of its SD. {_EXCESS}",
        "share", 0.03, 0.1,
        "Near matches arise by chance more often than exact ones, so the limits are wider.",
    ),
    "uniques": Definition(
        "Replicated uniques",
        "Is someone with a unique set of keys unique in the files too?",
        f"The share of files in which a unique real record's keys appear exactly once. {_EXCESS}",
        "share", 0.1, 0.25, _ATTACK,
    ),
    "k_anonymity": Definition(
        "Rare kept values",
        "Do the columns that are released unchanged single anyone out?",
        "Records whose kept values are shared by fewer than k records.",
        "count", 0, 0,
        "Kept values are real, so synthesis does nothing to protect a rare combination.",
    ),
    "rare_levels": Definition(
        "Rare categories",
        "Do the files name a category that only a few real people have?",
        "Levels that appear in any file although fewer people than the policy's size hold them.",
        "count", 0, None,
        "A rare level shows that someone has it, though not who. That may be harmless.",
    ),
    "match_risk": Definition(
        "Finding a person's row",
        "Could an intruder who knows the keys pick the row that stands for a person?",
        f"The expected match risk of Reiter and Mitra, over all files, per record. {_EXCESS}",
        "share", 0.03, 0.1,
        "A row that is found gives away its kept values, and any that were not changed.",
    ),
    "attribution": Definition(
        "Reading off a sensitive value",
        "Do rows that share a person's keys give away that person's sensitive value?",
        f"The share of such rows that hold the person's own value (DCAP). {_EXCESS}",
        "share", 0.1, 0.25, _ATTACK,
    ),
    "voting": Definition(
        "Voting across files",
        "Does the commonest value over all the files give a person's value away?",
        f"How often the commonest value among rows with the person's keys is right. {_EXCESS}",
        "share", 0.1, 0.25, _ATTACK,
    ),
    "reconstruction": Definition(
        "Rebuilding a sensitive column",
        "Does a model trained on the files predict its own members better than other people?",
        f"How often a naive Bayes model of the column, given the keys, is right. {_EXCESS}",
        "share", 0.1, 0.25, _ATTACK,
    ),
    "uniform_groups": Definition(
        "Groups that share a value",
        "Where everyone in a group has the same sensitive value, do the files show it?",
        "The share of people whose value is held by nine in ten of the synthetic rows of their "
        f"school or key cell. The column's commonest value is left out. {_EXCESS}",
        "share", 0.1, 0.25, _ATTACK,
    ),
    "membership": Definition(
        "Membership",
        "Could an intruder tell who was in the real data?",
        "Twice the AUC minus one, when people are ranked by their distance to the nearest row of "
        "any file over that to the nearest other person: for everyone, outliers and small groups.",
        "share", 0.1, 0.2,
        "These are AUCs of 0.55 and 0.6, where 0.5 is a coin toss.",
    ),
    "averaging": Definition(
        "Averaging small groups",
        "Does averaging all the files reveal the people in a small school or group?",
        "The correlation between small groups' real and averaged synthetic means, given their "
        "district, size, kept columns and grades, less what the control shows of the held out.",
        "number", 0.1, 0.2,
        "A sound release shows nought. Few groups are small, so a limit any higher would let "
        "school dummies pass as noise.",
    ),
    "own_means": Definition(
        "A person's own average",
        "Do the files give away a person's average over their waves?",
        "The correlation, within schools, between people's real means and those of whoever stands "
        "in for them, over all files: (members - held out) / (1 - held out).",
        "number", 0.15, 0.3,
        "As for averaging: in a panel each person is a small group of rows.",
    ),
    "paths": Definition(
        "Rare paths",
        "Do the files keep paths through waves and schools that only one person has?",
        "The share of unique real paths that a file holds, beyond the share expected of new "
        "people (Good-Turing, with a margin of a third).",
        "share", 0.1, 0.25,
        "A path that one person has identifies them, even if all else about them is synthetic.",
    ),
    "differencing": Definition(
        "Differencing between releases",
        "Does subtracting an earlier release reveal those who joined or left a group?",
        "The correlation between the real and synthetic changes in a group's total, where its "
        "size changed by fewer people than the minimum.",
        "number", 0.15, 0.3,
        "A correlation of 0.3 explains a tenth of what is private to those who joined or left.",
    ),
}  # fmt: skip

CHECKS = UTILITY | RISK
OVER_TIME = ("trajectories", "persistence", "person_icc", "switching", "fixed_traits")

# What a failure means, for someone who reads nothing else.
ALARMS = {
    "identifiers": "Real ids or names are in the files.",
    "copies": "Real records are copied into the files.",
    "closeness": "Some rows are near copies of real records.",
    "exact_matches": "People who are easy to recognise are reproduced exactly.",
    "near_matches": "People who are easy to recognise are almost reproduced.",
    "uniques": "People who stand out in the real data stand out in the files too.",
    "k_anonymity": "The columns that are released unchanged single people out.",
    "match_risk": "An intruder could find the row that stands for a person.",
    "attribution": "An intruder could read off people's sensitive values.",
    "voting": "The files together give away people's sensitive values.",
    "reconstruction": "An intruder could rebuild a sensitive column.",
    "uniform_groups": "The files show groups in which everyone shares a sensitive value.",
    "membership": "An intruder could tell who was in the real data.",
    "averaging": "Averaging the files reveals the people in small groups.",
    "own_means": "The files give away people's own averages over time.",
    "paths": "People can be recognised by their paths through waves and schools.",
    "differencing": "Subtracting an earlier release reveals the people who joined or left.",
}


def threshold_of(name: str, policy: Policy) -> Threshold:
    default = CHECKS[name]
    return policy.thresholds.get(name) or Threshold(warn=default.warn, fail=default.fail)
