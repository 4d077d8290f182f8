import os
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage


class DiskBackend(FileSystemStorage):
    """Saves durably or not at all, and lists a missing directory as empty, as S3 does."""

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("wb") as target:
                target.writelines(content.chunks(2**20))
                target.flush()
                os.fsync(target.fileno())
        except OSError:
            path.unlink(missing_ok=True)
            raise
        directory = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
        return name

    def listdir(self, path: str) -> tuple[list[str], list[str]]:
        return super().listdir(path) if self.exists(path) else ([], [])
