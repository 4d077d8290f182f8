"""Every URL, with every role, in a project whose data hold a marker."""

import re
from unittest import mock

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from jobs.actions import retention
from jobs.models import AuditEvent, Blob
from jobs.storage import files
from tests.access.routes import ANYONE, ROUTES, STAFF
from tests.access.world import make_world, url_of
from tests.support.database import stored_rows
from tests.support.marker import MARKER, marked_kernel

pytestmark = pytest.mark.django_db

ADDRESSES = re.compile(rb'(?:href|action|src|hx-get|hx-post)="([^"]*)"')


def url_names(resolver):
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from url_names(pattern)
        else:
            yield pattern.name or str(pattern.pattern)


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        world = make_world(marked_kernel())
        # One client, since each new one loads the middleware again.
        world.client, world.sessions = Client(), {"visitor": ""}
        for role, user in world.people.items():
            world.client.cookies.clear()
            world.client.force_login(user)
            world.sessions[role] = world.client.session.session_key
        world.public_keys = {bytes.fromhex(blob.key) for blob in Blob.objects.filter(dataset=None)}
        yield world
        transaction.set_rollback(True)


def visit(world, role, method, url):
    """The response, what it logged and whether it opened confidential files. Nothing is kept."""
    world.client.cookies.clear()
    world.client.cookies["synthweb_session"] = world.sessions[role]
    last = AuditEvent.objects.first().sequence
    with (
        transaction.atomic(),
        mock.patch.object(files, "decrypting", wraps=files.decrypting) as decrypting,
    ):
        response = world.client.generic(method, url)
        response.body = response.getvalue()
        logged = set(AuditEvent.objects.filter(sequence__gt=last).values_list("action", flat=True))
        transaction.set_rollback(True)
    keys = {call.args[1] for call in decrypting.call_args_list}
    return response, logged, bool(keys - world.public_keys)


def is_kept_out(response):
    to_sign_in = response.get("Location", "").startswith(reverse("account_login") + "?next=")
    return to_sign_in or response.status_code in (401, 403, 404, 405)


def test_every_url_is_known():
    names = list(url_names(get_resolver()))
    assert sorted(set(names) - set(ROUTES)) == [], "Add these to tests/access/routes.py."
    assert sorted(ROUTES) == sorted(names)


@pytest.mark.parametrize("name", ROUTES)
def test_a_url_admits_its_roles_and_nobody_else(world, name, caplog):
    readers, writers, _ = ROUTES[name]
    url = url_of(name, world)
    for role in sorted(ANYONE):
        for method, allowed in (("GET", readers), ("POST", writers)):
            if method == "POST" and role in readers and not writers:
                continue
            response, logged, opened = visit(world, role, method, url)
            attempt = f"{method} by the {role} gave {response.status_code}"
            assert response.status_code < 500, attempt
            if role not in allowed:
                assert is_kept_out(response), attempt
                assert logged <= {"access.refused"}, attempt
            elif allowed != ANYONE:
                assert not is_kept_out(response), attempt
            if opened and method == "GET" and response.status_code == 200:
                assert logged, f"{attempt}, from confidential files, and left no audit event"
            if role not in STAFF or response.status_code >= 400:
                assert MARKER not in response.body, attempt
            assert MARKER not in b" ".join(ADDRESSES.findall(response.body)), attempt
    assert MARKER.decode() not in caplog.text


def test_no_table_holds_the_marker_unencrypted(world):
    assert MARKER.decode() in world.dataset.profile.model_dump_json()
    marked = [table for table, rows in stored_rows().items() if MARKER.decode() in str(rows)]
    assert marked == []


def test_destruction_leaves_only_released_files_and_breaks_no_page(world):
    """The files themselves are removed on commit, so the other tests keep theirs."""
    urls = {name: url_of(name, world) for name in ROUTES}
    retention.destroy_dataset(actor=world.people["steward"], dataset=world.dataset)
    released = {file.path for file in world.release.blobs.files().values()}
    assert set(Blob.objects.values_list("path", flat=True)) == released
    for name, (readers, *_) in ROUTES.items():
        for role in readers & {"steward", "researcher"}:
            response, *_ = visit(world, role, "GET", urls[name])
            assert response.status_code < 500
            assert MARKER not in response.body
