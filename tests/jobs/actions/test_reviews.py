import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from jobs import gate, permissions, policies
from jobs.actions.reviews import add_comment, reject, request_review
from jobs.actions.runs import start_run
from jobs.models import AuditEvent, Release, Run
from jobs.states import Refused
from jobs.work.names import RELEASE, REPORT
from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.report import EARLIER
from tests.support.factories import make_configuration, make_member, make_run, small_spec
from tests.support.releases import approve_run


@pytest.fixture
def sent(settings, mailoutbox, django_capture_on_commit_callbacks):
    """Gives the emails that an action sends."""
    settings.EMAIL_URL = "smtp://mail.example.org"

    def send(action, **arguments):
        mailoutbox.clear()
        with django_capture_on_commit_callbacks(execute=True):
            action(**arguments)
        return list(mailoutbox)

    return send


def test_a_lone_steward_may_approve_and_the_record_says_so(steward, researcher, finished_run):
    release = approve_run(finished_run, steward)

    assert (release.number, release.review.own_work) == (1, True)
    facts = AuditEvent.objects.get(action="run.approved").facts
    assert facts["own_work"]
    assert facts["files_hash"] == release.review.files_hash


def test_a_second_person_is_needed_once_there_is_one(steward, reviewer, finished_run):
    with pytest.raises(PermissionDenied, match="second person"):
        approve_run(finished_run, steward)

    assert not approve_run(finished_run, reviewer).review.own_work


@pytest.mark.parametrize("second_person", [True, False])
@pytest.mark.parametrize("colleague", [None, "reviewer", "steward", "researcher", "inactive"])
def test_the_queue_holds_what_one_may_approve(
    project, steward, finished_run, colleague, second_person
):
    project.needs_second_person = second_person
    project.save()
    if colleague:
        role = colleague.replace("inactive", "reviewer")
        make_member(project, role, is_active=colleague != "inactive")
    allowed = not (second_person and colleague in ("reviewer", "steward"))

    assert permissions.runs_to_review(steward).exists() == allowed
    if allowed:
        approve_run(finished_run, steward)
        assert not permissions.runs_to_review(steward).exists()


def test_researchers_and_administrators_decide_nothing(researcher, administrator, finished_run):
    for outsider in (researcher, administrator):
        assert not permissions.runs_to_review(outsider).exists()
        with pytest.raises(PermissionDenied):
            approve_run(finished_run, outsider)
        with pytest.raises(PermissionDenied):
            reject(actor=outsider, run=finished_run, reason="No.")


@pytest.mark.parametrize("blob", [REPORT, f"{RELEASE}README.md", f"{RELEASE}FITNESS_FOR_USE.md"])
def test_approval_is_refused_if_a_file_changed_after_it_was_seen(steward, finished_run, blob):
    seen, content = str(policies.hashes_of(finished_run)), finished_run.blobs.read(blob).read()
    with finished_run.blobs.write(blob) as stream:
        stream.write(content + b"\n")

    with pytest.raises(Refused, match="changed after you opened"):
        approve_run(finished_run, steward, seen=seen)


def test_approval_is_refused_if_the_policy_changed(steward, finished_run, monkeypatch):
    seen = str(policies.hashes_of(finished_run))
    monkeypatch.setattr(gate, "policy_of", lambda run: {"small_group": 30})

    with pytest.raises(Refused, match="changed after you opened"):
        approve_run(finished_run, steward, seen=seen)


def test_an_unrun_risk_check_needs_a_written_override(steward, dataset):
    run = make_run(dataset, small_spec(imputations=1, evidence={"control": False}))
    blockers = policies.blockers(run)
    assert blockers

    with pytest.raises(Refused, match="write why"):
        approve_run(run, steward, override_reason=" \n")
    review = approve_run(run, steward, override_reason="For a class exercise.").review

    assert (review.overridden, review.override_reason) == (blockers, "For a class exercise.")


def test_no_override_is_recorded_where_none_was_needed(steward, finished_run, monkeypatch):
    monkeypatch.setattr(gate, "blockers", lambda run: [])

    assert approve_run(finished_run, steward).review.override_reason == ""


def test_a_swap_is_never_approved(steward, dataset):
    run = make_run(dataset, small_spec(design="swap", selective={"keys": ["race", "gender"]}))

    with pytest.raises(Refused, match="only for comparison"):
        approve_run(run, steward)


def test_a_decision_needs_a_reason_and_is_final(steward, finished_run):
    with pytest.raises(Refused, match="Give a reason"):
        reject(actor=steward, run=finished_run, reason=" ")
    reject(actor=steward, run=finished_run, reason="The gaps are too wide.")

    with pytest.raises(Refused, match="already rejected"):
        approve_run(finished_run, steward)
    assert not Release.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_clicks_at_once_make_one_version_of_each_run(steward, dataset):
    runs = [make_run(dataset), make_run(dataset)] * 2
    together = threading.Barrier(len(runs))

    def click(run):
        together.wait()
        try:
            return approve_run(run, steward).number
        except Refused:
            return 0
        finally:
            connection.close()

    with ThreadPoolExecutor(len(runs)) as pool:
        assert sorted(pool.map(click, runs)) == [0, 0, 1, 2]
    assert Release.objects.count() == 2


def test_a_new_run_is_checked_against_the_releases_about_the_same_people(
    steward, finished_run, run_jobs
):
    approve_run(finished_run, steward)
    configuration = make_configuration(finished_run.dataset, small_spec(imputations=1))
    run = start_run(actor=steward, configuration=configuration)
    run_jobs()

    assert run.blobs.load(REPORT, Report).risk.earlier_releases == 1
    assert not run.blobs.files(EARLIER)
    assert not any("after this run began" in text for text in policies.blockers(run))


def test_a_release_that_a_run_was_not_checked_against_blocks_it(steward, dataset, monkeypatch):
    monkeypatch.setattr(gate, "blockers", lambda run: [])
    first, second = make_run(dataset), make_run(dataset)
    approve_run(first, steward)

    with pytest.raises(Refused, match="write why"):
        approve_run(second, steward, override_reason="")
    assert "Release 1" in approve_run(second, steward).review.overridden[0]


def test_email_goes_to_colleagues_and_holds_only_a_link(
    steward, reviewer, researcher, finished_run, sent
):
    (asked,) = sent(request_review, actor=steward, run=finished_run)
    assert not sent(request_review, actor=steward, run=finished_run)
    (told,) = sent(add_comment, actor=reviewer, run=finished_run, text="School 17 is small.")

    assert (asked.to, told.to) == ([reviewer.email], [steward.email])
    assert str(finished_run.pk) in told.body
    assert "School 17" not in told.subject + told.body
    assert finished_run.dataset.name not in asked.subject + asked.body
    assert Run.objects.get().review_requested_at
