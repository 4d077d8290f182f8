"""A warm engine process, which can be killed without harm to the worker."""

import json
import os
import queue
import subprocess
import threading
from contextlib import suppress
from typing import IO

from synthweb.processes import start_module

from ..work.attempt import Message

# Each worker is one core's worth. More threads would fight, and would change the last digits.
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class EngineDied(Exception):
    pass


class Engine:
    def __init__(self) -> None:
        self._start()

    def send(self, request: Message) -> None:
        if self._process.poll() is not None:
            self.restart()
        assert self._process.stdin
        # If it has just died, `receive` says so.
        with suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(request).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self, timeout: float) -> Message:
        """The next message, or an empty one if none comes in time."""
        try:
            line = self._lines.get(timeout=timeout)
        except queue.Empty:
            return {}
        if not line.endswith(b"\n"):
            raise EngineDied(self._process.wait())
        return json.loads(line)

    def restart(self) -> None:
        self.stop()
        self._start()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def _start(self) -> None:
        self._process = start_module(
            "jobs.work", environment=os.environ | ONE_THREAD, stdout=subprocess.PIPE
        )
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        arguments = [self._process.stdout, self._lines]
        threading.Thread(target=_relay, args=arguments, daemon=True).start()


def _relay(stream: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with stream:
        for line in stream:
            lines.put(line)
    lines.put(b"")
