"""One-time links: the first account's, a new person's, and an operator's password reset."""

from dataclasses import dataclass

from allauth.account.models import EmailAddress
from django.db import transaction
from django.urls import reverse

from synthweb.accounts.models import Invitation, User

from .. import permissions
from ..models import Membership, Project, ProjectRole
from ..states import Refused
from . import audit, mail

FIRST_PROJECT = "First project"


@dataclass(frozen=True)
class Link:
    user: User
    path: str

    def email(self) -> bool:
        """Whether it went. If not, the inviter has to see it and pass it on."""
        if sent := mail.send([self.user.email], "You are invited to synthweb", self.path):
            Invitation.objects.filter(user=self.user).update(seen_by=None)
        return sent


def find(token: str) -> Invitation | None:
    """A link stops working once the inviter who saw it could no longer grant what it opens."""
    found = Invitation.find(token)
    if found and found.user and found.seen_by:
        return found if permissions.may_hold_invitation(found.seen_by, found.user) else None
    return found


@transaction.atomic
def first_account_path() -> str:
    """Empty once there is an account."""
    return "" if User.objects.exists() else _issue(None)


@transaction.atomic
def find_or_invite(
    *, actor: User | None, email: str, project: Project | None = None
) -> tuple[User, Link | None]:
    """For other actions, which check permission. Only someone new gets a link."""
    user, is_new = _find_or_create(email)
    if not is_new:
        return user, None
    link = Link(user, _issue(user, seen_by=actor))
    audit.record(actor, "account.invited", project, user, email=user.email)
    return user, link


@transaction.atomic
def renew(*, actor: User, user: User) -> Link:
    permissions.check_can_renew_invitation(actor, user)
    link = Link(user, _issue(user, seen_by=actor))
    audit.record(actor, "account.invited", subject=user, email=user.email)
    return link


@transaction.atomic
def issue_as_operator(user: User) -> Link:
    """Whoever runs commands on the server holds its keys, so there is nothing to check."""
    link = Link(user, _issue(user))
    audit.record(None, "account.link_issued", subject=user, email=user.email)
    return link


@transaction.atomic
def accept(*, invitation: Invitation, name: str, password: str, email: str = "") -> User:
    used, _ = Invitation.objects.filter(pk=invitation.pk).delete()
    if not used or (invitation.user is None and User.objects.exists()):
        raise Refused("This link has been used already.")
    user = invitation.user or _create_first_account(email)
    user.name = name
    user.set_password(password)
    user.save()
    audit.record(user, "account.joined" if invitation.user else "account.first", subject=user)
    return user


def _create_first_account(email: str) -> User:
    """Someone who is alone needs every role, and somewhere to put a file."""
    user, _ = _find_or_create(email)
    user.is_administrator = True
    project = Project.objects.create(name=FIRST_PROJECT)
    Membership.objects.create(project=project, user=user, role=ProjectRole.STEWARD)
    return user


def _find_or_create(email: str) -> tuple[User, bool]:
    user, is_new = User.objects.get_or_create(email=email.lower())
    if is_new:
        user.set_unusable_password()
        user.save()
        # The inviter vouches for the address, and nobody can change their own.
        EmailAddress.objects.create(user=user, email=user.email, primary=True, verified=True)
    return user, is_new


def _issue(user: User | None, seen_by: User | None = None) -> str:
    return reverse("invitation", args=[Invitation.issue(user, seen_by)])
