"""The Celery application. Messages only wake workers: the database says what there is to do."""

from celery import Celery
from django.conf import settings

app = Celery("synthweb")
app.conf.update(
    accept_content=["json"],
    task_ignore_result=True,
    # Acknowledged late, a task that outlasts Redis's visibility timeout would run twice at once.
    task_acks_late=False,
    # The sweeper sends a lost message again, so a page never waits for the broker.
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_channel_error_retry=True,
)
if settings.REDIS_URL:
    app.conf.update(
        broker_url=settings.REDIS_URL,
        broker_transport_options={
            "socket_connect_timeout": 2,
            "socket_timeout": 5,
            "max_retries": 0,
        },
        worker_disable_prefetch=True,
    )
else:
    app.conf.update(
        # With the usual "sqla+" in front, kombu would take its own transport instead of ours.
        broker_url=f"sqlite:///{settings.DATA_DIR / 'broker.sqlite3'}",
        broker_transport="synthweb.broker:EmbeddedTransport",
    )


def count_messages() -> int:
    """Also creates the embedded broker's file, which processes must not race to do."""
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
        queue = app.amqp.queues[app.conf.task_default_queue](connection.default_channel)
        queue.declare()
        return queue.queue_declare().message_count
