import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from ...actions import audit
from ...backup import write_backup
from .. import startup
from ..online import InstanceCommand


class Command(InstanceCommand):
    help = "Write the database and every stored file, encrypted, to one new file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as synthweb-backup.zip")

    def handle(self, *, file: Path, **options: Any) -> None:
        if file.exists():
            raise CommandError(f"{file} exists already. Choose another name.")
        startup.check_ready()
        try:
            # Under another name until it is whole, so that half a backup is never taken for one.
            with tempfile.TemporaryDirectory(dir=file.parent, prefix=".backup-") as folder:
                draft = Path(folder, "draft")
                with draft.open("wb") as stream:
                    contents = write_backup(stream)
                    stream.flush()
                    os.fsync(stream.fileno())
                draft.rename(file)
        except OSError as error:
            raise CommandError(f"{file} could not be written: {error.strerror}.") from None
        audit.record(None, "instance.backed_up", files=contents.files)
        self.stdout.write(
            f"Wrote the database and {contents.files:,} files to {file}. The encryption key is "
            "not in it: keep a copy of that key somewhere else."
        )
        if contents.missing:
            raise CommandError(
                f"The backup lacks {len(contents.missing):,} files that the storage did not have. "
                "If a dataset was being destroyed, back up again. Otherwise check the storage."
            )
