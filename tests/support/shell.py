"""Keeping the user's own instance out of reach of the tests and benchmarks."""

import os

SETTINGS = ("SYNTHWEB_", "AWS_", "DATABASE_URL", "REDIS_URL")


def clean_environment():
    """This process's variables, without the product's settings, and with no proxy for loopback."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}
    return kept | {"no_proxy": "127.0.0.1,localhost"}
