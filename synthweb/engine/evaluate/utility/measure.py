"""Take every measure of utility."""

from collections.abc import Callable, Sequence

from ..catalogue import UTILITY
from ..checks import Check, counted, verdict_of
from ..report import Utility
from ..study import Study
from .analyses import measure_analyses
from .distributions import measure_distributions
from .figures import Breach
from .groups import measure_groups, measure_subgroup_gaps
from .moments import measure_moments
from .propensity import measure_propensity
from .relationships import measure_correlations, measure_tables


def measure_utility(
    study: Study, breaches: list[Breach], more: Sequence[Check], progress: Callable[[float], None]
) -> Utility:
    """A check that does not apply, such as the ICC where there are no groups, is left out."""
    distributions, odds, levels = measure_distributions(study)
    progress(0.25)
    moments, moment_checks = measure_moments(study)
    icc, group_means, group_checks = measure_groups(study)
    progress(0.5)
    correlations, correlation_check = measure_correlations(study)
    tables = measure_tables(study)
    propensity, propensity_check = measure_propensity(study)
    progress(0.75)
    analyses, analysis_check = measure_analyses(study)

    found = [levels, *moment_checks, *group_checks, correlation_check, *tables.checks]
    found += [propensity_check, analysis_check, *more]
    if breaches:
        broken = sum(breach.synthetic for breach in breaches)
        finding = f"Synthetic rows that break a rule: {broken:,}. Rules tried: {len(breaches):,}."
        found.append(counted("rules", broken, finding))
    by_name = {check.name: check for check in found if check}
    checks = [by_name[name].under(study.evidence.policy) for name in UTILITY if name in by_name]
    return Utility(
        verdict=verdict_of(checks),
        checks=checks,
        moments=moments,
        distributions=distributions,
        odds=odds,
        icc=icc,
        group_means=group_means,
        subgroup_gaps=measure_subgroup_gaps(study),
        correlations=correlations,
        pairs=tables.pairs,
        k_marginal=tables.k_marginal,
        k_marginal_by_chance=tables.k_marginal_by_chance,
        propensity=propensity,
        analyses=analyses,
        breaches=breaches,
    )
