import re

import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from jobs.actions.releases import withdraw_release
from jobs.models import ApiToken, Grant, Membership, Spend
from tests.support.factories import make_member
from tests.support.portal import MODEL, admit


def client_with(secret):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})


@pytest.fixture
def api(client_for, researcher):
    page = client_for(researcher).post(reverse("tokens"), {"name": "R"})
    return client_with(re.search(r"synthweb_[\w-]{40,}", page.text)[0])


def post(api, url, body):
    return api.post(url, body, content_type="application/json")


def test_from_a_token_to_a_verified_result(api, release, run_jobs):
    (listed,) = api.get("/api/v1/releases/").json()["releases"]
    columns = {column["name"]: column for column in api.get(listed["url"]).json()["columns"]}
    assert columns["gender"]["levels"] == ["Female", "Male"]
    assert "student_id" not in columns

    asked = post(api, f"{listed['url']}analyses/", MODEL)
    assert asked.status_code == 202
    run_jobs()
    url = asked.json()["url"]
    slope = api.get(url).json()["answer"]["estimates"][1]
    assert 0.5 < slope["low"] < slope["high"] < 1.1

    body = {"kind": "sign", "term": slope["term"], "epsilon": 4}
    post(api, f"{url}checks/", body)
    run_jobs()
    verified = post(api, f"{url}checks/", body).json()
    assert verified["answer"]["verdict"] == "supported" and verified["formally_private"]
    assert Spend.objects.count() == 1
    assert api.get(listed["url"]).json()["balance"]["epsilon_left"] == 0
    refused = post(api, f"{url}checks/", body | {"epsilon": 1})
    assert refused.status_code == 409 and "allowance" in refused.json()["errors"][0]
    assert post(api, f"{listed['url']}feedback/", {"text": "Add year."}).status_code == 200


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{", "not valid JSON"),
        ("[" * 50_000, "not valid JSON"),
        ("[]", "must be a JSON object"),
        (" " * 70_000, "up to 64 KB"),
        (MODEL | {"formula": "y ~ x"}, "formula: no such setting"),
        (MODEL | {"columns": ["student_id"]}, "no column of numbers or categories “student_id”"),
    ],
    ids=range(6),
)
def test_a_bad_request_names_its_cause(api, release, body, message):
    response = post(api, reverse("api_analyses", args=[release.pk]), body)

    assert response.status_code == 400
    assert message in response.json()["errors"][0]


def test_half_a_character_cannot_break_the_stewards_page(api, client_for, steward, release):
    sent = post(api, reverse("api_feedback", args=[release.pk]), '{"text": "\\ud800"}')
    page = client_for(steward).get(reverse("release_activity", args=[release.pk]))

    assert (sent.status_code, page.status_code) == (400, 200)


def test_a_token_opens_only_the_api_and_only_its_owners_requests(api, project, steward, release):
    url = post(api, reverse("api_analyses", args=[release.pk]), MODEL).json()["url"]
    other = make_member(project, "researcher")
    admit(other, release, steward)

    assert client_with(ApiToken.issue(other, "x")[1]).get(url).status_code == 403
    assert client_with("synthweb_wrong").get(url).status_code == 401
    assert api.get(reverse("download", args=[release.pk])).status_code == 302


@pytest.mark.parametrize(
    ("end", "status"),
    [
        (lambda release, _: ApiToken.objects.update(expires_at=timezone.now()), 401),
        (lambda release, _: Grant.objects.all().delete(), 403),
        (lambda release, _: Membership.objects.filter(role="researcher").delete(), 403),
        (lambda release, by: withdraw_release(actor=by, release=release, reason="Wrong."), 409),
    ],
)
def test_access_ends(api, steward, release, end, status):
    url = post(api, reverse("api_analyses", args=[release.pk]), MODEL).json()["url"]

    end(release, steward)

    assert api.get(url).status_code == status
    assert post(api, reverse("api_analyses", args=[release.pk]), MODEL).status_code == status
