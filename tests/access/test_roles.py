"""Every URL, with every role."""

from unittest import mock

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from jobs.models import AuditEvent, Folder
from tests.access.routes import ANYONE, ROUTES
from tests.access.world import make_world, url_of

pytestmark = pytest.mark.django_db


def url_names(resolver):
    for pattern in resolver.url_patterns:
        if isinstance(pattern, URLResolver):
            yield from url_names(pattern)
        else:
            yield pattern.name or str(pattern.pattern)


@pytest.fixture(scope="module")
def world(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock(), transaction.atomic():
        world = make_world()
        # One client, since each new one loads the middleware again.
        world.client, world.sessions = Client(), {"visitor": ""}
        for role, user in world.people.items():
            world.client.cookies.clear()
            world.client.force_login(user)
            world.sessions[role] = world.client.session.session_key
        yield world
        transaction.set_rollback(True)


def visit(world, role, method, url):
    """The response, what it logged and whether it opened confidential files. Nothing is kept."""
    world.client.cookies.clear()
    world.client.cookies["synthweb_session"] = world.sessions[role]
    last = AuditEvent.objects.first().sequence
    with (
        transaction.atomic(),
        mock.patch.object(Folder, "read", autospec=True, side_effect=Folder.read) as read,
    ):
        response = world.client.generic(method, url)
        logged = set(AuditEvent.objects.filter(sequence__gt=last).values_list("action", flat=True))
        transaction.set_rollback(True)
    return response, logged, any(call.args[0].dataset_id for call in read.call_args_list)


def is_kept_out(response):
    to_sign_in = response.get("Location", "").startswith(reverse("account_login") + "?next=")
    return to_sign_in or response.status_code in (401, 403, 404, 405)


def test_every_url_is_known():
    names = list(url_names(get_resolver()))
    assert sorted(set(names) - set(ROUTES)) == [], "Add these to tests/access/routes.py."
    assert sorted(ROUTES) == sorted(names)


@pytest.mark.parametrize("name", ROUTES)
def test_a_url_admits_its_roles_and_nobody_else(world, name):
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
