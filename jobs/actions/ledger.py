"""Reading and debiting a population's privacy ledger, and setting its limits."""

import math
from dataclasses import dataclass

from django.db import transaction
from django.db.models import QuerySet, Sum

from synthweb.accounts.models import User
from synthweb.engine.errors import Problem
from synthweb.engine.privacy.accounting import LEDGER_DELTA, epsilon_for, rho_for
from synthweb.engine.spec.privacy import Privacy

from .. import permissions
from ..models import Allowance, Budget, Dataset, Population, Project, Query, Run, Spend
from ..states import Refused
from . import audit

# Sums of floats must not refuse a request that uses exactly what is left.
ROUNDING = 1e-12


@dataclass(frozen=True)
class Balance:
    """`limit` is an epsilon. Epsilons add up to less than their sum, so `left` is no difference."""

    limit: float
    spent_rho: float

    @property
    def spent(self) -> float:
        return epsilon_for(self.spent_rho, LEDGER_DELTA)

    @property
    def left_rho(self) -> float:
        return max(rho_for(self.limit, LEDGER_DELTA) - self.spent_rho, 0)

    @property
    def left(self) -> float:
        """The largest epsilon that one more request could have, rounded down."""
        return math.floor(100 * epsilon_for(self.left_rho, LEDGER_DELTA) + 1e-6) / 100

    @property
    def checks_left(self) -> int:
        """At an epsilon of one each."""
        return int((self.left_rho + ROUNDING) / rho_for(1, LEDGER_DELTA))

    def covers(self, rho: float) -> bool:
        return rho <= self.left_rho + ROUNDING


def population_balance(population: Population) -> Balance:
    return Balance(Budget.of(population).epsilon, _total(population.spends.all()))


def population_balances(project: Project) -> dict[Population, Balance]:
    populations = project.populations.select_related("budget").annotate(rho=Sum("spends__rho"))
    return {
        each: Balance(getattr(each, "budget", Budget()).epsilon, each.rho or 0)
        for each in populations.order_by("created_at")
    }


def researcher_balance(population: Population, user: User) -> Balance:
    return researcher_balances(population, [user])[user]


def researcher_balances(population: Population, users: list[User]) -> dict[User, Balance]:
    usual = Budget.of(population).researcher_epsilon
    limits = dict(population.allowances.filter(user__in=users).values_list("user", "epsilon"))
    spends = population.spends.filter(user__in=users).exclude(kind=Spend.Kind.RUN)
    spent = dict(spends.values_list("user").annotate(total=Sum("rho")))
    return {user: Balance(limits.get(user.pk, usual), spent.get(user.pk, 0)) for user in users}


def usable_balance(population: Population, user: User) -> Balance:
    """Whichever of the two limits this person would reach first."""
    both = researcher_balance(population, user), population_balance(population)
    return min(both, key=lambda balance: balance.left_rho)


def shortfall(population: Population, rho: float) -> str:
    """Why the population's budget cannot pay, if it cannot."""
    balance = population_balance(population)
    if balance.covers(rho):
        return ""
    return (
        f"The privacy budget of “{population}” has room for an epsilon of {balance.left:g}, and "
        f"this needs {epsilon_for(rho, LEDGER_DELTA):.3g}. Ask for less, or a steward can raise "
        "the budget in the privacy ledger."
    )


@transaction.atomic
def debit(*, actor: User, dataset: Dataset, kind: str, rho: float, subject: Run | Query) -> None:
    """Call it in the transaction that queues the work. Nothing is ever refunded.

    Each population whose people went into the dataset pays in full. Their locks come after the
    dataset's.
    """
    for payer in dataset.populations():
        payer.locked()
        own = researcher_balance(payer, actor)
        if kind != Spend.Kind.RUN and not own.covers(rho):
            raise Refused(
                f"Your allowance has room for an epsilon of {own.left:g}, and this needs "
                f"{epsilon_for(rho, LEDGER_DELTA):.3g}. Ask for less, or ask the agency for more."
            )
        if kind == Spend.Kind.INFORMAL and not Budget.of(payer).allows_informal:
            raise Refused("The agency gives only formally private answers about these people.")
        if reason := shortfall(payer, rho):
            raise Refused(reason)
        payer.spends.create(
            user=actor, kind=kind, rho=rho, subject=str(subject), subject_id=subject.pk
        )


def run_problems(dataset: Dataset, privacy: Privacy | None) -> list[Problem]:
    if not privacy:
        return []
    problems = []
    if not privacy.confirmed:
        text = "Check the domain of each column, and confirm that it is public knowledge."
        problems.append(Problem(text, "privacy.confirmed"))
    for payer in dataset.populations():
        if reason := shortfall(payer, rho_for(privacy.epsilon, privacy.delta)):
            problems.append(Problem(reason, "privacy.epsilon"))
    return problems


def debit_run(*, actor: User, run: Run, privacy: Privacy | None) -> None:
    if privacy:
        rho = rho_for(privacy.epsilon, privacy.delta)
        debit(actor=actor, dataset=run.dataset, kind=Spend.Kind.RUN, rho=rho, subject=run)


@transaction.atomic
def set_budget(
    *,
    actor: User,
    population: Population,
    epsilon: float,
    researcher_epsilon: float,
    allows_informal: bool,
) -> None:
    permissions.check_steward(actor, population.project)
    limits = {
        "epsilon": epsilon,
        "researcher_epsilon": researcher_epsilon,
        "allows_informal": allows_informal,
    }
    Budget.objects.update_or_create(limits, population=population.locked())
    audit.record(actor, "budget.set", population.project, population, **limits)


@transaction.atomic
def set_allowance(*, actor: User, population: Population, user: User, epsilon: float) -> None:
    permissions.check_steward(actor, population.project)
    Allowance.objects.update_or_create(
        {"epsilon": epsilon}, population=population.locked(), user=user
    )
    audit.record(
        actor, "allowance.set", population.project, population, of=user.email, epsilon=epsilon
    )


def _total(spends: QuerySet[Spend]) -> float:
    return spends.aggregate(total=Sum("rho"))["total"] or 0
