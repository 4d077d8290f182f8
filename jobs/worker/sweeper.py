"""Housekeeping on a timer. It runs beside the web server, so a busy queue cannot hold it up."""

import logging
import threading
import time
from collections.abc import Callable

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from ..actions import retention, steps

log = logging.getLogger("synthweb.sweeper")


def sweep_until(stopping: threading.Event) -> None:
    tick = min(settings.LEASE_SECONDS / 6, 5)
    chores: dict[Callable[[], object], float] = {
        steps.requeue_expired: 0,
        steps.announce_again: 0,
        retention.destroy_expired: 60,
        retention.remove_destroyed_files: 60,
        retention.remove_stray_files: 6 * 3600,
        _clear_sessions: 6 * 3600,
    }
    due = dict.fromkeys(chores, 0.0)
    while not stopping.is_set():
        for chore, interval in chores.items():
            if time.monotonic() < due[chore]:
                continue
            due[chore] = time.monotonic() + interval
            try:
                chore()
            except Exception:
                log.exception("chore failed", extra={"facts": {"chore": chore.__name__}})
                connection.close()
        stopping.wait(tick)


def _clear_sessions() -> None:
    call_command("clearsessions")
