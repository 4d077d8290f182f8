"""A project after years of use, made by copying its rows."""

import uuid

from django.db import transaction

from jobs.actions import audit
from jobs.models import Blob, Comment, Grant, Query, Run
from tests.support import factories

# One run in this many is released, and brings a dataset, a colleague and a comment with it.
RUNS_PER_RELEASE = 10


@transaction.atomic
def crowd(world, runs):
    """Add `runs` finished runs to the world's dataset, and more of everything else."""
    run, release, steward = world.run, world.release, world.people["steward"]
    outputs = list(Blob.objects.filter(folder=run.job_id))
    held = world.query.checks.earliest("created_at")
    first = Run.objects.count() + 1
    for number in range(first, first + runs):
        job, configuration = _copy(run.job), _copy(run.configuration)
        Blob.objects.bulk_create(_unsaved(blob, id=None, folder=job.pk) for blob in outputs)
        added = _copy(run, job_id=job.pk, configuration_id=configuration.pk, number=number)
        audit.record(steward, "run.started", world.project, added)
        if number % RUNS_PER_RELEASE:
            continue
        _copy(release, review_id=_copy(release.review, run_id=added.pk).pk, number=number)
        _copy(world.dataset)
        _copy(world.dataset.population, name=f"Cohort {number}")
        _copy(held, fingerprint=str(number), job_id=None, review=Query.Review.AWAITED)
        researcher = factories.make_member(world.project, "researcher")
        Grant.objects.create(release=release, user=researcher)
        Comment.objects.create(run=run, author=steward, text="Is the smallest school safe?")


def _unsaved(row, **changes):
    values = {field.attname: getattr(row, field.attname) for field in row._meta.concrete_fields}
    return type(row)(**values | changes)


def _copy(row, **changes):
    added = _unsaved(row, id=uuid.uuid4(), **changes)
    added.save(force_insert=True)
    return added
