from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from synthweb.accounts.models import User

from ...actions import invitations, people
from .. import startup
from ..online import InstanceCommand


class Command(InstanceCommand):
    help = "Print a one-time link at which someone sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--remove-authenticator", action="store_true", help="for a lost phone")
        parser.add_argument("--port", type=int, default=8000, help="that `serve` was given")

    def handle(self, *, email: str, remove_authenticator: bool, port: int, **options: Any) -> None:
        startup.check_ready()
        user = User.objects.filter(email=email.strip().lower(), is_active=True).first()
        if not user:
            raise CommandError(f"No account that is turned on has the address {email}.")
        if remove_authenticator:
            people.remove_authenticator(actor=None, user=user)
        address = settings.PUBLIC_URL or f"http://127.0.0.1:{port}"
        self.stdout.write(address + invitations.issue_as_operator(user).path)
