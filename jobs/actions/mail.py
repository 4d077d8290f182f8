"""Email, when an operator has set it up. A message is a sentence and a link, and never data."""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.core.mail import send_mass_mail
from django.db import transaction

from synthweb.accounts.models import User

log = logging.getLogger("synthweb.mail")


def notify(users: Iterable[User], subject: str, path: str) -> None:
    """Tell those who want email, once the transaction has committed."""
    addresses = [user.email for user in users if user.is_active and user.wants_email]
    transaction.on_commit(lambda: send(addresses, subject, path))


def send(addresses: Iterable[str], subject: str, path: str) -> bool:
    """Whether it went. A mail server that is down must not undo what the message is about."""
    if not settings.EMAIL_URL:
        return False
    subject = " ".join(subject.split())
    body = f"{subject}\n\n{settings.PUBLIC_URL}{path}\n"
    try:
        send_mass_mail([(f"[synthweb] {subject}", body, None, [to]) for to in addresses])
    except OSError:
        log.exception("the mail server took no message")
        return False
    return True
