"""A backup of a project that has one of everything. tests/deployment has the commands."""

import hashlib
import io
import json
import zipfile
from unittest import mock

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db.migrations.loader import MigrationLoader

from jobs.backup import BadBackup, restore, write_backup
from jobs.backup.rows import REMADE
from jobs.models import AuditEvent, Blob, Dataset
from jobs.storage import open_file, remove_files
from synthweb.accounts.models import Invitation
from tests.access.world import make_world
from tests.support.database import drop_triggers, sql
from tests.support.marker import marked_kernel

pytestmark = pytest.mark.django_db(transaction=True)

MODELS = [m for m in apps.get_models(include_auto_created=True) if m._meta.app_label not in REMADE]


def everything():
    rows = {model: list(model._base_manager.order_by("pk").values()) for model in MODELS}
    files = {blob.path: blob.file for blob in Blob.objects.all()}
    return rows, {path: digest(file) for path, file in files.items()}


def digest(file):
    with open_file(file) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def back_up_and_lose_everything():
    write_backup(backup := io.BytesIO())
    remove_files(set(Blob.objects.values_list("path", flat=True)))
    call_command("flush", interactive=False)
    return backup


def rewritten(backup, change):
    with zipfile.ZipFile(backup) as old, zipfile.ZipFile(copy := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return copy


def test_every_row_and_file_comes_back():
    make_world(marked_kernel())
    Dataset.objects.update(keep_until="2100-01-31")
    rows, files = everything()
    fields = [(m, f) for m in MODELS for f in m._meta.concrete_fields if not f.auto_created]
    tried = {
        field.get_internal_type()
        for model, field in fields
        if any(row[field.attname] is not None for row in rows[model])
    }
    assert {field.get_internal_type() for _, field in fields} == tried, "Add one to the world."

    backup = back_up_and_lose_everything()
    assert not Dataset.objects.exists()
    assert restore(backup).files == len(files)
    assert everything() == (rows, files)


def test_an_altered_file_restores_nothing(dataset):
    backup = back_up_and_lose_everything()
    altered = rewritten(backup, lambda name, kept: kept[:-1] if "files/" in name else kept)
    with pytest.raises(BadBackup, match="damaged"):
        restore(altered)
    assert not Dataset.objects.exists()
    restore(backup)
    assert Dataset.objects.get().profile.rows == dataset.rows


def test_an_altered_audit_log_restores_nothing(steward, client_for):
    client_for(steward)
    drop_triggers()
    sql("UPDATE jobs_auditevent SET actor = 'someone else'")
    with pytest.raises(BadBackup, match="tampered"):
        restore(back_up_and_lose_everything())
    assert not AuditEvent.objects.exists()


@pytest.mark.parametrize("later", [{"format": 2}, {"migrations": [["jobs", "9999_future"]]}])
def test_a_later_versions_backup_is_refused(later):
    def change(name, kept):
        return json.dumps(json.loads(kept) | later) if name == "manifest.json" else kept

    write_backup(backup := io.BytesIO())
    with pytest.raises(BadBackup, match="later version"):
        restore(rewritten(backup, change))


def test_a_backup_by_the_first_release_is_restored_and_brought_up_to_date(steward):
    token = Invitation.issue(steward)
    first = [("accounts", "0001_initial"), ("jobs", "0001_initial")]
    graph = MigrationLoader(None).graph
    then = [*first, *(node for node in graph.leaf_nodes() if node[0] not in dict(first))]
    with (
        mock.patch("jobs.backup.archive.apps", MigrationLoader(None).project_state(then).apps),
        mock.patch.object(type(graph), "leaf_nodes", return_value=then),
    ):
        write_backup(backup := io.BytesIO())
    call_command("flush", interactive=False)

    restore(backup)
    call_command("migrate", verbosity=0)
    assert Invitation.find(token).user == steward


def test_a_file_that_the_storage_has_lost_is_reported(dataset):
    lost = dataset.blobs["upload"].path
    remove_files([lost])
    assert restore(back_up_and_lose_everything()).missing == [lost]
    assert Dataset.objects.get().profile.rows == dataset.rows
