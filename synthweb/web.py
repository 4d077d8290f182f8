"""The web server. Gunicorn streams uploads and downloads, and so spools no plain bytes to disk."""

import gc
import sys
from typing import Any

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication
from gunicorn.glogging import Logger

from .processes import stop_with_supervisor

THREADS = 8


class SharedLogger(Logger):
    """Leaves logging as the settings have it."""

    def setup(self, cfg: Any) -> None:
        self.error_log.propagate = True


class Server(BaseApplication):
    def load_config(self) -> None:
        address, processes = sys.argv[1:]
        options = {
            "bind": address,
            "workers": int(processes),
            "worker_class": "gthread",
            "threads": THREADS,
            "preload_app": True,
            "graceful_timeout": 3,
            "timeout": 120,
            # Longer than a load balancer's 60 seconds, or it sends requests as connections close.
            "keepalive": 75,
            "control_socket_disable": True,
            "logger_class": SharedLogger,
            "when_ready": lambda server: stop_with_supervisor(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        application = get_wsgi_application()
        # Import every view now, so that the first page is as quick as the rest.
        get_resolver().check()
        # No later collection need look at these objects, which would stall a page.
        gc.freeze()
        return application


if __name__ == "__main__":
    Server().run()
