"""Invitations, roles and accounts."""

import re
from datetime import timedelta
from unittest import mock

import pytest
from django.core.exceptions import PermissionDenied
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from jobs import permissions
from jobs.actions import invitations, people, projects
from jobs.models import Membership, Project
from jobs.states import Refused
from synthweb.accounts.models import Invitation, User
from tests.support import factories
from tests.support.pages import form_data, parse, text_of

pytestmark = pytest.mark.django_db


def join(link, password=factories.PASSWORD, **fields):
    given = {"name": "Ada", "password1": password, "password2": password} | fields
    return Client().post(link, given, follow=True)


def invite(client, project, email="New@Example.org", role="reviewer"):
    url = reverse("project_people", args=[project.pk])
    return client.post(url, {"email": email, "role": role}, follow=True)


def link_on(response):
    field = parse(response).select_one("#link")
    return field and field["value"]


def membership_of(user):
    return Membership.objects.get(user=user)


@pytest.fixture
def with_email(settings):
    settings.EMAIL_URL, settings.PUBLIC_URL = "smtp://127.0.0.1", "http://testserver"


def test_the_first_link_works_once_and_leads_to_a_project():
    replaced, link = invitations.first_account_path(), invitations.first_account_path()
    assert join(replaced, email="eve@example.org").status_code == 404
    page = join(link, email="Ada@Example.org")
    user = User.objects.get()
    assert (user.email, user.is_administrator) == ("ada@example.org", True)
    assert page.request["PATH_INFO"] == reverse("datasets", args=[Project.objects.get().pk])
    assert join(link, email="eve@example.org").status_code == 404
    assert invitations.first_account_path() == ""


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"password": "short one"}, "at least 12 characters"),
        ({"password": "password1234"}, "too common"),
        ({"password2": "something else again"}, "not the same"),
    ],
)
def test_a_poor_password_does_not_use_the_link_up(fields, complaint):
    link = invitations.first_account_path()
    assert complaint in text_of(join(link, email="ada@example.org", **fields))
    assert join(link, email="ada@example.org").wsgi_request.user.is_authenticated


def test_an_invited_person_joins_with_their_role_and_address(project, steward, client_for):
    link = link_on(invite(client_for(steward), project))
    assert link.split("/")[-2] not in str(Invitation.objects.values())
    user = join(link, email="other@example.org").wsgi_request.user
    assert (user.email, user.is_administrator) == ("new@example.org", False)
    assert permissions.role_of(user, project) == "reviewer"


def test_an_invitation_expires_and_can_be_renewed(project, steward, client_for):
    client = client_for(steward)
    link = link_on(invite(client, project))
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "no longer works" in text_of(join(link))
    membership = Membership.objects.get(role="reviewer")
    renewed = link_on(client.post(reverse("member_invite", args=[membership.pk])))
    assert join(renewed).wsgi_request.user == membership.user


def test_with_email_only_the_invited_person_sees_the_link(
    with_email, project, steward, client_for, mailoutbox
):
    assert not link_on(invite(client_for(steward), project))
    [message] = mailoutbox
    assert message.to == ["new@example.org"]
    membership_of(steward).delete()
    assert join(re.search(r"http\S+", message.body)[0]).wsgi_request.user.is_authenticated


def test_the_link_is_shown_if_the_mail_server_is_down(with_email, project, steward, client_for):
    with mock.patch("jobs.actions.mail.send_mass_mail", side_effect=ConnectionRefusedError):
        page = invite(client_for(steward), project)
    assert "could not be sent" in text_of(page)
    assert link_on(page)


def test_nobody_gets_a_link_to_an_account_with_other_access(project, steward, administrator):
    elsewhere, link = projects.create_project(actor=administrator, name="B", steward="b@b.org")
    added = projects.add_member(actor=steward, project=project, email="b@b.org", role="reviewer")
    assert added == (link.user, None)
    with pytest.raises(PermissionDenied):
        invitations.renew(actor=steward, user=link.user)
    with pytest.raises(PermissionDenied, match="has joined"):
        invitations.renew(actor=administrator, user=steward)
    assert permissions.role_of(administrator, elsewhere) is None


