"""The audit log: a project's for its people, and the whole of it for administrators."""

import json
from collections.abc import Iterable, Iterator
from uuid import UUID

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from .. import permissions
from ..actions import audit
from ..forms.records import AuditSearchForm
from ..models import AuditEvent, Project
from .loading import actor, load_project_records
from .pages import paginate, saved_as

Row = dict[str, object]


def log(request: HttpRequest, pk: UUID | None = None) -> HttpResponse:
    project, form, events = _search(request, pk)
    page = paginate(request, events, 50)
    names = Project.objects.filter(pk__in={event.project_id for event in page})
    projects = {} if project else dict(names.values_list("pk", "name"))
    rows = [(event, projects.get(event.project_id, "")) for event in page]
    context = {"project": project, "form": form, "page": page, "rows": rows}
    return render(request, "audit/log.html", context)


def export(request: HttpRequest, pk: UUID | None = None) -> StreamingHttpResponse:
    """JSON lines hold exactly what each hash covers. CSV is for spreadsheets."""
    project, form, events = _search(request, pk)
    suffix = "jsonl" if request.GET.get("format") == "jsonl" else "csv"
    audit.record(actor(request), "audit.exported", project, format=suffix, **form.cleaned_data)
    rows = (e.content() | {"hash": e.hash} for e in events.order_by("sequence").iterator())
    headers = saved_as(f"audit.{suffix}")
    if suffix == "csv":
        return StreamingHttpResponse(_csv_lines(rows), "text/csv; charset=utf-8", headers=headers)
    lines = (json.dumps(row) + "\n" for row in rows)
    return StreamingHttpResponse(lines, "application/jsonl", headers=headers)


@require_POST
def verify(request: HttpRequest) -> HttpResponse:
    permissions.check_administrator(actor(request))
    try:
        head = audit.verify()
    except audit.BrokenChain as error:
        messages.error(request, f"The log has been tampered with. {error}")
    else:
        messages.success(request, f"All {head.sequence:,} events are whole. The anchor is {head}")
    return redirect("audit")


def _search(
    request: HttpRequest, pk: UUID | None
) -> tuple[Project | None, AuditSearchForm, QuerySet[AuditEvent]]:
    form, events = AuditSearchForm(request.GET), AuditEvent.objects.all()
    if pk is None:
        permissions.check_administrator(actor(request))
        return None, form, form.search(events)
    return load_project_records(request, pk), form, form.search(events.filter(project_id=pk))


def _csv_lines(rows: Iterable[Row]) -> Iterator[bytes]:
    from synthweb.engine.package.csv_format import csv_lines

    for number, row in enumerate(rows):
        yield csv_lines([list(row.values())] if number else [list(row), list(row.values())])
