"""New datasets, from a steward's file or from the simulator."""

from collections.abc import Mapping
from typing import IO

from django.db import transaction

from synthweb.accounts.models import User

from .. import permissions
from ..models import Dataset, Population, Project
from ..storage import StoredFile, new_file
from ..storage.cipher import CHUNK
from ..work.names import CATALOGUE, UPLOAD
from . import audit
from .datasets import start_profile

SAMPLE_STUDENTS = 10_000
SAMPLE_POPULATION = "Simulated students"


def upload_dataset(
    *,
    actor: User,
    project: Project,
    name: str,
    population: str,
    filename: str,
    file: IO[bytes],
    catalogue: IO[bytes] | None = None,
) -> Dataset:
    permissions.check_steward(actor, project)
    dataset = Dataset(project=project, name=name, filename=filename, created_by=actor)
    stored: list[StoredFile] = []
    streams = {UPLOAD: file} | ({CATALOGUE: catalogue} if catalogue else {})
    # Copied before the transaction begins, since on SQLite that holds up every other writer.
    for source in streams.values():
        with new_file(f"{dataset.pk}/", stored.append) as target:
            while chunk := source.read(CHUNK):
                target.write(chunk)
    return _add(actor, dataset, population, dict(zip(streams, stored, strict=True)))


def add_sample(*, actor: User, project: Project) -> Dataset:
    permissions.check_steward(actor, project)
    dataset = Dataset(
        project=project, name="Sample students", filename="sample.csv", created_by=actor
    )
    return _add(actor, dataset, SAMPLE_POPULATION, {}, simulate=SAMPLE_STUDENTS)


@transaction.atomic
def _add(
    actor: User,
    dataset: Dataset,
    population: str,
    files: Mapping[str, StoredFile],
    simulate: int = 0,
) -> Dataset:
    project = dataset.project.locked()
    known = project.populations.filter(name__iexact=population).first()
    dataset.population = known or Population.objects.create(project=project, name=population)
    dataset.save()
    dataset.blobs.link(files)
    start_profile(actor=actor, dataset=dataset, simulate=simulate)
    size = sum(file.size for file in files.values())
    action = "dataset.simulated" if simulate else "dataset.uploaded"
    audit.record(actor, action, project, dataset, bytes=size)
    return dataset
