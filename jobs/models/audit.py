import hashlib
import json
import re
from datetime import UTC
from typing import Any

from django.db import models

GENESIS = "0" * 64
HASH_OR_ID = re.compile(r"^([0-9a-f]{8})[0-9a-f-]{28,}$")


class AuditEvent(models.Model):
    """Has no foreign keys, so that nothing which happens to other rows can change it."""

    sequence = models.BigIntegerField(primary_key=True)
    time = models.DateTimeField(db_index=True)
    actor = models.CharField(max_length=254)
    address = models.CharField(max_length=45, blank=True)
    action = models.CharField(max_length=60)
    project_id = models.UUIDField(null=True)
    subject = models.TextField(blank=True)
    subject_id = models.CharField(max_length=36, blank=True, db_index=True)
    # Kept as text, since a JSON column may hand back an equal value that hashes differently.
    details = models.TextField()
    previous_hash = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        ordering = ["-sequence"]
        indexes = [models.Index(fields=["project_id", "sequence"])]

    def __str__(self) -> str:
        return f"{self.sequence}: {self.action}"

    @property
    def facts(self) -> dict[str, Any]:
        return json.loads(self.details)

    @property
    def title(self) -> str:
        return self.action.replace(".", " ").replace("_", " ").capitalize()

    @property
    def readable_facts(self) -> list[tuple[str, str]]:
        facts = ((name.replace("_", " "), _readable(value)) for name, value in self.facts.items())
        return [(name, text) for name, text in facts if text]

    def content(self) -> dict[str, Any]:
        """What the hash covers. Stored logs depend on this staying exactly as it is."""
        return {
            "sequence": self.sequence,
            "time": self.time.astimezone(UTC).isoformat(timespec="microseconds"),
            "actor": self.actor,
            "address": self.address,
            "action": self.action,
            "project": str(self.project_id or ""),
            "subject": self.subject,
            "subject_id": self.subject_id,
            "details": self.details,
            "previous_hash": self.previous_hash,
        }

    def compute_hash(self) -> str:
        canonical = json.dumps(self.content(), sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(canonical.encode()).hexdigest()


def _readable(value: Any) -> str:
    """For the page. Searches and exports have hashes and ids in full."""
    if isinstance(value, list):
        return ", ".join(map(_readable, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else HASH_OR_ID.sub(r"\1…", str(value))


class AuditHead(models.Model):
    """The one row that names the last event. Writers queue on it, and it shows a cut-off end."""

    sequence = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, default=GENESIS)

    def __str__(self) -> str:
        return f"{self.sequence}:{self.hash}"
