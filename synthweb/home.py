"""The data directory, and the secrets that are generated in it when none are given."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured

SECRET_FILES = {"SYNTHWEB_SECRET_KEY": "secret.key", "SYNTHWEB_ENCRYPTION_KEYS": "encryption.key"}


def data_dir() -> Path:
    return Path(os.environ.get("SYNTHWEB_DATA_DIR") or "data").expanduser().resolve()


def create_data_dir() -> None:
    folder = data_dir()
    try:
        (folder / "tmp").mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        for variable, filename in SECRET_FILES.items():
            if not os.environ.get(variable) and not (folder / filename).exists():
                _generate_secret(folder / filename)
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data directory {folder} cannot be used: {error.strerror}. "
            "Set SYNTHWEB_DATA_DIR to a folder that this user owns."
        ) from None


def read_secret(variable: str) -> str:
    path = data_dir() / SECRET_FILES[variable]
    return os.environ.get(variable) or (path.read_text().strip() if path.exists() else "")


def _generate_secret(path: Path) -> None:
    """Linking is atomic, so processes that start together agree on one secret."""
    with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
        draft.write(f"{secrets.token_urlsafe(48)}\n".encode())
        draft.flush()
        os.fsync(draft.fileno())
        os.link(draft.name, path)
