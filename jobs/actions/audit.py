"""Writing and verifying the audit log. Details name things; they never hold a cell's value."""

import json
import logging
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.core import context
from django.db import models, transaction
from django.utils import timezone

from synthweb.accounts.models import User

from ..models import AuditEvent, AuditHead, Project
from ..models.audit import GENESIS

SYSTEM = "system"

log = logging.getLogger("synthweb.audit")


class BrokenChain(Exception):
    pass


@transaction.atomic
def record(
    actor: User | None,
    action: str,
    project: Project | None = None,
    subject: models.Model | None = None,
    **details: Any,
) -> AuditEvent:
    """Call this last in a transaction: other writers wait from here until it ends."""
    head, _ = AuditHead.objects.select_for_update().get_or_create(pk=1)
    event = AuditEvent(
        sequence=head.sequence + 1,
        time=timezone.now(),
        actor=actor.email if actor else SYSTEM,
        address=get_adapter().get_client_ip(context.request) if context.request else "",
        action=action,
        project_id=project.pk if project else None,
        subject=str(subject or ""),
        subject_id=str(subject.pk) if subject else "",
        details=json.dumps(details, default=str, ensure_ascii=False),
        previous_hash=head.hash,
    )
    event.hash = event.compute_hash()
    event.save(force_insert=True)
    head.sequence, head.hash = event.sequence, event.hash
    head.save()
    # Logs kept elsewhere can then show that the whole chain was not rewritten.
    facts = {"action": action, "anchor": str(head)}
    transaction.on_commit(lambda: log.info("audit", extra={"facts": facts}))
    return event


def verify(anchor: str = "") -> AuditHead:
    """The head of a sound chain, which passes through `anchor` (SEQUENCE:HASH) if one is given."""
    head = AuditHead.objects.first() or AuditHead()
    sequence, previous, anchored = 0, GENESIS, not anchor
    reached_head = head.sequence == 0
    for event in AuditEvent.objects.order_by("sequence").iterator():
        sequence += 1
        if event.sequence != sequence:
            raise BrokenChain(f"Event {sequence} is missing.")
        if event.previous_hash != previous or event.compute_hash() != event.hash:
            raise BrokenChain(f"Event {sequence} has been altered.")
        previous = event.hash
        anchored = anchored or anchor == f"{sequence}:{previous}"
        reached_head = reached_head or str(head) == f"{sequence}:{previous}"
    if not reached_head:
        raise BrokenChain(f"The log does not reach its last recorded event, {head.sequence}.")
    if not anchored:
        raise BrokenChain("The log does not contain the anchor, so it has been cut or rewritten.")
    return AuditHead(sequence=sequence, hash=previous)
