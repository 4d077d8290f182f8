"""Running one configuration under each of the longitudinal synthesisers."""

from django.db import transaction

from synthweb.accounts.models import User
from synthweb.engine.spec import Spec
from synthweb.engine.spec.panel import Synthesiser

from .. import permissions
from ..models import Run
from ..naming import spec_name
from ..states import Refused
from .configurations import save_configuration
from .runs import start_run

RECENT_RUNS = 50


def under(spec: Spec, synthesiser: Synthesiser) -> Spec:
    panel = spec.panel.model_copy(update={"synthesiser": synthesiser})
    return spec.model_copy(update={"panel": panel})


def runs_like(run: Run) -> dict[Synthesiser, Run]:
    """The run itself, and for each other synthesiser the latest that differs in nothing else."""

    def settings(spec: Spec) -> dict:
        unjudged = {"evidence": {"policy", "analyses"}}
        return under(spec, Synthesiser.WIDE).model_dump(exclude=unjudged)

    found, wanted = {run.spec.panel.synthesiser: run}, settings(run.spec)
    for other in run.dataset.runs.select_related("job")[:RECENT_RUNS]:
        if (other.is_finished or other.job.is_active) and settings(other.spec) == wanted:
            found.setdefault(other.spec.panel.synthesiser, other)
    return found


@transaction.atomic
def compare_synthesisers(*, actor: User, run: Run) -> list[Run]:
    """Start those that have not been run. Asking twice starts nothing more."""
    permissions.check_steward(actor, run.dataset.project)
    if not run.spec.panel.time:
        raise Refused("This run does not follow people over time.")
    dataset, started = run.dataset.locked(), []
    existing = runs_like(run)
    for spec in (under(run.spec, each) for each in Synthesiser if each not in existing):
        saved = save_configuration(actor=actor, dataset=dataset, name=spec_name(spec), spec=spec)
        started.append(start_run(actor=actor, configuration=saved))
    return started
