"""Audit events for what django-allauth does."""

from typing import Any

from allauth.account import signals as account
from allauth.mfa import signals as mfa
from django.contrib.auth import signals as auth
from django.dispatch import Signal, receiver

from synthweb.accounts.models import Invitation, User

from . import audit

ACTIONS = {
    auth.user_logged_in: "account.signed_in",
    auth.user_logged_out: "account.signed_out",
    account.password_changed: "account.password_changed",
    account.password_set: "account.password_changed",
    account.password_reset: "account.password_reset",
    mfa.authenticator_added: "account.authenticator_added",
    mfa.authenticator_removed: "account.authenticator_removed",
    mfa.authenticator_reset: "account.recovery_codes_renewed",
    mfa.authentication_failed: "account.code_refused",
}


@receiver(list(ACTIONS))
def record_account_event(signal: Signal, user: User | None, **details: Any) -> None:
    if user:
        audit.record(user, ACTIONS[signal], subject=user)


@receiver(auth.user_logged_in)
def retire_invitation(user: User, **details: Any) -> None:
    """Someone who arrives by single sign-on or a reset must not leave a live link behind."""
    Invitation.objects.filter(user=user).delete()


@receiver(auth.user_login_failed)
def record_failure(credentials: dict[str, Any], **details: Any) -> None:
    # What was typed is not kept: people type passwords into the wrong box.
    user = User.objects.filter(email=str(credentials.get("email", "")).lower()).first()
    audit.record(None, "account.sign_in_failed", subject=user)
