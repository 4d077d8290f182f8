"""One instance from its first start to its backup, with a marker planted in its data."""

import io
import signal
import stat
import subprocess
import zipfile
from types import SimpleNamespace

import psutil
import pytest
import redis

from tests.support import factories
from tests.support.instance import Instance, wait_until_gone
from tests.support.marker import MARKER, marked_kernel
from tests.support.pages import text_of
from tests.support.providers import mail_server
from tests.support.services import postgres_program
from tests.support.steward import EMAIL, Steward, path_of

pytestmark = pytest.mark.services

EVERYTHING = """
import hashlib
from django.apps import apps
from jobs.models import Blob
from jobs.storage import open_file
for model in apps.get_app_config("jobs").get_models(include_auto_created=True):
    rows = model.objects.order_by("pk")
    if model.__name__ == "AuditEvent":
        rows = rows.exclude(action__startswith="instance.")
    if model.__name__ != "AuditHead":
        print(model.__name__, list(rows.values_list()))
print([hashlib.sha256(open_file(b.file).read()).hexdigest() for b in Blob.objects.order_by("pk")])
"""


def at_rest(instance):
    """Every byte that the instance keeps: its files, its database and its broker."""
    files = [path for path in instance.data_dir.rglob("*") if path.is_file()]
    kept = {str(path): path.read_bytes() for path in files}
    if database := instance.environment.get("DATABASE_URL"):
        kept["database"] = subprocess.check_output([postgres_program("pg_dump"), database])
        queue = redis.Redis.from_url(instance.environment["REDIS_URL"])
        kept["broker"] = b"".join(queue.lrange("celery", 0, -1))
    return kept


@pytest.fixture(scope="module")
def life(tmp_path_factory):
    with (
        mail_server() as (mail_url, mailbox),
        Instance(tmp_path_factory.mktemp("life")) as instance,
    ):
        instance.environment |= {
            "SYNTHWEB_URL": instance.url,
            "SYNTHWEB_EMAIL_URL": mail_url,
            "SYNTHWEB_EMAIL_FROM": "synthweb@example.org",
        }
        server = instance.serve(workers=0)
        steward = Steward(instance.url)
        steward.join(instance.first_link)
        dataset = steward.upload(marked_kernel())
        broken = steward.upload(b'id,name\n1,a\n2,b\n3,"' + MARKER + b"\n4,\0,c,d\n")
        # No worker has started, so the messages are still in the broker.
        queued = at_rest(instance)
        instance.start("worker", "--workers=1")
        profile = steward.wait(dataset)
        run = steward.start_run(dataset)
        steward.finish(run)
        steward.wait(broken)
        pages = [steward.get(link) for link in steward.links_on(run) if link.startswith(run)]
        release = steward.approve(run)
        steward.post(f"{steward.project}people/", {"email": "r@example.org", "role": "reviewer"})
        package = steward.get(f"{release}download/").content
        refusals = [steward.get(f"{broken}configure/"), steward.post(f"{run}decision/")]
        backup = instance.folder / "backup.zip"
        instance.manage("backup", backup)
        yield SimpleNamespace(**locals())


def test_the_marker_is_nowhere_but_in_the_encrypted_data(life):
    assert all(page.ok for page in life.pages)
    assert MARKER in life.steward.get(f"{life.dataset}reading/").content
    assert any(b'"task": "work"' in kept for kept in life.queued.values())
    assert "step ended" in life.instance.log
    [email] = life.mailbox
    with zipfile.ZipFile(io.BytesIO(life.package)) as archive:
        package = {name: archive.read(name) for name in archive.namelist()}
    places = {
        "log": life.instance.log.encode(),
        "email": email.content,
        "error page": life.refusals[0].content,
        "audit log": life.steward.get("/audit/export/").content,
        "backup": life.backup.read_bytes(),
    }
    for group in (places, package, life.queued, at_rest(life.instance)):
        assert [name for name, content in group.items() if MARKER in content] == []


def test_only_its_owner_can_read_the_data_directory(life):
    paths = [life.instance.data_dir, *life.instance.data_dir.rglob("*"), life.backup]
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_it_listens_on_loopback_alone(life):
    children = psutil.Process(life.server.pid).children(recursive=True)
    sockets = [s for child in children for s in child.net_connections() if s.status == "LISTEN"]
    assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}


def test_a_backup_restores_everything_into_an_empty_instance(life, tmp_path):
    backup, key = tmp_path / "backup.zip", life.instance.data_dir / "encryption.key"
    life.instance.manage("backup", backup)
    (tmp_path / "cut.zip").write_bytes(backup.read_bytes().replace(b"files/", b"filez/", 1))
    # On servers this one is embedded, so the backup also moves between databases.
    with Instance(tmp_path / "new", DATABASE_URL="", REDIS_URL="") as new:
        assert "another encryption key" in new.manage("restore", backup, status=1)
        assert "damaged" in new.manage("restore", tmp_path / "cut.zip", "--key-file", key, status=1)
        new.manage("restore", backup, "--key-file", key)
        assert new.python(EVERYTHING) == life.instance.python(EVERYTHING)
        assert "in use" in new.manage("restore", backup, status=1)


def test_a_restored_instance_carries_on_and_stops_on_ctrl_c(life, tmp_path):
    key = (life.instance.data_dir / "encryption.key").read_text()
    with Instance(tmp_path, SYNTHWEB_ENCRYPTION_KEYS=f"{'n' * 32},{key}") as new:
        new.manage("restore", life.backup)
        new.environment["SYNTHWEB_ENCRYPTION_KEYS"] = "n" * 32
        server = new.serve()
        assert "one-time link" not in new.log
        steward = Steward(new.url)
        steward.sign_in()
        assert steward.get(f"{life.release}download/").content == life.package
        assert "Rows 600" in text_of(steward.wait(steward.upload(factories.sample_csv())))
        assert "events are whole" in new.manage("verify_audit")
        link = new.manage("reset_password", EMAIL, f"--port={new.port}").strip()
        assert path_of(steward.session.get(link)).startswith("/invitation/")

        everyone = psutil.Process(server.pid).children(recursive=True)
        new.stop(signal.SIGINT)
        assert (server.returncode, len(everyone)) == (0, 4)
        wait_until_gone(everyone)
        assert "Traceback" not in new.log
