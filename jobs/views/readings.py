"""How an upload was read: its first rows, the reader's questions, and corrections."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from .. import policies
from ..actions.datasets import correct_reading
from ..forms.readings import AnswersForm, FileReadingForm, in_form_words
from ..models import Dataset
from ..states import JobState
from .datasets import notes_on
from .loading import actor, load_dataset
from .pages import cleaned, paginate, posted, render_dataset

COLUMNS_A_PAGE = 40
QUESTIONS_AT_ONCE = 100


def reading(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = load_dataset(request, pk, steward=request.method == "POST")
    job, account = dataset.job, dataset.account
    if dataset.recipe or (job and job.is_active):
        return redirect(dataset)
    form = FileReadingForm(posted(request), dataset.reading, account.layout if account else None)
    if form.is_valid():
        correct_reading(actor=actor(request), dataset=dataset, reading=form.corrected())
        return redirect(dataset)
    context: dict[str, Any] = {"form": form}
    if job and job.state == JobState.FAILED and not job.resumable:
        context["problems"] = [in_form_words(problem["message"]) for problem in job.problems]
    elif job and job.state == JobState.DONE:
        context["must_choose"] = not dataset.rows
        context["answers"] = AnswersForm(None, dataset.questions[:QUESTIONS_AT_ONCE])
        context["notes"] = notes_on(dataset, "")
        context |= first_rows(request, dataset)
    return render_dataset(request, dataset, "datasets/reading.html", context)


@require_POST
def answer(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = load_dataset(request, pk, steward=True)
    policies.check_unchanged(dataset, request.POST.get("version", ""))
    form = AnswersForm(request.POST, dataset.questions[:QUESTIONS_AT_ONCE])
    cleaned(form)
    correct_reading(actor=actor(request), dataset=dataset, reading=form.corrected(dataset.reading))
    return redirect(dataset)


def first_rows(request: HttpRequest, dataset: Dataset) -> dict[str, Any]:
    """For "datasets/preview.html". What identifies people stays off the screen."""
    if not (dataset.rows and dataset.preview):
        return {}
    page = paginate(request, list(enumerate(dataset.profile.columns, 1)), COLUMNS_A_PAGE)
    cells = dataset.preview.columns
    shown = [
        [None if about.identifier else cell for cell in cells[about.name]] for _, about in page
    ]
    return {"page": page, "first_rows": list(zip(*shown, strict=True))}
