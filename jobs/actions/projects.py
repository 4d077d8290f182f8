"""Projects, and who has which role in them."""

from django.db import transaction
from django.urls import reverse

from synthweb.accounts.models import User

from .. import permissions
from ..models import Grant, Membership, Project, ProjectRole
from ..states import Refused
from . import audit, invitations, mail


@transaction.atomic
def create_project(
    *, actor: User, name: str, steward: str
) -> tuple[Project, invitations.Link | None]:
    """An administrator may be the first steward, since a new project holds no data."""
    permissions.check_administrator(actor)
    project = Project.objects.create(name=name)
    user, link = invitations.find_or_invite(actor=actor, email=steward, project=project)
    _check_active(user)
    Membership.objects.create(project=project, user=user, role=ProjectRole.STEWARD)
    audit.record(actor, "project.created", project, project, steward=user.email)
    return project, link


@transaction.atomic
def update_project(*, actor: User, project: Project, **settings: str | bool) -> None:
    """Change `name`, `terms` or `needs_second_person`."""
    permissions.check_can_manage(actor, project)
    project = project.locked()
    changes = {name: value for name, value in settings.items() if getattr(project, name) != value}
    if "needs_second_person" in changes:
        permissions.check_administrator(actor)
    if changes:
        Project.objects.filter(pk=project.pk).update(**changes)
        audit.record(actor, "project.changed", project, project, **changes)


@transaction.atomic
def add_member(
    *, actor: User, project: Project, email: str, role: str
) -> tuple[User, invitations.Link | None]:
    permissions.check_can_manage(actor, project)
    project = project.locked()
    user, link = invitations.find_or_invite(actor=actor, email=email, project=project)
    _check_active(user)
    if held := permissions.role_of(user, project):
        raise Refused(f"{user} is a {held} in this project already.")
    permissions.check_can_change_role(actor, project, user, role)
    membership = Membership.objects.create(project=project, user=user, role=role)
    if not link:
        mail.notify([user], f"You are now a {role} in a project", project.get_absolute_url())
    _tell_stewards(actor, membership)
    audit.record(actor, "member.added", project, membership, role=role)
    return user, link


@transaction.atomic
def change_role(*, actor: User, membership: Membership, role: str | None) -> None:
    """No role removes them from the project, with the releases that were granted to them."""
    project = membership.project.locked()
    membership = membership.locked()
    user, before = membership.user, membership.role
    permissions.check_can_change_role(actor, project, user, role)
    if role == before:
        return
    if before == ProjectRole.STEWARD and list(permissions.stewards_of(project)) == [user]:
        raise Refused("A project needs a steward. Make someone else one first.")
    if role:
        membership.role = role
        membership.save()
        _tell_stewards(actor, membership)
        audit.record(actor, "member.changed", project, membership, role=role, before=before)
    else:
        Grant.objects.filter(user=user, release__project=project).delete()
        Membership.objects.filter(pk=membership.pk).delete()
        audit.record(actor, "member.removed", project, membership, before=before)


def _check_active(user: User) -> None:
    if not user.is_active:
        raise Refused(f"{user}'s account is turned off. An administrator can turn it on again.")


def _tell_stewards(actor: User, membership: Membership) -> None:
    if membership.role in permissions.STAFF:
        project = membership.project
        mail.notify(
            permissions.stewards_of(project).exclude(pk__in=[actor.pk, membership.user_id]),
            "Someone was given access to your project's confidential data",
            reverse("project_people", args=[project.pk]),
        )
