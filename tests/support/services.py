"""PostgreSQL and Redis on loopback, for as long as a test or a command needs them.

`python -m tests.support.services COMMAND...` runs a command with both.
"""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

import psycopg
import redis

PATIENCE = 180


def wait_for(condition, what="", seconds=PATIENCE, pause=0.05):
    """The first true result. The limit is only there to end a test that has hung."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting for {what or condition}.")
        time.sleep(pause)
    return result


def free_port():
    """Below the range that the system lends to clients, so it stays free across a restart."""
    while True:
        port = random.SystemRandom().randrange(15000, 30000)
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port


def postgres_program(name):
    """Debian keeps the server's programs off PATH."""
    folders = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    return shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))


def are_installed():
    return bool(postgres_program("postgres") and shutil.which("redis-server"))


def create_database(server_url):
    name = f"synthweb_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server_url.rpartition('/')[0]}/{name}"


class _Server:
    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="synthweb-service-")
        self.options = {"cwd": self.folder, "stdout": subprocess.DEVNULL}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        self.process = subprocess.Popen(self.command(), stderr=subprocess.DEVNULL, **self.options)
        wait_for(self._is_up, type(self).__name__)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def _is_up(self):
        assert self.process.poll() is None, f"{self.command()} ended as it started"
        try:
            self.connect()
        except (psycopg.OperationalError, redis.ConnectionError):
            return False
        return True


class Postgres(_Server):
    # A "fast" shutdown, which cuts off its clients.
    stop_signal = signal.SIGINT

    def __init__(self):
        super().__init__()
        self.url = f"postgres://synthweb@127.0.0.1:{self.port}/postgres"
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        options = ["--username=synthweb", "--auth=trust", "--no-sync", "--encoding=UTF8"]
        initdb = [postgres_program("initdb"), *options, "--no-locale", self.folder]
        subprocess.run(initdb, check=True, **self.options)

    def command(self):
        options = ["-F", "-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-D", self.folder]
        return [postgres_program("postgres"), *options]

    def connect(self):
        psycopg.connect(self.url).close()


class Redis(_Server):
    def __init__(self):
        super().__init__()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--databases", "1024"]
        return ["redis-server", *options, "--save", ""]

    def connect(self):
        redis.Redis(host="127.0.0.1", port=self.port, retry=None).ping()


if __name__ == "__main__":
    if not are_installed():
        sys.exit("Install PostgreSQL and Redis first (on Debian: postgresql and redis-server).")
    with Postgres() as database, Redis() as broker:
        urls = {"TEST_DATABASE_URL": database.url, "TEST_REDIS_URL": broker.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
