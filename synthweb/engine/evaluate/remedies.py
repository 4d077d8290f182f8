"""What to change when a check goes badly, as a spec that is ready to run."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..plan.summary import PlanSummary, Treatment
from ..spec import MethodName, Role, Spec
from ..spec.evidence import Policy
from ..spec.panel import Synthesiser
from ..wording import listed
from .catalogue import RISK
from .checks import Check, Status
from .report import Report
from .risk.figures import NEGLIGIBLE

LARGE_LEAF = 50
RARE_SHARE = 0.05
FEW_FILES = (2, 2)
POOLED = "Other (pooled)"


@dataclass(frozen=True)
class Remedy:
    """`effect` says why it helps and what it costs."""

    title: str
    effect: str
    spec: Spec


@dataclass(frozen=True)
class Case:
    """A finished run, and the policy that it must meet."""

    spec: Spec
    summary: PlanSummary
    report: Report
    policy: Policy

    def remedies(self, check: Check) -> list[Remedy]:
        """The likeliest to work come first."""
        if check.status is Status.PASS:
            return []
        offers = (_control,) if check.status is Status.NOT_RUN else OFFERS.get(check.name, ())
        if self.spec.panel.time and check.status is not Status.NOT_RUN:
            offers = (_default_synthesiser, *offers)
        if self.spec.privacy and check.status is not Status.NOT_RUN:
            offers = (_other_budget, *(offer for offer in offers if offer is _drop))
        found = (remedy for offer in offers for remedy in offer(self, check))
        return [remedy for remedy in found if remedy.spec != self.spec]

    def changed(self, **settings: Any) -> Spec:
        return self.spec.model_copy(update=settings)

    def with_columns(self, changes: dict[str, dict[str, Any]]) -> Spec:
        columns = {name: self.spec.column(name).model_copy(update=c) for name, c in changes.items()}
        return self.changed(columns=self.spec.columns | columns)

    def with_evidence(self, **settings: Any) -> Spec:
        return self.changed(evidence=self.spec.evidence.model_copy(update=settings))

    def blamed(self, check: Check) -> list[str]:
        """The check's own columns, or else all of them. A derived one follows its source."""
        names = self.summary.named(Treatment.SYNTHESISED, Treatment.KEPT)
        sources = [s for c in self.summary.columns if c.name in check.columns for s in c.sources]
        return [name for name in names if name in (*check.columns, *sources) or not check.columns]


Offer = Callable[[Case, Check], Iterator[Remedy]]


def _control(case: Case, check: Check) -> Iterator[Remedy]:
    effect = "The checks then have people who were held out to compare with. The run takes longer."
    yield Remedy("Run the control", effect, case.with_evidence(control=True))


def _other_budget(case: Case, check: Check) -> Iterator[Remedy]:
    from ..privacy.remedies import private_remedies

    return (Remedy(*each) for each in private_remedies(case.spec, is_risk=check.name in RISK))


def _default_method(case: Case, check: Check) -> Iterator[Remedy]:
    own = {name: {"method": None} for name, column in case.spec.columns.items() if column.method}
    spec = case.with_columns(own).model_copy(update={"method": MethodName.MULTILEVEL})
    effect = "It keeps the differences between groups without using a small group's own data."
    yield Remedy("Use the multilevel method", effect, spec)


def _default_synthesiser(case: Case, check: Check) -> Iterator[Remedy]:
    panel = case.spec.panel.model_copy(update={"synthesiser": Synthesiser.WIDE})
    effect = "Each wave is drawn from a person's synthetic past, and no real person's mean is used."
    yield Remedy("Use the WIDE synthesiser", effect, case.changed(panel=panel))


def _minimum_size(case: Case, check: Check) -> Iterator[Remedy]:
    size = max(2 * case.spec.minimum_size, case.policy.small_group)
    if size <= case.report.rows / 10:
        effect = "Smaller groups are drawn without their own data, and lose their own averages."
        yield Remedy(f"Raise the minimum size to {size}", effect, case.changed(minimum_size=size))


def _smaller_minimum(case: Case, check: Check) -> Iterator[Remedy]:
    if (size := case.policy.small_group) < case.spec.minimum_size:
        effect = "More groups and levels keep their own figures, and the policy is still met."
        yield Remedy(f"Lower the minimum size to {size}", effect, case.changed(minimum_size=size))


