"""The commands of docker-compose.yml, run natively on PostgreSQL, Redis and S3, and their faults.

Each worker has a data directory of its own, as if on another host.
"""

import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import redis
import requests
import yaml

from tests.deployment.jobs_under_test import LEASE, Jobs
from tests.support import services
from tests.support.instance import CHECKOUT, Instance
from tests.support.providers import s3_bucket
from tests.support.services import Postgres, Redis, wait_for

pytestmark = pytest.mark.skipif(
    not (services.are_installed() and shutil.which("docker-compose")),
    reason="Needs PostgreSQL, Redis and docker-compose.",
)

SECRETS = ("SYNTHWEB_SECRET_KEY", "SYNTHWEB_ENCRYPTION_KEYS", "POSTGRES_PASSWORD", "REDIS_PASSWORD")
DOT_ENV = {name: name.lower() * 3 for name in SECRETS} | {"SYNTHWEB_URL": "https://synthweb.test"}
PROXIED = {"Host": "synthweb.test", "X-Forwarded-Proto": "https", "X-Forwarded-For": "127.0.0.1"}


def compose_config(folder, variables):
    shutil.copy(CHECKOUT / "docker-compose.yml", folder)
    (folder / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
    options = {"cwd": folder, "env": {"PATH": os.environ["PATH"]}, "text": True}
    return subprocess.run(["docker-compose", "config"], capture_output=True, **options)


@pytest.fixture(scope="module")
def composed(tmp_path_factory):
    config = compose_config(tmp_path_factory.mktemp("compose"), DOT_ENV)
    assert config.returncode == 0, config.stderr
    return yaml.safe_load(config.stdout)["services"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, composed):
    folder = tmp_path_factory.mktemp("cluster")
    with Postgres() as database, Redis() as broker, s3_bucket() as bucket:
        urls = {"DATABASE_URL": database.url, "REDIS_URL": broker.url}
        variables = composed["web"]["environment"] | urls | bucket | LEASE
        with Instance(folder, **variables) as instance:

            def here(command):
                """The same command, with this machine's addresses and paths."""
                changes = {"0.0.0.0": "127.0.0.1", "8000": str(instance.port), "/tmp": str(folder)}
                for theirs, ours in changes.items():
                    command = [word.replace(theirs, ours) for word in command]
                return command

            def start_worker(host):
                instance.environment["SYNTHWEB_DATA_DIR"] = str(folder / host)
                return instance.start(*here(composed["worker"]["command"])[1:], "--workers=1")

            def is_healthy(service):
                kind, *check = here(composed[service]["healthcheck"]["test"])
                check = (
                    ["sh", "-c", *check] if kind == "CMD-SHELL" else [sys.executable, *check[1:]]
                )
                return subprocess.run(check, capture_output=True).returncode == 0

            instance.start(*here(composed["web"]["command"])[1:])
            wait_for(lambda: "is running at" in instance.log)
            assert (is_healthy("web"), is_healthy("worker")) == (True, False)
            workers = [start_worker("first"), start_worker("second")]
            wait_for(lambda: is_healthy("worker"))
            jobs = Jobs(instance, count=5)
            wait_for(lambda: len(jobs.processes("jobs.work")) == 2)
            yield SimpleNamespace(**locals())


def get(cluster, path, **headers):
    return requests.get(cluster.instance.url + path, headers=headers, allow_redirects=False)


@pytest.mark.parametrize("missing", DOT_ENV)
def test_compose_has_no_default_secret(tmp_path, missing):
    config = compose_config(tmp_path, {k: v for k, v in DOT_ENV.items() if k != missing})
    assert config.returncode != 0


def test_each_service_has_a_health_check_and_only_the_web_a_port(composed):
    assert all("healthcheck" in service for service in composed.values())
    assert [name for name, service in composed.items() if "ports" in service] == ["web"]
    assert "127.0.0.1" in str(composed["web"]["ports"])


def test_it_is_fit_to_stand_behind_a_tls_proxy(cluster):
    assert "no issues" in cluster.instance.manage("check", "--deploy", "--fail-level=WARNING")
    assert get(cluster, "/", Host="synthweb.test").headers["Location"] == "https://synthweb.test/"
    page = get(cluster, "/accounts/login/", **PROXIED)
    assert page.status_code == 200
    assert "Secure" in page.headers["Set-Cookie"]
    assert "Strict-Transport-Security" in page.headers
    assert cluster.instance.first_link.startswith("https://synthweb.test/invitation/")


@pytest.mark.parametrize(
    ("mistake", "hint"),
    [
        ({"SYNTHWEB_ENCRYPTION_KEYS": "x" * 32}, "another key"),
        ({"SYNTHWEB_S3_BUCKET": ""}, "shared"),
    ],
)
def test_a_worker_with_the_wrong_key_or_storage_does_not_start(cluster, tmp_path, mistake, hint):
    assert hint in Instance(tmp_path, **cluster.variables | mistake).manage("worker", status=1)


def test_workers_on_two_hosts_share_one_job(cluster):
    jobs = cluster.jobs
    jobs.id = jobs.unused.pop()
    jobs.sql(
        "UPDATE jobs_step SET needs = '[\"the test\"]' "
        "WHERE job_id = JOB AND stage IN ('impute', 'control')"
    )
    jobs.offer("plan")
    jobs.finished = wait_for(lambda: jobs.steps("done"))
    with jobs.paused_engines():
        for name in ("nest-1", "nest-2", "control-1", "control-2"):
            jobs.offer(name)
        wait_for(lambda: len(jobs.steps("running")) == 2, "each worker to take a step")
    jobs.check_unharmed()


def test_redis_is_flushed_and_restarted(cluster):
    with cluster.jobs.mid_step():
        redis.Redis.from_url(cluster.broker.url).flushall()
        cluster.broker.stop()
        assert get(cluster, "/readyz").json()["broker"] is False
        assert get(cluster, "/healthz").ok
        cluster.broker.start()
    cluster.jobs.check_unharmed()


def test_postgresql_is_restarted(cluster):
    with cluster.jobs.mid_step():
        cluster.database.stop()
        assert not cluster.is_healthy("web")
        assert get(cluster, "/accounts/login/", **PROXIED).status_code == 503
        cluster.database.start()
    cluster.jobs.check_unharmed()
    assert get(cluster, "/accounts/login/", **PROXIED).ok


def test_a_host_is_lost(cluster):
    with cluster.jobs.mid_step():
        for worker in cluster.workers:
            worker.kill()
    cluster.start_worker("third")
    cluster.jobs.check_unharmed()
