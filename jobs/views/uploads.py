"""A project's datasets, and adding one."""

from uuid import UUID

from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from ..actions.uploads import add_sample, upload_dataset
from ..forms.uploads import UploadForm
from .loading import actor, load_project
from .pages import paginate, posted


@require_safe
def datasets(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project(request, pk)
    rows = project.datasets.select_related("job", "created_by").annotate(run_count=Count("runs"))
    page = paginate(request, rows.order_by("-created_at"))
    return render(request, "uploads/list.html", {"project": project, "page": page})


def upload(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project(request, pk, steward=True)
    form = UploadForm(posted(request), request.FILES or None, project=project)
    if form.is_valid():
        filename = form.cleaned_data["file"].name
        dataset = upload_dataset(
            actor=actor(request), project=project, filename=filename, **form.cleaned_data
        )
        # htmx sends the file, since a plain form shows no progress.
        onward = HttpResponseClientRedirect if "HX-Request" in request.headers else redirect
        return onward(dataset.get_absolute_url())
    return render(request, "uploads/upload.html", {"project": project, "form": form})


@require_POST
def sample(request: HttpRequest, pk: UUID) -> HttpResponse:
    return redirect(add_sample(actor=actor(request), project=load_project(request, pk)))
