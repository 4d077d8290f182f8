import pytest
from django.urls import reverse

from jobs.actions.runs import start_run
from jobs.dashboards.advice import advise
from jobs.models import AuditEvent, Run
from synthweb.engine.errors import InputError
from tests.support.factories import make_configuration, small_spec
from tests.support.pages import text_of

QUICK = {"imputations": 1, "cycles": 1}


@pytest.fixture
def queued(steward, dataset):
    return start_run(actor=steward, configuration=make_configuration(dataset, small_spec(**QUICK)))


def test_a_run_is_watched_cancelled_resumed_and_finished(client_for, steward, queued, run_jobs):
    client, url = client_for(steward), queued.get_absolute_url()
    poll = reverse("job_progress", args=[queued.job_id])
    assert "Waiting for a worker" in text_of(client.get(poll))

    client.post(reverse("job_cancel", args=[queued.job_id]))
    assert "Cancelled" in text_of(client.get(url))
    assert client.get(poll)["HX-Refresh"] == "true"

    client.post(reverse("job_resume", args=[queued.job_id]))
    run_jobs()
    run = Run.objects.get()
    assert run.status == "awaiting review"
    shown = advise(run)
    assert (run.utility, run.risk) == (shown.utility.status, shown.risk.status)


def test_an_unfinished_run_has_no_evidence_to_decide_on(client_for, steward, queued):
    response = client_for(steward).get(reverse("review", args=[queued.pk]))

    assert response.status_code == 409
    assert "has not finished" in text_of(response)


def test_each_run_has_its_own_number_and_secret_seed(steward, queued):
    second = start_run(actor=steward, configuration=queued.configuration)

    assert (queued.number, second.number) == (1, 2)
    assert queued.job.parameters["seed"] != second.job.parameters["seed"]


def test_the_package_carries_the_terms_that_researchers_accept(steward, dataset, run_jobs):
    dataset.project.terms = "Use it only for the 2026 audit."
    run = start_run(actor=steward, configuration=make_configuration(dataset, small_spec(**QUICK)))
    run_jobs()

    assert b"Use it only for the 2026 audit." in run.blobs.read("release/TERMS.md").read()


def test_a_spec_with_problems_never_reaches_the_queue(steward, dataset):
    with pytest.raises(InputError, match="no column “campus”"):
        start_run(
            actor=steward, configuration=make_configuration(dataset, small_spec(groups=["campus"]))
        )
    assert not Run.objects.exists()


def test_the_method_page_shows_the_rules_found_and_is_audited(client_for, reviewer, finished_run):
    response = client_for(reviewer).get(reverse("run_method", args=[finished_run.pk]))

    assert finished_run.summary.findings
    assert all(finding.text in text_of(response) for finding in finished_run.summary.findings)
    assert "Rare values pooled (" in text_of(response)
    assert all(event.text in text_of(response) for event in finished_run.summary.events)
    event = AuditEvent.objects.get(action="run.viewed")
    assert (event.actor, event.subject_id) == (reviewer.email, str(finished_run.pk))
