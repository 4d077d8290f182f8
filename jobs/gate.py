"""Where the evidence meets the workflow: what a run is given, and what stops its approval."""

import json
from typing import Any

from synthweb.engine.spec import Spec

from .models import Dataset, Run
from .storage import StoredFile
from .work.names import REPORT


def spec_to_run(dataset: Dataset, spec: Spec) -> Spec:
    """The spec that a run freezes."""
    return spec


def further_inputs(dataset: Dataset) -> dict[str, StoredFile]:
    """Files that a run finds in its store beside the kernel and the profile."""
    return {}


def blockers(run: Run) -> list[str]:
    """A sentence for each failed or unrun risk check. Approving despite one takes an override."""
    with run.blobs.read(REPORT) as stream:
        verdict = json.load(stream)["risk"]["verdict"]
    return [] if verdict == "pass" else ["The risk checks did not pass."]


def policy_of(run: Run) -> Any:
    """The policy that the run is judged by, as JSON values. Approval binds to its hash."""
    return run.spec.evidence.model_dump(mode="json")
