"""What people see when a request cannot be met. No page repeats an unexpected error's text."""

import sys

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import DisallowedHost, PermissionDenied, RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRefresh

from synthweb.engine.errors import InputError

from ..actions import audit
from ..states import Refused
from ..storage.faults import explain_fault
from .loading import actor


class ExplainRefusals(MiddlewareMixin):
    """Returns someone whose action was refused to the page that they were on, with the reason."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, Refused | InputError):
            return None
        if request.method == "POST":
            back = request.headers.get("Referer", "")
            if "HX-Request" in request.headers:
                messages.error(request, str(error))
                return HttpResponseClientRefresh()
            if url_has_allowed_host_and_scheme(back, {request.get_host()}):
                messages.error(request, str(error))
                return redirect(back)
        return _page(request, 409, "That cannot be done now", str(error))


def forbidden(request: HttpRequest, exception: PermissionDenied) -> HttpResponse:
    if request.user.is_authenticated and request.resolver_match:
        route = request.resolver_match
        audit.record(
            actor(request), "access.refused", page=route.url_name, id=route.kwargs.get("pk")
        )
    return _page(request, 403, "You do not have access", str(exception))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    reason = "The address may be mistyped, or what it showed may have been destroyed."
    return _page(request, 404, "There is no such page", reason)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Nothing was changed. Go back, reload the page and try again. Cookies must be allowed."
    return _bare_page(403, "That form has expired", advice)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        limit = filesizeformat(settings.UPLOAD_LIMIT_BYTES)
        advice = (
            f"An upload may be up to {limit}. Compress the file, or ask your operator for more."
        )
        return _bare_page(413, "That is too large", advice)
    if isinstance(exception, DisallowedHost):
        advice = "Use the address that your operator gave you. They set it in SYNTHWEB_URL."
        return _bare_page(400, "synthweb does not answer to this name", advice)
    return _bare_page(400, "That request made no sense", "Go back, reload the page and try again.")


def server_error(request: HttpRequest) -> HttpResponse:
    error = sys.exception()
    if fault := error and explain_fault(error):
        return _bare_page(503, "The storage has a problem", fault)
    if isinstance(error, OperationalError | InterfaceError):
        advice = "Try again in a moment. If this goes on, ask your operator to check its disk."
        return _bare_page(503, "The database cannot be used just now", advice)
    advice = "It was no fault of yours. Try again, or tell your operator, whose log shows where."
    return _bare_page(500, "Something went wrong", advice)


def _page(request: HttpRequest, status: int, heading: str, reason: str) -> HttpResponse:
    return render(request, "error.html", {"heading": heading, "reason": reason}, status=status)


def _bare_page(status: int, heading: str, reason: str) -> HttpResponse:
    """Drawn without the request, whose session may be what cannot be read."""
    page = render_to_string("error.html", {"heading": heading, "reason": reason})
    return HttpResponse(page, status=status)
