from typing import Any

from allauth.account.views import LoginView, PasswordResetView
from django.conf import settings

from .models import User


class SignIn(LoginView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | {
            "single_sign_on": settings.OIDC_ISSUER and settings.OIDC_NAME,
            "is_new": not User.objects.exists(),
        }


class ResetPassword(PasswordResetView):
    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(**context) | {"sends_email": bool(settings.EMAIL_URL)}
