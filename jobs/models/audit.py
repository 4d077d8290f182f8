import hashlib
import json
from datetime import UTC
from typing import Any

from django.db import connections, models

GENESIS = "0" * 64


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
    def readable_facts(self) -> list[tuple[str, Any]]:
        facts = self.facts.items()
        return [(name.replace("_", " "), v) for name, v in facts if v not in ("", None, [])]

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


class AuditHead(models.Model):
    """The one row that names the last event. Writers queue on it, and it shows a cut-off end."""

    sequence = models.BigIntegerField(default=0)
    hash = models.CharField(max_length=64, default=GENESIS)

    def __str__(self) -> str:
        return f"{self.sequence}:{self.hash}"


_REFUSAL = "The audit log is append-only."
APPEND_ONLY = {
    "sqlite": [
        f"CREATE TRIGGER IF NOT EXISTS audit_no_{change} BEFORE {change} ON jobs_auditevent "
        f"BEGIN SELECT RAISE(ABORT, '{_REFUSAL}'); END"
        for change in ("update", "delete")
    ],
    "postgresql": [
        "CREATE OR REPLACE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql AS "
        f"$$ BEGIN RAISE integrity_constraint_violation USING MESSAGE = '{_REFUSAL}'; END $$",
        "CREATE OR REPLACE TRIGGER audit_append_only BEFORE UPDATE OR DELETE OR TRUNCATE "
        "ON jobs_auditevent EXECUTE FUNCTION audit_refuse()",
    ],
}


def make_append_only(using: str = "default", **signal: Any) -> None:
    """Runs after every `migrate`, since SQLite drops a table's triggers when it is altered."""
    connection = connections[using]
    with connection.cursor() as cursor:
        for statement in APPEND_ONLY[connection.vendor]:
            cursor.execute(statement)
