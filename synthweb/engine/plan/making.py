"""Making the plan."""

from dataclasses import dataclass

import numpy as np

from ..profile import Profile
from ..spec import Role, Spec
from ..table import Table, TextColumn
from .coarsening import coarsen
from .describing import describe
from .draft import Draft
from .encoding import encode
from .nesting import as_category, merge_small_groups, nest, pseudonymous
from .ordering import visit_sequence
from .plan import Encoded, Plan
from .roles import resolve_groups, resolve_id, resolve_roles
from .selection import select_rare_kept, select_risky
from .structure.combinations import find_dummy_sets, find_exclusions, find_recodes
from .structure.cuts import find_cuts
from .structure.declared import declare_blanks, declare_rules, declare_sums
from .structure.formulas import find_formulas
from .structure.group_level import find_group_columns, find_spans, level_out
from .structure.inequalities import find_inequalities
from .structure.labels import find_labels
from .structure.skips import find_skips
from .summary import PlanSummary
from .variables import Frame


@dataclass(frozen=True)
class Planned:
    plan: Plan
    summary: PlanSummary
    real: Table
    encoded: Encoded


@dataclass(frozen=True)
class Started:
    """A draft whose `modelled` columns are not encoded yet. `order` gives its rows in `real`."""

    draft: Draft
    real: Table
    order: np.ndarray
    modelled: list[str]


def make_plan(spec: Spec, profile: Profile, kernel: Table, rng: np.random.Generator) -> Planned:
    """For a spec that `find_problems` accepts."""
    started, groups = start_plan(spec, profile, kernel, rng), resolve_groups(spec)
    draft = started.draft
    for name in started.modelled:
        encode(draft, name, is_code=profile.column(name).is_code)
    recodes = find_structure(draft)
    find_inequalities(draft)
    if spec.changes_keys_only:
        places = select_risky(draft, groups, recodes, rng)
    else:
        places = select_rare_kept(draft, groups)
    return finish_plan(started, profile, places)


def start_plan(spec: Spec, profile: Profile, kernel: Table, rng: np.random.Generator) -> Started:
    roles, groups, id_name = (
        resolve_roles(spec, profile),
        resolve_groups(spec),
        resolve_id(spec, profile),
    )
    labels = {
        name: named
        for name, role in roles.items()
        if role is Role.KEEP and (named := profile.column(name).names_column) in groups
    }
    modelled = [
        name for name, role in roles.items() if role is not Role.DROP and name not in labels
    ]
    used = {id_name, *groups, *labels, *modelled}
    real = _prepared(
        kernel.select(name for name in kernel.names if name in used), spec, labels, rng
    )
    real = real.with_columns(
        as_category(real[name]) for name in modelled if isinstance(real[name], TextColumn)
    )

    order, nesting = nest(real, groups, rng)
    kept = frozenset(name for name in modelled if roles[name] is Role.KEEP)
    draft = Draft(spec, real.select([*groups, *modelled]).take(order), Frame(nesting), kept)
    return Started(draft, real, order, modelled)


def finish_plan(started: Started, profile: Profile, places: np.ndarray) -> Planned:
    draft, real, order = started.draft, started.real, started.order
    roles = resolve_roles(draft.spec, profile)
    sequence = visit_sequence(draft)
    find_exclusions(draft, sequence)

    plan = Plan(
        id=resolve_id(draft.spec, profile),
        groups=resolve_groups(draft.spec),
        released=tuple(name for name in real.names if roles.get(name) is not Role.AUXILIARY),
        variables=tuple(draft.variables[name] for name in sequence),
        constraints=tuple(sorted(draft.constraints, key=lambda each: not each.finding.declared)),
    )
    # Pooling may have added a level.
    real = real.with_columns(draft.table.take(np.argsort(order)))
    summary = describe(plan, draft, profile, roles)
    return Planned(plan, summary, real, Encoded(draft.frame, order, places))


def _prepared(table: Table, spec: Spec, labels: dict[str, str], rng: np.random.Generator) -> Table:
    if spec.subsample < 1:
        rows = rng.choice(table.rows, round(spec.subsample * table.rows), replace=False)
        table = table.take(np.sort(rows))
    table = coarsen(table, spec.columns)
    groups = resolve_groups(spec)
    if spec.merge_small_groups:
        person = table[spec.id].encode()[0] if spec.id and spec.panel.time else None
        table = merge_small_groups(table, groups, labels, spec.minimum_size, person)
    if spec.pseudonymous_groups:
        table = pseudonymous(table, spec.groups, rng)
    return pseudonymous(
        table, [name for name in (spec.survey_strata, spec.survey_cluster) if name], rng
    )


def find_structure(draft: Draft) -> list[tuple[str, str]]:
    # These may still change a column's levels ...
    find_group_columns(draft)
    declare_sums(draft)
    find_formulas(draft)
    find_labels(draft)
    level_out(draft)
    declare_blanks(draft)
    skips = find_skips(draft)
    level_out(draft)
    # ... which the restrictions below index.
    declare_rules(draft)
    for skip in skips:
        draft.add(skip.restriction(draft))
    find_cuts(draft)
    find_dummy_sets(draft)
    recodes = find_recodes(draft)
    find_spans(draft)
    return recodes
