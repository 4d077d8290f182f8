import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from jobs.actions import uploads
from jobs.models import AuditEvent, Dataset
from jobs.work.names import UPLOAD
from tests.support.factories import sample_csv
from tests.support.pages import text_of


@pytest.fixture
def upload(client_for, steward, project):
    def send(content=b"a,b\n1,2\n", filename="Grade 8.csv", **fields):
        data = {"file": SimpleUploadedFile(filename, content), **fields}
        return client_for(steward).post(reverse("upload", args=[project.pk]), data)

    return send


def test_a_file_is_stored_whole_and_then_profiled(upload, run_jobs):
    response = upload(sample_csv())
    run_jobs()

    dataset = Dataset.objects.get()
    assert response.url == dataset.get_absolute_url()
    assert (dataset.name, dataset.rows, dataset.is_ready) == ("Grade 8", 600, True)
    assert dataset.blobs.read(UPLOAD).read() == sample_csv()
    assert AuditEvent.objects.get(action="dataset.uploaded").facts["bytes"] == len(sample_csv())


@pytest.mark.parametrize(
    ("filename", "name"),
    [("pupils.csv.gz", "pupils"), ("Term 2.1.ZIP", "Term 2.1"), ("2024.10", "2024.10")],
)
def test_a_dataset_is_named_after_its_file(upload, filename, name):
    upload(filename=filename)

    assert Dataset.objects.get().name == name


def test_an_empty_file_is_refused_by_name(upload):
    assert "That file is empty." in text_of(upload(b""))
    assert not Dataset.objects.exists()


def test_uploads_are_about_the_same_people_unless_the_steward_says_otherwise(upload):
    upload(name="first")
    upload(name="second")
    upload(name="teachers", population="Teachers")
    upload(name="more teachers", population="teachers")

    population = dict(Dataset.objects.values_list("name", "population"))
    assert population["first"] == population["second"] != population["teachers"]
    assert population["teachers"] == population["more teachers"]


def test_the_sample_is_ready_to_configure_and_shares_nobody_with_real_files(
    client_for, steward, project, run_jobs, upload, monkeypatch
):
    monkeypatch.setattr(uploads, "SAMPLE_STUDENTS", 500)
    client_for(steward).post(reverse("sample", args=[project.pk]))
    run_jobs()
    sample = Dataset.objects.get()
    upload(name="real")

    assert sample.is_ready
    assert sample.profile.groups == ("district", "school")
    assert Dataset.objects.get(name="real").population != sample.population


def test_only_stewards_are_offered_the_upload(client_for, steward, reviewer, project):
    url = reverse("datasets", args=[project.pk])

    assert "Try with sample data" in text_of(client_for(steward).get(url))
    assert "Upload a file" not in text_of(client_for(reviewer).get(url))
