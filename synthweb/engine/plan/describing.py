"""The plan in a steward's words."""

import math
from typing import Literal

import numpy as np

from ..methods.allowed import FREE
from ..profile import Profile
from ..spec import Design, Missing, Role, Spec
from .constraints import Formula, allowed_levels
from .draft import Draft
from .plan import Plan
from .roles import hides_groups
from .structure.group_level import is_grade
from .summary import ColumnPlan, DesignRecord, Finding, PlanSummary, Treatment
from .variables import BLANK_LEVEL, MISSING, Variable


def describe(plan: Plan, draft: Draft, profile: Profile, roles: dict[str, Role]) -> PlanSummary:
    _note_identifiers(plan, draft, profile, roles)
    _note_groups(plan, draft)
    columns = tuple(_column(plan, draft, name, roles.get(name)) for name in profile.names)
    constant = (
        Finding(
            kind="constant in group",
            columns=(variable.name,),
            text=f"{variable.name} is the same throughout a {plan.groups[-1 - variable.depth]}.",
        )
        for variable in plan.variables
        if variable.depth is not None
    )
    return PlanSummary(
        design=design_record(draft.spec, plan, draft.frame.rows, columns),
        minimum_size=draft.minimum,
        columns=columns,
        unchanged=tuple(_unchanged(plan, draft, columns)),
        findings=(*(constraint.finding for constraint in plan.constraints), *constant),
        events=tuple(draft.events),
    )


def design_record(
    spec: Spec, plan: Plan, rows: int, columns: tuple[ColumnPlan, ...]
) -> DesignRecord:
    imputed = any(column.missing is Missing.IMPUTE for column in columns)
    imputations, syntheses = spec.file_counts
    rules: dict[tuple[bool, bool], Literal["nested", "rubin", "partial", "simple"]] = {
        (True, True): "nested",
        (True, False): "rubin",
        (False, True): "partial",
        (False, False): "simple",
    }
    return DesignRecord(
        design=spec.design,
        rule="single" if spec.changes_keys_only else rules[imputations > 1, syntheses > 1],
        imputations=imputations,
        syntheses=syntheses,
        size_ratio=(spec.rows or rows) / rows if spec.design is Design.FULL else 1,
        inflation=_inflation(plan, rows) if spec.changes_keys_only else 1,
        id=plan.id,
        groups=plan.groups,
        weight=spec.weight,
        survey_strata=spec.survey_strata,
        survey_cluster=spec.survey_cluster,
        public_use=spec.changes_keys_only and bool(spec.selective.public_use),
        time=spec.panel.time,
        by=spec.panel.by,
        synthesiser=spec.panel.synthesiser if spec.panel.time else None,
        imputed_once=imputed and imputations == 1 and not spec.changes_keys_only,
    )


def _inflation(plan: Plan, rows: int) -> float:
    """Redrawing a share of the records adds about that share to a variance. It is rounded up to a
    tenth, so that the package does not tell how few were selected."""
    redrawn = max((variable.redrawn or 0 for variable in plan.variables), default=0)
    return (10 + math.ceil(10 * redrawn / rows)) / 10


def _column(plan: Plan, draft: Draft, name: str, role: Role | None) -> ColumnPlan:
    if name not in draft.variables:
        treatments = {None: Treatment.GROUP, Role.KEEP: Treatment.KEPT}
        treatment = (
            Treatment.FRESH_ID if name == plan.id else treatments.get(role, Treatment.DROPPED)
        )
        return ColumnPlan(name=name, treatment=treatment)
    spec, variable = draft.spec, draft.variables[name]
    if role is Role.AUXILIARY:
        return ColumnPlan(name=name, treatment=Treatment.AUXILIARY)
    if variable.redrawn == 0 or (role is Role.KEEP and not spec.changes_keys_only):
        return ColumnPlan(name=name, treatment=Treatment.KEPT)
    missing = None
    if (draft.frame.states[name] == MISSING).any():
        missing = Missing.IMPUTE
    elif BLANK_LEVEL in variable.levels:
        missing = Missing.SYNTHESISE
    sources = _sources(plan, draft, variable)
    if sources is not None:
        released = tuple(source for source in sources if source in plan.released)
        return ColumnPlan(name=name, treatment=Treatment.DERIVED, missing=missing, sources=released)
    treatment = Treatment.SYNTHESISED if variable.depth is None else Treatment.GROUP_LEVEL
    asked = spec.column(name).predictors
    return ColumnPlan(
        name=name,
        treatment=Treatment.WEIGHT if name == spec.weight else treatment,
        method=spec.column(name).method or spec.method,
        missing=missing,
        predictors=tuple(
            other
            for other in plan.before(variable)
            if other in plan.released and (asked is None or other in asked)
        ),
    )