@pytest.mark.parametrize("change", ["another project", "administrator", "left", "turned off"])
def test_a_link_ends_once_whoever_saw_it_could_not_grant_what_it_opens(
    project, steward, administrator, client_for, change
):
    link = link_on(invite(client_for(steward), project, "new@example.org"))
    if change == "another project":
        projects.create_project(actor=administrator, name="B", steward="new@example.org")
    elif change == "administrator":
        people.add_administrator(actor=administrator, email="new@example.org")
    elif change == "left":
        membership_of(steward).delete()
    else:
        people.set_standing(actor=administrator, user=steward, is_active=False)

    assert "no longer works" in text_of(join(link))
    invited = User.objects.get(email="new@example.org")
    renewed = invitations.renew(actor=administrator, user=invited)
    assert join(renewed.path).wsgi_request.user == invited


def test_an_administrator_cannot_give_themselves_the_data(project, steward, administrator):
    own = {"project": project, "email": administrator.email}
    with pytest.raises(PermissionDenied, match="no access to data"):
        projects.add_member(actor=administrator, role="steward", **own)
    projects.add_member(actor=steward, role="researcher", **own)
    with pytest.raises(PermissionDenied, match="no access to data"):
        projects.change_role(
            actor=administrator, membership=membership_of(administrator), role="reviewer"
        )


def test_stewards_hear_when_someone_else_is_let_in(
    with_email, project, steward, administrator, mailoutbox, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        projects.add_member(actor=administrator, project=project, email="a@b.org", role="reviewer")
    assert [message.to for message in mailoutbox] == [[steward.email]]


def test_a_steward_cannot_get_round_the_second_person(project, steward, reviewer, client_for):
    for role in (None, "researcher"):
        with pytest.raises(PermissionDenied):
            projects.change_role(actor=steward, membership=membership_of(reviewer), role=role)
    client, url = client_for(steward), reverse("project_settings", args=[project.pk])
    client.post(url, {"name": "Renamed", "terms": project.terms.replace("\n", "\r\n")})
    saved = Project.objects.get()
    assert (saved.name, saved.needs_second_person, saved.terms) == ("Renamed", True, project.terms)


def test_an_administrator_may_waive_the_second_person(project, administrator, client_for):
    client, url = client_for(administrator), reverse("project_settings", args=[project.pk])
    client.post(url, form_data(client.get(url), "main form") | {"needs_second_person": []})
    assert not Project.objects.get().needs_second_person


def test_a_project_keeps_a_steward_and_the_instance_an_administrator(steward, administrator):
    with pytest.raises(Refused, match="needs a steward"):
        projects.change_role(actor=administrator, membership=membership_of(steward), role=None)
    with pytest.raises(Refused, match="another administrator"):
        people.set_standing(actor=administrator, user=administrator, is_administrator=False)


def test_removal_and_turning_off_take_effect_at_once(
    project, steward, reviewer, administrator, client_for
):
    url, admin = reverse("datasets", args=[project.pk]), client_for(administrator)
    stewards, reviewers = client_for(steward), client_for(reviewer)
    admin.post(reverse("member_remove", args=[membership_of(reviewer).pk]))
    admin.post(reverse("person_change", args=[steward.pk, "turn_off"]))
    assert reviewers.get(url).status_code == 403
    assert stewards.get(url).url.startswith(reverse("account_login"))


def test_a_refusal_returns_to_the_page_with_its_reason(project, steward, reviewer, client_for):
    url = reverse("project_people", args=[project.pk])
    page = client_for(steward).post(
        url, {"email": reviewer.email, "role": "steward"}, headers={"Referer": url}, follow=True
    )
    assert "is a reviewer in this project already" in text_of(page)


def test_project_names_differ(project, administrator, client_for):
    given = {"name": project.name, "steward": administrator.email}
    page = client_for(administrator).post(reverse("project_new"), given)
    assert "Another project has this name" in text_of(page)
