"""The agency's side of privacy: ledgers, what researchers asked, and the preview of epsilon."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from synthweb.engine.errors import InputError
from synthweb.engine.privacy.preview import PreviewRequest, PreviewScores

from .. import permissions
from ..actions import ledger as actions
from ..actions import queries
from ..charts import Chart, Series, lines
from ..forms.privacy import AllowanceForm, BudgetForm, PreviewForm
from ..models import Budget, Population, Query, Release, Spend
from ..naming import SPELLINGS
from .loading import actor, load_project, load_release
from .pages import audit_view, cleaned, paginate, posted


@require_safe
def ledgers(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project(request, pk)
    rows = [(each, actions.population_balance(each)) for each in project.populations.all()]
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


@require_safe
def activity(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The analyses that failed verification come first."""
    release = _release(request, pk)
    audit_view(request, release.project, release)

    def checks(verdict: str) -> Count:
        return Count("checks", filter=Q(checks__verdict=verdict), distinct=True)

    asked = release.queries.filter(kind=Query.Kind.ANALYSIS).annotate(
        people=Count("askers", distinct=True),
        contradicted=checks("contradicted"),
        inconclusive=checks("inconclusive"),
        supported=checks("supported"),
    )
    awaited = release.queries.filter(review=Query.Review.AWAITED).select_related("analysis", "job")
    context = {
        "project": release.project,
        "release": release,
        "page": paginate(request, asked.order_by("-contradicted", "-people", "-created_at")),
        "awaited": [query for query in awaited if query.status == "awaiting review"],
        "feedback": paginate(request, release.feedback.select_related("author"), 10, "feedback"),
    }
    return render(request, "privacy/activity.html", context)


@require_POST
def review(request: HttpRequest, pk: UUID) -> HttpResponse:
    query, approved = get_object_or_404(Query, pk=pk), request.POST.get("decision") == "approve"
    queries.review_check(actor=actor(request), query=query, approved=approved)
    messages.success(request, f"The answer is {'released' if approved else 'withheld'}.")
    return redirect("release_activity", query.release_id)


def new_preview(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_release(request, pk, steward=True)
    form = PreviewForm(posted(request), queries.codebook_of(release))
    if form.is_valid():
        try:
            asked = form.request()
        except InputError as error:
            form.add_error(None, str(error).splitlines())
        else:
            return redirect(
                queries.ask_preview(actor=actor(request), release=release, request=asked)
            )
    context = {"project": release.project, "release": release, "form": form}
    return render(request, "privacy/preview.html", context)


@require_safe
def preview(request: HttpRequest, pk: UUID) -> HttpResponse:
    query = get_object_or_404(Query, pk=pk, kind=Query.Kind.PREVIEW)
    release, asked, scores = _release(request, query.release_id), query.asked, query.answer
    context = {"project": release.project, "release": release, "query": query}
    if isinstance(asked, PreviewRequest) and isinstance(scores, PreviewScores):
        return render(request, "privacy/preview.html", context | {"chart": _chart(asked, scores)})
    return render(request, "privacy/preview.html", context)


def _chart(asked: PreviewRequest, scores: PreviewScores) -> Chart:
    count = len(asked.epsilons)
    return lines(
        "How well two-way tables are kept",
        [f"{epsilon:g}" for epsilon in asked.epsilons],
        [
            Series(SPELLINGS.get(asked.method, asked.method.capitalize()), scores.scores),
            Series("A second sample", [scores.second_sample] * count),
            Series("No relationships kept", [scores.independent] * count),
        ],
        label="Epsilon",
        value="K-marginal score, out of 1,000",
        fmt=".0f",
    )


def _population(request: HttpRequest, pk: UUID, *, steward: bool) -> Population:
    population = get_object_or_404(Population.objects.select_related("project"), pk=pk)
    load_project(request, population.project_id, steward=steward)
    return population


def _release(request: HttpRequest, pk: UUID) -> Release:
    release = load_release(request, pk)
    permissions.check_staff(actor(request), release.project)
    return release
