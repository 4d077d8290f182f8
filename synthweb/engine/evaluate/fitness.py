"""The fitness-for-use sheet: coarse grades, and nothing else, so that it can be published."""

from collections.abc import Iterable

from ..spec.evidence import Policy
from .catalogue import OVER_TIME
from .checks import Status
from .report import Grade, Utility

USES = {
    "Overall averages and spreads": ("means", "variances"),
    "Counts and shares of categories": ("levels",),
    "Comparing subgroups": ("subgroup_means",),
    "Spread within subgroups": ("subgroup_variances",),
    "Two-way tables": ("relationships", "marginals"),
    "Correlations": ("correlations",),
    "Variation between groups, such as schools": ("icc",),
    "Patterns across larger groups' averages": ("group_means",),
    "Prediction from many columns at once": ("propensity",),
}
MODELS = {
    "gaussian": "Linear regression",
    "binomial": "Logistic regression",
    "multilevel": "Multilevel models",
}
GOOD_OVERLAP = 0.6

SHEET = """\
# Fitness for use

The agency compared these files with the real records before releasing them. Each grade is the
worst result for that kind of analysis, once sampling noise is allowed for.

| Kind of analysis | Grade |
| --- | --- |
{rows}

- **Good**: the differences were small in everything that was tried.
- **Fair**: at least one difference was large enough to notice. Confirm what you find.
- **Poor**: at least one difference could change a conclusion. Use the files only to prepare code.
- **Not measured**: nothing of this kind was tried.

Only a few models were tried, so a grade is no promise about yours. The files are never fit for
statements about a person, a small group, a rare category or the extremes of a number.
"""


def grade_fitness(utility: Utility) -> list[Grade]:
    """Graded by the default thresholds, so that a grade means the same from every agency."""
    statuses = {check.name: check.under(Policy()).status for check in utility.checks}
    grades = [
        _grade(use, [statuses[name] for name in names if name in statuses])
        for use, names in USES.items()
    ]
    if over_time := [statuses[name] for name in OVER_TIME if name in statuses]:
        grades.append(_grade("Change within people over time", over_time))
    for family, use in MODELS.items():
        found = []
        for result in (r for r in utility.analyses if r.analysis.family == family):
            compared = [c for c in result.coefficients[1:] if c.overlap is not None]
            misleading = sum(coefficient.misleading for coefficient in compared)
            if 3 * misleading > len(compared) or any(c.agreement == "Worst" for c in compared):
                found.append(Status.FAIL)
            elif compared:
                overlap = sum(max(0, c.overlap or 0) for c in compared) / len(compared)
                found.append(Status.WARN if misleading or overlap < GOOD_OVERLAP else Status.PASS)
        grades.append(_grade(use, found))
    return grades


def _grade(use: str, statuses: list[Status]) -> Grade:
    if not statuses:
        return Grade(use=use, grade="not measured")
    if Status.FAIL in statuses:
        return Grade(use=use, grade="poor")
    return Grade(use=use, grade="fair" if Status.WARN in statuses else "good")


def fitness_sheet(grades: Iterable[Grade]) -> bytes:
    rows = "\n".join(f"| {grade.use} | {grade.grade.capitalize()} |" for grade in grades)
    return SHEET.format(rows=rows).encode()
