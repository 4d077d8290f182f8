"""Asking for a decision on a run, discussing it, and making it."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.urls import reverse
from django.utils import timezone

from synthweb.accounts.models import User

from .. import permissions, policies
from ..models import Comment, Release, Review, Run
from ..packages import package_files
from ..states import Refused
from . import audit
from .mail import notify
from .releases import supersede_release


@transaction.atomic
def request_review(*, actor: User, run: Run) -> None:
    project = run.dataset.project
    permissions.check_staff(actor, project)
    run = _locked(run)
    policies.check_undecided(run)
    if run.review_requested_at:
        return
    run.review_requested_at = timezone.now()
    run.save(update_fields=["review_requested_at"])
    audit.record(actor, "review.requested", project, run)
    _tell(permissions.staff_of(project), actor, "A run is waiting for your review", run)


@transaction.atomic
def add_comment(*, actor: User, run: Run, text: str) -> Comment:
    project = run.dataset.project
    permissions.check_staff(actor, project)
    comment = Comment.objects.create(run=_locked(run), author=actor, text=text)
    audit.record(actor, "review.commented", project, run)
    _tell(_involved(run), actor, "There is a new comment on a run", run)
    return comment


@transaction.atomic
def approve(
    *,
    actor: User,
    run: Run,
    seen: str,
    reason: str,
    override_reason: str = "",
    supersedes: Release | None = None,
) -> Release:
    """`seen` is the hashes of the files, evidence and policy that were on the reviewer's page."""
    run = _locked(run)
    project = run.dataset.project
    permissions.check_can_approve(actor, run)
    policies.check_undecided(run)
    policies.check_releasable(run)
    hashes = policies.hashes_of(run)
    if seen != str(hashes):
        raise Refused(
            "The files, the evidence or the policy changed after you opened this page. "
            "Look at it again before you decide."
        )
    overridden = policies.blockers(run)
    if overridden and not override_reason.strip():
        raise Refused("A risk check failed or was not run. To approve anyway, write why.")
    review = _decide(
        actor,
        run,
        hashes,
        approved=True,
        reason=reason,
        overridden=overridden,
        override_reason=override_reason if overridden else "",
    )
    last = project.releases.aggregate(last=Max("number"))["last"] or 0
    release = Release.objects.create(
        project=project,
        population_id=run.dataset.population_id,
        review=review,
        number=last + 1,
        title=run.spec.package.title,
        design=run.summary.design.model_dump(mode="json"),
    )
    release.also_about.set(set(run.dataset.populations()) - {run.dataset.population})
    release.blobs.link(package_files(run))
    if supersedes:
        supersede_release(actor=actor, release=supersedes, successor=release)
    facts = {"own_work": review.own_work, "overrides": len(overridden), **asdict(hashes)}
    audit.record(actor, "run.approved", project, run, release=release.number, **facts)
    _tell(_involved(run), actor, "A run was approved", run)
    return release


@transaction.atomic
def reject(*, actor: User, run: Run, reason: str) -> Review:
    run = _locked(run)
    project = run.dataset.project
    permissions.check_staff(actor, project)
    policies.check_undecided(run)
    hashes = policies.hashes_of(run)
    review = _decide(actor, run, hashes, approved=False, reason=reason)
    audit.record(actor, "run.rejected", project, run, **asdict(hashes))
    _tell(_involved(run), actor, "A run was rejected", run)
    return review


def _locked(run: Run) -> Run:
    """Decisions in a project take turns, so two clicks make one release with one number."""
    run.dataset.project.locked()
    run.dataset.locked()
    return Run.objects.in_full().get(pk=run.pk)


def _decide(actor: User, run: Run, hashes: policies.Hashes, *, reason: str, **facts: Any) -> Review:
    if not reason.strip():
        raise Refused("Give a reason for your decision.")
    return Review.objects.create(
        project=run.dataset.project,
        run=run,
        reviewer=actor,
        own_work=run.job.created_by_id == actor.pk,
        reason=reason,
        **asdict(hashes),
        **facts,
    )


def _involved(run: Run) -> Any:
    people = [run.job.created_by_id, *run.comments.values_list("author", flat=True)]
    return permissions.staff_of(run.dataset.project).filter(pk__in=people)


def _tell(people: Any, actor: User, subject: str, run: Run) -> None:
    notify(people.exclude(pk=actor.pk), subject, reverse("review", args=[run.pk]))
