"""Watching, cancelling and resuming a job of any kind."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from ..actions.jobs import cancel_job, resume_job, subject_of
from ..progress import progress_of
from .loading import actor, load_job


@require_safe
def poll(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = load_job(request, pk)
    if not job.is_active:
        return HttpResponseClientRefresh()
    return render(request, "components/stages.html", {"job": job, "progress": progress_of(job)})


@require_POST
def cancel(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = load_job(request, pk)
    cancel_job(actor=actor(request), job=job)
    return redirect(subject_of(job))


@require_POST
def resume(request: HttpRequest, pk: UUID) -> HttpResponse:
    job = load_job(request, pk)
    resume_job(actor=actor(request), job=job)
    return redirect(subject_of(job))
