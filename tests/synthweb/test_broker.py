import sqlite3
from contextlib import closing

from django.conf import settings

from synthweb.celery import app


def test_the_embedded_broker_keeps_no_delivered_message():
    with app.connection_for_write() as connection, connection.SimpleQueue("trial") as queue:
        queue.put("a message of this test")
        message = queue.get_nowait()
        message.ack()
    assert message.payload == "a message of this test"
    with closing(sqlite3.connect(settings.DATA_DIR / "broker.sqlite3")) as database:
        stored = database.execute("SELECT payload FROM kombu_message").fetchall()
    assert not [payload for (payload,) in stored if '"trial"' in payload]
