"""Starting: from a wheel outside the checkout, and with each mistake that an operator may make."""

import socket
import subprocess
import sys
import sysconfig
import tomllib

import pytest
import requests
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from synthweb.checks import check_configuration
from synthweb.settings import environment
from tests.support import factories
from tests.support.instance import CHECKOUT, Instance
from tests.support.pages import parse, text_of
from tests.support.services import free_port
from tests.support.steward import Steward


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        ({"SECRET_KEY": "changeme"}, "SYNTHWEB_SECRET_KEY"),
        ({"ENCRYPTION_KEYS": ["k" * 32, "old"]}, "SYNTHWEB_ENCRYPTION_KEYS"),
        ({"S3_BUCKET": "files"}, "SYNTHWEB_ENCRYPTION_KEYS"),
        ({"REDIS_URL": "redis://127.0.0.1"}, "DATABASE_URL"),
        ({"PUBLIC_URL": "http://synthweb.test"}, "TLS proxy"),
        ({"PUBLIC_URL": "https://agency.test/synthweb"}, "no path"),
        ({"EMAIL_URL": "smtp://127.0.0.1"}, "SYNTHWEB_EMAIL_FROM"),
        ({"OIDC_ISSUER": "https://login.test"}, "SYNTHWEB_OIDC_CLIENT_ID"),
    ],
)
def test_a_mistake_has_a_hint(settings, mistake, named):
    assert check_configuration() == []
    for name, value in mistake.items():
        setattr(settings, name, value)
    [error] = check_configuration()
    assert named in error.msg + error.hint


@pytest.mark.parametrize("url", ["mysql://a:hunter2@b/c", "postgres://a:hunter2/x@b:5432/c"])
def test_a_bad_url_is_refused_without_repeating_its_password(monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)
    with pytest.raises(ImproperlyConfigured, match="must look like") as refusal:
        environment.url("DATABASE_URL", ("postgres",), "postgres://host/name")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("variables", "hint"),
    [
        ({"SYNTHWEB_IDLE_MINUTES": "soon"}, "whole number"),
        ({"SYNTHWEB_TIME_ZONE": "Eastern"}, "America/New_York"),
        ({"SYNTHWEB_LOG_LEVEL": "loud"}, "INFO"),
        ({"SYNTHWEB_SECRET_KEY": "changeme"}, "openssl rand"),
        ({"DATABASE_URL": f"postgres://a:b@127.0.0.1:{free_port()}/c"}, "PostgreSQL is running"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_stops_the_start(tmp_path, variables, hint):
    instance = Instance(tmp_path, **variables)
    printed = instance.manage("serve", f"--port={instance.port}", status=1)
    assert hint in printed
    assert "Traceback" not in printed


def test_a_port_that_is_taken_is_explained(tmp_path):
    instance = Instance(tmp_path)
    with socket.create_server(("127.0.0.1", instance.port)):
        assert "another --port" in instance.manage("serve", f"--port={instance.port}", status=1)


def test_the_migrations_are_those_of_the_models(db):
    call_command("makemigrations", check=True, dry_run=True)


def test_the_lock_pins_everything_that_the_project_declares():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    lock = (CHECKOUT / "requirements.txt").read_text()
    lines = [Requirement(line) for line in lock.splitlines() if not line.startswith("#")]
    pins = {line.name: next(iter(line.specifier)).version for line in lines}
    for text in (*project["dependencies"], *project["optional-dependencies"]["dev"]):
        wanted = Requirement(text)
        pin = pins.get(canonicalize_name(wanted.name))
        assert pin and pin in wanted.specifier, f"Run `make lock` for {text}."
    assert "://" not in lock


def test_an_installed_wheel_serves_and_synthesises_outside_the_checkout(tmp_path):
    """It borrows this environment's libraries, so that the test needs no network."""
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    pip = [venv / "bin/python", "-m", "pip", "install", "--quiet", "--no-index"]
    subprocess.run([*pip, "--no-deps", "--no-build-isolation", CHECKOUT], check=True)

    with Instance(tmp_path / "elsewhere", command=[venv / "bin/synthweb"]) as instance:
        (instance.folder / "jobs.py").write_text("raise SystemExit('a stray file was imported')")
        instance.serve()
        steward = Steward(instance.url)
        steward.join(instance.first_link)
        page = steward.wait(steward.upload(factories.sample_csv()))
        assert "Rows 600" in text_of(page)
        for asset in parse(page).select("script[src], link[href]"):
            assert steward.get(asset.get("src") or asset["href"]).ok
        assert requests.get(f"{instance.url}/readyz").ok

        (instance.folder / "pupils.csv").write_bytes(factories.sample_csv(300))
        sizes = ["--imputations=2", "--syntheses=1", "--workers=1"]
        instance.manage("synthesize", "pupils.csv", "--out=out", "--id=student_id", *sizes)
        assert (instance.folder / "out/release/data/synthetic_i2_s1.csv").exists()
        assert (instance.folder / "out/release/scripts/pool.R").exists()
