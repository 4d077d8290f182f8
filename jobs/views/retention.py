"""How long a dataset is kept, its destruction, and the certificates that are left."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from ..actions import retention
from ..forms.records import DestroyForm, RetentionForm
from ..models import Certificate
from .loading import actor, load_dataset, load_project_records
from .pages import paginate, render_dataset


def dataset_retention(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = load_dataset(request, pk, steward=request.method == "POST")
    posted = request.POST if "keep_until" in request.POST else None
    form = RetentionForm(posted, initial={"keep_until": dataset.keep_until})
    if form.is_valid():
        retention.set_retention(actor=actor(request), dataset=dataset, **form.cleaned_data)
        messages.success(request, "The retention date is saved.")
        return redirect("dataset_retention", pk)
    destroy_form = DestroyForm(request.POST if "name" in request.POST else None, dataset)
    if destroy_form.is_valid():
        return redirect(retention.destroy_dataset(actor=actor(request), dataset=dataset))
    derived = retention.with_derived(dataset)[1:]
    context = {
        "form": form,
        "destroy_form": destroy_form,
        "derived": derived,
        "runs": dataset.runs.count(),
        "releases": retention.releases_of(dataset, *derived).order_by("number"),
        "expiring_sources": retention.expiring_sources(dataset),
    }
    return render_dataset(request, dataset, "retention/dataset.html", context, audit=False)


def certificates(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project_records(request, pk)
    context = {"project": project, "page": paginate(request, project.certificates.all())}
    return render(request, "retention/certificates.html", context)


def certificate(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = get_object_or_404(Certificate, pk=pk)
    context = {"project": load_project_records(request, found.project_id), "certificate": found}
    return render(request, "retention/certificate.html", context)
