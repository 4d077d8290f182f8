import hashlib
import json

import pytest
from django.core.files.storage import storages
from django.urls import reverse

from jobs.actions.releases import grant_release, supersede_release
from jobs.models import AuditEvent, Grant
from jobs.states import Refused
from jobs.work.names import RELEASE
from tests.support.factories import make_run
from tests.support.pages import form_data, text_of
from tests.support.releases import approve_run, download


@pytest.fixture
def release(steward, finished_run):
    return approve_run(finished_run, steward)


@pytest.fixture
def granted(client_for, steward, researcher, release):
    grant_release(actor=steward, release=release, researcher=researcher)
    return client_for(researcher)


def get(client, name, release):
    return client.get(reverse(name, args=[release.pk]))


def post(client, name, release, **data):
    return client.post(reverse(name, args=[release.pk]), data)


def accept(client, release):
    terms = form_data(get(client, "release", release), "main form")
    return post(client, "release_terms", release, **terms)


def test_the_zip_holds_the_package_and_matches_its_manifest(client_for, steward, release):
    files = download(client_for(steward), release)

    assert {"README.md", "CODEBOOK.md", "FITNESS_FOR_USE.md", "SHA256SUMS"} <= files.keys()
    listed = json.loads(files["manifest.json"])["files"]
    assert len(listed) == 4
    for entry in listed:
        assert hashlib.sha256(files[entry["path"]]).hexdigest() == entry["sha256"]
    assert AuditEvent.objects.filter(action="release.downloaded", actor=steward.email).exists()


def test_a_file_that_the_package_does_not_list_is_left_out(client_for, steward, finished_run):
    with finished_run.blobs.write(f"{RELEASE}data/imputed.csv") as stream:
        stream.write(b"confidential")

    files = download(client_for(steward), approve_run(finished_run, steward))

    assert b"confidential" not in files.values()


def replace_a_file(release):
    release.blobs.link({"README.md": release.blobs["CODEBOOK.md"]})


def damage_a_file(release):
    with storages["blobs"].open(release.blobs["README.md"].path, "r+b") as stream:
        stream.seek(100)
        stream.write(b"damage")


def lose_a_file(release):
    storages["blobs"].delete(release.blobs["README.md"].path)


@pytest.mark.parametrize("harm", [replace_a_file, damage_a_file, lose_a_file])
def test_files_that_are_not_as_approved_are_never_served(client_for, steward, release, harm):
    harm(release)

    response = get(client_for(steward), "download", release)

    assert response.status_code == 409
    assert "not the ones that were approved" in text_of(response)
    assert AuditEvent.objects.filter(action="release.found_damaged").exists()


def test_a_researcher_needs_a_grant_and_then_the_terms(client_for, steward, researcher, release):
    client = client_for(researcher)
    assert get(client, "release", release).status_code == 403

    post(client_for(steward), "release_grant", release, researcher=researcher.pk)
    assert get(client, "download", release).status_code == 403
    accept(client, release)
    assert "README.md" in download(client, release)

    post(client_for(steward), "release_revoke", release, grant=Grant.objects.get().pk)
    assert get(client, "download", release).status_code == 403


def test_changed_terms_are_accepted_again(granted, project, release):
    accept(granted, release)
    old, project.terms = project.terms, "Cite us."
    project.save()

    assert post(granted, "release_terms", release, terms=old).status_code == 409
    assert get(granted, "download", release).status_code == 403
    accept(granted, release)
    assert Grant.objects.get().accepted_terms == "Cite us."


def test_a_researcher_sees_nothing_of_the_run_or_its_review(granted, release, finished_run):
    accept(granted, release)

    page = get(granted, "release", release).content.decode()

    review = release.review
    for secret in (review.reason, review.evidence_hash, finished_run.pk, finished_run.dataset_id):
        assert str(secret) not in page


def test_a_withdrawn_release_cannot_be_downloaded_or_granted(
    granted, client_for, steward, researcher, release
):
    accept(granted, release)
    client = client_for(steward)
    post(client, "release_withdraw", release, reason="Wrong year.")

    assert {get(anyone, "download", release).status_code for anyone in (client, granted)} == {409}
    assert "Wrong year." in text_of(get(client, "release", release))
    assert "Wrong year." not in text_of(get(granted, "release", release))
    with pytest.raises(Refused, match="withdrawn"):
        grant_release(actor=steward, release=release, researcher=researcher)


def test_a_superseded_release_names_its_successor_and_stays(client_for, steward, dataset, release):
    later = approve_run(make_run(dataset), steward, supersedes=release)
    client = client_for(steward)

    assert "Release 2 has taken its place" in text_of(get(client, "release", release))
    assert download(client, release)
    with pytest.raises(Refused, match="Only a later"):
        supersede_release(actor=steward, release=later, successor=release)
