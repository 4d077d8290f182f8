"""Starting a run, and what follows when its job is done."""

import secrets
from collections.abc import Iterable

from django.db import transaction
from django.db.models import Max

from synthweb.accounts.models import User
from synthweb.engine.errors import InputError, Problem
from synthweb.engine.evaluate.checks import Check, Status
from synthweb.engine.evaluate.report import EARLIER, OVERVIEW, Overview
from synthweb.engine.pipeline.steps import steps_for
from synthweb.engine.plan.preflight import Caution, preflight
from synthweb.engine.spec import Spec

from .. import gate, permissions, policies
from ..models import Blob, Configuration, Dataset, Job, Release, Run
from ..work.names import KERNEL, PROFILE
from . import audit, ledger
from .jobs import start_job


def problems_with(dataset: Dataset, spec: Spec) -> list[Problem]:
    """Everything that would stop a run of this spec."""
    from synthweb.engine.plan.problems import find_problems

    problems = find_problems(gate.spec_to_run(dataset, spec), dataset.profile, dataset.load_kernel)
    return [*problems, *ledger.run_problems(dataset, spec.privacy)]


def cautions_about(dataset: Dataset, spec: Spec) -> list[Caution]:
    """What a run of a spec without problems will lose or change."""
    return preflight(gate.spec_to_run(dataset, spec), dataset.profile, dataset.load_kernel)


def start_run(*, actor: User, configuration: Configuration) -> Run:
    dataset = configuration.dataset
    permissions.check_steward(actor, dataset.project)
    policies.check_ready(dataset)
    spec = configuration.spec.model_copy(update={"reading": dataset.reading})
    spec = gate.spec_to_run(dataset, spec)
    if problems := problems_with(dataset, spec):
        raise InputError(problems)
    return _enqueue(actor, configuration, spec)


@transaction.atomic
def _enqueue(actor: User, configuration: Configuration, spec: Spec) -> Run:
    dataset = configuration.dataset.locked()
    policies.check_ready(dataset)
    inputs = {name: dataset.blobs[name] for name in (KERNEL, PROFILE)}
    earlier = list(Release.about(dataset.populations()).select_related("review__run"))
    for release in earlier:
        inputs |= gate.earlier_inputs(release)
    job = start_job(
        actor=actor,
        dataset=dataset,
        kind="synthesise",
        steps=steps_for(spec),
        parameters={
            "spec": spec.model_dump(mode="json"),
            "seed": secrets.randbits(128),
            "earlier": [str(release.pk) for release in earlier],
        },
        inputs=inputs,
        cells=(dataset.rows or 0) * (dataset.columns or 0) * spec.file_counts[0],
    )
    last = dataset.runs.aggregate(last=Max("number"))["last"] or 0
    run = Run.objects.create(
        dataset=dataset,
        configuration=configuration,
        job=job,
        number=last + 1,
        name=configuration.name,
    )
    ledger.debit_run(actor=actor, run=run, privacy=spec.privacy)
    audit.record(actor, "run.started", dataset.project, run)
    return run


def finish_run(job: Job) -> None:
    """Other datasets' keys are given back, so that destroying those datasets leaves none."""
    Blob.objects.filter(folder=job.pk, name__startswith=EARLIER).delete()
    overview = job.blobs.load(OVERVIEW, Overview)
    Run.objects.filter(job=job).update(
        utility=_badge(overview.utility, failed=overview.utility_verdict == "fail"),
        risk=_badge(overview.risk, failed=bool(overview.blocking)),
    )


def _badge(checks: Iterable[Check], *, failed: bool) -> Status:
    warned = any(check.status is not Status.PASS for check in checks)
    return Status.FAIL if failed else Status.WARN if warned else Status.PASS
