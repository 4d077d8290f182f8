"""What the state of things allows, whoever asks. Each check raises Refused with the reason."""

import hashlib
import json
from dataclasses import astuple, dataclass

from . import gate
from .models import Dataset, Release, Run
from .models.blob import digest_files
from .states import Refused, ReleaseState
from .work.names import RELEASE, REPORT, SUMMARY


@dataclass(frozen=True)
class Hashes:
    """What a decision is about."""

    files_hash: str
    evidence_hash: str
    policy_hash: str

    def __str__(self) -> str:
        return ":".join(astuple(self))


def hashes_of(run: Run) -> Hashes:
    policy = json.dumps(gate.policy_of(run), sort_keys=True)
    return Hashes(
        files_hash=digest_files(run.blobs.files(RELEASE)),
        evidence_hash=digest_files({name: run.blobs[name] for name in (REPORT, SUMMARY)}),
        policy_hash=hashlib.sha256(policy.encode()).hexdigest(),
    )


def check_ready(dataset: Dataset) -> None:
    if not dataset.is_ready:
        raise Refused("This dataset has not been read yet.")


def check_finished(run: Run) -> None:
    if not run.is_finished:
        raise Refused("This run has not finished, so it has no results yet.")


def check_undecided(run: Run) -> None:
    check_finished(run)
    if run.is_decided:
        raise Refused(f"This run was already {run.status} by {run.review.reviewer}.")


def check_not_withdrawn(release: Release) -> None:
    if release.state == ReleaseState.WITHDRAWN:
        raise Refused("This release has been withdrawn.")
