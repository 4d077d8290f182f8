"""Streams that encrypt and decrypt with Cobblestone, `cryptography`'s chunked AES-256-GCM."""

import hashlib
import io
from typing import IO, Any

from cryptography.cobblestone import Cobblestone256Decryptor, Cobblestone256Encryptor
from cryptography.exceptions import InvalidTag

CONTEXT = b"synthweb file, format 1"
CHUNK = 2**18


class DamagedFile(Exception):
    """A stored file is missing, cut short or altered."""


class Encrypting(io.RawIOBase):
    """Encrypts into `target` under a new key, and measures the plain bytes."""

    def __init__(self, target: IO[bytes]) -> None:
        self.key = Cobblestone256Encryptor.generate_key()
        self.digest = hashlib.sha256()
        self._size = 0
        self._target = target
        self._cipher = Cobblestone256Encryptor(self.key, CONTEXT)

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._size

    def write(self, data: Any) -> int:
        view = memoryview(data).cast("B") if len(data) else memoryview(b"")
        for start in range(0, len(view), CHUNK):
            self._target.write(self._cipher.update(view[start : start + CHUNK]))
        self.digest.update(view)
        self._size += len(view)
        return len(view)

    def finish(self) -> None:
        self._target.write(self._cipher.finalize())


class _Decrypting(io.RawIOBase):
    def __init__(self, source: IO[bytes], key: bytes) -> None:
        self._source = source
        self._cipher: Cobblestone256Decryptor | None = Cobblestone256Decryptor(key, CONTEXT)
        self._plain = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        plain = self._take(len(buffer))
        buffer[: len(plain)] = plain
        return len(plain)

    def readall(self) -> bytes:
        whole = io.BytesIO()
        while plain := self._take(2 * CHUNK):
            whole.write(plain)
        return whole.getvalue()

    def close(self) -> None:
        self._source.close()
        super().close()

    def _take(self, size: int) -> memoryview:
        try:
            while not self._plain and self._cipher:
                if sealed := self._source.read(CHUNK):
                    self._plain = memoryview(self._cipher.update(sealed))
                else:
                    self._plain, self._cipher = memoryview(self._cipher.finalize()), None
        except InvalidTag:
            raise DamagedFile from None
        taken, self._plain = self._plain[:size], self._plain[size:]
        return taken


def decrypting(source: IO[bytes], key: bytes) -> IO[bytes]:
    return io.BufferedReader(_Decrypting(source, key), CHUNK)