def _larger_leaves(case: Case, check: Check) -> Iterator[Remedy]:
    spec = case.spec
    methods = {spec.method, *(column.method for column in spec.columns.values())}
    if spec.leaf_size or methods - {MethodName.MULTILEVEL, MethodName.PARAMETRIC, None}:
        size = max(2 * (spec.leaf_size or 0), LARGE_LEAF)
        effect = "Each value is drawn from among more people. Fine patterns are smoothed away."
        yield Remedy(f"Use leaves of {size} records", effect, case.changed(leaf_size=size))


def _coarsen(case: Case, check: Check) -> Iterator[Remedy]:
    utility, blamed = case.report.utility, case.blamed(check)
    already_coarse = {odds.column for odds in utility.odds}
    steps = {
        figure.column: _round_number(max(figure.real_sd / 4, 2 * (before or 0)))
        for figure in utility.moments
        if figure.by is None and figure.real_sd and figure.column in blamed
        for before in [case.spec.column(figure.column).round_to]
        if figure.column not in already_coarse
    }
    if steps:
        (name, step), *others = steps.items()
        title = "Round the numbers" if others else f"Round “{name}” to the nearest {step:g}"
        effect = "Steps of about a quarter of an SD hide exact values, and keep the averages."
        yield Remedy(
            title, effect, case.with_columns({n: {"round_to": s} for n, s in steps.items()})
        )


def _round_number(near: float) -> float:
    power = math.floor(math.log10(near))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return min(steps, key=lambda step: abs(math.log(step / near)))


def _pool_levels(case: Case, check: Check) -> Iterator[Remedy]:
    utility, changes = case.report.utility, {}
    categories = {figure.column for figure in utility.distributions if not figure.numeric}
    names = [n for n in case.blamed(check) if check.columns or n in case.report.risk.keys]
    for name in (name for name in names if name in categories):
        levels = [o for o in utility.odds if o.column == name and o.rows and o.level != "(blank)"]
        rare = [odds.level for odds in levels if odds.rows < RARE_SHARE * case.report.rows]
        if 2 <= len(rare) < len(levels):
            merged = dict(case.spec.column(name).merge_levels)
            parts = [part for level in rare for part in merged.pop(level, (level,))]
            changes[name] = {"merge_levels": merged | {POOLED: (*merged.get(POOLED, ()), *parts)}}
    if changes:
        effect = f"Levels held by under {RARE_SHARE:.0%} become one, and can no longer be compared."
        yield Remedy(
            f"Pool rare levels of {listed(list(changes))}", effect, case.with_columns(changes)
        )


def _merge_groups(case: Case, check: Check) -> Iterator[Remedy]:
    if case.summary.design.groups:
        effect = "Groups below the minimum size lose their own codes, so they cannot be looked up."
        yield Remedy("Merge the small groups", effect, case.changed(merge_small_groups=True))


def _synthesise_kept(case: Case, check: Check) -> Iterator[Remedy]:
    kept = [name for name, column in case.spec.columns.items() if column.role is Role.KEEP]
    if names := [name for name in kept if name in check.columns] or kept:
        spec = case.with_columns({name: {"role": Role.SYNTHESISE} for name in names})
        yield Remedy(f"Synthesise {listed(names)}", "Real values no longer mark out a row.", spec)


def _subsample(case: Case, check: Check) -> Iterator[Remedy]:
    share = case.spec.subsample / 2
    effect = "An intruder cannot be sure that anyone was included. Estimates are less precise."
    yield Remedy(f"Use a {share:.0%} subsample", effect, case.changed(subsample=share))


def _fewer_files(case: Case, check: Check) -> Iterator[Remedy]:
    imputations, syntheses = map(min, case.spec.file_counts, FEW_FILES)
    if (imputations, syntheses) != case.spec.file_counts:
        spec = case.changed(imputations=imputations, syntheses=syntheses)
        effect = "There is less to average and vote over. Researchers' intervals are wider."
        yield Remedy(f"Release {imputations * syntheses} files", effect, spec)


def _delete_matches(case: Case, check: Check) -> Iterator[Remedy]:
    at_risk = case.report.risk.at_risk
    if case.spec.evidence.delete_matches:
        effect = "Where chance makes matches, the gaps that they leave give people away."
        yield Remedy("Stop deleting matched rows", effect, case.with_evidence(delete_matches=False))
    elif case.spec.panel.time:
        return
    elif at_risk and at_risk.exact_expected is not None and at_risk.exact_expected < NEGLIGIBLE:
        effect = "Chance would make almost none, so their absence reveals nothing."
        yield Remedy("Delete the matched rows", effect, case.with_evidence(delete_matches=True))


