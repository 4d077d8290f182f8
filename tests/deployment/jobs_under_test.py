"""Synthesis jobs on a running instance, stopped at a known step so that a fault always lands."""

import sqlite3
from contextlib import closing, contextmanager, suppress

import psutil
import psycopg

from tests.support.instance import CHECKOUT
from tests.support.services import wait_for

LEASE = {"SYNTHWEB_LEASE_SECONDS": "6"}
GATED = "nest-2"
# Each job is as the product makes it, but for its seed and a need that nothing meets.
PREPARE = f"""
import sys
from unittest import mock
from django.db import transaction
sys.path.append({str(CHECKOUT)!r})
from jobs.actions import runs
from tests.support import factories
project = factories.make_project()
steward = factories.make_member(project, "steward")
dataset = factories.make_dataset(project, steward, factories.sample_csv(300))
configuration = factories.make_configuration(dataset, factories.small_spec(syntheses=1, cycles=1))
with transaction.atomic(), mock.patch("secrets.randbits", return_value=7):
    for _ in range(%d):
        job = runs.start_run(actor=steward, configuration=configuration).job
        job.steps.filter(name={GATED!r}).update(needs=["the test"])
        job.steps.update(state="waiting")
        print(job.pk.hex)
"""
RESUME = """
from jobs.actions.jobs import resume_job
from jobs.models import Job
job = Job.objects.get(pk=%r)
print(job.problems[0]["message"])
resume_job(actor=job.created_by, job=job)
"""


class Jobs:
    def __init__(self, instance, count):
        self.instance = instance
        self.unused = instance.python(PREPARE % count).split()
        self.begin()
        self.offer(GATED)
        self.wait_until("done")
        self.undisturbed = self.outputs()

    def sql(self, statement):
        """Sent past the product, so that the test sees what is really stored."""
        url = self.instance.environment.get("DATABASE_URL")
        file = self.instance.data_dir / "synthweb.sqlite3"
        with closing(psycopg.connect(url) if url else sqlite3.connect(file, 60)) as connection:
            cursor = connection.execute(statement.replace("JOB", f"'{self.id}'"))
            rows = cursor.fetchall() if cursor.description else None
            connection.commit()
        return rows

    def steps(self, state):
        query = f"SELECT name, attempt FROM jobs_step WHERE job_id = JOB AND state = '{state}'"
        return dict(self.sql(query))

    def outputs(self):
        return dict(self.sql("SELECT name, sha256 FROM jobs_blob WHERE folder = JOB"))

    def state(self):
        return self.sql("SELECT state FROM jobs_job WHERE id = JOB")[0][0]

    def offer(self, name):
        """With no message, as if it had been lost."""
        self.sql(
            "UPDATE jobs_step SET state = 'ready', needs = '[]', announced_at = '2000-01-01' "
            f"WHERE job_id = JOB AND name = '{name}'"
        )

    def begin(self):
        """Runs the next job as far as it can go without the gated step."""
        self.id = self.unused.pop()
        self.offer("plan")
        before = {"plan", "nest-1", "control-1", "control-2", "files-1"}
        wait_for(lambda: before <= set(self.steps("done")) or self.state() == "failed")
        self.finished = self.steps("done")

    @contextmanager
    def mid_step(self):
        """Some steps are done, and a worker is waiting on its engine for the next."""
        self.begin()
        with self.paused_engines() as engines:
            self.offer(GATED)
            wait_for(lambda: self.steps("running"), "the step to be claimed")
            yield engines

    @contextmanager
    def paused_engines(self):
        engines = wait_for(lambda: self.processes("jobs.work"))
        for engine in engines:
            engine.suspend()
        try:
            yield engines
        finally:
            for engine in engines:
                with suppress(psutil.NoSuchProcess):
                    engine.resume()

    def processes(self, argument=None):
        """The instance's own, or those of them with this on their command line."""
        found = []
        for started in self.instance.processes:
            if started.poll() is None:
                parent = psutil.Process(started.pid)
                for process in (parent, *parent.children(recursive=True)):
                    with suppress(psutil.NoSuchProcess):
                        if argument is None or argument in process.cmdline():
                            found.append(process)
        return found

    def wait_until(self, state):
        assert wait_for(lambda: {self.state()} - {"queued", "running"}) == {state}
        assert not self.steps("running")

    def resume(self):
        """The message that the steward was shown."""
        self.wait_until("failed")
        return self.instance.python(RESUME % self.id)

    def check_unharmed(self):
        self.wait_until("done")
        assert self.outputs() == self.undisturbed
        assert self.steps("done").items() >= self.finished.items()
