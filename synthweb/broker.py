"""The embedded broker: kombu's SQLAlchemy transport on a SQLite file."""

from typing import Any

from kombu.transport import sqlalchemy


class EmbeddedChannel(sqlalchemy.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        message = super()._get(queue)
        # kombu only hides a delivered message, so the file and each poll would grow for ever.
        self.session.query(self.message_cls).filter_by(visible=False).delete()
        self.session.commit()
        return message


class EmbeddedTransport(sqlalchemy.Transport):
    Channel = EmbeddedChannel
    polling_interval = 0.1

    def drain_events(self, connection: Any, timeout: Any = None, **options: Any) -> None:
        # Celery acknowledges only between these waits, and takes no new message until it has.
        super().drain_events(connection, timeout=self.polling_interval)
