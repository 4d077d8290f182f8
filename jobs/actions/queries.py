"""Asking about a release. Whether a request is refused never depends on the real rows."""

import hashlib
import json
from typing import Any

from django.db import transaction
from django.urls import reverse

from synthweb.accounts.models import User
from synthweb.engine.plan.roles import hides_groups
from synthweb.engine.privacy.accounting import LEDGER_DELTA, rho_for
from synthweb.engine.privacy.preview import PreviewRequest
from synthweb.engine.privacy.queries.answers import Result, Verified
from synthweb.engine.privacy.queries.codebook import (
    CODEBOOK,
    Codebook,
    check_answerable,
    parse_codebook,
    settled,
)
from synthweb.engine.privacy.queries.requests import Check, Question
from synthweb.engine.record import Record
from synthweb.engine.wording import listed

from .. import permissions, policies
from ..models import Blob, Dataset, Job, Query, Release, Run, Spend
from ..states import ACTIVE, Refused
from ..storage import remove_files
from ..work.names import ANSWER, KERNEL
from . import audit, ledger
from .jobs import start_job
from .mail import notify

MOST_RUNNING = 25
MOST_AWAITING_REVIEW = 10
BYTES_PER_CELL = 5
MANIFEST = "manifest.json"


def codebook_of(release: Release) -> Codebook:
    with release.blobs.read(CODEBOOK) as stream:
        return parse_codebook(stream.read())


def ask_analysis(*, actor: User, release: Release, question: Question) -> Query:
    """It reads the released files alone, so it costs no privacy."""
    _check_open(actor, release)
    # A school's code may be a number, and is never an amount.
    codes = [name for name in question.columns if name in release.design["groups"]]
    question = question.model_copy(update={"categories": (*question.categories, *codes)})
    question = settled(question, codebook_of(release))
    return _ask_of_files(actor, release, Query.Kind.ANALYSIS, question)


def ask_preview(*, actor: User, release: Release, request: PreviewRequest) -> Query:
    permissions.check_steward(actor, release.project)
    return _ask_of_files(actor, release, Query.Kind.PREVIEW, request)


@transaction.atomic
def ask_check(*, actor: User, analysis: Query, check: Check) -> Query:
    """The debit and the job are committed together, before any worker can read a row."""
    release, question, result = analysis.release, analysis.asked, analysis.answer
    _check_open(actor, release)
    if not (isinstance(question, Question) and isinstance(result, Result)):
        raise Refused("Only an analysis that has its result can be checked.")
    check_answerable(check, question, result)
    run = Run.objects.filter(review__release=release).select_related("job").first()
    for population in run.dataset.locked().populations() if run else [release.population]:
        population.locked()
    query, is_new = _recorded(actor, release, Query.Kind.CHECK, check, analysis)
    if is_new or query.status == "failed":
        if run is None:
            raise Refused("The real data behind this release have been destroyed.")
        _check_comparable(question, run)
        if is_new:
            _charge(actor, query, check, run.dataset)
        given = {
            "question": analysis.request,
            "result": analysis.stored_answer,
            "spec": run.job.parameters["spec"],
            "person": release.design["id"],
        }
        _start(actor, query, given, run)
    audit.record(actor, "check.asked", release.project, query, kind=check.kind, repeated=not is_new)
    return query


@transaction.atomic
def review_check(*, actor: User, query: Query, approved: bool) -> None:
    project = query.release.project
    permissions.check_steward(actor, project)
    query = query.locked()
    if query.status != "awaiting review":
        raise Refused("This answer is not waiting for a review.")
    query.review = Query.Review.APPROVED if approved else Query.Review.DECLINED
    query.save(update_fields=["review"])
    audit.record(actor, f"check.{query.review}", project, query)
    notify(query.askers.all(), "Your request has been reviewed", query.get_absolute_url())


