"""Who may do what. Each check raises PermissionDenied with a reason that can be shown."""

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet

from synthweb.accounts.models import User

from .models import Job, Membership, Project, ProjectRole, Release, Run
from .models.run import RunQuerySet

# The agency's own people. They see confidential data and may decide on a run.
STAFF = (ProjectRole.STEWARD, ProjectRole.REVIEWER)


def role_of(user: User, project: Project) -> str | None:
    memberships = Membership.objects.filter(project=project, user=user, user__is_active=True)
    return memberships.values_list("role", flat=True).first()


def staff_of(project: Project) -> QuerySet[User]:
    return User.objects.filter(
        is_active=True, memberships__project=project, memberships__role__in=STAFF
    )


def stewards_of(project: Project) -> QuerySet[User]:
    return User.objects.filter(
        is_active=True, memberships__project=project, memberships__role=ProjectRole.STEWARD
    )


def researchers_of(project: Project) -> QuerySet[User]:
    return User.objects.filter(
        is_active=True, memberships__project=project, memberships__role=ProjectRole.RESEARCHER
    )


def runs_to_review(user: User) -> RunQuerySet:
    """The undecided runs that `check_can_approve` lets this person approve."""
    staff = Membership.objects.filter(role__in=STAFF, user__is_active=True)
    projects = staff.filter(user=user).values("project")
    shared = staff.filter(project__needs_second_person=True).exclude(user=user).values("project")
    runs = Run.objects.awaiting_review().filter(dataset__project__in=projects)
    return runs.exclude(job__created_by=user, dataset__project__in=shared)


def check_staff(user: User, project: Project) -> None:
    if role_of(user, project) not in STAFF:
        raise PermissionDenied("Only this project's stewards and reviewers may see this.")


def check_steward(user: User, project: Project) -> None:
    if role_of(user, project) != ProjectRole.STEWARD:
        raise PermissionDenied("Only this project's stewards may do this.")


def check_can_control(user: User, job: Job) -> None:
    if job.dataset:
        check_steward(user, job.dataset.project)
    elif job.created_by_id != user.pk:
        raise PermissionDenied("Only the person who started this job may do this.")


def check_administrator(user: User) -> None:
    if not (user.is_active and user.is_administrator):
        raise PermissionDenied("Only an administrator may do this.")


def check_staff_or_administrator(user: User, project: Project) -> None:
    if not user.is_administrator:
        check_staff(user, project)


def can_manage(user: User, project: Project) -> bool:
    return user.is_administrator or role_of(user, project) == ProjectRole.STEWARD


def check_can_manage(user: User, project: Project) -> None:
    if not can_manage(user, project):
        raise PermissionDenied("Only this project's stewards and the administrators may do this.")


def check_can_change_role(actor: User, project: Project, user: User, role: str | None) -> None:
    check_can_manage(actor, project)
    held = role_of(user, project)
    if actor == user and role and held != ProjectRole.STEWARD:
        raise PermissionDenied(
            "Being an administrator gives no access to data, so you cannot give yourself a role. "
            "Ask one of the project's stewards."
        )
    # Otherwise a steward could remove the second person, and then approve their own work.
    if held in STAFF and role not in STAFF and actor != user and not actor.is_administrator:
        raise PermissionDenied("Only an administrator may remove a steward or a reviewer.")


def may_hold_invitation(actor: User, user: User) -> bool:
    """Whoever sees the link can use it, so it must open nothing that they could not grant."""
    managed = actor.memberships.filter(role=ProjectRole.STEWARD).values("project")
    projects = Project.objects.filter(memberships__user=user)
    is_theirs = projects.exists() and not projects.exclude(pk__in=managed).exists()
    return actor.is_active and (actor.is_administrator or (is_theirs and not user.is_administrator))


def check_can_renew_invitation(actor: User, user: User) -> None:
    if not may_hold_invitation(actor, user):
        raise PermissionDenied(f"{user} has other access, so ask an administrator to invite them.")
    if user.has_joined:
        raise PermissionDenied(f"{user} has joined already, and can reset their own password.")


def check_can_see_policy(user: User) -> None:
    if not (user.is_administrator or user.memberships.filter(role__in=STAFF).exists()):
        raise PermissionDenied("Only the agency's own people may see its disclosure policy.")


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
