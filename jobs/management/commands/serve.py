import socket
import threading
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError

from synthweb.supervisor import CannotStart, Supervisor

from ...actions import invitations
from ...worker.sweeper import sweep_until
from .. import startup
from ..online import InstanceCommand


class Command(InstanceCommand):
    help = "Serve the application with its workers, until Ctrl-C or SIGTERM."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument(
            "--workers",
            type=int,
            default=startup.default_workers(),
            help="steps to run at once; 0 leaves them to `worker` processes",
        )
        parser.add_argument("--web-processes", type=int, default=2)

    def handle(
        self, *, host: str, port: int, workers: int, web_processes: int, **options: Any
    ) -> None:
        if workers < 0 or web_processes < 1:
            raise CommandError("--workers must be at least 0, and --web-processes at least 1.")
        _check_address(host, port)
        startup.check_services()
        startup.prepare()
        startup.check_same_instance()
        bind = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        commands = [["synthweb.web", bind, str(web_processes)]]
        if workers:
            commands.append(["synthweb", "worker", f"--workers={workers}"])
        try:
            with Supervisor(commands) as supervisor:
                threading.Thread(
                    target=sweep_until, args=[supervisor.stopping], daemon=True
                ).start()
                while not _is_listening(host, port):
                    if not supervisor.tend(0.05):
                        return
                self._welcome(settings.PUBLIC_URL or f"http://{bind}")
                while supervisor.tend(0.5):
                    pass
        except CannotStart as error:
            raise CommandError(str(error)) from None

    def _welcome(self, address: str) -> None:
        welcome = f"synthweb is running at {address}/ (Ctrl-C stops it).\n"
        if path := invitations.first_account_path():
            welcome += f"Create the first account at this one-time link:\n\n  {address}{path}\n\n"
        self.stdout.write(welcome)
        self.stdout.flush()


def _check_address(host: str, port: int) -> None:
    if host not in ("127.0.0.1", "localhost", "::1") and not settings.PUBLIC_URL:
        raise CommandError(
            "To listen beyond this machine, put a TLS proxy in front and set SYNTHWEB_URL to "
            "its https:// address."
        )
    if not 0 < port < 2**16:
        raise CommandError("--port is from 1 to 65535.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = (error.strerror or "").partition(" (")[0]
        raise CommandError(f"Cannot listen on port {port}: {reason}. Try another --port.") from None


def _is_listening(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=1):
        return True
    return False
