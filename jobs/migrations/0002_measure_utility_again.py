"""The report step now needs more than a `utility` step used to store.

A run that stopped between the two measures its utility again.
"""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.functions import Now


def measure_utility_again(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    steps = apps.get_model("jobs", "Step").objects
    reports = steps.filter(name="report").exclude(state="done")
    stale = steps.filter(name="utility", state="done", job__in=reports.values("job"))
    for step in stale.select_related("job"):
        active = step.job.state in ("queued", "running")
        reports.filter(job=step.job).update(state="waiting")
        steps.filter(pk=step.pk).update(
            state="ready" if active else "waiting", share_done=0, announced_at=Now()
        )


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]
    operations = [migrations.RunPython(measure_utility_again, migrations.RunPython.noop)]
