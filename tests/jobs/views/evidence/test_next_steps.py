"""Saved analyses, remedies, and what a later run is told of earlier releases."""

import pytest
from django.urls import reverse

from jobs import gate, policies
from jobs.actions.retention import destroy_dataset
from jobs.actions.runs import start_run
from jobs.models import Blob, Refit, Run
from jobs.work.names import REPORT
from synthweb.engine.evaluate import Report
from tests.support import factories
from tests.support.pages import form_data, text_of
from tests.support.releases import approve_run

MODEL = {
    "family": "multilevel",
    "outcome": "reading_score",
    "terms": ["gifted"],
    "cluster": "school",
}
TITLE = "Multilevel model of reading_score on gifted, with an intercept for each school"


def test_a_saved_analysis_is_tried_at_once_and_by_later_runs(
    finished_run, steward, client_for, run_jobs
):
    client, url = client_for(steward), reverse("analyses", args=[finished_run.pk])
    evidence = policies.hashes_of(finished_run)
    client.post(url, MODEL | {"family": "gaussian"})
    client.post(url, MODEL)
    run_jobs()
    text = text_of(client.get(url))
    assert text.count("Added after the run") == 2
    assert f"{TITLE} Held up" in text
    assert policies.hashes_of(finished_run) == evidence
    assert Blob.objects.filter(folder=Refit.objects.get().job_id).count() == 1

    dataset = finished_run.dataset
    client.post(reverse("analysis_remove", args=[finished_run.pk, dataset.analyses.first().pk]))
    (analysis,) = gate.spec_to_run(dataset, factories.small_spec()).evidence.analyses
    assert str(analysis) == TITLE
    dropped = factories.small_spec(columns={"gifted": {"role": "drop"}})
    assert gate.spec_to_run(dataset, dropped).evidence.analyses is None


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"cluster": ""}, "needs a group"),
        ({"family": "binomial"}, "an outcome with two values"),
        ({"terms": ["reading_score"]}, "both the outcome and a term"),
        ({"outcome": "student_id"}, "Select a valid choice"),
    ],
)
def test_an_impossible_analysis_is_explained(changes, message, finished_run, steward, client_for):
    url = reverse("analyses", args=[finished_run.pk])
    assert message in text_of(client_for(steward).post(url, MODEL | changes))
    assert not finished_run.dataset.analyses.exists()


def test_a_remedy_is_one_click_from_a_run_that_passes(dataset, steward, client_for, run_jobs):
    blocked = factories.make_run(dataset, factories.small_spec(evidence={"control": False}))
    client, url = client_for(steward), reverse("remedy_apply", args=[blocked.pk])
    first = form_data(client.get(reverse("remedies", args=[blocked.pk])), ".remedies form")
    assert (
        client.post(url, first | {"edit": ""}).url
        == dataset.configurations.first().get_absolute_url()
    )
    client.post(url, first | {"remedy": "Release the real data"})
    assert dataset.runs.count() == 1
    response = client.post(url, first)
    run_jobs()
    run = Run.objects.get(number=2)
    assert (response.url, run.name) == (run.get_absolute_url(), "Run the control (from run 1)")
    assert run.blobs.load(REPORT, Report).risk.held_out


def test_a_new_upload_is_attacked_with_a_release_whose_dataset_is_destroyed(
    finished_run, project, steward, reviewer, run_jobs
):
    def differencing():
        configuration = factories.make_configuration(factories.make_dataset(project, steward))
        run = start_run(actor=steward, configuration=configuration)
        run_jobs()
        risk = run.blobs.load(REPORT, Report).risk
        assert risk.earlier_releases == 1
        return next(check.status for check in risk.checks if check.name == "differencing")

    approve_run(finished_run, reviewer)
    assert differencing() == "pass"
    destroy_dataset(actor=steward, dataset=finished_run.dataset)
    assert differencing() == "not run"
