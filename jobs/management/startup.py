"""What `serve`, `worker` and `restore` make sure of before they begin."""

import logging
import os

from cryptography.fernet import InvalidToken
from django.core.management import call_command
from django.core.management.base import CommandError
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from synthweb import health

from ..models import Blob

HINTS = {
    "database": "Check DATABASE_URL, and that PostgreSQL is running.",
    "broker": "Check REDIS_URL, and that Redis is running.",
    "storage": "Check SYNTHWEB_S3_BUCKET, SYNTHWEB_S3_ENDPOINT and the AWS_ credentials.",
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


def migrate() -> None:
    if not is_migrated():
        call_command("migrate", verbosity=0, skip_checks=True)
    call_command("createcachetable", verbosity=0, skip_checks=True)


def check_encryption_key() -> None:
    try:
        Blob.objects.first()
        Blob.objects.last()
    except InvalidToken:
        raise CommandError(
            "The stored data was encrypted with another key. Put that key in "
            "SYNTHWEB_ENCRYPTION_KEYS, or back in the data directory as encryption.key."
        ) from None
