"""The queue's rules, with steps that only pass a few bytes along."""

import errno
import threading
from datetime import timedelta
from types import SimpleNamespace
from unittest import mock

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.utils import timezone

from jobs.actions import jobs, steps
from jobs.kinds import KINDS, Kind
from jobs.models import AuditEvent, Dataset, Job, Population, Step
from jobs.states import Refused
from jobs.storage import list_files
from jobs.worker.runner import run_step
from synthweb.engine.errors import InputError
from tests.support.inline import InlineEngine

DIAMOND = {"a": (), "b": ("a",), "c": ("a",), "d": ("b", "c")}
SECRET = "Ada Lovelace"


@pytest.fixture
def work():
    """Each step writes the names that it could see, and then raises its fault if it has one."""

    def run(step, store, parameters, progress):
        state.ran.append(step)
        seen = "".join(store.names())
        with store.write(step) as stream:
            stream.write(seen.encode())
        if step in state.faults:
            raise state.faults.pop(step)

    state = SimpleNamespace(ran=[], faults={})
    with (
        mock.patch.dict(KINDS, toy=Kind("toy", "builtins.id")),
        mock.patch("jobs.work.attempt.import_string", return_value=run),
    ):
        yield state


@pytest.fixture
def start(work, project, steward):
    population = Population.objects.create(project=project, name="Everyone")
    dataset = Dataset.objects.create(project=project, population=population, created_by=steward)

    def start(graph=DIAMOND, cells=1):
        planned = [SimpleNamespace(name=n, stage=n, needs=graph[n], cost=1) for n in graph]
        given = {"kind": "toy", "parameters": {}, "inputs": {}, "cells": cells}
        return jobs.start_job(actor=steward, dataset=dataset, steps=planned, **given)

    return start


def fresh(job):
    return Job.objects.get(pk=job.pk)


def expire_leases():
    Step.objects.update(leased_until=timezone.now() - timedelta(hours=1))
    steps.requeue_expired()


def test_steps_run_once_each_after_those_that_they_need(start, work, run_jobs):
    job = start()
    run_jobs()
    run_jobs()
    assert (work.ran, fresh(job).state) == (list("abcd"), "done")
    assert job.blobs.read("d").read() == b"abc"
    assert AuditEvent.objects.filter(action="job.finished").count() == 1


def test_a_small_job_overtakes_large_ones_but_cannot_starve_them(start):
    large = [start(cells=10**7) for _ in range(3)]
    small = start(cells=10**3)
    assert steps.claim_next().job == small
    an_hour_on = timezone.now() + timedelta(hours=1)
    with mock.patch("django.utils.timezone.now", return_value=an_hour_on):
        start(cells=10**3)
    assert steps.claim_next().job == large[0]


def test_a_small_job_has_every_other_turn_behind_an_overdue_backlog(start, work, run_jobs):
    for number in range(3):
        start({f"large {number}": ()}, cells=10**7)
    Job.objects.update(due_at=timezone.now() - timedelta(hours=1))
    start({"small a": (), "small b": ()}, cells=10**3)
    run_jobs()
    assert work.ran == ["small a", "large 0", "small b", "large 1", "large 2"]


def test_a_worker_whose_lease_ran_out_publishes_nothing(start):
    job = start({"a": ()})
    late = steps.claim_next()
    steps.requeue_expired()
    assert steps.heartbeat(late)
    expire_leases()
    successor = steps.claim_next()
    assert not steps.heartbeat(late)
    run_step(late, InlineEngine())
    assert (job.blobs.names(), list_files(f"{job.dataset_id}/")) == ([], [])
    run_step(successor, InlineEngine())
    assert (fresh(job).state, job.blobs.names()) == ("done", ["a"])


def test_a_step_that_keeps_losing_its_worker_fails_and_can_be_resumed(start, steward, run_jobs):
    job = start()
    for _ in range(steps.MOST_LOSSES):
        assert steps.claim_next()
        expire_leases()
    assert fresh(job).state == "failed"
    assert "worker stopped" in fresh(job).problems[0]["message"]
    assert set(job.steps.values_list("state", flat=True)) == {"waiting"}
    jobs.resume_job(actor=steward, job=job)
    run_jobs()
    assert fresh(job).state == "done"


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (OSError(errno.ENOSPC, SECRET), "storage is full"),
        (OSError(errno.EIO, SECRET), "storage could not be used"),
        (MemoryError(SECRET), "out of memory"),
        (KeyError(SECRET), "KeyError in step c"),
    ],
)
def test_a_fault_is_explained_and_resuming_keeps_the_finished_steps(
    start, work, steward, run_jobs, fault, advice
):
    job = start()
    work.faults["c"] = fault
    run_jobs(raise_faults=False)
    [problem] = fresh(job).problems
    assert advice in problem["message"]
    assert SECRET not in problem["message"]
    assert job.blobs.names() == ["a", "b"]
    assert len(list_files(f"{job.dataset_id}/")) == 2
    jobs.resume_job(actor=steward, job=job)
    run_jobs()
    assert (work.ran, fresh(job).state) == (list("abccd"), "done")


def test_bad_input_is_not_offered_a_resume(start, work, steward, run_jobs):
    job = start()
    work.faults["a"] = InputError("There is no column age.")
    run_jobs()
    assert fresh(job).problems[0]["message"] == "There is no column age."
    with pytest.raises(Refused):
        jobs.resume_job(actor=steward, job=job)


def test_cancelling_takes_a_step_away_from_its_worker(start, steward, reviewer):
    job = start()
    step = steps.claim_next()
    with pytest.raises(PermissionDenied):
        jobs.cancel_job(actor=reviewer, job=job)
    jobs.cancel_job(actor=steward, job=job)
    assert not steps.heartbeat(step)
    run_step(step, InlineEngine())
    assert (fresh(job).state, job.blobs.names(), steps.claim_next()) == ("cancelled", [], None)


@pytest.mark.parametrize(("waiting", "sent"), [(0, 1), (3, 0)])
def test_a_lost_message_is_sent_again_unless_others_wait(start, waiting, sent):
    start()
    Step.objects.update(announced_at=timezone.now() - timedelta(hours=1))
    with (
        mock.patch.object(steps, "count_messages", return_value=waiting),
        mock.patch.object(jobs.app, "send_task") as send,
    ):
        steps.announce_again()
    assert send.call_count == sent


def test_workers_that_race_never_claim_the_same_step(transactional_db, start):
    start(dict.fromkeys(map(str, range(40)), ()))
    claimed = []

    def claim_all():
        claimed.extend(step.name for step in iter(steps.claim_next, None))
        connection.close()

    threads = [threading.Thread(target=claim_all) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(map(int, claimed)) == list(range(40))
