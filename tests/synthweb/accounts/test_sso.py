"""Single sign-on, against an OpenID Connect provider on loopback."""

import pytest
import requests
from django.test import Client
from django.urls import reverse

from jobs.actions import invitations
from synthweb.accounts.models import Invitation, User
from tests.support.identity import identity_provider
from tests.support.pages import parse, text_of

CLAIMS = {
    "ada": {"email": "Ada@Example.org", "email_verified": True, "name": "Ada King"},
    "stranger": {"email": "eve@example.org", "email_verified": True},
    "unproven": {"email": "ada@example.org", "email_verified": False},
}


@pytest.fixture(scope="module")
def issuer():
    with identity_provider(CLAIMS, client_id="synthweb", secret="s") as url:
        yield url


@pytest.fixture(autouse=True)
def invited(db, settings, issuer):
    app = {"provider_id": "agency", "client_id": "synthweb", "secret": "s"}
    provider = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]
    apps = [app | {"settings": {"server_url": issuer}}]
    settings.SOCIALACCOUNT_PROVIDERS = {"openid_connect": provider | {"APPS": apps}}
    settings.OIDC_ISSUER = issuer
    return invitations.find_or_invite(actor=None, email="ada@example.org")[0]


def begin(client):
    return client.post(parse(client.get(reverse("account_login"))).form["action"], follow=False)


def sign_in(subject, finish_in=None):
    client = Client()
    answer = requests.post(begin(client).url, {"sub": subject}, allow_redirects=False)
    return (finish_in or client).get(answer.headers["Location"], follow=True)


def test_an_invited_person_signs_in_and_needs_no_password(invited, mailoutbox):
    for _ in range(2):
        user = sign_in("ada").wsgi_request.user
        assert (user.pk, user.name) == (invited.pk, "Ada King")
    assert not Invitation.objects.exists()
    Client().post(reverse("account_reset_password"), {"email": invited.email})
    assert not mailoutbox


@pytest.mark.parametrize("subject", ["stranger", "unproven"])
def test_nobody_else_gets_in(subject):
    page = sign_in(subject)
    assert "not been invited" in text_of(page)
    assert not page.wsgi_request.user.is_authenticated
    assert User.objects.count() == 1


def test_an_operator_may_trust_a_provider_that_verifies_nothing(invited, settings):
    settings.OIDC_TRUST_EMAIL = True
    assert sign_in("unproven").wsgi_request.user == invited


def test_an_account_that_is_turned_off_stays_off():
    User.objects.update(is_active=False)
    assert "turned off" in text_of(sign_in("ada"))


def test_an_answer_meant_for_another_browser_is_refused():
    page = sign_in("ada", finish_in=Client())
    assert "did not work" in text_of(page)
    assert not page.wsgi_request.user.is_authenticated


def test_a_provider_that_is_out_of_order_is_explained(settings, issuer):
    app = settings.SOCIALACCOUNT_PROVIDERS["openid_connect"]["APPS"][0]
    app["settings"]["server_url"] = f"{issuer}/nowhere"
    assert "did not work" in text_of(begin(Client()))
