"""/healthz says that the process answers; /readyz, that the services it needs do too."""

import logging
from collections.abc import Callable

from django.core.files.storage import storages
from django.db import connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from .celery import count_messages
from .middleware import Handler

log = logging.getLogger(__name__)


def reach_database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")


def reach_storage() -> None:
    storages["blobs"].listdir("probe")


SERVICES: dict[str, Callable[[], object]] = {
    "database": reach_database,
    "broker": count_messages,
    "storage": reach_storage,
}


def answers(service: str) -> bool:
    try:
        SERVICES[service]()
    except Exception:
        log.warning("service does not answer", exc_info=True, extra={"facts": {"service": service}})
        return False
    return True


def answer_probes(get_response: Handler) -> Handler:
    """Comes first, since a probe uses plain HTTP and an address instead of the public name."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if request.path == "/healthz":
            return JsonResponse({"alive": True})
        if request.path == "/readyz":
            states = {service: answers(service) for service in SERVICES}
            return JsonResponse(states, status=200 if all(states.values()) else 503)
        return get_response(request)

    return middleware
