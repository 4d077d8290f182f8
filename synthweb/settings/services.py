"""The database, the broker, the file store and email. Each has an embedded default."""

from typing import Any
from urllib.parse import unquote, urlsplit

import dj_database_url

from . import environment
from .application import DATA_DIR

_database: dict[str, Any]
if _url := environment.url(
    "DATABASE_URL", ("postgres", "postgresql"), "postgres://user:password@host:5432/synthweb"
):
    _database = dict(dj_database_url.parse(_url, conn_max_age=60, conn_health_checks=True))
    _database.setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
else:
    _database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": DATA_DIR / "synthweb.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON",
        },
    }
DATABASES = {"default": _database}

# Sign-in throttling counts here, so that it holds across processes and restarts.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "synthweb_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}

REDIS_URL = environment.url("REDIS_URL", ("redis", "rediss"), "redis://:password@host:6379/0")
LEASE_SECONDS = environment.number("SYNTHWEB_LEASE_SECONDS", 30)

_blobs: dict[str, Any]
if S3_BUCKET := environment.text("SYNTHWEB_S3_BUCKET"):
    _endpoint = environment.url("SYNTHWEB_S3_ENDPOINT", ("https", "http"), "https://host:9000")
    _blobs = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": S3_BUCKET,
            "endpoint_url": _endpoint or None,
            "max_memory_size": 2**25,
        },
    }
else:
    _blobs = {
        "BACKEND": "jobs.storage.disk.DiskBackend",
        "OPTIONS": {"location": DATA_DIR / "blobs"},
    }
STORAGES = {
    "blobs": _blobs,
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

EMAIL_URL = environment.url(
    "SYNTHWEB_EMAIL_URL", ("smtp", "smtp+tls", "smtps"), "smtp+tls://user:password@host:587"
)
DEFAULT_FROM_EMAIL = environment.text("SYNTHWEB_EMAIL_FROM")
if EMAIL_URL:
    _mail = urlsplit(EMAIL_URL)
    EMAIL_HOST = _mail.hostname
    EMAIL_PORT = _mail.port or {"smtp": 25, "smtp+tls": 587, "smtps": 465}[_mail.scheme]
    EMAIL_HOST_USER = unquote(_mail.username or "")
    EMAIL_HOST_PASSWORD = unquote(_mail.password or "")
    EMAIL_USE_TLS = _mail.scheme == "smtp+tls"
    EMAIL_USE_SSL = _mail.scheme == "smtps"
    EMAIL_TIMEOUT = 10
else:
    EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
