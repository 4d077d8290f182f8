from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from synthweb.accounts.models import User

from ...actions import audit, keys
from ...backup import BadBackup, restore
from ...models import AuditEvent
from .. import startup
from ..online import InstanceCommand


class Command(InstanceCommand):
    help = "Fill an empty instance from a backup. Nothing may be serving it meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--key-file",
            type=Path,
            help="the encryption.key that the backup was made under, if this instance has another",
        )

    def handle(self, *, file: Path, key_file: Path | None, **options: Any) -> None:
        startup.check_services("database", "storage")
        startup.prepare()
        if User.objects.exists() or AuditEvent.objects.exists():
            raise CommandError(
                "This instance is in use, so nothing was restored. Point SYNTHWEB_DATA_DIR, and "
                "DATABASE_URL if you use it, at an empty one."
            )
        try:
            if key_file:
                settings.ENCRYPTION_KEYS += key_file.read_text(errors="replace").split()
            with file.open("rb") as stream:
                contents = restore(stream)
        except BadBackup as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            raise CommandError(f"{error.filename or 'Storage'}: {error.strerror}.") from None
        startup.prepare()
        keys.rotate_keys()
        audit.record(None, "instance.restored", files=contents.files)
        self.stdout.write(f"Restored the database and {contents.files:,} files, and checked them.")
        if contents.missing:
            self.stderr.write(f"{len(contents.missing):,} files were missing when it was made.")
