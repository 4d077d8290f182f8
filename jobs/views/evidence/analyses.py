"""The analyses that researchers will run, tried on the real data and on a run's files."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from synthweb.engine.evaluate.propose import fitting_analyses
from synthweb.engine.evaluate.report import LaterAnalyses, Report

from ...actions.analyses import refit, remove_analysis, save_analysis
from ...dashboards.analyses import Comparison
from ...forms.analyses import AnalysisForm
from ...models import Run
from ...states import JobState
from ...work.names import REPORT
from ...work.refit import RESULTS
from ..loading import actor, load_run
from ..pages import posted, render_run


def comparisons(run: Run, report: Report) -> list[Comparison]:
    found = [Comparison(result) for result in report.utility.analyses]
    if hasattr(run, "refit") and run.refit.job.state == JobState.DONE:
        later = run.refit.job.blobs.load(RESULTS, LaterAnalyses).results
        found[:0] = [Comparison(result, later=True) for result in reversed(later)]
    return found


def analyses(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk, finished=True, steward=request.method == "POST")
    form = AnalysisForm(posted(request), run=run)
    if form.is_valid():
        save_analysis(actor=actor(request), run=run, analysis=form.analysis)
        return redirect("analyses", pk)
    shown = comparisons(run, run.blobs.load(REPORT, Report))
    saved = list(run.dataset.analyses.all())
    fitting = fitting_analyses((each.analysis for each in saved), run.profile, run.spec)
    job = run.refit.job if hasattr(run, "refit") else None
    context = {
        "form": form,
        "comparisons": shown,
        "saved": saved,
        "untried": set(fitting) - {comparison.result.analysis for comparison in shown},
        "job": job if job and job.state != JobState.DONE else None,
    }
    return render_run(request, run, "evidence/analyses.html", context)


@require_POST
def fit(request: HttpRequest, pk: UUID) -> HttpResponse:
    refit(actor=actor(request), run=load_run(request, pk))
    return redirect("analyses", pk)


@require_POST
def remove(request: HttpRequest, pk: UUID, analysis: UUID) -> HttpResponse:
    saved = load_run(request, pk, steward=True).dataset.analyses
    remove_analysis(actor=actor(request), saved=get_object_or_404(saved, pk=analysis))
    return redirect("analyses", pk)
