import logging
from typing import Any

from allauth.account.views import LoginView, PasswordResetView
from allauth.socialaccount.providers.openid_connect import views as openid_connect
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from requests import RequestException

from .models import User

log = logging.getLogger("synthweb.accounts")


class SignIn(LoginView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | {
            "single_sign_on": settings.OIDC_ISSUER and settings.OIDC_NAME,
            "is_new": not User.objects.exists(),
        }


class ResetPassword(PasswordResetView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | {"sends_email": bool(settings.EMAIL_URL)}


@login_not_required
def begin_single_sign_on(request: HttpRequest, provider_id: str) -> HttpResponse:
    try:
        return openid_connect.login(request, provider_id)
    except RequestException:
        log.exception("the sign-in provider does not answer")
        return render(request, "socialaccount/authentication_error.html", status=502)
