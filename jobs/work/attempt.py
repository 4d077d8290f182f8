"""One attempt at a step, from a request to an outcome. Both are JSON values."""

import errno
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import IO, Any

from django.utils.module_loading import import_string

from synthweb.engine.errors import InputError
from synthweb.logs import describe

from ..storage import StoredFile, new_file, open_file
from ..storage.cipher import DamagedFile

Message = dict[str, Any]

REPORT_EVERY_SECONDS = 0.2
OUT_OF_MEMORY = (
    "The worker ran out of memory. Ask your operator for more memory or fewer workers on each "
    "host, and then resume. Dropping columns also helps."
)
STORAGE_FULL = "The storage is full. Ask your operator to free some space, and then resume."
STORAGE_FAILED = "The storage could not be used. Ask your operator to check it, and then resume."
DAMAGED = (
    "A stored file is missing or damaged. Ask your operator to restore it from a backup, or "
    "upload the data again."
)
UNEXPECTED = (
    "Something went wrong that is no fault of your data or settings ({error} in step {step}). "
    "Your operator's log shows where. You can resume, or try another method."
)


class AttemptStore:
    """Reads the job's files. What it writes has no name in the job until it is published."""

    def __init__(self, inputs: dict[str, StoredFile], prefix: str) -> None:
        self.inputs = inputs
        self.prefix = prefix
        self.outputs: dict[str, StoredFile] = {}

    def read(self, name: str) -> IO[bytes]:
        return open_file(self.outputs.get(name) or self.inputs[name])

    def write(self, name: str) -> AbstractContextManager[IO[bytes]]:
        return new_file(self.prefix, lambda file: self.outputs.update({name: file}))

    def names(self) -> list[str]:
        return sorted(self.inputs | self.outputs)


def attempt(request: Message, report: Callable[[Message], None]) -> Message:
    """The outcome has `files`, or else `problems` and `resumable`."""
    inputs = {name: StoredFile(**file) for name, file in request["files"].items()}
    store = AttemptStore(inputs, request["prefix"])
    reported = 0.0

    def progress(activity: str, share_done: float) -> None:
        nonlocal reported
        if time.monotonic() - reported >= REPORT_EVERY_SECONDS:
            reported = time.monotonic()
            report({"activity": str(activity), "share_done": float(share_done)})

    try:
        import_string(request["work"])(request["step"], store, request["parameters"], progress)
    except InputError as error:
        return {"problems": [asdict(problem) for problem in error.problems], "resumable": False}
    except Exception as error:
        problems = [{"message": _explain(error, request["step"])}]
        return {"problems": problems, "resumable": True, "fault": describe(error)}
    return {"files": {name: asdict(file) for name, file in store.outputs.items()}}


def _explain(error: Exception, step: str) -> str:
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    if isinstance(error, DamagedFile):
        return DAMAGED
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return STORAGE_FULL
    if isinstance(error, OSError) or type(error).__module__.startswith("boto"):
        return STORAGE_FAILED
    return UNEXPECTED.format(error=type(error).__name__, step=step)
