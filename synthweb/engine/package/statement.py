"""The methods statement. It names released columns and methods, and gives no figure from data."""

from collections.abc import Mapping

from ..plan.summary import ColumnPlan, DesignRecord, Treatment
from ..spec import Design, MethodName, Missing, Spec
from .markdown import bullets, document, listing, plain, table

_DESIGNS = {
    Design.PARTIAL: "The files are **partially synthetic**. The groups and the kept columns come "
    "from the real records. Every other value was drawn from a model.",
    Design.FULL: "The files are **fully synthetic**. Their rows and groups are new, and every "
    "value was drawn from a model.",
    Design.SELECTIVE: "The file is **selectively synthetic**. Identifying values were redrawn in "
    "the records that could most easily be recognised. All other values are real.",
    Design.SWAP: "The file was **swapped**. Identifying values were exchanged between some "
    "records. All other values are real.",
}
# What each method is, what it keeps, and what it may lose.
_METHODS = {
    MethodName.MULTILEVEL: (
        "multilevel model and tree",
        "Linear relationships, and the stronger interactions and curves",
        "Weak interactions, and those among three or more columns",
    ),
    MethodName.CART: (
        "classification or regression tree",
        "Strong relationships and interactions, linear or not",
        "Weak relationships that a tree does not split on",
    ),
    MethodName.FOREST: (
        "random forest",
        "Strong relationships and interactions, linear or not",
        "Weak relationships, which a forest shrinks",
    ),
    MethodName.PARAMETRIC: (
        "regression model",
        "Linear relationships, and the interactions and polynomial terms named below",
        "Every other interaction and curve",
    ),
    MethodName.HOTDECK: (
        "hot deck",
        "Differences between the strata from which donors were drawn",
        "Relationships within those strata",
    ),
    MethodName.QUANTILE: (
        "quantile regression",
        "Linear relationships across the distribution",
        "Interactions and curves",
    ),
}
_NEVER_PRESERVED = (
    "**Relationships with outside data joined later.** No model saw such data. A relationship with "
    "it survives only as far as the released columns carry it, and is usually weakened.",
    "Relationships with columns that are not in these files.",
    "Anything about one person. Ids and row order are new in each file.",
)
_SMOOTHED_AWAY = (
    "Rare categories. They were pooled, or joined a commoner one, which then holds a few people "
    "who do not belong in it.",
    "Extreme values, which were pulled in.",
    "Results for one small group or subgroup, such as a small school.",
)
MOST_NAMED = 12


def methods_statement(spec: Spec, design: DesignRecord, plans: Mapping[str, ColumnPlan]) -> bytes:
    """`plans` are those of the released columns alone."""
    last = max(plans.values(), key=lambda plan: len(plan.predictors))
    order = [name for name in (*last.predictors, last.name) if name in plans]
    rows = (
        [
            plain(name),
            plan.treatment,
            _method(plan),
            _empty_cells(plan),
            _inputs(plan, plans, order),
        ]
        for name, plan in plans.items()
    )
    return document(
        f"# Methods: {plain(spec.package.title)}",
        "## Design",
        _design(design, plans),
        " ".join(_steps(spec, design, plans)),
        "## What was kept, imputed and synthesised",
        table(["Column", "Treatment", "Method", "Empty cells", "Drawn or computed from"], rows),
        f"Columns were drawn in this order: {listing(order)}." if len(order) > 3 else "",
        "## Relationships that are preserved",
        "The models aim to keep these, up to sampling error.",
        bullets(_preserved(spec, design, plans)),
        "## Relationships that are not preserved",
        bullets(_not_preserved(spec, design, plans)),
        "Confirm an important finding on the real data, through the publisher.",
    )


def _design(design: DesignRecord, plans: Mapping[str, ColumnPlan]) -> str:
    real = any(plan.treatment in (Treatment.GROUP, Treatment.KEPT) for plan in plans.values())
    if design.design == Design.PARTIAL and not real:
        return "Every value in the files was **drawn from a model**, or computed from such values."
    return _DESIGNS[design.design]


