"""Retention dates, and destroying a dataset with everything confidential that was made from it."""

from datetime import date, timedelta

from django.core.files.storage import storages
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from synthweb.accounts.models import User

from .. import permissions
from ..models import Blob, Certificate, Dataset, Job, Query, Release, Review
from ..states import ACTIVE, Refused
from ..storage import list_files, remove_files
from . import audit

# No upload or step holds a file for this long before it gives it a name.
STRAY_AFTER = timedelta(days=1)


@transaction.atomic
def set_retention(*, actor: User, dataset: Dataset, keep_until: date | None) -> None:
    permissions.check_steward(actor, dataset.project)
    if keep_until and keep_until < timezone.localdate():
        raise Refused("That date has passed. To remove the dataset today, destroy it now.")
    Dataset.objects.filter(pk=dataset.locked().pk).update(keep_until=keep_until)
    audit.record(actor, "dataset.retention_set", dataset.project, dataset, keep_until=keep_until)


@transaction.atomic
def destroy_dataset(*, actor: User, dataset: Dataset) -> Certificate:
    permissions.check_steward(actor, dataset.project)
    return _destroy(actor, dataset, "A steward chose to destroy it.")


def destroy_expired() -> None:
    expired = Dataset.objects.filter(keep_until__lt=timezone.localdate())
    for pk in list(expired.values_list("pk", flat=True)):
        with transaction.atomic():
            if dataset := expired.filter(pk=pk).first():
                _destroy(None, dataset, f"Its retention date, {dataset.keep_until}, had passed.")


def with_derived(dataset: Dataset) -> list[Dataset]:
    """The dataset, and then every dataset that was built from it, however indirectly."""
    return dataset.with_relatives("derived")


def expiring_sources(dataset: Dataset) -> list[Dataset]:
    """Those that it was built from, however indirectly, and will be destroyed with."""
    return [source for source in dataset.with_relatives("sources")[1:] if source.keep_until]


def releases_of(*datasets: Dataset) -> QuerySet[Release]:
    return Release.objects.filter(review__run__dataset__in=datasets)


def remove_destroyed_files() -> None:
    for certificate in Certificate.objects.filter(files_removed_at=None):
        remove_files(_unnamed_files(str(certificate.pk)))
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            # Until now the write-ahead log may still hold the deleted rows.
            connection.cursor().execute("PRAGMA wal_checkpoint(TRUNCATE)")
        certificate.files_removed_at = timezone.now()
        certificate.save()


def remove_stray_files() -> None:
    """What a killed worker or a second reading left behind. Their keys are gone already.

    Only folders that this database knows are touched, in case it is the wrong database.
    """
    before = timezone.now() - STRAY_AFTER
    busy = Job.objects.filter(state__in=ACTIVE, dataset__isnull=False).values("dataset")
    for owners in (Dataset.objects.exclude(pk__in=busy), Certificate.objects.all()):
        for pk in owners.values_list("pk", flat=True):
            strays = _unnamed_files(str(pk))
            remove_files(p for p in strays if storages["blobs"].get_modified_time(p) < before)


def _destroy(actor: User | None, dataset: Dataset, cause: str) -> Certificate:
    dataset.project.locked()
    first, *derived = [each.locked() for each in with_derived(dataset.locked())]
    # A worker that is publishing finishes first, and one that comes later finds nothing.
    list(Job.objects.filter(dataset__in=[first, *derived]).select_for_update())
    certificate = _certify(actor, first, cause)
    for each in derived:
        _certify(actor, each, f"It was built from {dataset}, which was destroyed.")
    transaction.on_commit(remove_destroyed_files, robust=True)
    return certificate


def _certify(actor: User | None, dataset: Dataset, cause: str) -> Certificate:
    # By path, since a job of another dataset may have been lent one of these files.
    released = Blob.objects.filter(dataset=None).values("path")
    confidential = Blob.objects.filter(path__startswith=f"{dataset.pk}/").exclude(path__in=released)
    sizes = dict(confidential.values_list("path", "size"))
    kept = sorted(releases_of(dataset).values_list("number", flat=True))
    facts = {"runs": dataset.runs.count(), "files": len(sizes), "releases_kept": kept}
    confidential.delete()
    Review.objects.filter(run__dataset=dataset, release=None).delete()
    # An answer from the real data is confidential until a steward has passed it.
    withheld = (Query.Review.AWAITED, Query.Review.DECLINED)
    Query.objects.filter(job__dataset=dataset, review__in=withheld).update(
        stored_answer={}, verdict="", review=Query.Review.NEEDLESS
    )
    Dataset.objects.filter(pk=dataset.pk).delete()
    event = audit.record(actor, "dataset.destroyed", dataset.project, dataset, cause=cause, **facts)
    return Certificate.objects.create(
        id=dataset.pk,
        project=dataset.project,
        dataset_name=dataset.name,
        uploaded_at=dataset.created_at,
        ordered_by=actor.signature if actor else "The retention schedule",
        cause=cause,
        size=sum(sizes.values()),
        audit_sequence=event.sequence,
        audit_hash=event.hash,
        **facts,
    )


def _unnamed_files(folder: str) -> set[str]:
    stored = set(list_files(f"{folder}/"))
    named = Blob.objects.filter(path__startswith=f"{folder}/").values_list("path", flat=True)
    return stored - set(named)
