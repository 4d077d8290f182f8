"""The dashboard of change over time, and the comparison of synthesisers."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.catalogue import OVER_TIME
from synthweb.engine.evaluate.report import OVERVIEW, Overview
from synthweb.engine.spec.panel import Synthesiser

from ... import gate
from ...actions.synthesisers import compare_synthesisers, runs_like
from ...dashboards.advice import Tally
from ...dashboards.comparison import risk_utility_map
from ...dashboards.longitudinal import SECTIONS
from ...dashboards.view import Menus
from ...forms.configure.longitudinal import SYNTHESISERS
from ...models import PolicyVersion
from ...work.names import REPORT
from ..loading import actor, load_run
from ..pages import render_run

CHECKS = (*OVER_TIME, "own_means", "paths")


@require_safe
def dashboard(request: HttpRequest, pk: UUID) -> HttpResponse:
    run, current = load_run(request, pk, finished=True), request.GET.get("section", "summary")
    if current not in SECTIONS:
        raise Http404
    menus = Menus(request.GET)
    context = {
        "kind": "change over time",
        "sections": SECTIONS,
        "current": current,
        "view": SECTIONS[current].build(run.blobs.load(REPORT, Report), menus),
        "menus": menus.shown,
    }
    if current == "summary" and run.spec.panel.time:
        overview = gate.overview_of(run)
        checks = [check for check in (*overview.utility, *overview.risk) if check.name in CHECKS]
        context["tally"] = Tally.of(checks)
    return render_run(request, run, "evidence/dashboard.html", context)


@require_safe
def synthesisers(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Every run is judged by today's policy here, so that the comparison is fair."""
    run = load_run(request, pk, finished=True)
    runs = runs_like(run) if run.spec.panel.time else {}
    policy = PolicyVersion.objects.in_force().policy
    names = {runs[each]: each.name for each in Synthesiser if each in runs}
    overviews = {r: r.blobs.load(OVERVIEW, Overview).under(policy) for r in names if r.is_finished}
    rows = [
        {"label": label, "run": each, "overview": overviews.get(each) if each else None}
        for name, label in SYNTHESISERS.items()
        for each in [runs.get(Synthesiser(name))]
    ]
    context = {
        "rows": rows,
        "untried": len(Synthesiser) - len(runs),
        "waiting": len(runs) - len(overviews),
        "map": risk_utility_map(overviews, names),
    }
    return render_run(request, run, "evidence/synthesisers.html", context)


@require_POST
def run_all(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk, steward=True, finished=True)
    compare_synthesisers(actor=actor(request), run=run)
    return redirect("synthesisers", run.pk)
