"""Run every attack."""

from collections.abc import Callable, Sequence

from ..catalogue import RISK
from ..checks import Check, not_run, nothing_to_attack, verdict_of, worst
from ..report import Risk
from ..study import Study
from .at_risk import measure_at_risk
from .attributes import measure_attributes
from .averaging import measure_averaging
from .copies import check_copies, measure_closeness
from .differencing import measure_differencing
from .excess import NEEDS_CONTROL
from .identity import check_k_anonymity, check_rare_levels, measure_match_risk, measure_uniques
from .membership import measure_membership


def measure_risk(study: Study, more: Sequence[Check], progress: Callable[[float], None]) -> Risk:
    keys = study.with_row_keys(study.evidence.keys)
    sensitive = tuple(name for name in study.among(study.evidence.sensitive) if name not in keys)
    at_risk, at_risk_checks = measure_at_risk(study)
    progress(0.2)
    distances, closeness = measure_closeness(study)
    membership = measure_membership(study)
    progress(0.55)
    uniques, unique_attacks, uniques_check = measure_uniques(study, keys)
    match_risk, match_attacks, match_check = measure_match_risk(study, keys)
    attributes = measure_attributes(study, keys, sensitive)
    progress(0.85)
    averages, averaging = measure_averaging(study)
    differences, differencing = measure_differencing(study)

    unjudged = not_run("closeness", NEEDS_CONTROL)
    if distances or not study.personal:
        unjudged = nothing_to_attack("closeness", "Nearly every real record has a twin.")
    elif membership.figures:
        unjudged = nothing_to_attack("closeness", "Kept values put those held out just as near.")
    found = [
        *more,
        check_copies(study),
        worst("closeness", [*closeness, *membership.closeness]) or unjudged,
        *at_risk_checks,
        uniques_check,
        check_k_anonymity(study),
        check_rare_levels(study),
        match_check,
        *attributes.checks,
        membership.check,
        averaging,
        differencing,
    ]
    # Where a check has two readings, by rows and by people, the clearer excess stands.
    by_name = {check.name: check for check in sorted(found, key=lambda c: c.beyond_chance or 0)}
    checks = [by_name[name].under(study.evidence.policy) for name in RISK if name in by_name]
    return Risk(
        verdict=verdict_of(checks),
        checks=checks,
        keys=keys,
        sensitive=sensitive,
        held_out=study.control.held_out.sum() if study.control else 0,
        earlier_releases=len(study.earlier),
        at_risk=at_risk,
        attacks=[*unique_attacks, *match_attacks, *attributes.attacks],
        uniques=uniques,
        match_risk=match_risk,
        attribution=attributes.attribution,
        uniform_groups=attributes.uniform_groups,
        membership=membership.figures,
        distances=distances,
        nearer_members=membership.nearer_members,
        recoveries=[*averages, *differences],
    )
