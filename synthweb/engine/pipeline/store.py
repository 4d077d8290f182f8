"""Where a run keeps what its steps hand to each other."""

import io
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO, Protocol


class Store(Protocol):
    """Named byte streams, which need not be seekable. Names may hold slashes."""

    def read(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    def write(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    def names(self) -> list[str]: ...


class FolderStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def read(self, name: str) -> IO[bytes]:
        return (self.folder / name).open("rb")

    def write(self, name: str) -> IO[bytes]:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb")

    def names(self) -> list[str]:
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return sorted(path.relative_to(self.folder).as_posix() for path in files)


class MemoryStore:
    def __init__(self) -> None:
        self._contents: dict[str, bytes] = {}

    def read(self, name: str) -> IO[bytes]:
        return io.BytesIO(self._contents[name])

    @contextmanager
    def write(self, name: str) -> Iterator[IO[bytes]]:
        buffer = io.BytesIO()
        yield buffer
        self._contents[name] = buffer.getvalue()

    def names(self) -> list[str]:
        return sorted(self._contents)
