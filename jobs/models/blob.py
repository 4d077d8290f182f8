import hashlib
import json
import uuid
from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from typing import IO, TypeVar

from django.db import models

from synthweb.engine.record import Record
from synthweb.secrecy import EncryptedField

from ..storage import StoredFile, new_file, open_file

R = TypeVar("R", bound=Record)


class Blob(models.Model):
    """A name in a folder for a stored file, and the file's key. Several may name one file.

    Destroying `dataset` deletes the row, and so the key. A release's rows have no dataset.
    """

    folder = models.UUIDField()
    name = models.CharField(max_length=255)
    dataset = models.ForeignKey("Dataset", models.CASCADE, null=True, related_name="+")
    path = models.CharField(max_length=255, db_index=True)
    key = EncryptedField()
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["folder", "name"], name="blob_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def file(self) -> StoredFile:
        return StoredFile(self.path, self.key, self.size, self.sha256)


@dataclass(frozen=True)
class Folder:
    """The blobs of a dataset, a job or a release. It is a Store, as the engine knows them."""

    id: uuid.UUID
    dataset_id: uuid.UUID | None

    def __contains__(self, name: str) -> bool:
        return self._blobs().filter(name=name).exists()

    def __getitem__(self, name: str) -> StoredFile:
        try:
            return self._blobs().get(name=name).file
        except Blob.DoesNotExist:
            raise KeyError(name) from None

    def names(self) -> list[str]:
        return sorted(self._blobs().values_list("name", flat=True))

    def files(self, prefix: str = "") -> dict[str, StoredFile]:
        """The files whose names begin with `prefix`, by the rest of their names."""
        blobs = sorted(self._blobs().filter(name__startswith=prefix), key=lambda blob: blob.name)
        return {blob.name.removeprefix(prefix): blob.file for blob in blobs}

    def read(self, name: str) -> IO[bytes]:
        return open_file(self[name])

    def load(self, name: str, kind: type[R]) -> R:
        with self.read(name) as stream:
            return kind.model_validate_json(stream.read())

    def write(self, name: str) -> AbstractContextManager[IO[bytes]]:
        return new_file(f"{self.dataset_id or self.id}/", lambda file: self.link({name: file}))

    def link(self, files: Mapping[str, StoredFile]) -> None:
        """Name stored files in this folder too, in place of any of the same name."""
        blobs = [
            Blob(folder=self.id, dataset_id=self.dataset_id, name=name, **asdict(file))
            for name, file in files.items()
        ]
        Blob.objects.bulk_create(
            blobs,
            update_conflicts=True,
            unique_fields=["folder", "name"],
            update_fields=["path", "key", "size", "sha256"],
        )

    def _blobs(self) -> models.QuerySet[Blob]:
        return Blob.objects.filter(folder=self.id)


def digest_files(files: Mapping[str, StoredFile]) -> str:
    """One hash of these files' names and contents."""
    listing = sorted((name, file.sha256) for name, file in files.items())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()
