"""A researcher's API tokens, and their feedback on a release."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from synthweb.accounts.models import User

from .. import permissions
from ..models import ApiToken, Release
from ..states import Refused
from . import audit
from .mail import notify

MOST_TOKENS = 10
MOST_FEEDBACK_A_DAY = 20


@transaction.atomic
def issue_token(*, actor: User, name: str) -> str:
    """The token itself, which can never be shown again."""
    if actor.api_tokens.count() >= MOST_TOKENS:
        raise Refused(f"You have {MOST_TOKENS} tokens already. Revoke one first.")
    token, secret = ApiToken.issue(actor, name)
    audit.record(actor, "token.issued", subject=token)
    return secret


@transaction.atomic
def revoke_token(*, actor: User, token: ApiToken) -> None:
    if token.user_id != actor.pk:
        raise PermissionDenied("This token is not yours.")
    ApiToken.objects.filter(pk=token.pk).delete()
    audit.record(actor, "token.revoked", subject=token)


@transaction.atomic
def send_feedback(*, actor: User, release: Release, text: str) -> None:
    permissions.check_can_use_release(actor, release)
    today = release.feedback.filter(author=actor, created_at__gt=timezone.now() - timedelta(days=1))
    if today.count() >= MOST_FEEDBACK_A_DAY:
        raise Refused(f"You can send {MOST_FEEDBACK_A_DAY} messages a day about a release.")
    release.feedback.create(author=actor, text=text)
    audit.record(actor, "feedback.sent", release.project, release)
    page = reverse("release_activity", args=[release.pk])
    notify(permissions.stewards_of(release.project), "A researcher has sent feedback", page)
