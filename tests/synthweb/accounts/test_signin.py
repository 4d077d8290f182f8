import base64
import re
import time

import pytest
from allauth.mfa.models import Authenticator
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP
from django.test import Client
from django.urls import reverse

from jobs.actions import invitations, keys, people
from jobs.models import AuditEvent
from tests.support import factories
from tests.support.factories import PASSWORD
from tests.support.pages import parse, text_of

NEW_PASSWORD = {"password1": "seven geese in a field", "password2": "seven geese in a field"}


@pytest.fixture
def user(db):
    user, link = invitations.find_or_invite(actor=None, email="ada@example.org")
    Client().post(link.path, {"name": "Ada", "password1": PASSWORD, "password2": PASSWORD})
    user.refresh_from_db()
    return user


@pytest.fixture
def clock(monkeypatch):
    """Stands still until it is moved."""
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return now


def sign_in(user, password=PASSWORD):
    given = {"login": user.email.upper(), "password": password}
    return Client().post(reverse("account_login"), given, follow=True)


def is_in(client):
    return client.get(reverse("projects")).status_code == 200


def code(secret):
    totp = TOTP(base64.b32decode(secret), 6, SHA1(), 30)
    return {"code": totp.generate(time.time()).decode()}


def add_authenticator(client):
    url = reverse("mfa_activate_totp")
    client.post(client.get(url).url, {"password": PASSWORD})
    secret = parse(client.get(url)).select_one("#secret").text
    recovery_codes = parse(client.post(url, code(secret), follow=True)).pre.text.split()
    return secret, recovery_codes


def test_five_failures_lock_one_account_for_a_while(user, clock):
    for _ in range(5):
        assert not is_in(sign_in(user, "a guess").client)
    locked = sign_in(user)
    assert "Too many failed" in text_of(locked)
    assert not is_in(locked.client)
    assert is_in(sign_in(factories.make_user()).client)
    clock[0] += 301
    assert is_in(sign_in(user).client)
    assert AuditEvent.objects.filter(action="account.sign_in_failed").count() == 5


def test_an_idle_session_ends_even_if_its_page_polls(user, clock, settings):
    client = sign_in(user).client
    for _ in range(2):
        clock[0] += settings.IDLE_SECONDS - 5
        assert is_in(client)
    clock[0] += settings.IDLE_SECONDS - 5
    client.get(reverse("projects"), headers={"X-Polling": "true"})
    clock[0] += 10
    assert "without activity" in text_of(client.get(reverse("projects"), follow=True))
    assert not is_in(client)


def test_every_template_that_polls_says_so(settings):
    [folder] = settings.TEMPLATES[0]["DIRS"]
    lines = [line for path in folder.rglob("*.html") for line in path.read_text().splitlines()]
    polling = [line for line in lines if re.search(r'hx-trigger="[^"]*every ', line)]
    assert polling
    assert [line for line in polling if "X-Polling" not in line] == []


def test_a_reset_link_works_once_and_ends_other_sessions(user, mailoutbox):
    earlier, client = sign_in(user).client, Client()
    for email in ("nobody@example.org", user.email):
        page = client.post(reverse("account_reset_password"), {"email": email}, follow=True)
        assert "a link is on its way" in text_of(page)
    [link] = [re.search(r"http\S+", message.body)[0] for message in mailoutbox]
    client.post(client.get(link).url, NEW_PASSWORD)
    assert not is_in(earlier)
    assert not is_in(sign_in(user).client)
    assert is_in(sign_in(user, NEW_PASSWORD["password1"]).client)
    assert "has been used" in text_of(Client().get(link, follow=True))


def test_an_authenticator_is_asked_for_and_a_code_works_once(user, clock):
    secret, recovery_codes = add_authenticator(sign_in(user).client)
    assert secret not in str(Authenticator.objects.values())
    clock[0] += 90
    wrong, right, recovery = {"code": "abcdef"}, code(secret), {"code": recovery_codes[0]}
    for given, works in [(wrong, 0), (right, 1), (right, 0), (recovery, 1), (recovery, 0)]:
        client = sign_in(user).client
        assert not is_in(client)
        client.post(reverse("mfa_authenticate"), given)
        assert is_in(client) == works


def test_a_required_authenticator_comes_before_every_page(user, settings):
    settings.REQUIRE_MFA = True
    page = sign_in(user)
    assert reverse("mfa_activate_totp") in dict(page.redirect_chain)
    assert not is_in(page.client)
    add_authenticator(page.client)
    page.client.post(reverse("mfa_deactivate_totp"))
    assert is_in(page.client)


def test_an_operators_link_does_not_get_round_the_authenticator(user, administrator):
    add_authenticator(sign_in(user).client)
    client = Client()
    client.post(invitations.issue_as_operator(user).path, {"name": "Ada"} | NEW_PASSWORD)
    assert not is_in(client)
    people.remove_authenticator(actor=administrator, user=user)
    assert is_in(sign_in(user, NEW_PASSWORD["password1"]).client)


def test_authenticators_and_files_outlive_the_key_that_they_began_with(
    user, dataset, clock, settings
):
    secret, recovery_codes = add_authenticator(sign_in(user).client)
    settings.ENCRYPTION_KEYS = ["n" * 32, *settings.ENCRYPTION_KEYS]
    keys.rotate_keys()
    settings.ENCRYPTION_KEYS = ["n" * 32]
    clock[0] += 90
    for given in (code(secret), {"code": recovery_codes[0]}):
        client = sign_in(user).client
        client.post(reverse("mfa_authenticate"), given)
        assert is_in(client)
    assert dataset.blobs.read("upload").read() == factories.sample_csv()
    assert dataset.jobs.get().parameters["filename"] == "students.csv"
