from importlib import import_module

import pytest
from django.apps import apps

from jobs.actions.jobs import resume_job
from jobs.models import Population, Run
from synthweb.engine.evaluate.assess import UTILITY
from synthweb.engine.evaluate.report import Report
from synthweb.engine.pipeline.run import REPORT
from tests.support.factories import make_dataset, make_run
from tests.support.inline import run_jobs
from tests.support.releases import approve_run


def migration(name):
    return import_module(f"jobs.migrations.{name}")


@pytest.mark.parametrize("state", ["running", "cancelled"])
def test_a_run_that_stopped_before_its_report_finishes_with_the_same_one(steward, dataset, state):
    finished, job = make_run(dataset).job, make_run(dataset).job
    report = job.blobs.load(REPORT, Report)
    with job.blobs.write(UTILITY) as stream:
        stream.write(report.utility.model_dump_json().encode())
    job.steps.filter(name="package").update(state="waiting", needs=["report"])
    job.steps.filter(name="report").update(state="ready" if state == "running" else "waiting")
    job.state, job.resumable = state, True
    job.save()

    migration("0002_measure_utility_again").measure_utility_again(apps, None)
    if state == "cancelled":
        resume_job(actor=steward, job=job)
    run_jobs()

    assert Run.objects.get(job=job).is_finished
    assert job.blobs.load(REPORT, Report) == report
    assert not finished.steps.exclude(state="done").exists()


def test_a_stored_release_joins_the_history_of_each_population_in_it(project, steward, dataset):
    others = Population.objects.create(project=project, name="Others")
    release = approve_run(make_run(dataset), steward)
    dataset.sources.add(make_dataset(project, steward, population=others))

    migration("0004_fill_also_about").fill_also_about(apps, None)

    assert list(release.also_about.all()) == [others]
