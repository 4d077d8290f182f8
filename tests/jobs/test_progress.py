from datetime import timedelta

import pytest

from jobs.actions.runs import start_run
from jobs.progress import Progress, progress_of
from tests.support.factories import make_configuration


@pytest.fixture
def job(steward, dataset):
    job = start_run(actor=steward, configuration=make_configuration(dataset)).job
    job.steps.update(cost=1)
    return job


def test_there_is_no_estimate_before_any_work_is_done(job):
    progress = progress_of(job)

    assert (progress.percent, progress.seconds_left) == (0, None)
    assert {stage.state for stage in progress.stages} == {"waiting"}


def test_the_estimate_follows_the_pace_and_the_number_of_workers(job):
    job.state = "running"
    job.steps.filter(name="plan").update(state="done", share_done=1, seconds=10)
    job.steps.filter(stage="impute").update(state="running", share_done=0.5, seconds=5)

    progress = progress_of(job)

    # Two steps' worth took 20 seconds, and two workers share what is left.
    assert progress.seconds_left == pytest.approx((job.steps.count() - 2) * 10 / 2)
    assert [(stage.state, stage.percent) for stage in progress.stages[:3]] == [
        ("done", 100),
        ("running", 50),
        ("waiting", 0),
    ]


def test_a_long_wait_is_explained(job, steward):
    assert not progress_of(job).why_waiting

    job.due_at -= timedelta(minutes=10)
    assert "No worker seems to be running" in progress_of(job).why_waiting

    other = start_run(actor=steward, configuration=job.run.configuration).job
    other.steps.filter(name="plan").update(state="running")
    assert "busy with other jobs" in progress_of(job).why_waiting


@pytest.mark.parametrize(
    ("seconds", "words"),
    [(2, "A few seconds left"), (43, "About 45 seconds left"), (200, "About 3 minutes left")],
)
def test_the_time_left_is_rounded(seconds, words):
    assert Progress(50, [], seconds).time_left == words
