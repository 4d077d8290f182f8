"""Child processes that cannot outlive their parent."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path

SUPERVISED = "SYNTHWEB_SUPERVISED"


def start_module(
    module: str, *arguments: str, environment: Mapping[str, str], stdout: int | None = None
) -> subprocess.Popen[bytes]:
    """In its own session, so that Ctrl-C reaches the parent alone, which stops it in order."""
    # -P keeps a stray jobs.py in the working directory from shadowing the application.
    search_path = [str(Path(__file__).resolve().parents[1]), environment.get("PYTHONPATH", "")]
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        env={**environment, "PYTHONPATH": os.pathsep.join(filter(None, search_path))},
        stdin=subprocess.PIPE,
        stdout=stdout,
        start_new_session=True,
    )


def stop_with_supervisor() -> None:
    """The supervisor holds this process's stdin, which closes even if it is killed outright."""

    def watch() -> None:
        os.read(0, 1)
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.get(SUPERVISED):
        threading.Thread(target=watch, daemon=True).start()
