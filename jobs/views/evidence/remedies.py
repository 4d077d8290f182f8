"""A way forward from each check that went badly."""

from uuid import UUID

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from synthweb.engine.evaluate import Report
from synthweb.engine.evaluate.checks import Check
from synthweb.engine.evaluate.remedies import Case, Remedy

from ...actions.configurations import save_configuration
from ...actions.runs import start_run
from ...dashboards.advice import Advice, Tally, advise
from ...models import Run
from ...states import Refused
from ...work.names import REPORT
from ..loading import actor, load_run
from ..pages import render_run


def _offers(run: Run, advice: Advice) -> list[tuple[Check, list[Remedy]]]:
    case = Case(run.spec, run.summary, run.blobs.load(REPORT, Report), advice.policy.policy)
    checks = Tally.of([*advice.overview.risk, *advice.overview.utility]).troubled
    return [(check, case.remedies(check)) for check in checks]


@require_safe
def remedies(request: HttpRequest, pk: UUID) -> HttpResponse:
    run = load_run(request, pk, finished=True)
    advice = advise(run)
    context = {"offers": _offers(run, advice), "advice": advice}
    return render_run(request, run, "evidence/remedies.html", context)


@require_POST
def apply(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Run the changed configuration, or open it. If it cannot run, nothing is saved."""
    run, user = load_run(request, pk, steward=True, finished=True), actor(request)
    offered = {
        (check.name, remedy.title): remedy
        for check, found in _offers(run, advise(run))
        for remedy in found
    }
    remedy = offered.get((request.POST.get("check", ""), request.POST.get("remedy", "")))
    if remedy is None:
        raise Refused("That remedy is no longer offered for this run.")
    with transaction.atomic():
        name = f"{remedy.title} (from run {run.number})"
        saved = save_configuration(actor=user, dataset=run.dataset, name=name, spec=remedy.spec)
        editing = "edit" in request.POST
        return redirect(saved if editing else start_run(actor=user, configuration=saved))
