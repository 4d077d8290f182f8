import socket
import threading
import warnings
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from celery import signals
from celery.exceptions import SecurityWarning
from django.core.management.base import CommandError
from django.db import connection

from synthweb import health
from synthweb.celery import app
from synthweb.processes import stop_with_supervisor

from ... import tasks
from ...worker import runner
from ...worker.engine import Engine
from .. import startup
from ..online import InstanceCommand


class Command(InstanceCommand):
    help = "Run steps from the queue. `serve` starts one of these; add more on other hosts."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--workers", type=int, default=startup.default_workers(), help="steps to run at once"
        )
        parser.add_argument(
            "--alive-file", type=Path, help="touched every 10 seconds, for a health check"
        )

    def handle(self, *, workers: int, alive_file: Path | None, **options: Any) -> None:
        if workers < 1:
            raise CommandError("--workers must be at least 1.")
        stop_with_supervisor()
        startup.check_services("broker")
        startup.check_ready()
        engines = [Engine() for _ in range(workers)]
        for engine in engines:
            tasks.idle_engines.put(engine)
        if alive_file:
            threading.Thread(target=_show_life, args=[alive_file], daemon=True).start()
        # With a receiver here, Celery leaves logging as the settings have it.
        signals.setup_logging.connect(lambda **signal: None, weak=False)
        signals.worker_shutting_down.connect(lambda **signal: runner.stopping.set(), weak=False)
        # Its warning about root is for pickled messages, and these are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        try:
            # The threads only wait on engines. Prefork children could not start processes.
            app.Worker(
                hostname=f"synthweb@{socket.gethostname()}",
                pool_cls="threads",
                concurrency=workers,
                quiet=True,
                without_gossip=True,
                without_mingle=True,
                without_heartbeat=True,
            ).start()
        finally:
            runner.stopping.set()
            for engine in engines:
                engine.stop()


def _show_life(file: Path) -> None:
    while not runner.stopping.is_set():
        if all(map(health.answers, health.SERVICES)):
            file.touch()
        connection.close()
        runner.stopping.wait(10)
