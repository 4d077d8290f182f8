"""Making a dataset's kernel: reading its upload, at first and again after a correction."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from synthweb.accounts.models import User
from synthweb.engine.spec.reading import Reading

from .. import permissions
from ..models import Blob, Dataset, Job
from ..states import JobState, Refused
from ..storage import StoredFile
from ..work.names import CATALOGUE, KERNEL, SOURCES, UPLOAD
from . import audit
from .jobs import halt, start_job

BYTES_PER_CELL = 8


def start_profile(
    *, actor: User, dataset: Dataset, reading: Reading | None = None, simulate: int = 0
) -> None:
    """For other actions. With `simulate`, a file of that many students is first made."""
    files = dataset.blobs.files()
    inputs = {name: files[name] for name in (UPLOAD, CATALOGUE) if name in files}
    settings = (reading or Reading()).model_dump(mode="json", exclude_defaults=True)
    parameters = {"filename": dataset.filename, "reading": settings, "students": simulate}
    steps = ["simulate", "read"] if simulate else ["read"]
    replace_job(actor, dataset, "profile", steps, parameters, inputs)


@transaction.atomic
def correct_reading(*, actor: User, dataset: Dataset, reading: Reading) -> None:
    """Earlier runs keep the kernel that they were made from."""
    permissions.check_steward(actor, dataset.project)
    dataset = dataset.locked()
    if UPLOAD not in dataset.blobs:
        raise Refused("This dataset has no uploaded file to read again.")
    start_profile(actor=actor, dataset=dataset, reading=reading)
    audit.record(actor, "dataset.corrected", dataset.project, dataset)


def replace_job(
    actor: User,
    dataset: Dataset,
    kind: str,
    steps: list[str],
    parameters: Mapping[str, Any],
    inputs: Mapping[str, StoredFile],
) -> None:
    """Make the kernel afresh. Work on an earlier version of it stops."""
    if dataset.job and (earlier := dataset.job.locked()).is_active:
        halt(earlier, JobState.CANCELLED, resumable=False)
    dataset.job = start_job(
        actor=actor,
        dataset=dataset,
        kind=kind,
        steps=steps,
        parameters=parameters,
        inputs=inputs,
        cells=sum(file.size for file in inputs.values()) // BYTES_PER_CELL,
    )
    dataset.save(update_fields=["job"])


def finish_kernel(job: Job) -> None:
    """The kernel, its profile and its size appear together."""
    dataset = job.dataset
    if not dataset or dataset.job_id != job.pk:
        return
    made = {name: file for name, file in job.blobs.files().items() if not name.startswith(SOURCES)}
    dataset.blobs.link(made)
    dataset.rows = dataset.columns = None
    if KERNEL in made:
        dataset.rows, dataset.columns = dataset.profile.rows, len(dataset.profile.columns)
    report = dataset.recipe_report
    dataset.unsettled = report.refused if report else KERNEL not in made or bool(dataset.questions)
    dataset.save(update_fields=["rows", "columns", "unsettled"])
    # Once nothing names the earlier kernels, the sweeper removes their files.
    earlier = dataset.jobs.filter(kind=job.kind).exclude(pk=job.pk)
    Blob.objects.filter(folder__in=earlier.values_list("pk", flat=True)).delete()
    earlier.delete()
