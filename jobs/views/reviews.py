"""The reviewers' queue, and the page on which a run is approved or rejected."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from .. import permissions, policies
from ..actions.reviews import add_comment, approve, reject, request_review
from ..forms.reviews import CommentForm, DecisionForm
from ..models import Run
from ..packages import package_files
from ..states import Refused
from .loading import actor, load_run
from .pages import cleaned, paginate, posted, render_run


@require_safe
def queue(request: HttpRequest) -> HttpResponse:
    runs = permissions.runs_to_review(actor(request)).listed()
    runs = runs.order_by(F("review_requested_at").asc(nulls_last=True), "-created_at")
    return render(request, "reviews/queue.html", {"page": paginate(request, runs)})


def review(request: HttpRequest, pk: UUID) -> HttpResponse:
    run, user = load_run(request, pk, finished=True), actor(request)
    blockers, seen = policies.blockers(run), str(policies.hashes_of(run))
    form = DecisionForm(posted(request), run=run, seen=seen, blocked=bool(blockers))
    if form.is_valid():
        try:
            return _decide(request, run, form)
        except Refused as refusal:
            run = load_run(request, pk)
            # The second click of a double click.
            if run.release and run.review.reviewer == user and _approves(form):
                return redirect(run.release)
            messages.error(request, str(refusal))
            form = DecisionForm(_with_seen(request, seen), run=run, seen=seen, blocked=form.blocked)
    files = package_files(run)
    context = {
        "form": form,
        "blockers": blockers,
        "unreleasable": _objection(lambda: policies.check_releasable(run)),
        "not_yours": _objection(lambda: permissions.check_can_approve(user, run)),
        "colleagues": permissions.staff_of(run.dataset.project).exclude(pk=user.pk).exists(),
        "files": files,
        "size": sum(file.size for file in files.values()),
        "comments": run.comments.select_related("author"),
        "comment_form": CommentForm(),
    }
    return render_run(request, run, "reviews/review.html", context)


def _approves(form: DecisionForm) -> bool:
    return form.cleaned_data["decision"] == "approve"


def _decide(request: HttpRequest, run: Run, form: DecisionForm) -> HttpResponse:
    given = {name: value for name, value in form.cleaned_data.items() if name != "decision"}
    if _approves(form):
        release = approve(actor=actor(request), run=run, **given)
        messages.success(request, f"Approved. {release} is ready to download and to share.")
        return redirect(release)
    reject(actor=actor(request), run=run, reason=given["reason"])
    return redirect("review", run.pk)


def _with_seen(request: HttpRequest, seen: str) -> dict[str, object]:
    """What was typed is kept, and now goes with the evidence that this page shows."""
    return {**request.POST.dict(), "seen": seen}


def _objection(check: Callable[[], None]) -> str:
    try:
        check()
    except (Refused, PermissionDenied) as objection:
        return str(objection)
    return ""


@require_POST
def ask(request: HttpRequest, pk: UUID) -> HttpResponse:
    request_review(actor=actor(request), run=load_run(request, pk))
    messages.success(request, "This run is now at the top of your colleagues' review queues.")
    return redirect("review", pk)


@require_POST
def comment(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk, finished=True)
    add_comment(actor=actor(request), run=run, **cleaned(CommentForm(request.POST)))
    return redirect(reverse("review", args=[pk]) + "#comments")
