"""The researchers' JSON API. A token opens it; a browser's session does not."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from pydantic_core import from_json

from synthweb.accounts.models import User
from synthweb.engine.errors import InputError
from synthweb.engine.privacy.queries.answers import Validated, Verified
from synthweb.engine.privacy.queries.requests import Check, Question
from synthweb.engine.spec import parse_settings

from ...actions import audit, queries, researchers
from ...actions.ledger import usable_balance
from ...forms.portal import FeedbackForm
from ...models import ApiToken, Query, Release
from ...states import Refused
from .loading import granted_releases, load_open_release, load_query

LARGEST_BODY = 2**16

Json = dict[str, Any]
View = Callable[..., HttpResponse]


def endpoint(method: str) -> Callable[[Callable[..., Json]], View]:
    """The function is given the token's owner, the URL's arguments and a POST's `body`."""

    def decorate(answer: Callable[..., Json]) -> View:
        @login_not_required
        @csrf_exempt
        @wraps(answer)
        def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
            scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
            user = ApiToken.owner_of(secret.strip()) if scheme.lower() == "bearer" else None
            if user is None:
                advice = "Send a current API token, as “Authorization: Bearer TOKEN”."
                return _errors(401, advice, {"WWW-Authenticate": "Bearer"})
            if request.method != method:
                return _errors(405, f"Use {method} here.", {"Allow": method})
            try:
                content = answer(user, **arguments, **_body(request))
            except InputError as error:
                return _errors(400, str(error))
            except PermissionDenied as error:
                audit.record(user, "access.refused", page=answer.__name__, id=arguments.get("pk"))
                return _errors(403, str(error))
            except Http404:
                return _errors(404, "There is nothing at this address.")
            except Refused as error:
                return _errors(409, str(error))
            return JsonResponse(content, status=202 if content.get("status") == "running" else 200)

        return view

    return decorate


@endpoint("GET")
def releases(user: User) -> Json:
    return {"releases": [_release(release) for release in granted_releases(user)]}


@endpoint("GET")
def release(user: User, pk: UUID) -> Json:
    found = load_open_release(user, pk)
    balance = usable_balance(found.population, user)
    return _release(found) | {
        "design": found.design,
        "columns": [asdict(field) for field in queries.codebook_of(found).values()],
        "balance": {"epsilon_left": balance.left, "rho_left": balance.left_rho},
    }


@endpoint("POST")
def analyses(user: User, pk: UUID, body: Json) -> Json:
    found, question = load_open_release(user, pk), parse_settings(Question, body)
    return _query(queries.ask_analysis(actor=user, release=found, question=question))


@endpoint("POST")
def checks(user: User, pk: UUID, body: Json) -> Json:
    analysis, check = load_query(user, pk), parse_settings(Check, body)
    return _query(queries.ask_check(actor=user, analysis=analysis, check=check))


@endpoint("GET")
def query(user: User, pk: UUID) -> Json:
    return _query(load_query(user, pk))


@endpoint("POST")
def feedback(user: User, pk: UUID, body: Json) -> Json:
    found, form = load_open_release(user, pk), FeedbackForm(body)
    if not form.is_valid():
        raise InputError(f"text: {form.errors['text'][0]}")
    researchers.send_feedback(actor=user, release=found, **form.cleaned_data)
    return {"status": "sent"}


def _body(request: HttpRequest) -> Json:
    if request.method != "POST":
        return {}
    content = request.read(LARGEST_BODY + 1)
    if len(content) > LARGEST_BODY:
        raise InputError(f"A request may be up to {LARGEST_BODY // 1024} KB.")
    try:
        # Unlike `json`, it refuses half a character, which no page could then show.
        body = from_json(content)
    except ValueError as error:
        raise InputError(f"The request is not valid JSON: {error}") from None
    if not isinstance(body, dict):
        raise InputError("The request must be a JSON object.")
    return {"body": body}


def _release(release: Release) -> Json:
    return {
        "id": release.pk,
        "url": reverse("api_release", args=[release.pk]),
        "project": release.project.name,
        "number": release.number,
        "title": release.title,
        "state": release.state,
    }


def _query(query: Query) -> Json:
    answer = query.answer
    content = {
        "id": query.pk,
        "url": reverse("api_query", args=[query.pk]),
        "status": query.status,
        "request": query.request,
        "answer": answer and answer.model_dump(mode="json"),
        "errors": query.problems,
    }
    if isinstance(query.asked, Check):
        content["formally_private"] = query.asked.is_formal
    if isinstance(answer, Verified | Validated):
        content["explanation"] = answer.explanation
    return content


def _errors(status: int, text: str, headers: dict[str, str] | None = None) -> JsonResponse:
    return JsonResponse({"errors": text.splitlines()}, status=status, headers=headers)
