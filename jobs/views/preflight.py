"""What a run would lose or be stopped by, before it starts."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse

from .. import policies
from ..actions.runs import cautions_about, problems_with
from ..forms.configure.defaults import default_spec
from ..models import Configuration, Dataset
from .loading import load_configuration, load_dataset
from .pages import render_dataset


def of_dataset(request: HttpRequest, pk: UUID) -> HttpResponse:
    """For the latest configuration, or for the proposals if none is saved."""
    dataset = load_dataset(request, pk, ready=True)
    return _page(request, dataset, dataset.configurations.first())


def of_configuration(request: HttpRequest, pk: UUID) -> HttpResponse:
    configuration = load_configuration(request, pk)
    policies.check_ready(configuration.dataset)
    return _page(request, configuration.dataset, configuration)


def _page(request: HttpRequest, dataset: Dataset, saved: Configuration | None) -> HttpResponse:
    spec = saved.spec if saved else default_spec(dataset)
    problems = problems_with(dataset, spec)
    context = {
        "configuration": saved,
        "problems": dict.fromkeys(problem.message for problem in problems),
        "cautions": [] if problems else cautions_about(dataset, spec),
    }
    return render_dataset(request, dataset, "preflight/page.html", context)
