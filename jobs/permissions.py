"""Who may do what. Each check raises PermissionDenied with a reason that can be shown."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from synthweb.accounts.models import User

from .models import Membership, Project, ProjectRole, Release, Run

# The agency's own people. They see confidential data and may decide on a run.
STAFF = (ProjectRole.STEWARD, ProjectRole.REVIEWER)


def role_of(user: User, project: Project) -> str | None:
    memberships = Membership.objects.filter(project=project, user=user, user__is_active=True)
    return memberships.values_list("role", flat=True).first()


def staff_of(project: Project) -> QuerySet[User]:
    return User.objects.filter(
        is_active=True, memberships__project=project, memberships__role__in=STAFF
    )


def check_staff(user: User, project: Project) -> None:
    if role_of(user, project) not in STAFF:
        raise PermissionDenied("Only this project's stewards and reviewers may see this.")


def check_steward(user: User, project: Project) -> None:
    if role_of(user, project) != ProjectRole.STEWARD:
        raise PermissionDenied("Only this project's stewards may do this.")


def check_administrator(user: User) -> None:
    if not (user.is_active and user.is_administrator):
        raise PermissionDenied("Only an administrator may do this.")


def check_staff_or_administrator(user: User, project: Project) -> None:
    if not user.is_administrator:
        check_staff(user, project)


def check_can_approve(user: User, run: Run) -> None:
    project = run.dataset.project
    check_staff(user, project)
    if run.job.created_by_id != user.pk or not project.needs_second_person:
        return
    if staff_of(project).exclude(pk=user.pk).exists():
        raise PermissionDenied("You started this run, so a second person must approve it.")


def check_can_see_release(user: User, release: Release) -> None:
    role = role_of(user, release.project)
    if role not in STAFF and not (role and release.grants.filter(user=user).exists()):
        raise PermissionDenied("This release has not been granted to you.")


def check_can_use_release(user: User, release: Release) -> None:
    """A researcher accepts the project's terms first, and again whenever they change."""
    check_can_see_release(user, release)
    if must_accept_terms(user, release):
        raise PermissionDenied("Accept the terms of use first.")


def must_accept_terms(user: User, release: Release) -> bool:
    accepted = release.grants.filter(user=user, accepted_terms=release.project.terms)
    return role_of(user, release.project) not in STAFF and not accepted.exists()
