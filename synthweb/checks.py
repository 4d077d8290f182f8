"""Misconfiguration, as system checks with hints. `serve` and `worker` stop on any of them."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import Error, register

from .settings import environment

CONFIGURATION = "configuration"
SHORTEST_KEY = 32
GENERATE = "Generate one with `openssl rand -hex 32`."


@register(CONFIGURATION)
def check_configuration(**options: Any) -> list[Error]:
    return [Error(message, hint, id="synthweb.E001") for message, hint in _mistakes()]


def _mistakes() -> Iterator[tuple[str, str]]:
    if len(settings.SECRET_KEY) < SHORTEST_KEY:
        yield f"SYNTHWEB_SECRET_KEY is shorter than {SHORTEST_KEY} characters.", GENERATE
    if min(map(len, settings.ENCRYPTION_KEYS), default=0) < SHORTEST_KEY:
        yield f"A key in SYNTHWEB_ENCRYPTION_KEYS is shorter than {SHORTEST_KEY}.", GENERATE
    if settings.S3_BUCKET and not environment.text("SYNTHWEB_ENCRYPTION_KEYS"):
        yield (
            "Files are in S3, but each host would generate an encryption key of its own.",
            f"Set SYNTHWEB_ENCRYPTION_KEYS to the same key on every host. {GENERATE}",
        )
    if settings.REDIS_URL and not environment.text("DATABASE_URL"):
        yield (
            "REDIS_URL is set, but workers on other hosts cannot share a SQLite database.",
            "Set DATABASE_URL too, or unset REDIS_URL.",
        )
    public = urlsplit(settings.PUBLIC_URL)
    if public.scheme == "http" and public.hostname not in ("127.0.0.1", "localhost", "::1"):
        yield (
            "SYNTHWEB_URL would send passwords and records over the network unencrypted.",
            "Put a TLS proxy in front, and give its https:// address.",
        )
    if public.path or (settings.PUBLIC_URL and not public.hostname):
        yield (
            "SYNTHWEB_URL must be a host name with no path.",
            "Give synthweb a name of its own, such as https://synthweb.example.gov.",
        )
    if settings.EMAIL_URL and not (settings.DEFAULT_FROM_EMAIL and settings.PUBLIC_URL):
        yield (
            "Email needs a sender, and an address for its links.",
            "Set SYNTHWEB_EMAIL_FROM and SYNTHWEB_URL, or unset SYNTHWEB_EMAIL_URL.",
        )
    single_sign_on = (settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)
    if any(single_sign_on) and not all(single_sign_on):
        yield (
            "Single sign-on is only partly set up.",
            "Set SYNTHWEB_OIDC_ISSUER, SYNTHWEB_OIDC_CLIENT_ID and SYNTHWEB_OIDC_CLIENT_SECRET.",
        )
