import errno

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from jobs.actions import uploads
from jobs.models import Dataset
from tests.support.browser import press


@pytest.fixture
def choose(page_for, steward, project):
    def open_and_choose(content):
        page = page_for(steward)
        page.goto(reverse("upload", args=[project.pk]))
        file = {"name": "pupils.csv", "mimeType": "text/csv", "buffer": content}
        page.get_by_label("Data file").set_input_files(file)
        return page

    return open_and_choose


def test_a_file_over_the_limit_is_refused_before_it_is_sent(choose, settings):
    settings.UPLOAD_LIMIT_BYTES = 2**20
    page = choose(b"x" * (2**20 + 1))

    message = page.get_by_label("Data file").evaluate("(input) => input.validationMessage")

    assert "may be up to 1 MB" in message


def test_a_failed_upload_names_its_cause_and_can_be_sent_again(choose, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    page = choose(b"a,b\n1,2\n")
    with monkeypatch.context() as patch:
        patch.setattr(uploads, "new_file", full)
        press(page, "Upload")
        expect(page.get_by_role("alert")).to_contain_text("The storage has a problem")

    press(page, "Upload")
    expect(page.get_by_role("heading", level=1)).to_have_text("pupils")
    assert Dataset.objects.count() == 1
