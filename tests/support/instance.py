"""The whole product as an operator runs it: real processes, on a data directory of their own."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import redis

from .services import PATIENCE, create_database, free_port, wait_for
from .shell import clean_environment

CHECKOUT = Path(__file__).resolve().parents[2]


class Instance:
    """Under `make test-servers` it has a PostgreSQL database and a Redis database of its own."""

    def __init__(self, folder, command=(sys.executable, CHECKOUT / "manage.py"), **variables):
        self.folder = folder
        self.data_dir = folder / "data"
        self.command = command
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = []
        folder.mkdir(parents=True, exist_ok=True)
        self.environment = clean_environment() | {"SYNTHWEB_DATA_DIR": str(self.data_dir)}
        if "TEST_DATABASE_URL" in os.environ and "DATABASE_URL" not in variables:
            broker = os.environ["TEST_REDIS_URL"]
            number = redis.Redis.from_url(broker).incr("instances")
            self.environment["DATABASE_URL"] = create_database(os.environ["TEST_DATABASE_URL"])
            self.environment["REDIS_URL"] = f"{broker.rpartition('/')[0]}/{number}"
        self.environment |= variables

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        # pytest shows this when a test fails.
        print(self.log[-20_000:])

    @property
    def log(self):
        """All that its processes have printed."""
        path = self.folder / "log"
        return path.read_text() if path.exists() else ""

    @property
    def first_link(self):
        """The one-time link that creates the first account."""
        return re.findall(r"^  (http\S+)$", self.log, re.MULTILINE)[-1]

    def serve(self, *arguments, workers=1):
        starts = self.log.count("is running at")
        options = [f"--port={self.port}", f"--workers={workers}", "--web-processes=1"]
        server = self.start("serve", *options, *arguments)
        wait_for(lambda: self.log.count("is running at") > starts or server.poll() is not None)
        assert server.poll() is None, self.log
        return server

    def start(self, *arguments):
        with (self.folder / "log").open("a") as log:
            process = subprocess.Popen(
                [*self.command, *arguments], stdout=log, stderr=log, **self._options()
            )
        self.processes.append(process)
        return process

    def manage(self, *arguments, status=0):
        """Run a command to its end, and give what it printed."""
        done = self._run(arguments, status)
        return done.stdout + done.stderr

    def python(self, code):
        """Run Python against the instance's database, and give what it printed but did not log."""
        return self._run(["shell", "--no-imports", "--command", code], 0).stdout.strip()

    def stop(self, number=signal.SIGTERM):
        for process in self.processes:
            process.send_signal(number)
        while self.processes:
            self.processes.pop().wait(PATIENCE)

    def _run(self, arguments, status):
        done = subprocess.run(
            [*self.command, *arguments],
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            **self._options(),
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def _options(self):
        return {"env": self.environment, "cwd": self.folder, "stdin": subprocess.DEVNULL}


def wait_until_gone(processes):
    def is_gone(process):
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(is_gone, processes)), "every process to end")
