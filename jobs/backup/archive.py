import json
import shutil
import zipfile
from dataclasses import dataclass
from typing import IO, Any, cast

from cryptography.fernet import InvalidToken
from django.apps import apps
from django.core.files import File
from django.core.files.storage import storages
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from synthweb import secrecy

from ..actions import audit
from ..models import Blob
from ..storage import StoredFile, is_whole
from ..storage.cipher import CHUNK, DamagedFile, Encrypting, decrypting
from .rows import dump_rows, load_rows, snapshot

FORMAT = 1


class BadBackup(Exception):
    pass


@dataclass(frozen=True)
class Contents:
    """`missing` are files that the database names and the storage did not have."""

    files: int
    missing: list[str]


def write_backup(target: IO[bytes]) -> Contents:
    """Safe while the instance is in use, since a stored file never changes."""
    with zipfile.ZipFile(target, "w") as archive:
        with snapshot(), archive.open("rows", "w", force_zip64=True) as entry:
            rows = Encrypting(entry)
            dump_rows(apps, cast(IO[bytes], rows))
            rows.finish()
            paths = sorted(set(Blob.objects.values_list("path", flat=True)))
        missing = [path for path in paths if not _copy_out(path, archive)]
        manifest = {
            "format": FORMAT,
            "made": timezone.now().isoformat(timespec="seconds"),
            "migrations": MigrationLoader(None).graph.leaf_nodes(),
            "key": secrecy.encrypt(rows.key.hex()),
            "missing": missing,
        }
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
    return Contents(len(paths) - len(missing), missing)


def restore(source: IO[bytes]) -> Contents:
    """Into an empty instance. No row appears unless every file and the audit log are whole."""
    try:
        with zipfile.ZipFile(source) as archive:
            return _restore(archive, json.loads(archive.read("manifest.json")))
    except (zipfile.BadZipFile, KeyError, DamagedFile):
        raise BadBackup("This is not a synthweb backup, or it is damaged or cut short.") from None
    except InvalidToken:
        raise BadBackup(
            "This backup was made under another encryption key. Give that key's file with "
            "--key-file, or add the key to SYNTHWEB_ENCRYPTION_KEYS."
        ) from None
    except audit.BrokenChain as error:
        raise BadBackup(f"The backup's audit log has been tampered with. {error}") from None


def _restore(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Contents:
    migrations = [(app, name) for app, name in manifest["migrations"]]
    loader = MigrationLoader(None)
    if manifest["format"] > FORMAT or not all(node in loader.graph for node in migrations):
        raise BadBackup("This backup was made by a later version of synthweb. Upgrade first.")
    key = bytes.fromhex(secrecy.decrypt(manifest["key"]))
    for node in migrations:
        MigrationExecutor(connection).migrate([node])
    then = loader.project_state(migrations).apps
    with transaction.atomic():
        load_rows(then, decrypting(archive.open("rows"), key))
        blobs = then.get_model("jobs", "Blob").objects.exclude(path__in=manifest["missing"])
        files = {b.path: StoredFile(b.path, b.key, b.size, b.sha256) for b in blobs}
        for path, file in files.items():
            _copy_in(path, archive)
            if not is_whole(file):
                raise DamagedFile
        audit.verify()
    return Contents(len(files), manifest["missing"])


def _copy_out(path: str, archive: zipfile.ZipFile) -> bool:
    try:
        stored = storages["blobs"].open(path)
    except FileNotFoundError:
        return False
    with stored, archive.open(f"files/{path}", "w", force_zip64=True) as entry:
        shutil.copyfileobj(stored, entry, CHUNK)
    return True


def _copy_in(path: str, archive: zipfile.ZipFile) -> None:
    with archive.open(f"files/{path}") as entry:
        # An earlier attempt may have left it, and the storage would then choose another name.
        storages["blobs"].delete(path)
        storages["blobs"].save(path, File(entry))
