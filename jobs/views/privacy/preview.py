"""Trying values of epsilon on a release, which costs no privacy."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from synthweb.engine.errors import InputError
from synthweb.engine.privacy.preview import PreviewRequest, PreviewScores

from ...actions import queries
from ...charts import Chart, Series, lines
from ...forms.privacy import PreviewForm
from ...models import Query
from ...naming import spell_method
from ..loading import actor, load_release
from ..pages import posted


def new_preview(request: HttpRequest, pk: UUID) -> HttpResponse:
    release = load_release(request, pk, steward=True)
    form = PreviewForm(posted(request), queries.codebook_of(release))
    if form.is_valid():
        try:
            asked = form.request()
        except InputError as error:
            form.add_error(None, str(error).splitlines())
        else:
            return redirect(
                queries.ask_preview(actor=actor(request), release=release, request=asked)
            )
    context = {"project": release.project, "release": release, "form": form}
    return render(request, "privacy/preview.html", context)


@require_safe
def preview(request: HttpRequest, pk: UUID) -> HttpResponse:
    query = get_object_or_404(Query, pk=pk, kind=Query.Kind.PREVIEW)
    release, asked, scores = (
        load_release(request, query.release_id, staff=True),
        query.asked,
        query.answer,
    )
    context: dict[str, object] = {"project": release.project, "release": release, "query": query}
    if isinstance(asked, PreviewRequest) and isinstance(scores, PreviewScores):
        context["chart"] = _chart(asked, scores)
    return render(request, "privacy/preview.html", context)


def _chart(asked: PreviewRequest, scores: PreviewScores) -> Chart:
    count = len(asked.epsilons)
    return lines(
        "How well two-way tables are kept",
        [f"{epsilon:g}" for epsilon in asked.epsilons],
        [
            Series(spell_method(asked.method), scores.scores),
            Series("A second sample", [scores.second_sample] * count),
            Series("No relationships kept", [scores.independent] * count),
        ],
        label="Epsilon",
        value="K-marginal score, out of 1,000",
        fmt=".0f",
    )
