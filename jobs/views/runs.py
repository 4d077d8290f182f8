"""Lists of runs, starting one, and a run's own pages."""

from dataclasses import replace
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from synthweb.engine.evaluate import Report
from synthweb.engine.plan.summary import Event, merge_alike

from ..actions.runs import start_run
from ..charts import Chart, Table
from ..dashboards.columns import distributions
from ..dashboards.groups import groups
from ..dashboards.view import Menus
from ..models import Run
from ..work.names import REPORT
from .configurations import spec_file
from .loading import actor, load_configuration, load_dataset, load_project, load_run
from .pages import audit_view, paginate, render_dataset, render_run

EVENT_HEADINGS = {
    "blank group": "people in no group",
    "blanks": "blanks that are not filled in",
    "dropped": "columns left out",
    "dropped predictors": "predictors left out",
    "emptied": "columns left out",
    "kept": "kept columns",
    "late predictors": "predictors left out",
    "pooled": "rare values pooled",
    "rate": "risky records left as they are",
    "repaired": "rows repaired",
    "unobserved groups": "small groups",
}


@require_safe
def project_runs(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project(request, pk)
    page = paginate(request, Run.objects.listed().filter(dataset__project=project))
    return render(request, "runs/list.html", {"project": project, "page": page})


@require_safe
def dataset_runs(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = load_dataset(request, pk)
    saved = dataset.configurations.select_related("saved_by").defer("stored_spec")
    context = {
        "page": paginate(request, Run.objects.listed().filter(dataset=dataset), 15),
        "configurations": paginate(request, saved, 10, "saved"),
    }
    return render_dataset(request, dataset, "runs/of_dataset.html", context, audit=False)


@require_POST
def start(request: HttpRequest, pk: UUID) -> HttpResponse:
    return redirect(start_run(actor=actor(request), configuration=load_configuration(request, pk)))


@require_safe
def overview(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk)
    context = {"figures": _at_a_glance(run) if run.is_finished else []}
    return render_run(request, run, "runs/overview.html", context, audit=run.is_finished)


def _at_a_glance(run: Run) -> list[Table]:
    """The least faithful distribution, and how well each group keeps its average."""
    report = run.blobs.load(REPORT, Report)
    worst = distributions(report, Menus()).figures[:1]
    titled = [replace(chart, title=f"The least faithful column: {chart.title}") for chart in worst]
    of_groups = [each for each in groups(report, Menus()).figures if isinstance(each, Chart)]
    return [*titled, *of_groups[-1:]]


@require_safe
def method(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk, finished=True)
    events: dict[str, list[Event]] = {}
    for event in run.events():
        events.setdefault(EVENT_HEADINGS.get(event.kind, event.kind), []).append(event)
    findings = merge_alike(run.summary.findings)
    context = {"summary": run.summary, "findings": findings, "events": events.items()}
    return render_run(request, run, "runs/method.html", context)


@require_safe
def export(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk)
    audit_view(request, run.dataset.project, run)
    return spec_file(run.spec, f"run {run.number} {run.name}")
