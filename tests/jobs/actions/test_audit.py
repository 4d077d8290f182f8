import csv
import hashlib
import io
import json
import threading

import pytest
from django.db import DatabaseError, connection, transaction
from django.urls import reverse

from jobs.actions import audit
from jobs.models import AuditEvent, AuditHead
from tests.support import factories
from tests.support.database import drop_triggers, sql
from tests.support.pages import text_of


@pytest.fixture
def events(project, steward):
    return [audit.record(steward, f"thing.{n}", project, project, number=n) for n in range(1, 5)]


def test_the_database_refuses_to_change_an_event(events):
    emptying = {"sqlite": "DELETE FROM", "postgresql": "TRUNCATE"}[connection.vendor]
    for change in (
        lambda: AuditEvent.objects.update(actor="x"),
        events[0].delete,
        lambda: sql(f"{emptying} jobs_auditevent"),
    ):
        with pytest.raises(DatabaseError, match="append-only"), transaction.atomic():
            change()
    assert str(audit.verify()) == f"4:{events[-1].hash}"


@pytest.mark.parametrize(
    ("statement", "finding"),
    [
        ("UPDATE jobs_auditevent SET actor = 'x' WHERE sequence = 2", "2 has been altered"),
        ("UPDATE jobs_auditevent SET details = '{}' WHERE sequence = 4", "4 has been altered"),
        ("DELETE FROM jobs_auditevent WHERE sequence = 3", "3 is missing"),
        ("DELETE FROM jobs_auditevent WHERE sequence = 4", "does not reach"),
    ],
)
def test_tampering_is_found(events, statement, finding):
    drop_triggers()
    sql(statement)
    with pytest.raises(audit.BrokenChain, match=finding):
        audit.verify()


def test_a_log_that_was_rewritten_whole_misses_its_anchor(events, steward):
    anchor = f"2:{events[1].hash}"
    assert audit.verify(anchor).sequence == 4
    drop_triggers()
    sql("DELETE FROM jobs_auditevent")
    AuditHead.objects.all().delete()
    for _ in events:
        audit.record(steward, "thing.innocent")
    with pytest.raises(audit.BrokenChain, match="anchor"):
        audit.verify(anchor)


def test_writers_at_once_make_one_chain(transactional_db):
    def write():
        for _ in range(10):
            audit.record(None, "thing.done")
        connection.close()

    threads = [threading.Thread(target=write) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert audit.verify().sequence == 40


def test_a_project_searches_its_own_events(events, project, steward, client_for):
    audit.record(None, "thing.2", factories.make_project(), secret="elsewhere")
    client, url = client_for(steward), reverse("project_audit", args=[project.pk])
    found = text_of(client.get(url, {"words": f"{steward.email.upper()} thing.2"}))
    assert "Thing 2" in found
    assert "Thing 3" not in found
    assert "elsewhere" not in text_of(client.get(url))
    assert "No event matches" in text_of(client.get(url, {"until": "2001-01-01"}))
    assert "Enter a valid date" in text_of(client.get(url, {"since": "soon"}))


def test_the_page_words_details_plainly(project, steward, client_for):
    audit.record(steward, "thing.done", project, own_work=False, kept=[1, 2], sum="ab" * 32, no=[])
    page = text_of(client_for(steward).get(reverse("project_audit", args=[project.pk])))
    assert "own work: no kept: 1, 2 sum: abababab…" in page


def test_an_export_can_be_verified_without_the_product(events, administrator, client_for):
    response = client_for(administrator).get(reverse("audit_export"), {"format": "jsonl"})
    previous, lines = "0" * 64, b"".join(response.streaming_content).splitlines()
    for event in map(json.loads, lines):
        assert event["previous_hash"] == previous
        previous = event.pop("hash")
        canonical = json.dumps(event, sort_keys=True, separators=(",", ":"))
        assert hashlib.sha256(canonical.encode()).hexdigest() == previous
    assert (len(lines), event["action"]) == (6, "audit.exported")


def test_a_name_is_not_a_formula_in_the_csv(administrator, client_for):
    audit.record(None, "project.created", subject=factories.make_project(name='=SUM(1,"2")'))
    response = client_for(administrator).get(reverse("audit_export"))
    rows = csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode()))
    assert next(rows)["subject"] == '\'=SUM(1,"2")'


def test_a_refusal_is_recorded(project, researcher, client_for):
    client_for(researcher).get(reverse("datasets", args=[project.pk]))
    event = AuditEvent.objects.first()
    assert (event.action, event.actor) == ("access.refused", researcher.email)
    assert event.address == "127.0.0.1"