def _steps(spec: Spec, design: DesignRecord, plans: Mapping[str, ColumnPlan]) -> list[str]:
    steps = ["Direct identifiers were removed."]
    if any(plan.missing == Missing.IMPUTE for plan in plans.values()):
        steps.append(f"Missing values were imputed {_times(design.imputations)}.")
    if design.rule != "single":
        each = "Each completed dataset was" if design.imputations > 1 else "The data were"
        steps.append(f"{each} synthesised {_times(design.syntheses)}, one column after another.")
    options = {
        "Each file is a random subsample.": spec.subsample < 1,
        "Group codes were replaced with pseudonyms.": design.groups and spec.pseudonymous_groups,
        "Small groups were merged.": design.groups and spec.merge_small_groups,
    }
    return steps + [sentence for sentence, applies in options.items() if applies]


def _preserved(spec: Spec, design: DesignRecord, plans: Mapping[str, ColumnPlan]) -> list[str]:
    if design.rule == "single":
        return ["Relationships among the columns that were not changed, exactly."]
    kept = ["Each column's distribution."]
    kept += [f"{_METHODS[m][1]}, for {names}." for m, names in _by_method(plans).items()]
    if design.groups:
        kept.append(f"How much outcomes vary between and within {listing(design.groups)}.")
    if within := [name for name in spec.within if name in plans]:
        kept.append(f"Differences in these relationships by {listing(within)}.")
    for name in plans:
        settings = spec.column(name)
        terms = [" by ".join(pair) for pair in settings.interactions if set(pair) <= set(plans)]
        terms += [f"powers of {other}" for other in settings.polynomials if other in plans]
        if terms:
            kept.append(f"How {plain(name)} depends on {listing(terms)}.")
    if derived := [name for name, plan in plans.items() if plan.treatment == Treatment.DERIVED]:
        kept.append(f"The rules that give {listing(derived)} from other columns.")
    return kept


def _not_preserved(spec: Spec, design: DesignRecord, plans: Mapping[str, ColumnPlan]) -> list[str]:
    lost = list(_NEVER_PRESERVED)
    if design.rule == "single":
        return [*lost, "Relationships with the changed columns in small subgroups, which weaken."]
    lost += _SMOOTHED_AWAY
    lost += [f"{_METHODS[m][2]}, for {names}." for m, names in _by_method(plans).items()]
    if len(plans) > MOST_NAMED:
        lost.append("The weakest relationships: among many columns, a model uses the strongest.")
    if not design.groups:
        lost.append("Clustering in schools or other groups. None was modelled.")
    elif design.design == Design.FULL:
        lost.append("Anything about a real group. The groups are new.")
    for name, plan in plans.items():
        if spec.column(name).predictors is not None and plan.method:
            lost.append(f"Direct relationships of {plain(name)} with columns not listed for it.")
    if any(plan.missing == Missing.IMPUTE for plan in plans.values()):
        lost.append("Who had missing values, in the imputed columns.")
    return lost


def _by_method(plans: Mapping[str, ColumnPlan]) -> dict[MethodName, str]:
    names: dict[MethodName, list[str]] = {}
    for name, plan in plans.items():
        if plan.method:
            names.setdefault(plan.method, []).append(name)
    if len(names) == 1:
        return dict.fromkeys(names, "every synthesised column")
    return {method: listing(columns) for method, columns in names.items()}


def _method(plan: ColumnPlan) -> str:
    return _METHODS[plan.method][0] if plan.method else ""


def _empty_cells(plan: ColumnPlan) -> str:
    return {Missing.IMPUTE: "imputed", Missing.SYNTHESISE: "synthesised", None: ""}[plan.missing]


def _inputs(plan: ColumnPlan, plans: Mapping[str, ColumnPlan], order: list[str]) -> str:
    used = plan.sources or plan.predictors
    named = [name for name in used if name in plans]
    if not plan.sources and len(used) > 2 and [*used, plan.name] == order[: len(used) + 1]:
        return "all earlier columns"
    if len(named) > MOST_NAMED:
        named[MOST_NAMED - 1 :] = [f"{len(named) - MOST_NAMED + 1} other columns"]
    if any(name not in plans for name in used):
        named.append("information that is not released")
    return listing(named) if named else ""


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
