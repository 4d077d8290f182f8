"""Faults in the embedded application. Each job must end with an undisturbed job's bytes."""

import signal
from contextlib import contextmanager, suppress

import psutil
import pytest

from tests.deployment.jobs_under_test import GATED, LEASE, Jobs
from tests.support.instance import Instance, wait_until_gone
from tests.support.services import wait_for

needs_limits = pytest.mark.skipif(not psutil.LINUX, reason="Sets another process's limits.")


@pytest.fixture(scope="module")
def jobs(tmp_path_factory):
    with Instance(tmp_path_factory.mktemp("embedded"), **LEASE) as instance:
        instance.serve()
        yield Jobs(instance, count=9)


@contextmanager
def no_room(jobs, argument=None):
    """The kernel refuses these processes' writes, as it does when a disk is full."""
    before = psutil.Process().rlimit(psutil.RLIMIT_FSIZE)
    for process in jobs.processes(argument):
        process.rlimit(psutil.RLIMIT_FSIZE, (1000, before[1]))
    yield
    # Twice, and afresh: an engine that is started meanwhile inherits its worker's limit.
    for process in (each for _ in range(2) for each in jobs.processes(argument)):
        with suppress(psutil.NoSuchProcess):
            process.rlimit(psutil.RLIMIT_FSIZE, before)


def test_a_worker_is_killed(jobs):
    with jobs.mid_step() as engines:
        [worker] = jobs.processes("worker")
        worker.kill()
    wait_until_gone(engines)
    jobs.check_unharmed()


def test_the_engine_is_killed_once(jobs):
    with jobs.mid_step() as [engine]:
        engine.kill()
    jobs.check_unharmed()


def test_the_engine_keeps_running_out_of_memory(jobs):
    with jobs.mid_step() as [engine]:
        jobs.sql("UPDATE jobs_step SET losses = 2 WHERE job_id = JOB")
        engine.kill()
    assert "ran out of memory" in jobs.resume()
    jobs.check_unharmed()


def test_every_message_is_delivered_twice(jobs):
    with jobs.mid_step():
        ids = [pk for (pk,) in jobs.sql("SELECT id FROM jobs_step WHERE job_id = JOB")]
        jobs.instance.python(f"from jobs.actions.jobs import announce; announce({2 * ids})")
    jobs.check_unharmed()
    assert set(jobs.steps("done").values()) == {1}


@needs_limits
def test_the_storage_fills(jobs):
    jobs.begin()
    before = jobs.outputs()
    with no_room(jobs, "jobs.work"):
        jobs.offer(GATED)
        jobs.wait_until("failed")
    assert jobs.outputs() == before
    assert "storage is full" in jobs.resume()
    jobs.check_unharmed()


@needs_limits
def test_the_disk_fills_under_the_database_too(jobs):
    with jobs.mid_step() as [engine], no_room(jobs):
        engine.resume()
        expired = "SELECT 1 FROM jobs_step WHERE job_id = JOB AND leased_until < datetime('now')"
        wait_for(lambda: jobs.sql(f"{expired} AND state = 'running'"), "the lease to run out")
    if wait_for(lambda: {jobs.state()} - {"running"}) == {"failed"}:
        assert "storage is full" in jobs.resume()
    jobs.check_unharmed()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_whole_application_restarts(jobs, number):
    with jobs.mid_step():
        everyone = jobs.processes()
        jobs.instance.stop(number)
    wait_until_gone(everyone)
    jobs.instance.serve()
    jobs.check_unharmed()
