import errno
import json
import logging
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from jobs.models import Dataset
from jobs.storage.cipher import DamagedFile
from synthweb.logs import JsonFormatter
from tests.support.pages import text_of

SECRET = "Lovelace"


@pytest.mark.parametrize(
    ("error", "status", "advice"),
    [
        (ValueError(SECRET), 500, "no fault of yours"),
        (OSError(errno.ENOSPC, SECRET), 503, "storage is full"),
        (DamagedFile(SECRET), 503, "missing or damaged"),
        (OperationalError(SECRET), 503, "database cannot be used"),
    ],
)
def test_an_error_is_explained_and_logged_without_its_text(
    steward, client_for, caplog, error, status, advice
):
    client = client_for(steward)
    client.raise_request_exception = False
    with mock.patch("jobs.views.projects.paginate", side_effect=error):
        response = client.get(reverse("projects"))
    lines = [JsonFormatter().format(record) for record in caplog.records]
    assert response.status_code == status
    assert advice in text_of(response)
    assert SECRET not in text_of(response) + "".join(lines)
    [logged] = [line for line in map(json.loads, lines) if "error" in line]
    assert logged["error"] == type(error).__name__
    assert any(place.startswith("jobs.views.projects.index:") for place in logged["trace"])


def test_a_request_is_logged_by_its_route_and_not_its_token(db, client, caplog):
    with caplog.at_level(logging.INFO, "synthweb"):
        client.get(reverse("invitation", args=[SECRET]))
    [line] = map(JsonFormatter().format, caplog.records)
    assert SECRET not in line
    assert json.loads(line).items() >= {"route": "invitation", "status": 404}.items()


def test_an_upload_past_the_limit_is_refused(project, steward, client_for, settings):
    settings.UPLOAD_LIMIT_BYTES = 2**20
    file = SimpleUploadedFile("big.csv", bytes(3 * 2**20))
    response = client_for(steward).post(reverse("upload", args=[project.pk]), {"file": file})
    assert response.status_code == 413
    assert "up to 1.0 MB" in text_of(response)
    assert not Dataset.objects.exists()


def test_a_form_from_elsewhere_is_refused(db):
    response = Client(enforce_csrf_checks=True).post(reverse("account_login"))
    assert (response.status_code, "has expired" in text_of(response)) == (403, True)


def test_another_host_name_is_refused(db, client):
    response = client.get("/", headers={"Host": "elsewhere.example"})
    assert (response.status_code, "SYNTHWEB_URL" in text_of(response)) == (400, True)


@pytest.mark.parametrize("path", ["/accounts/login/", "/no/such/page/"])
def test_pages_are_not_cached_and_run_only_their_own_scripts(db, client, path):
    response = client.get(path)
    policy = response["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy
    assert response["Cache-Control"] == "no-store"
