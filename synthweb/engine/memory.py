"""Reusing freed memory while a step runs.

glibc hands each large array back to the kernel and asks for the next afresh. At 750,000 rows, the
page faults would take a third of the time.
"""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX = -1, -3, -4
KEEPING = {M_MMAP_MAX: 0, M_TRIM_THRESHOLD: -1}
# Where glibc's own settings end up once it has seen large arrays.
USUAL = {M_MMAP_MAX: 2**16, M_TRIM_THRESHOLD: 2**26, M_MMAP_THRESHOLD: 2**25}


@contextmanager
def reusing_memory() -> Iterator[None]:
    _configure(KEEPING)
    try:
        yield
    finally:
        _configure(USUAL)


def _configure(settings: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc":
        for parameter, value in settings.items():
            ctypes.CDLL(None).mallopt(parameter, value)