def finish_query(job: Job) -> None:
    """The answer moves to the query, and the job gives back the keys that it was lent."""
    query = Query.objects.get(job=job)
    with job.blobs.read(ANSWER) as stream:
        query.stored_answer = json.load(stream)
    if isinstance(query.answer, Verified):
        query.verdict = query.answer.verdict
    query.save(update_fields=["stored_answer", "verdict"])
    path = job.blobs[ANSWER].path
    Blob.objects.filter(folder=job.pk).delete()
    transaction.on_commit(lambda: remove_files([path]), robust=True)
    if query.review == Query.Review.AWAITED:
        page = reverse("release_activity", args=[query.release_id])
        notify(permissions.stewards_of(query.release.project), "An answer needs review", page)


def _check_open(actor: User, release: Release) -> None:
    permissions.check_can_use_release(actor, release)
    policies.check_not_withdrawn(release)


def _check_comparable(question: Question, run: Run) -> None:
    spec = run.spec
    if spec.privacy:
        return
    renamed = (*spec.groups * hides_groups(spec), spec.survey_strata, spec.survey_cluster)
    if hidden := [name for name in question.measured if name in renamed]:
        raise Refused(f"The codes of {listed(hidden)} are invented, so the real data lack them.")


def _charge(actor: User, query: Query, check: Check, dataset: Dataset) -> None:
    kind = Spend.Kind.VERIFICATION if check.is_verification else Spend.Kind.VALIDATION
    rho = rho_for(check.epsilon, LEDGER_DELTA)
    if not check.is_formal:
        if actor.queries.filter(review=Query.Review.AWAITED).count() >= MOST_AWAITING_REVIEW:
            raise Refused(
                f"{MOST_AWAITING_REVIEW} of your requests are waiting for review already."
            )
        kind, rho, query.review = Spend.Kind.INFORMAL, 0, Query.Review.AWAITED
    ledger.debit(actor=actor, dataset=dataset, kind=kind, rho=rho, subject=query)


@transaction.atomic
def _ask_of_files(actor: User, release: Release, kind: str, request: Record) -> Query:
    query, is_new = _recorded(actor, release.locked(), kind, request)
    if is_new or (query.status == "failed" and query.job and query.job.resumable):
        _start(actor, query, {})
    audit.record(actor, f"{kind}.asked", release.project, query, repeated=not is_new)
    return query


def _recorded(
    actor: User, release: Release, kind: str, request: Record, analysis: Query | None = None
) -> tuple[Query, bool]:
    content = f"{kind} {analysis and analysis.pk} {request.model_dump_json()}"
    query, is_new = release.queries.get_or_create(
        defaults={"kind": kind, "analysis": analysis, "request": request.model_dump(mode="json")},
        fingerprint=hashlib.sha256(content.encode()).hexdigest(),
    )
    query.askers.add(actor)
    return query, is_new


def _start(actor: User, query: Query, given: dict[str, Any], run: Run | None = None) -> None:
    """Only a job given `run` can read real rows. A failed attempt showed nobody its noise."""
    if Job.objects.filter(kind="query", created_by=actor, state__in=ACTIVE).count() >= MOST_RUNNING:
        raise Refused(f"{MOST_RUNNING} of your requests are still running. Wait for those first.")
    files = query.release.blobs.files()
    inputs = {n: files[n] for n in files if n.startswith("data/") or n in (CODEBOOK, MANIFEST)}
    if run:
        inputs[KERNEL] = run.blobs[KERNEL]
    if query.job:
        Blob.objects.filter(folder=query.job.pk).delete()
        query.job.delete()
    query.job = start_job(
        actor=actor,
        dataset=run.dataset if run else None,
        kind="query",
        steps=[query.kind],
        parameters={"request": query.request, **given},
        inputs=inputs,
        cells=max(file.size for name, file in inputs.items() if name != KERNEL) // BYTES_PER_CELL,
    )
    query.save(update_fields=["job", "review"])