def _sources(plan: Plan, draft: Draft, variable: Variable) -> tuple[str, ...] | None:
    """What a column follows from, or None if it is modelled."""
    if variable.sources or any(
        isinstance(each, Formula) and each.column == variable.name for each in plan.constraints
    ):
        return variable.sources
    earlier = plan.before(variable)
    for constraint in plan.constraints:
        finer, *coarser = constraint.finding.columns
        if constraint.finding.kind == "recode" and coarser == [variable.name] and finer in earlier:
            allowed = allowed_levels([constraint], draft.frame, variable)
            if (allowed.forced() != FREE)[draft.frame.states[finer] != MISSING].all():
                return (finer,)
    return None


def _unchanged(plan: Plan, draft: Draft, columns: tuple[ColumnPlan, ...]) -> list[str]:
    spec, lines = draft.spec, []
    if spec.design is not Design.FULL:
        lines.append(f"The number of rows: {draft.frame.rows:,}.")
        for depth, name in reversed(list(enumerate(reversed(plan.groups)))):
            sizes = draft.people_in(draft.frame.groups.above(depth))
            hidden = hides_groups(spec) or name not in spec.groups
            lines.append(
                f"The size of each {name}, {'under a pseudonym' if hidden else 'with its code'}: "
                f"{len(sizes):,} in all, of which {(sizes < draft.minimum).sum():,} have fewer "
                f"than {draft.minimum} people."
            )
    for column in columns:
        variable = draft.variables.get(column.name)
        redrawn = variable.redrawn if variable else 0
        if column.name in plan.released and redrawn:
            lines.append(f"{column.name}, for all but {redrawn:,} people.")
        elif column.treatment is Treatment.KEPT:
            lines.append(f"{column.name}, for everyone.")
    for constraint in plan.constraints:
        if constraint.finding.kind == "span":
            name = constraint.finding.columns[0]
            smaller = (
                "; for a smaller one, only which usual span covers it" if is_grade(name) else ""
            )
            lines.append(
                f"Which values of {name} each {plan.groups[-1]} of {draft.minimum} or more "
                f"has{smaller}."
            )
    lines.append(
        f"Column names, and the levels and numbers that at least {draft.minimum} people share, "
        "with how many share each statewide."
    )
    return lines


def _note_identifiers(plan: Plan, draft: Draft, profile: Profile, roles: dict[str, Role]) -> None:
    for name, role in roles.items():
        if role is Role.DROP and not draft.spec.column(name).role:
            reason = profile.column(name).reason or "It would name the hidden groups."
            draft.note("dropped", name, f"Dropped. {reason}")
    if plan.id and draft.person is None:
        column = profile.column(plan.id)
        if column.distinct < profile.rows - column.missing:
            text = "It repeats. Each row is treated as a separate person and gets its own fresh id."
            draft.note("repeated id", plan.id, text)


def _note_groups(plan: Plan, draft: Draft) -> None:
    if not plan.groups:
        return
    groups, innermost = draft.frame.groups, plan.groups[-1]
    for name in plan.groups:
        if blanks := int(draft.table[name].blank.sum()):
            text = f"{blanks:,} rows have no code. They form a group of their own and stay blank."
            draft.note("blank group", name, text)
    if small := int((draft.people_in(groups) < draft.minimum).sum()):
        text = (
            f"{small:,} of {groups.count:,} have fewer than {draft.minimum} people. Their "
            "synthetic people are drawn without their own data, so they resemble the level above."
        )
        draft.note("small groups", innermost, text)
    for name, states in draft.frame.states.items():
        unseen = (groups.sizes >= draft.minimum) & (groups.sums(states != MISSING) == 0)
        if count := np.count_nonzero(unseen):
            text = (
                f"Nobody has a value in {count:,} of the groups in “{innermost}”. "
                "Theirs come from the other columns."
            )
            draft.note("unobserved groups", name, text)
