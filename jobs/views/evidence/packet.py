"""The board packet: everything behind a decision, in one file that needs no server or script."""

import re
from pathlib import Path
from uuid import UUID

from django.contrib.staticfiles import finders
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.text import slugify
from django.views.decorators.http import require_safe

from synthweb.engine.evaluate import Report
from synthweb.engine.spec.files import spec_as_toml

from ... import policies
from ...dashboards import risk, utility
from ...dashboards.advice import advise
from ...dashboards.alternatives import methods_table
from ...dashboards.at_risk import by_level, definition
from ...dashboards.columns import moments
from ...dashboards.groups import icc_table
from ...dashboards.view import Menus
from ...work.names import REPORT
from ..loading import load_run
from ..pages import render_run, saved_as
from .analyses import comparisons


def _stylesheet() -> str:
    """Without the font, which is a file of its own."""
    rules = Path(str(finders.find("synthweb.css"))).read_text("utf-8")
    return re.sub(r"@font-face\s*\{[^}]*\}", "", rules)


@require_safe
def board_packet(request: HttpRequest, pk: UUID) -> HttpResponse:
    """It names no record or stratum, since a board needs totals and the file will be passed on."""
    run = load_run(request, pk, finished=True)
    report = run.blobs.load(REPORT, Report)
    at_risk = report.risk.at_risk
    levels = [v for v in at_risk.levels if v.column not in report.groups] if at_risk else []
    context = {
        "advice": advise(run),
        "report": report,
        "intruder": risk.summary(report, Menus()),
        "at_risk": definition(at_risk) if at_risk else "",
        "risk_tables": [by_level(levels), risk.attribution_table(report.risk)],
        "utility_tables": [
            *utility.summary(report, Menus()).figures,
            *moments(report, Menus()).figures[-1:],
            icc_table([figure for figure in report.utility.icc if figure.level is None]),
            *(comparison.table for comparison in comparisons(run, report)),
        ],
        "alternatives": [methods_table(report)],
        "comments": run.comments.select_related("author"),
        "hashes": run.review if run.is_decided else policies.hashes_of(run),
        "spec": spec_as_toml(run.spec),
        "stylesheet": _stylesheet(),
        "now": timezone.now(),
    }
    response = render_run(request, run, "evidence/packet.html", context)
    name = f"confidential-board-packet-{slugify(run.dataset.name)}-run-{run.number}.html"
    for header, value in saved_as(name).items():
        response[header] = value
    return response
