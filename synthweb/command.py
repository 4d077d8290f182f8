"""The `synthweb` command, which `manage.py` also runs."""

import atexit
import gc
import os
import sys
from importlib import import_module
from pathlib import Path

# These work on files alone, so they load no settings, open no database and create no state.
OFFLINE_COMMANDS = ("evaluate", "inspect", "pool", "sample", "synthesize")
HELP = ("help", "--help", "-h", "version", "--version")
# Django's own list buries these among many that are of no use here.
USAGE = """\
Usage: {program} COMMAND. For a command's options: {program} COMMAND --help

On files alone:
  sample          write a simulated state file
  inspect         show how a file is read
  synthesize      impute, synthesise, evaluate and package a file
  evaluate        judge synthetic files that any tool made
  pool            fit a regression to a package's files, and combine the results

The web application:
  serve           run it, with its workers
  worker          run more workers, on this host or another
  backup          write the database and every stored file to one encrypted file
  restore         fill an empty instance from a backup
  rotate_keys     move everything to the first encryption key
  verify_audit    check the audit log's chain of hashes
  reset_password  print a one-time link that sets a password"""


def main() -> None:
    # Collecting the libraries' objects one by one would add half a second to every exit.
    atexit.register(gc.freeze)
    name = sys.argv[1] if len(sys.argv) > 1 else "help"
    if sys.argv[1:] in ([], ["help"], ["--help"], ["-h"]):
        print(USAGE.format(program=Path(sys.argv[0]).name))
    elif name in OFFLINE_COMMANDS:
        # Django would load another project's settings as the command ends.
        os.environ.pop("DJANGO_SETTINGS_MODULE", None)
        # The libraries make many lasting objects, which the collector would scan again and again.
        gc.set_threshold(100_000)
        import_module(f"jobs.management.commands.{name}").Command().run_from_argv(sys.argv)
    else:
        _run_with_django(name)


def _run_with_django(name: str) -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from .home import create_data_dir

    os.environ["DJANGO_SETTINGS_MODULE"] = "synthweb.settings"
    os.umask(0o077)
    try:
        if name not in HELP:
            create_data_dir()
        import_module("synthweb.settings")
    except ImproperlyConfigured as error:
        sys.exit(f"synthweb cannot start. {error}")
    execute_from_command_line(sys.argv)
