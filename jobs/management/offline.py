"""The base of the commands that work on files alone (`synthweb.command.OFFLINE_COMMANDS`)."""

from typing import Any

from django.core.management.base import BaseCommand, CommandError

from synthweb.engine.errors import InputError


class OfflineCommand(BaseCommand):
    """Runs without settings. Bad input ends it with its message and status 1."""

    requires_system_checks = ()
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from None
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            raise CommandError(f"{place}{error.strerror or type(error).__name__}.") from None
