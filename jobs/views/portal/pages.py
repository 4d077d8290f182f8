"""The portal's pages: releases, analyses, checks, feedback and tokens."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from synthweb.engine.errors import InputError
from synthweb.engine.privacy.queries.answers import Result
from synthweb.engine.privacy.queries.requests import Question

from ... import permissions
from ...actions import queries, researchers
from ...actions.ledger import usable_balance
from ...forms.portal import AnalysisForm, CheckForm, FeedbackForm, TokenForm
from ...models import Budget, Query
from ...models.token import TOKEN_DAYS
from ...states import Refused
from ..loading import actor
from ..pages import cleaned, paginate, posted
from .loading import granted_releases, load_open_release, load_query


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    page = paginate(request, granted_releases(actor(request)))
    return render(request, "portal/home.html", {"page": page})


def analyses(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = actor(request)
    release = load_open_release(user, pk)
    form = AnalysisForm(posted(request), release, queries.codebook_of(release))
    if form.is_valid():
        try:
            return redirect(
                queries.ask_analysis(actor=user, release=release, question=form.question())
            )
        except (InputError, Refused) as error:
            form.add_error(None, str(error).splitlines())
    asked = user.queries.filter(release=release, kind=Query.Kind.ANALYSIS).select_related("job")
    context = {"form": form, "page": paginate(request, asked, 15), "feedback": FeedbackForm()}
    context |= {"project": release.project, "release": release}
    return render(request, "portal/analyses.html", context)


def analysis(request: HttpRequest, pk: UUID) -> HttpResponse:
    user = actor(request)
    query, form = load_query(user, pk, kind=Query.Kind.ANALYSIS), None
    release, question, result = query.release, query.asked, query.answer
    if isinstance(question, Question) and isinstance(result, Result):
        informal = Budget.of(release.population).allows_informal
        form = CheckForm(posted(request), question, result, informal)
        if form.is_valid():
            try:
                queries.ask_check(actor=user, analysis=query, check=form.check())
                return redirect(f"{query.get_absolute_url()}#checks")
            except (InputError, Refused) as error:
                form.add_error(None, str(error).splitlines())
    checks = query.checks.select_related("job")
    if permissions.role_of(user, release.project) not in permissions.STAFF:
        checks = checks.filter(askers=user)
    context = {
        "project": release.project,
        "release": release,
        "query": query,
        "form": form,
        "checks": checks,
        "balance": usable_balance(release.population, user),
        "as_json": question.model_dump_json(indent=2, exclude_defaults=True),
    }
    return render(request, "portal/analysis.html", context)


@require_safe
def poll(request: HttpRequest, pk: UUID) -> HttpResponse:
    if load_query(actor(request), pk).status == "running":
        return HttpResponse(status=204)
    return HttpResponseClientRefresh()


@require_POST
def feedback(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_open_release(actor(request), pk)
    given = cleaned(FeedbackForm(request.POST))
    researchers.send_feedback(actor=actor(request), release=release, **given)
    messages.success(request, "Your feedback has gone to the agency.")
    return redirect("portal_release", release.pk)


def tokens(request: HttpRequest) -> HttpResponse:
    user, form, secret = actor(request), TokenForm(posted(request)), ""
    if form.is_valid():
        secret, form = researchers.issue_token(actor=user, **form.cleaned_data), TokenForm()
    context = {"form": form, "secret": secret, "tokens": user.api_tokens.all(), "days": TOKEN_DAYS}
    return render(request, "portal/tokens.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: UUID) -> HttpResponse:
    token = get_object_or_404(actor(request).api_tokens, pk=pk)
    researchers.revoke_token(actor=actor(request), token=token)
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens")
