import os
from datetime import timedelta
from unittest import mock
from uuid import uuid4

import pytest
from django.core.files.storage import storages
from django.urls import reverse
from django.utils import timezone

from jobs.actions import audit, queries, retention, reviews, runs, steps
from jobs.models import (
    Blob,
    Budget,
    Certificate,
    Comment,
    Configuration,
    Dataset,
    Job,
    Query,
    Review,
    Run,
)
from jobs.states import Refused
from jobs.storage import list_files, new_file
from jobs.worker.runner import run_step
from tests.support import factories
from tests.support.inline import InlineEngine
from tests.support.pages import text_of
from tests.support.portal import admit, analyse, answered, ask
from tests.support.releases import approve_run, download


def stored(dataset):
    return set(list_files(f"{dataset.pk}/"))


def test_destruction_leaves_the_release_and_a_certificate(
    dataset, finished_run, steward, reviewer, client_for, django_capture_on_commit_callbacks
):
    release, rejected = approve_run(finished_run, reviewer), factories.make_run(dataset)
    reviews.add_comment(actor=reviewer, run=rejected, text="School 12 stands out.")
    reviews.reject(actor=reviewer, run=rejected, reason="School 12 stands out.")
    client, before = client_for(steward), stored(dataset)
    package = download(client, release)
    url = reverse("dataset_retention", args=[dataset.pk])
    assert "Nothing was destroyed" in text_of(client.post(url, {"name": "Teachers"}))
    with django_capture_on_commit_callbacks(execute=True):
        page = text_of(client.post(url, {"name": " students"}, follow=True))

    released = {file.path for file in release.blobs.files().values()}
    assert stored(dataset) == released == set(Blob.objects.values_list("path", flat=True))
    for model in (Dataset, Job, Run, Configuration, Comment):
        assert not model.objects.exists()
    assert list(Review.objects.all()) == [release.review]
    assert download(client, release) == package
    assert client.get(release.get_absolute_url()).status_code == 200
    certificate = Certificate.objects.get()
    assert (certificate.files, certificate.runs) == (len(before - released), 2)
    assert certificate.releases_kept == [1]
    assert certificate.files_removed_at
    assert steward.signature in page
    audit.verify(f"{certificate.audit_sequence}:{certificate.audit_hash}")


def test_what_was_built_from_it_goes_too_and_nothing_else(project, dataset, steward):
    child, grandchild, other = (factories.make_dataset(project, steward) for _ in range(3))
    child.sources.add(dataset, other)
    grandchild.sources.add(child, dataset)
    other.blobs.link({"lent": dataset.blobs["kernel"]})
    retention.destroy_dataset(actor=steward, dataset=dataset)
    retention.remove_destroyed_files()
    assert list(Dataset.objects.all()) == [other]
    assert Certificate.objects.count() == 3
    assert not stored(dataset) | stored(child) | stored(grandchild)
    assert "lent" not in other.blobs
    assert other.profile.rows == factories.STUDENTS


def test_a_dataset_tells_of_the_date_of_its_sources_source(project, dataset, steward, client_for):
    child, grandchild = (factories.make_dataset(project, steward) for _ in range(2))
    child.sources.add(dataset)
    grandchild.sources.add(child)
    Dataset.objects.filter(pk=dataset.pk).update(keep_until="2100-01-31")
    page = client_for(steward).get(reverse("dataset_retention", args=[grandchild.pk]))
    assert "goes with it after 31 January 2100" in page.text


def test_answers_that_no_steward_has_passed_go_too(dataset, finished_run, steward, researcher):
    release = approve_run(finished_run, steward)
    admit(researcher, release, steward)
    Budget.objects.create(population=dataset.population, allows_informal=True)
    analysis = analyse(researcher, release)
    passed, awaited = (
        answered(ask(researcher, analysis, kind="observed", epsilon=epsilon)) for epsilon in (1, 2)
    )
    queries.review_check(actor=steward, query=passed, approved=True)
    assert awaited.unreviewed_answer
    retention.destroy_dataset(actor=steward, dataset=dataset)
    assert Query.objects.get(pk=passed.pk).answer
    assert Query.objects.get(pk=awaited.pk).unreviewed_answer is None


def test_a_step_that_was_running_leaves_nothing(dataset, steward):
    runs.start_run(actor=steward, configuration=factories.make_configuration(dataset))
    step, engine = steps.claim_next(), InlineEngine()
    finish = engine.receive

    def finish_after_destruction(timeout):
        outcome = finish(timeout)
        retention.destroy_dataset(actor=steward, dataset=dataset)
        return outcome

    engine.receive = finish_after_destruction
    run_step(step, engine)
    retention.remove_destroyed_files()
    assert not stored(dataset)
    assert not Blob.objects.exists()


def test_a_dataset_lasts_through_its_retention_date(dataset, steward):
    today = timezone.localdate()
    with mock.patch("django.utils.timezone.localdate", return_value=today) as clock:
        with pytest.raises(Refused, match="has passed"):
            retention.set_retention(actor=steward, dataset=dataset, keep_until=today - timedelta(1))
        retention.set_retention(actor=steward, dataset=dataset, keep_until=today)
        retention.destroy_expired()
        assert Dataset.objects.exists()
        clock.return_value += timedelta(days=1)
        retention.destroy_expired()
    assert not Dataset.objects.exists()
    assert str(today) in Certificate.objects.get().cause


def test_files_are_removed_later_if_the_storage_is_down(
    dataset, steward, client_for, django_capture_on_commit_callbacks
):
    with (
        mock.patch.object(storages["blobs"], "delete", side_effect=OSError),
        django_capture_on_commit_callbacks(execute=True),
    ):
        certificate = retention.destroy_dataset(actor=steward, dataset=dataset)
    assert "not yet confirmed" in text_of(client_for(steward).get(certificate.get_absolute_url()))
    retention.remove_destroyed_files()
    assert not stored(dataset)


def test_only_old_unnamed_files_of_known_datasets_are_swept(dataset):
    named, files, unknown = stored(dataset), [], uuid4()
    for owner in (dataset.pk, dataset.pk, unknown):
        with new_file(f"{owner}/", files.append):
            pass
    old, recent, foreign = (file.path for file in files)
    for path in (*named, old, foreign):
        os.utime(storages["blobs"].path(path), (0, 0))
    retention.remove_stray_files()
    assert stored(dataset) == named | {recent}
    assert list_files(f"{unknown}/") == [foreign]
