"""What researchers asked of a release, and the answers that wait for a steward."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from ...actions import queries
from ...models import Query
from ..loading import actor, load_release
from ..pages import audit_view, paginate


@require_safe
def activity(request: HttpRequest, pk: UUID) -> HttpResponse:
    """The analyses that failed verification come first."""
    release = load_release(request, pk, staff=True)
    audit_view(request, release.project, release)

    def checks(verdict: str) -> Count:
        return Count("checks", filter=Q(checks__verdict=verdict), distinct=True)

    asked = release.queries.filter(kind=Query.Kind.ANALYSIS).annotate(
        people=Count("askers", distinct=True),
        contradicted=checks("contradicted"),
        inconclusive=checks("inconclusive"),
        supported=checks("supported"),
    )
    awaited = release.queries.filter(review=Query.Review.AWAITED)
    awaited = awaited.select_related("analysis", "job").prefetch_related("askers")
    context = {
        "project": release.project,
        "release": release,
        "page": paginate(request, asked.order_by("-contradicted", "-people", "-created_at")),
        "awaited": [query for query in awaited if query.status == "awaiting review"],
        "feedback": paginate(request, release.feedback.select_related("author"), 10, "feedback"),
    }
    return render(request, "privacy/activity.html", context)


@require_POST
def review(request: HttpRequest, pk: UUID) -> HttpResponse:
    query, approved = get_object_or_404(Query, pk=pk), request.POST.get("decision") == "approve"
    queries.review_check(actor=actor(request), query=query, approved=approved)
    messages.success(request, f"The answer is {'released' if approved else 'withheld'}.")
    return redirect("release_activity", query.release_id)
