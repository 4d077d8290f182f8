"""Drawing the pages of a dataset or a run, and recording who saw them."""

from collections.abc import Mapping
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Model
from django.forms import Form
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import content_disposition_header

from ..actions import audit as audit_log
from ..models import Dataset, Project, Run
from ..states import Refused
from .loading import actor

Context = Mapping[str, Any] | None


def audit_view(request: HttpRequest, project: Project, subject: Model) -> None:
    page = request.resolver_match.url_name if request.resolver_match else ""
    audit_log.record(
        actor(request), f"{subject._meta.model_name}.viewed", project, subject, page=page
    )


def render_dataset(
    request: HttpRequest,
    dataset: Dataset,
    template: str,
    context: Context = None,
    *,
    audit: bool = True,
) -> HttpResponse:
    if audit:
        audit_view(request, dataset.project, dataset)
    return render(
        request, template, {"project": dataset.project, "dataset": dataset, **(context or {})}
    )


def render_run(
    request: HttpRequest, run: Run, template: str, context: Context = None, *, audit: bool = True
) -> HttpResponse:
    if audit:
        audit_view(request, run.dataset.project, run)
    return render_dataset(
        request, run.dataset, template, {"run": run, **(context or {})}, audit=False
    )


def saved_as(filename: str) -> dict[str, str]:
    """The headers that make a response a download."""
    return {"Content-Disposition": content_disposition_header(True, filename) or "attachment"}


def paginate(request: HttpRequest, rows: Any, size: int = 25, key: str = "page") -> Page:
    return Paginator(rows, size).get_page(request.GET.get(key))


def posted(request: HttpRequest) -> QueryDict | None:
    """A form's data. Unlike `request.POST or None`, it binds a form that was sent empty."""
    return request.POST if request.method == "POST" else None


def cleaned(form: Form) -> dict[str, Any]:
    """For a form that is too small to be worth drawing again with its errors."""
    for name, errors in form.errors.items():
        raise Refused(f"{form[name].label}: {errors[0]}")
    return form.cleaned_data
