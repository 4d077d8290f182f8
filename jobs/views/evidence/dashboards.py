"""The dashboards of utility, risk, imputation and the other ways of protecting data."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from synthweb.engine.evaluate import Report

from ... import gate
from ...dashboards import risk, utility
from ...dashboards.advice import Tally
from ...dashboards.alternatives import alternatives
from ...dashboards.imputation import imputation
from ...dashboards.view import Menus
from ...work.names import REPORT
from ..loading import load_run
from ..pages import render_run

DASHBOARDS = {"utility": utility.SECTIONS, "risk": risk.SECTIONS}


@require_safe
def dashboard(request: HttpRequest, pk: UUID, kind: str) -> HttpResponse:
    run, sections = load_run(request, pk, finished=True), DASHBOARDS[kind]
    current = request.GET.get("section", "summary")
    if current not in sections:
        raise Http404
    menus, report = Menus(request.GET), run.blobs.load(REPORT, Report)
    context = {
        "kind": kind,
        "sections": {n: s for n, s in sections.items() if report.groups or not s.needs_groups},
        "current": current,
        "view": sections[current].build(report, menus),
        "menus": menus.shown,
    }
    if current == "summary":
        context["tally"] = Tally.of(getattr(gate.overview_of(run), kind))
    return render_run(request, run, "evidence/dashboard.html", context)


@require_safe
def other_methods(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk, finished=True)
    view = alternatives(run.blobs.load(REPORT, Report))
    return render_run(
        request, run, "evidence/dashboard.html", {"kind": "Alternatives", "view": view}
    )


@require_safe
def imputed_values(request: HttpRequest, pk: UUID) -> HttpResponse:
    run, menus = load_run(request, pk, finished=True), Menus(request.GET)
    view = imputation(run.logs(), run.blobs.load(REPORT, Report), menus)
    context = {"kind": "imputation", "view": view, "menus": menus.shown}
    return render_run(request, run, "evidence/dashboard.html", context)
