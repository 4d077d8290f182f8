"""Timing a command, and printing tables."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    """`cpu` counts child processes too. `megabytes` is the peak of the largest process."""

    cpu: float
    wall: float
    megabytes: float


def timed(*command: object) -> Usage:
    start = time.perf_counter()
    child = subprocess.Popen(
        [str(part) for part in command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert child.stderr
    messages = child.stderr.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(messages.decode())
    return Usage(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024
    )


def synthweb(*arguments: object) -> Usage:
    return timed(sys.executable, "-m", "synthweb", *arguments)


def sample_file(students: int) -> bytes:
    from synthweb.sample import simulate_state_file

    return simulate_state_file(students, seed=1).to_csv(index=False).encode()


def print_table(headings: list[str], rows: Iterable[list[str]]) -> None:
    """In Markdown, each row as soon as it is measured."""
    print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
