"""Every page needs sign-in, recent activity and, where it is required, a second factor."""

import time
from collections.abc import Callable
from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRefresh

from ..middleware import Handler

LAST_ACTIVE = "last_active"
# Noting activity at most this often saves a write to the session on most pages.
NOTE_EVERY_SECONDS = 10
OPEN_BEFORE_MFA = ("mfa_activate_totp", "account_reauthenticate", "account_logout")


def sign_out_when_idle(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        now = time.time()
        if now - request.session.get(LAST_ACTIVE, now) > settings.IDLE_SECONDS:
            auth.logout(request)
            messages.warning(request, "You were signed out after a while without activity.")
        response = get_response(request)
        # A page that polls by itself must not keep an unattended screen signed in.
        active = request.user.is_authenticated and "X-Polling" not in request.headers
        if active and now - request.session.get(LAST_ACTIVE, 0) > NOTE_EVERY_SECONDS:
            request.session[LAST_ACTIVE] = time.time()
        return response

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    def process_view(
        self, request: HttpRequest, view_func: Callable[..., Any], view_args: Any, view_kwargs: Any
    ) -> HttpResponseBase | None:
        response = super().process_view(request, view_func, view_args, view_kwargs)
        if response is None and _must_set_up_mfa(request):
            response = redirect("mfa_activate_totp")
        if response and "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return response


def _must_set_up_mfa(request: HttpRequest) -> bool:
    return (
        settings.REQUIRE_MFA
        and request.user.is_authenticated
        and getattr(request.resolver_match, "url_name", "") not in OPEN_BEFORE_MFA
        and not is_mfa_enabled(request.user)
    )
