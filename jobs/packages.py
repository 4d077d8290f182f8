"""What a release holds, and its ZIP file."""

import io
import zipfile
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from .models import Release, Run
from .models.blob import digest_files
from .states import Refused
from .storage import StoredFile, is_whole, open_file
from .storage.cipher import CHUNK
from .work.names import RELEASE

CHECKSUMS = "SHA256SUMS"
# Three times as fast as the usual level, for a file that is a fifth larger.
COMPRESSION_LEVEL = 1


def package_files(run: Run) -> dict[str, StoredFile]:
    """The allow-list: what the package's writer listed, and that list."""
    files = run.blobs.files(RELEASE)
    with open_file(files[CHECKSUMS]) as stream:
        listed = [line.split("  ", 1)[1] for line in stream.read().decode().splitlines()]
    allowed = {*listed, CHECKSUMS}
    return {name: file for name, file in files.items() if name in allowed}


def verified_files(release: Release) -> dict[str, StoredFile]:
    """The release's files, once every byte has been found to be what was approved."""
    files = release.blobs.files()
    if digest_files(files) != release.review.files_hash or not all(map(is_whole, files.values())):
        raise Refused(
            "This release's files are not the ones that were approved, so it cannot be "
            "downloaded. Ask your operator to restore them from a backup."
        )
    return files


class _Outbox(io.RawIOBase):
    """Holds what has been written until it is sent. It cannot seek, so zipfile streams."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def zip_chunks(folder: str, files: Mapping[str, StoredFile], made: datetime) -> Iterator[bytes]:
    """The same bytes at every download, a chunk at a time."""
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as archive:
        for name, file in files.items():
            entry = zipfile.ZipInfo(f"{folder}/{name}", made.timetuple()[:6])
            entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, file.size
            # Public as `compress_level` from Python 3.13, which keeps this name too.
            entry._compresslevel = COMPRESSION_LEVEL  # type: ignore[attr-defined]
            entry.external_attr = 0o100644 << 16
            with open_file(file) as source, archive.open(entry, "w") as target:
                while chunk := source.read(CHUNK):
                    target.write(chunk)
                    yield outbox.take()
    yield outbox.take()
