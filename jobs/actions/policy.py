"""Changing the agency's disclosure policy."""

from django.db import IntegrityError, transaction

from synthweb.accounts.models import User
from synthweb.engine.spec.evidence import Policy

from .. import permissions
from ..models import PolicyVersion
from ..states import Refused
from . import audit

CHANGED_MEANWHILE = "The policy changed after you opened this page. Look at it again."


@transaction.atomic
def save_policy(*, actor: User, policy: Policy, reason: str, replaces: int) -> PolicyVersion:
    """`replaces` is the number of the version that was on the administrator's page."""
    permissions.check_administrator(actor)
    if replaces != PolicyVersion.objects.in_force().number:
        raise Refused(CHANGED_MEANWHILE)
    try:
        version = PolicyVersion.objects.create(
            number=replaces + 1,
            stored_policy=policy.model_dump(mode="json"),
            reason=reason,
            saved_by=actor,
        )
    except IntegrityError:
        raise Refused(CHANGED_MEANWHILE) from None
    audit.record(actor, "policy.saved", None, version)
    return version
