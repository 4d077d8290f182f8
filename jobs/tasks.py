"""The one Celery task."""

import queue

from django.db import close_old_connections

from synthweb.celery import app

from .worker.engine import Engine
from .worker.runner import run_ready_steps

# The `worker` command puts an engine here for each of its threads.
idle_engines: queue.LifoQueue[Engine] = queue.LifoQueue()


@app.task(name="work")
def work(step_id: int) -> None:
    """The message says that there is work. Which step goes first is the database's to say."""
    close_old_connections()
    engine = idle_engines.get()
    try:
        run_ready_steps(engine)
    finally:
        idle_engines.put(engine)
