from pathlib import Path
from unittest import mock

import pytest
from django.db.backends.base.operations import BaseDatabaseOperations
from django.test import Client

from tests.support import database, factories, inline

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "instance"}


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that lacks a program")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips"):
        report.outcome, report.longrepr = "failed", f"It would have been skipped: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks what `make test-servers` runs again: the database, queue and browser tests."""
    for item in items:
        if (
            item.get_closest_marker("django_db")
            or DATABASE_FIXTURES.intersection(item.fixturenames)
            or item.path.is_relative_to(Path(__file__).parent / "browser")
        ):
            item.add_marker("services")


@pytest.fixture(scope="session", autouse=True)
def _flush_the_append_only_tables_too():
    flush = BaseDatabaseOperations.execute_sql_flush

    def flush_everything(self, statements):
        database.drop_triggers()
        flush(self, statements)

    with mock.patch.object(BaseDatabaseOperations, "execute_sql_flush", flush_everything):
        yield


@pytest.fixture
def project(db):
    return factories.make_project()


@pytest.fixture
def steward(project):
    return factories.make_member(project, "steward")


@pytest.fixture
def reviewer(project):
    return factories.make_member(project, "reviewer")


@pytest.fixture
def researcher(project):
    return factories.make_member(project, "researcher")


@pytest.fixture
def administrator(db):
    return factories.make_user(is_administrator=True)


@pytest.fixture
def dataset(project, steward):
    return factories.make_dataset(project, steward)


@pytest.fixture
def finished_run(dataset):
    return factories.make_run(dataset)


@pytest.fixture
def client_for(db):
    """Gives a client that is signed in as a user."""

    def sign_in(user):
        client = Client()
        client.force_login(user)
        return client

    return sign_in


@pytest.fixture
def run_jobs(db):
    """Gives a function that runs every queued step in this process."""
    return inline.run_jobs


@pytest.fixture
def instance(tmp_path):
    """A real `synthweb serve` with one worker, on a new database."""
    from tests.support.instance import Instance

    with Instance(tmp_path / "instance") as started:
        started.serve()
        yield started
