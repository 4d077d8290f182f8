from typing import Any

from cryptography.fernet import InvalidToken
from django.core.management.base import CommandError

from ...actions import keys
from .. import startup
from ..online import InstanceCommand


class Command(InstanceCommand):
    help = "Encrypt everything again under the first of SYNTHWEB_ENCRYPTION_KEYS."

    def handle(self, **options: Any) -> None:
        startup.check_ready()
        try:
            rows = keys.rotate_keys()
        except InvalidToken:
            raise CommandError(startup.WRONG_KEY) from None
        self.stdout.write(
            f"{rows:,} rows are under the first key. The others are now needed only for backups "
            "that were made under them."
        )
