"""Releases of a dataset that was built from several populations join the history of each."""

from typing import Any

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fill_also_about(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    releases: Any = apps.get_model("jobs", "Release").objects
    for release in releases.filter(review__run__isnull=False):
        found = [release.review.run.dataset]
        for built in found:
            found += [source for source in built.sources.all() if source not in found]
        release.also_about.set({each.population_id for each in found} - {release.population_id})


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_release_also_about")]
    operations = [migrations.RunPython(fill_also_about, migrations.RunPython.noop)]
