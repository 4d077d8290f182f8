"""Saving the analyses that researchers will run, and trying a finished run on them."""

from django.db import transaction

from synthweb.accounts.models import User
from synthweb.engine.errors import InputError
from synthweb.engine.evaluate.propose import analysis_problems, fitting_analyses
from synthweb.engine.evaluate.report import Report
from synthweb.engine.spec.evidence import MOST_ANALYSES, Analysis

from .. import permissions, policies
from ..models import Blob, Job, Refit, Run, SavedAnalysis
from ..states import JobState, Refused
from ..work.names import RELEASE, REPORT
from ..work.refit import RESULTS
from . import audit
from .jobs import halt, start_job


@transaction.atomic
def save_analysis(*, actor: User, run: Run, analysis: Analysis) -> None:
    """It is saved for the run's dataset, and the run is tried on it at once."""
    dataset = run.dataset
    permissions.check_steward(actor, dataset.project)
    if problems := analysis_problems(analysis, run.profile):
        raise InputError(problems)
    saved = [each.analysis for each in dataset.locked().analyses.all()]
    if analysis not in saved:
        if len(saved) >= MOST_ANALYSES:
            raise Refused(f"A dataset can have {MOST_ANALYSES} saved analyses. Remove one first.")
        dataset.analyses.create(stored_analysis=analysis.model_dump(mode="json"))
    refit(actor=actor, run=run)
    audit.record(actor, "analysis.saved", dataset.project, dataset)


@transaction.atomic
def remove_analysis(*, actor: User, saved: SavedAnalysis) -> None:
    permissions.check_steward(actor, saved.dataset.project)
    saved.delete()
    audit.record(actor, "analysis.removed", saved.dataset.project, saved.dataset)


@transaction.atomic
def refit(*, actor: User, run: Run) -> None:
    """The results stand beside the run's evidence, which never changes."""
    permissions.check_steward(actor, run.dataset.project)
    policies.check_finished(run)
    dataset = run.dataset.locked()
    done = [result.analysis for result in run.blobs.load(REPORT, Report).utility.analyses]
    saved = [each.analysis for each in dataset.analyses.all() if each.analysis not in done]
    analyses = fitting_analyses(saved, run.profile, run.spec)
    if not analyses:
        return
    for earlier in Refit.objects.filter(run=run):
        _discard(earlier.job.locked())
    files = run.blobs.files()
    job = start_job(
        actor=actor,
        dataset=dataset,
        kind="refit",
        steps=["evaluate"],
        parameters={
            "spec": run.job.parameters["spec"],
            "analyses": [analysis.model_dump(mode="json") for analysis in analyses],
        },
        inputs={name: file for name, file in files.items() if not name.startswith(RELEASE)},
        cells=run.profile.rows * len(analyses),
    )
    Refit.objects.create(run=run, job=job)
    audit.record(actor, "analysis.started", dataset.project, run)


def finish_refit(job: Job) -> None:
    Blob.objects.filter(folder=job.pk).exclude(name=RESULTS).delete()


def _discard(job: Job) -> None:
    if job.is_active:
        halt(job, JobState.CANCELLED)
    Blob.objects.filter(folder=job.pk).delete()
    job.delete()
