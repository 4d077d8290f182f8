"""Seeing one claimed step through: heartbeats, cancellation, and what its outcome means."""

import logging
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from itertools import cycle
from typing import Protocol, TypeVar

from django.conf import settings
from django.db import InterfaceError, OperationalError, connection

from ..actions import steps
from ..kinds import KINDS
from ..models import Blob, Step
from ..storage import StoredFile, list_files, remove_files
from ..work.attempt import OUT_OF_MEMORY, Message
from .engine import EngineDied

HEARTBEAT_SECONDS = 0.5
CRASHED = "The engine stopped without warning, several times. Tell your operator, and then resume."

T = TypeVar("T")

log = logging.getLogger("synthweb.worker")
stopping = threading.Event()


class Executor(Protocol):
    def send(self, request: Message) -> None: ...
    def receive(self, timeout: float) -> Message: ...
    def restart(self) -> None: ...


def run_ready_steps(engine: Executor) -> None:
    """Going straight on to the next step spares a trip through the broker between steps."""
    # By turns, so that a small job is not stuck even behind a backlog that is overdue.
    for smallest in cycle((True, False)):
        claim = partial(steps.claim_next, smallest=smallest)
        if stopping.is_set() or not (step := _patiently(claim)):
            return
        run_step(step, engine)


def run_step(step: Step, engine: Executor) -> None:
    prefix = f"{step.job.dataset_id or step.job_id}/{step.pk}.{step.attempt}."
    facts = {"job": step.job_id, "step": step.name, "attempt": step.attempt}
    log.info("step started", extra={"facts": facts})
    published = False
    try:
        published = _attempt(step, engine, prefix, facts)
    except EngineDied as death:
        log.error("engine died", extra={"facts": facts | {"status": death.args[0]}})
        # SIGKILL is how the kernel and container runtimes end a process that is out of memory.
        message = OUT_OF_MEMORY if death.args[0] == -signal.SIGKILL else CRASHED
        _patiently(lambda: steps.lose(step, message))
    except Exception:
        # The lease runs out, and the sweeper decides what becomes of the step.
        log.exception("step abandoned", extra={"facts": facts})
        engine.restart()
        return
    if not published:
        _discard(prefix)
    facts |= {"published": published, "seconds": round(step.seconds, 3)}
    log.info("step ended", extra={"facts": facts})


def _attempt(step: Step, engine: Executor, prefix: str, facts: Message) -> bool:
    inputs = _patiently(step.job.blobs.files)
    engine.send(
        {
            "work": KINDS[step.job.kind].work,
            "step": step.name,
            "parameters": step.job.parameters,
            "files": {name: asdict(file) for name, file in inputs.items()},
            "prefix": prefix,
        }
    )
    outcome = _watch(step, engine)
    if outcome is None:
        engine.restart()
        _patiently(lambda: steps.hand_back(step))
        return False
    if "problems" in outcome:
        if "fault" in outcome:
            log.error("step failed", extra={"facts": facts | outcome["fault"]})
        # On a full disk this makes the room that the database needs to record the failure.
        _discard(prefix)
        _patiently(lambda: steps.fail(step, outcome["problems"], resumable=outcome["resumable"]))
        return False
    files = {name: StoredFile(**file) for name, file in outcome["files"].items()}
    return _patiently(lambda: steps.publish(step, files))


def _watch(step: Step, engine: Executor) -> Message | None:
    """The outcome, or None if the step was taken away or the worker is stopping."""
    started = beaten = time.monotonic()
    while not stopping.is_set():
        message = engine.receive(HEARTBEAT_SECONDS)
        step.seconds = time.monotonic() - started
        if "outcome" in message:
            return message["outcome"]
        step.activity = message.get("activity", step.activity)[:30]
        step.share_done = message.get("share_done", step.share_done)
        if time.monotonic() - beaten >= HEARTBEAT_SECONDS:
            if not _patiently(lambda: steps.heartbeat(step)):
                break
            beaten = time.monotonic()
    return None


def _discard(prefix: str) -> None:
    """A commit can succeed and its answer be lost, so published files are looked for first."""
    named = Blob.objects.filter(path__startswith=prefix)
    try:
        if not _patiently(named.exists):
            remove_files(list_files(prefix))
    except Exception:
        log.warning("an attempt's files are left for the sweeper", exc_info=True)


def _patiently(call: Callable[[], T]) -> T:
    """Ride out a restart of the database, for as long as a lease would last."""
    deadline = time.monotonic() + settings.LEASE_SECONDS
    while True:
        try:
            return call()
        except (OperationalError, InterfaceError):
            connection.close()
            if time.monotonic() > deadline or stopping.wait(HEARTBEAT_SECONDS):
                raise
