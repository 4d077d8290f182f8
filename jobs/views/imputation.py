from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from synthweb.engine.evaluate import Report

from ..dashboards.imputation import imputation
from ..dashboards.view import Menus
from ..work.names import REPORT
from .loading import load_run
from .pages import render_run


@require_safe
def diagnostics(request: HttpRequest, pk: UUID) -> HttpResponse:
    run, menus = load_run(request, pk, finished=True), Menus(request.GET)
    view = imputation(run.logs(), run.blobs.load(REPORT, Report), menus)
    context = {"kind": "imputation", "view": view, "menus": menus.shown}
    return render_run(request, run, "evidence/dashboard.html", context)
