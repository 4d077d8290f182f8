"""Where the evidence meets the workflow: what a run is given, and what stops its approval."""

from typing import Any

from synthweb.engine.evaluate.propose import fitting_analyses
from synthweb.engine.evaluate.report import EARLIER, EARLIER_REAL, OVERVIEW, Overview
from synthweb.engine.spec import Spec

from .models import Dataset, PolicyVersion, Release, Run
from .storage import StoredFile


def spec_to_run(dataset: Dataset, spec: Spec) -> Spec:
    """The spec that a run freezes: with the agency's policy and terms, and the saved analyses."""
    saved = tuple(each.analysis for each in dataset.analyses.all()) or spec.evidence.analyses
    settings = {
        "policy": PolicyVersion.objects.in_force().policy,
        "analyses": saved and (fitting_analyses(saved, dataset.profile, spec) or None),
    }
    evidence = spec.evidence.model_copy(update=settings)
    package = spec.package.model_copy(update={"terms": dataset.project.terms})
    return spec.model_copy(update={"evidence": evidence, "package": package})


def earlier_inputs(release: Release) -> dict[str, StoredFile]:
    """What a later run needs of a release. A withdrawn one counts, as people still have it."""
    files = release.blobs.files("data/")
    if source := release.review.run:
        files[EARLIER_REAL] = source.blobs[EARLIER_REAL]
    return {f"{EARLIER}{release.pk}/{name}": file for name, file in files.items()}


def policy_for(run: Run) -> PolicyVersion:
    """Today's policy, or the one that was in force when the run was decided."""
    return PolicyVersion.objects.in_force(run.review.created_at if run.is_decided else None)


def overview_of(run: Run) -> Overview:
    overview = run.blobs.load(OVERVIEW, Overview)
    return overview.under(policy_for(run).policy)


def blockers(run: Run) -> list[str]:
    """A sentence for each failed or unrun risk check. Approving despite one takes an override."""
    return [check.objection for check in overview_of(run).blocking]


def policy_of(run: Run) -> Any:
    """The policy that the run is judged by, as JSON values. Approval binds to its hash."""
    version = policy_for(run)
    return {"number": version.number, "policy": version.policy.model_dump(mode="json")}
