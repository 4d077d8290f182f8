"""One attempt at a step, from a request to an outcome. Both are JSON values."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import asdict
from typing import IO, Any

from django.utils.module_loading import import_string

from synthweb.engine.errors import InputError
from synthweb.logs import describe

from ..storage import StoredFile, new_file, open_file
from ..storage.faults import explain_fault

Message = dict[str, Any]

REPORT_EVERY_SECONDS = 0.2
OUT_OF_MEMORY = (
    "The worker ran out of memory. Ask your operator for more memory or fewer workers on each "
    "host, and then resume. Dropping columns also helps."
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
    return explain_fault(error) or UNEXPECTED.format(error=type(error).__name__, step=step)
