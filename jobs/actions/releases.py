"""What happens to a release after its approval: who gets it, and when it ends."""

from django.db import transaction
from django.utils import timezone

from synthweb.accounts.models import User

from .. import permissions, policies
from ..models import Grant, ProjectRole, Release
from ..packages import verified_files
from ..states import Refused, ReleaseState, move
from ..storage import StoredFile
from . import audit
from .mail import notify


def begin_download(*, actor: User, release: Release) -> dict[str, StoredFile]:
    permissions.check_can_use_release(actor, release)
    policies.check_not_withdrawn(release)
    try:
        files = verified_files(release)
    except Refused:
        audit.record(actor, "release.found_damaged", release.project, release)
        raise
    hashed = release.review.files_hash
    audit.record(actor, "release.downloaded", release.project, release, files_hash=hashed)
    return files


@transaction.atomic
def grant_release(*, actor: User, release: Release, researcher: User) -> None:
    permissions.check_steward(actor, release.project)
    policies.check_not_withdrawn(release.locked())
    if permissions.role_of(researcher, release.project) != ProjectRole.RESEARCHER:
        raise Refused(f"{researcher} is not one of this project's researchers.")
    _, is_new = Grant.objects.get_or_create(release=release, user=researcher)
    if is_new:
        audit.record(actor, "release.granted", release.project, release, to=researcher.email)
        notify([researcher], "A release has been shared with you", release.get_absolute_url())


@transaction.atomic
def revoke_grant(*, actor: User, grant: Grant) -> None:
    release = grant.release
    permissions.check_steward(actor, release.project)
    grant.locked().delete()
    audit.record(actor, "release.revoked", release.project, release, of=grant.user.email)


@transaction.atomic
def accept_terms(*, actor: User, release: Release, terms: str) -> None:
    """`terms` are the ones that were on the researcher's page."""
    permissions.check_can_see_release(actor, release)
    policies.check_not_withdrawn(release)
    if terms.split() != release.project.terms.split():
        raise Refused("The terms changed after you opened this page. Read them again.")
    accepted = {"accepted_at": timezone.now(), "accepted_terms": release.project.terms}
    if release.grants.filter(user=actor).update(**accepted):
        audit.record(actor, "release.terms_accepted", release.project, release)


@transaction.atomic
def supersede_release(*, actor: User, release: Release, successor: Release) -> None:
    """It can still be downloaded, so that published results can be reproduced."""
    permissions.check_staff(actor, release.project)
    release.project.locked()
    release, successor = release.locked(), successor.locked()
    if not release.possible_successors().filter(pk=successor.pk).exists():
        raise Refused("Only a later, current release of the same project can take its place.")
    move(release, ReleaseState.SUPERSEDED, successor=successor)
    audit.record(actor, "release.superseded", release.project, release, by=successor.number)
    _tell_researchers(release, "A release that you use has been superseded")


@transaction.atomic
def withdraw_release(*, actor: User, release: Release, reason: str) -> None:
    """Nobody can download it again. It still counts as an earlier release of its people."""
    permissions.check_staff(actor, release.project)
    if not reason.strip():
        raise Refused("Give a reason for withdrawing the release.")
    move(release.locked(), ReleaseState.WITHDRAWN, withdrawal_reason=reason)
    audit.record(actor, "release.withdrawn", release.project, release)
    _tell_researchers(release, "A release that you use has been withdrawn")


def _tell_researchers(release: Release, subject: str) -> None:
    granted = permissions.researchers_of(release.project).filter(grants__release=release)
    notify(granted, subject, release.get_absolute_url())
