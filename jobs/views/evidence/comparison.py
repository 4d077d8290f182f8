"""A dataset's runs, compared."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from synthweb.engine.evaluate.report import OVERVIEW, Overview

from ...dashboards.comparison import risk_utility_map, side_by_side
from ...models import Blob, PolicyVersion
from ...states import JobState
from ...storage import open_file
from ..loading import load_dataset
from ..pages import paginate, render_dataset

MAPPED = 24
SIDE_BY_SIDE = 4


@require_safe
def compare(request: HttpRequest, pk: UUID) -> HttpResponse:
    """Every run is judged by today's policy here, so that the comparison is fair."""
    dataset = load_dataset(request, pk)
    finished = dataset.runs.filter(job__state=JobState.DONE).select_related("job")
    page = paginate(request, finished, MAPPED)
    runs = {run.job_id: run for run in page}
    blobs = {blob.folder: blob for blob in Blob.objects.filter(folder__in=runs, name=OVERVIEW)}
    policy, overviews = PolicyVersion.objects.in_force().policy, {}
    for job, run in runs.items():
        with open_file(blobs[job].file) as stream:
            overviews[run] = Overview.model_validate_json(stream.read()).under(policy)
    ticked = [run for run in overviews if str(run.number) in request.GET.getlist("run")]
    chosen = ticked or list(overviews)[:SIDE_BY_SIDE]
    context = {
        "page": page,
        "chosen": chosen,
        "map": risk_utility_map(overviews),
        "tables": side_by_side({run: overviews[run] for run in reversed(chosen)}),
    }
    return render_dataset(request, dataset, "evidence/compare.html", context)
