"""What the commands that use the database make sure of before they begin."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from cryptography.fernet import InvalidToken
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from synthweb import health

from ..models import Blob, Folder
from ..storage.cipher import DamagedFile

# Holds one small file, which shows whether a host has the right key and the right storage.
SEAL = Folder(UUID(int=0), None)
WRONG_KEY = (
    "The stored data was encrypted with another key. Put that key in SYNTHWEB_ENCRYPTION_KEYS, "
    "or back in the data directory as encryption.key."
)
HINTS = {
    "database": "Check DATABASE_URL and that PostgreSQL is running, or else the disk.",
    "broker": "Check REDIS_URL, and that Redis is running.",
    "storage": "Check the disk, or SYNTHWEB_S3_BUCKET, SYNTHWEB_S3_ENDPOINT and the credentials.",
}


def default_workers() -> int:
    return min(os.cpu_count() or 1, 4)


def check_services(*services: str) -> None:
    logging.disable()
    silent = [service for service in services or HINTS if not health.answers(service)]
    logging.disable(logging.NOTSET)
    if silent:
        raise CommandError("\n".join(f"The {s} does not answer. {HINTS[s]}" for s in silent))


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def prepare() -> None:
    """Bring the database up to date, and seal a new instance. Web hosts take turns at this."""
    with _alone():
        if not is_migrated():
            call_command("migrate", verbosity=0, skip_checks=True)
        call_command("createcachetable", verbosity=0)
        if not Blob.objects.exists():
            try:
                with SEAL.write("seal") as stream:
                    stream.write(b"synthweb")
            except Exception as error:
                raise CommandError(f"No file can be stored. {HINTS['storage']}") from error


def check_same_instance() -> None:
    """The database, the encryption key and the stored files must belong together."""
    try:
        Blob.objects.last()
        with SEAL.read("seal") as stream:
            stream.read()
    except InvalidToken:
        raise CommandError(WRONG_KEY) from None
    except DamagedFile:
        raise CommandError(
            "This database's files are not in the storage. Every host needs the same "
            "SYNTHWEB_S3_BUCKET, or the same shared volume as SYNTHWEB_DATA_DIR."
        ) from None


def check_ready() -> None:
    """For commands that use an instance which `serve` has set up."""
    check_services("database", "storage")
    if not is_migrated() or "seal" not in SEAL:
        raise CommandError(
            "The database is new or out of date. Check SYNTHWEB_DATA_DIR and DATABASE_URL, or "
            "start `synthweb serve` first."
        )
    check_same_instance()


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor != "postgresql":
        yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext('synthweb'))")
        yield
        cursor.execute("SELECT pg_advisory_unlock(hashtext('synthweb'))")
