"""Each file is written once, under its own key, and never changed."""

import hashlib
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages

from .cipher import DamagedFile, Encrypting, decrypting


@dataclass(frozen=True)
class StoredFile:
    """`size` and `sha256` are those of the plain bytes."""

    path: str
    key: str
    size: int
    sha256: str


def scratch_file() -> IO[bytes]:
    """For encrypted bytes only."""
    return tempfile.TemporaryFile(dir=settings.DATA_DIR / "tmp")


@contextmanager
def new_file(prefix: str, keep: Callable[[StoredFile], object]) -> Iterator[IO[bytes]]:
    """A stream to write to. `keep` is called once the file is whole and safely stored."""
    with scratch_file() as scratch:
        stream = Encrypting(scratch)
        yield cast(IO[bytes], stream)
        stream.finish()
        scratch.seek(0)
        path = storages["blobs"].save(f"{prefix}{uuid.uuid4().hex}", File(scratch))
    keep(StoredFile(path, stream.key.hex(), stream.tell(), stream.digest.hexdigest()))


def open_file(file: StoredFile) -> IO[bytes]:
    """A stream that cannot seek, and raises DamagedFile before it would give a wrong byte."""
    try:
        return decrypting(storages["blobs"].open(file.path), bytes.fromhex(file.key))
    except FileNotFoundError:
        raise DamagedFile from None


def is_whole(file: StoredFile) -> bool:
    try:
        with open_file(file) as stream:
            return hashlib.file_digest(cast(Any, stream), "sha256").hexdigest() == file.sha256
    except DamagedFile:
        return False


def list_files(prefix: str) -> list[str]:
    directory, start = prefix.split("/")
    _, names = storages["blobs"].listdir(directory)
    return [f"{directory}/{name}" for name in names if name.startswith(start)]


def remove_files(paths: Iterable[str]) -> None:
    for path in paths:
        storages["blobs"].delete(path)
