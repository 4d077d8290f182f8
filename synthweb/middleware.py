"""What every response gets."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

Handler = Callable[[HttpRequest], HttpResponseBase]

log = logging.getLogger("synthweb.requests")


def protect_pages(get_response: Handler) -> Handler:
    policy = "; ".join(
        f"{name} {value}" for name, value in settings.CONTENT_SECURITY_POLICY.items()
    )

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", policy)
        response["Cache-Control"] = "no-store"
        return response

    return middleware


def log_requests(get_response: Handler) -> Handler:
    """Logs the route and not the path, which may hold an invitation's token."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.monotonic()
        response = get_response(request)
        facts = {
            "method": request.method,
            "route": request.resolver_match and request.resolver_match.view_name,
            "status": response.status_code,
            "ms": round(1000 * (time.monotonic() - started)),
            "user": getattr(getattr(request, "user", None), "pk", None),
        }
        level = logging.ERROR if response.status_code >= 500 else logging.INFO
        log.log(level, "request", extra={"facts": facts})
        return response

    return middleware