def _drop(case: Case, check: Check) -> Iterator[Remedy]:
    name = next(iter(check.columns), "")
    if name not in case.summary.named(Treatment.SYNTHESISED, Treatment.KEPT, Treatment.DERIVED):
        return
    evidence = case.spec.evidence
    lists: dict[str, Any] = {
        setting: names and tuple(other for other in names if other != name)
        for setting in ("strata", "keys", "sensitive")
        for names in [getattr(evidence, setting)]
    }
    lists["analyses"] = evidence.analyses and tuple(
        analysis for analysis in evidence.analyses if name not in analysis.columns
    )
    spec = case.with_columns({name: {"role": Role.DROP}})
    spec = spec.model_copy(update={"evidence": evidence.model_copy(update=lists)})
    yield Remedy(f"Leave out “{name}”", "Researchers will not have this column.", spec)


def _within(case: Case, check: Check) -> Iterator[Remedy]:
    if case.spec.panel.time:
        return
    if len(check.columns) == 2 and (by := check.columns[1]) not in case.spec.within:
        effect = "Each subgroup that is large enough gets its own models."
        spec = case.changed(within=(*case.spec.within, by))
        yield Remedy(f"Synthesise within “{by}”", effect, spec)


def _first(case: Case, check: Check) -> Iterator[Remedy]:
    synthesised = case.summary.named(Treatment.SYNTHESISED)
    if names := [name for name in reversed(check.columns) if name in synthesised]:
        sequence = tuple(dict.fromkeys((*names, *case.spec.visit_sequence)))
        effect = "A column that is drawn early inherits no errors from the others."
        yield Remedy(f"Draw {listed(names)} first", effect, case.changed(visit_sequence=sequence))


def _tree(case: Case, check: Check) -> Iterator[Remedy]:
    synthesised = case.summary.named(Treatment.SYNTHESISED)
    if names := [name for name in check.columns if name in synthesised]:
        spec = case.with_columns({name: {"method": MethodName.CART} for name in names})
        effect = "A tree follows irregular patterns, but loses the differences between groups."
        yield Remedy(f"Use CART for {listed(names)}", effect, spec)


_COPYING = (_larger_leaves, _default_method, _synthesise_kept, _minimum_size, _coarsen, _subsample)
_SINGLING_OUT = (_synthesise_kept, _larger_leaves, _minimum_size, _pool_levels, _subsample)
_INFERRING = (_default_method, _larger_leaves, _minimum_size, _coarsen, _pool_levels, _fewer_files)
_AVERAGING = (_minimum_size, _default_method, _merge_groups, _fewer_files, _subsample)
_DISTORTED = (_default_method, _smaller_minimum, _first, _tree, _drop)
_FLATTENED = (_default_method, _smaller_minimum, _first, _drop)

OFFERS: dict[str, tuple[Offer, ...]] = {
    "identifiers": (_drop,),
    "exact_matches": (_delete_matches, *_COPYING, _fewer_files),
    "rare_levels": (_minimum_size, _pool_levels, _drop),
    "k_anonymity": (_synthesise_kept, _coarsen, _pool_levels),
    **dict.fromkeys(("copies", "closeness", "near_matches", "membership"), _COPYING),
    **dict.fromkeys(("uniques", "match_risk"), _SINGLING_OUT),
    **dict.fromkeys(
        ("attribution", "voting", "reconstruction", "uniform_groups"), (*_INFERRING, _drop)
    ),
    **dict.fromkeys(("averaging", "differencing"), _AVERAGING),
    **dict.fromkeys(("subgroup_means", "subgroup_variances"), (_within, *_DISTORTED)),
    **dict.fromkeys(("icc", "group_means"), _FLATTENED),
    **dict.fromkeys(("trajectories", "persistence", "person_icc", "switching"), _FLATTENED),
    "fixed_traits": (_drop,),
    "own_means": (_default_method, _larger_leaves, _synthesise_kept, _fewer_files, _drop),
    "paths": (_minimum_size, _merge_groups, _subsample),
    **dict.fromkeys(("means", "variances", "levels", "correlations"), _DISTORTED),
    **dict.fromkeys(("relationships", "marginals", "propensity", "analyses", "rules"), _DISTORTED),
}
