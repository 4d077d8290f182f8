"""Each population's ledger, and its limits."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from ... import permissions
from ...actions import ledger as actions
from ...forms.privacy import AllowanceForm, BudgetForm
from ...models import Budget, Population, Query, Spend
from ..loading import actor, load_project
from ..pages import cleaned, paginate, posted


@require_safe
def ledgers(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project(request, pk)
    rows = list(actions.population_balances(project).items())
    if len(rows) == 1:
        return redirect("ledger", rows[0][0].pk)
    return render(request, "privacy/ledgers.html", {"project": project, "rows": rows})


def ledger(request: HttpRequest, pk: UUID) -> HttpResponse:
    population = _population(request, pk, steward=request.method == "POST")
    form = BudgetForm(posted(request), initial=vars(Budget.of(population)))
    if form.is_valid():
        actions.set_budget(actor=actor(request), population=population, **form.cleaned_data)
        messages.success(request, "The limits are saved.")
        return redirect("ledger", pk)
    researchers = paginate(
        request, permissions.researchers_of(population.project).order_by("email"), 15, "people"
    )
    awaited = Count("queries", filter=Q(queries__review=Query.Review.AWAITED))
    context = {
        "project": population.project,
        "population": population,
        "balance": actions.population_balance(population),
        "informal": population.spends.filter(kind=Spend.Kind.INFORMAL).count(),
        "form": form,
        "allowance_form": AllowanceForm(None, population),
        "researchers": researchers,
        "allowances": actions.researcher_balances(population, list(researchers)).items(),
        "releases": population.releases.annotate(awaited=awaited).order_by("-number"),
        "page": paginate(request, population.spends.select_related("user")),
    }
    return render(request, "privacy/ledger.html", context)


@require_POST
def allowance(request: HttpRequest, pk: UUID) -> HttpResponse:
    population = _population(request, pk, steward=True)
    given = cleaned(AllowanceForm(request.POST, population))
    actions.set_allowance(actor=actor(request), population=population, **given)
    messages.success(request, f"The allowance of {given['user']} is saved.")
    return redirect("ledger", pk)


def _population(request: HttpRequest, pk: UUID, *, steward: bool) -> Population:
    population = get_object_or_404(Population.objects.select_related("project"), pk=pk)
    load_project(request, population.project_id, steward=steward)
    return population
