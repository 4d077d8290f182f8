from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from ...actions import audit
from .. import startup
from ..online import InstanceCommand


class Command(InstanceCommand):
    help = "Check that no audit event has been altered or removed, and print the log's anchor."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--anchor", default="", help="an earlier anchor, which shows that it was not rewritten"
        )

    def handle(self, *, anchor: str, **options: Any) -> None:
        startup.check_ready()
        try:
            head = audit.verify(anchor)
        except audit.BrokenChain as error:
            raise CommandError(str(error)) from None
        self.stdout.write(f"All {head.sequence:,} events are whole. The anchor is {head}")
