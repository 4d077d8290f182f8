"""Accounts: what their owners and the administrators may change."""

from allauth.mfa.models import Authenticator
from django.db import transaction

from synthweb.accounts.models import User

from .. import permissions
from ..states import Refused
from . import audit, invitations


@transaction.atomic
def update_profile(*, actor: User, name: str, wants_email: bool) -> None:
    User.objects.filter(pk=actor.pk).update(name=name, wants_email=wants_email)
    audit.record(actor, "account.changed", subject=actor, name=name, wants_email=wants_email)


@transaction.atomic
def add_administrator(*, actor: User, email: str) -> invitations.Link | None:
    permissions.check_administrator(actor)
    user, link = invitations.find_or_invite(actor=actor, email=email)
    set_standing(actor=actor, user=user, is_administrator=True)
    return link


@transaction.atomic
def set_standing(*, actor: User, user: User, **standing: bool) -> None:
    """Change `is_active` or `is_administrator`. Records name people, so nobody is deleted."""
    # Locked, so that two administrators who remove each other at once leave one.
    administrators = User.objects.filter(is_administrator=True, is_active=True).order_by("pk")
    list(administrators.select_for_update(no_key=True))
    permissions.check_administrator(User.objects.get(pk=actor.pk))
    if user == actor and not all(standing.values()):
        raise Refused("Only another administrator can do this to your account.")
    User.objects.filter(pk=user.pk).update(**standing)
    audit.record(actor, "account.standing_changed", None, user, email=user.email, **standing)


@transaction.atomic
def remove_authenticator(*, actor: User | None, user: User) -> None:
    """For someone who has lost their phone and their recovery codes. No actor is the operator."""
    if actor:
        permissions.check_administrator(actor)
        if actor == user:
            raise Refused("Change your own authenticator on your account page.")
    Authenticator.objects.filter(user=user).delete()
    audit.record(actor, "account.authenticator_removed", subject=user, email=user.email)
