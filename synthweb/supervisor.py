"""Keeps a few child processes running until it is told to stop."""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from .processes import SUPERVISED, start_module

GRACE_SECONDS = 8
# A child that ends sooner than this would only end again.
SETTLED_SECONDS = 5

log = logging.getLogger(__name__)


class CannotStart(Exception):
    pass


class Supervisor:
    def __init__(self, commands: Sequence[Sequence[str]]) -> None:
        self.stopping = threading.Event()
        self._commands = [tuple(command) for command in commands]
        self._children: dict[tuple[str, ...], tuple[subprocess.Popen[bytes], float]] = {}

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *frame: self.stopping.set())
        for command in self._commands:
            self._start(command)
        return self

    def __exit__(self, *error: object) -> None:
        for child, _ in self._children.values():
            child.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for child, _ in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(max(0, deadline - time.monotonic()))
            _end_group(child)

    def tend(self, seconds: float) -> bool:
        """Wait, and restart any child that has ended. False once it is time to stop."""
        if self.stopping.wait(seconds):
            return False
        for command, (child, started) in self._children.items():
            if child.poll() is None:
                continue
            if child.returncode > 0 and time.monotonic() - started < SETTLED_SECONDS:
                raise CannotStart(f"`{' '.join(command)}` ended as it started. See the log above.")
            facts = {"command": command, "status": child.returncode}
            log.error("restarting a process that ended", extra={"facts": facts})
            _end_group(child)
            self._start(command)
        return True

    def _start(self, command: tuple[str, ...]) -> None:
        # Children log to stderr. On stdout Celery would only announce that it is stopping.
        environment = os.environ | {SUPERVISED: "1"}
        child = start_module(*command, environment=environment, stdout=subprocess.DEVNULL)
        self._children[command] = (child, time.monotonic())


def _end_group(child: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()
