"""What the state of things allows, whoever asks. Each check raises Refused with the reason."""

import hashlib
import json
from dataclasses import astuple, dataclass

from synthweb.engine.evaluate.report import OVERVIEW
from synthweb.engine.spec import Design

from . import gate
from .models import Dataset, Release, Run
from .models.blob import digest_files
from .packages import package_files
from .states import Refused
from .work.names import REPORT, SUMMARY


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
        files_hash=digest_files(package_files(run)),
        evidence_hash=digest_files({name: run.blobs[name] for name in (REPORT, OVERVIEW, SUMMARY)}),
        policy_hash=hashlib.sha256(policy.encode()).hexdigest(),
    )


def check_ready(dataset: Dataset) -> None:
    if not dataset.is_ready:
        raise Refused("This dataset has not been read yet.")


def check_unchanged(dataset: Dataset, version: str) -> None:
    """`version` is the id of the dataset's job when a form was drawn."""
    if version != str(dataset.job_id):
        raise Refused("The dataset has changed since this page was opened. Look at it again.")


def check_finished(run: Run) -> None:
    if not run.is_finished:
        raise Refused("This run has not finished, so it has no results yet.")


def check_undecided(run: Run) -> None:
    check_finished(run)
    if run.is_decided:
        raise Refused(f"This run was already {run.status} by {run.review.reviewer}.")


def check_releasable(run: Run) -> None:
    if run.spec.design is Design.SWAP:
        raise Refused("Swapping is offered only for comparison, so this run cannot be released.")


def blockers(run: Run) -> list[str]:
    """A sentence for each thing that it takes a written override to approve despite."""
    compared = run.job.parameters.get("earlier", [])
    releases = Release.about(run.dataset.populations())
    others = releases.exclude(pk__in=compared).exclude(review__run=run)
    unchecked = [
        f"Release {number} is about the same people and was approved after this run began, so "
        "the two were not checked together. Running again checks them."
        for number in others.order_by("number").values_list("number", flat=True)
    ]
    return [*gate.blockers(run), *unchecked]


def check_not_withdrawn(release: Release) -> None:
    if release.is_withdrawn:
        raise Refused("This release has been withdrawn.")
