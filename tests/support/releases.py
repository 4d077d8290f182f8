"""Approving runs and opening what is downloaded."""

import io
import zipfile

from django.urls import reverse

from jobs import policies
from jobs.actions.reviews import approve


def approve_run(run, actor, **given):
    """Overrides any risk check, since a test's few students need not pass them all."""
    standard = {"reason": "Fit for use.", "override_reason": "Only simulated students."}
    return approve(
        actor=actor, run=run, **{"seen": str(policies.hashes_of(run))} | standard | given
    )


def download(client, release):
    """The ZIP's contents, by their names within its one folder."""
    response = client.get(reverse("download", args=[release.pk]))
    assert response.status_code == 200
    with zipfile.ZipFile(io.BytesIO(b"".join(response.streaming_content))) as archive:
        return {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}
