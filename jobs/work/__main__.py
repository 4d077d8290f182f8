"""The engine process: a request on each line of stdin, messages on the lines of stdout."""

import gc
import json
import os
import queue
import sys
import threading
from contextlib import suppress

from django.utils.module_loading import import_string

from ..kinds import KINDS
from .attempt import Message, attempt


def main() -> None:
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    # Whatever a library prints or warns may quote a cell.
    silence = os.open(os.devnull, os.O_WRONLY)
    os.dup2(silence, 1)
    os.dup2(silence, 2)

    def reply(message: Message) -> None:
        replies.write(json.dumps(message) + "\n")

    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests], daemon=True).start()
    for kind in KINDS.values():
        # Only to be warm: an attempt meets the same error again, and reports it.
        with suppress(Exception):
            import_string(kind.work)
    gc.freeze()
    while True:
        reply({"outcome": attempt(json.loads(requests.get()), reply)})


def _listen(requests: queue.SimpleQueue[str]) -> None:
    """Stdin closes when the worker dies, however it dies. The engine goes too, even mid-step."""
    for line in sys.stdin:
        requests.put(line)
    os._exit(0)


main()
