import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from jobs.actions.uploads import upload_dataset
from jobs.models import Blob, Dataset
from jobs.work.names import KERNEL
from tests.support.pages import form_data, text_of
from tests.support.tables import csv_of, spelled

SCORES = [*range(440, 600, 4), 0, 0, 0, 0]
DOUBTFUL = csv_of(born=["03/04/2016", "05/06/2016"] * 22, score=SCORES).encode()
SETTINGS = "form:has([name=missing])"


@pytest.fixture
def client(client_for, steward):
    return client_for(steward)


@pytest.fixture
def upload(project, steward, run_jobs):
    def read(content, filename="students.csv"):
        file = SimpleUploadedFile(filename, content)
        names = {"name": "Students", "population": "Students", "filename": filename}
        dataset = upload_dataset(actor=steward, project=project, file=file, **names)
        run_jobs()
        return Dataset.objects.get(pk=dataset.pk)

    return read


@pytest.fixture
def submit(client, run_jobs):
    """Posts a page's form as it is drawn, but for the changes, and gives the dataset afterwards."""

    def post(dataset, view, *arguments, form=SETTINGS, to=None, **changes):
        url = reverse(view, args=[dataset.pk, *arguments])
        data = form_data(client.get(url), form) | changes
        assert client.post(reverse(to, args=[dataset.pk]) if to else url, data).status_code == 302
        run_jobs()
        return Dataset.objects.get(pk=dataset.pk)

    return post


def page_of(client, dataset):
    return text_of(client.get(dataset.get_absolute_url(), follow=True))


def test_the_profile_shows_types_gaps_and_roles_but_no_identifier(client, upload):
    emails = [f"person{number}@example.org" for number in range(40)]
    content = csv_of(school=["007", "012"] * 20, email=emails, score=["", 410, 420, 430] * 10)
    dataset = upload(content.encode())
    page = page_of(client, dataset)
    assert "school Code 0% 2 values Commonest: 007 Group" in page
    assert "score Number 25% 410 to 430 Median 420 Synthesise" in page
    assert "Drop Holds email addresses." in page
    preview = text_of(client.get(reverse("dataset_reading", args=[dataset.pk])))
    assert "012 hidden 410" in preview
    assert "person1@" not in page + preview


def test_only_a_steward_sees_an_identifier_s_values(client, client_for, reviewer, dataset, upload):
    dataset = upload(csv_of(email=["a@example.org", "b@example.org"], x=[1, 2]).encode())
    url = reverse("dataset_column", args=[dataset.pk, 1])
    assert "a@example.org" in text_of(client.get(url))
    assert "a@example.org" not in text_of(client_for(reviewer).get(url))


def test_a_doubt_holds_the_dataset_until_it_is_answered(client, upload, submit):
    dataset = upload(DOUBTFUL)
    assert dataset.status == "needs attention"
    assert "2 things that the file does not settle" in page_of(client, dataset)
    assert client.get(reverse("configure", args=[dataset.pk])).status_code == 409

    answering = {"form": "form:has([name=answer0])", "to": "dataset_answer"}
    dataset = submit(dataset, "dataset_reading", answer0="1", **answering)
    assert [question.column for question in dataset.questions] == ["score"]
    dataset = submit(dataset, "dataset_reading", answer0="1", **answering)
    assert dataset.is_ready
    assert dataset.reading.column("born").dates == "day-first"
    assert dataset.profile.column("score").missing == 4


def test_an_answer_to_an_earlier_question_is_refused(client, upload):
    dataset = upload(DOUBTFUL)
    url = reverse("dataset_answer", args=[dataset.pk])
    assert client.post(url, {"version": "an earlier one", "answer0": "1"}).status_code == 409


def test_the_file_s_settings_are_corrected_and_saved(upload, submit):
    dataset = upload("town\tscore\nMálaga\t-99\nCádiz\t4\n".encode("cp850"))
    dataset = submit(dataset, "dataset_reading", encoding="cp850", separator="\t", missing="-99")
    expected = {"town": ["Málaga", "Cádiz"], "score": [None, "4"]}
    assert spelled(dataset.load_kernel()) == expected
    assert spelled(submit(dataset, "dataset_reading").load_kernel()) == expected
    assert dataset.jobs.count() == 1
    assert Blob.objects.filter(name=KERNEL).values("path").distinct().count() == 1


def test_a_column_is_corrected_and_stays_so(upload, submit):
    dataset = upload(csv_of(race=[1, 2, 9, 2] * 10, income=[-8, *range(100, 139)]).encode())
    dataset = submit(dataset, "dataset_column", 1, type="category", codes="9")
    assert dataset.profile.column("income").codes == ("-8",)
    dataset = submit(dataset, "dataset_column", 2, missing="-8")
    race, income = submit(dataset, "dataset_reading").profile.columns
    assert (race.type, race.codes) == ("category", ("9",))
    assert (income.missing, income.codes) == (1, ())


def test_a_broken_file_gives_its_line_and_no_kernel(client, upload):
    dataset = upload(b"a,b\n1,2\n3,4,5\n6,7\n")
    page = page_of(client, dataset)
    assert "Line 3 has 3 fields" in page
    assert "or set “Separator”" in page
    assert (dataset.status, dataset.rows, KERNEL in dataset.blobs) == ("failed", None, False)


def test_a_file_that_was_refused_can_be_put_right(upload, submit):
    dataset = upload(b"1,410\n2,420\n")
    assert dataset.status == "failed"
    assert submit(dataset, "dataset_reading", header_row="0").rows == 2


def test_the_steward_chooses_among_an_archive_s_tables(client, upload, submit):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("2023.csv", "a,b\n1,2\n")
        archive.writestr("2024.csv", "a,b\n1,2\n3,4\n")
    dataset = upload(content.getvalue(), "years.zip")
    assert "Which table?" in page_of(client, dataset)
    dataset = submit(dataset, "dataset_reading", member="2024.csv")
    assert (dataset.is_ready, dataset.rows) == (True, 2)


def test_a_wide_file_is_shown_a_page_at_a_time(client, upload, django_assert_max_num_queries):
    dataset = upload(csv_of(**{f"item{number}": [1, 2] for number in range(120)}).encode())
    with django_assert_max_num_queries(25):
        assert "1 to 50 of 120" in page_of(client, dataset)
    found = text_of(client.get(dataset.get_absolute_url(), {"q": "ITEM119"}))
    assert "item119" in found
    assert "item0" not in found
