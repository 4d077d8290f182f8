"""Running queued steps in the test's own process, through the worker's own code."""

import json
import sys
from unittest import mock

from jobs.work import attempt
from jobs.worker.runner import run_ready_steps


class InlineEngine:
    def send(self, request):
        self.request = json.loads(json.dumps(request))

    def receive(self, timeout):
        return json.loads(json.dumps({"outcome": attempt.attempt(self.request, lambda _: None)}))

    def restart(self):
        # The worker restarts its engine after an error of its own, which a test wants to see.
        if error := sys.exception():
            raise error


def run_jobs(*, raise_faults=True):
    """An InputError fails its job. Any other error is raised here, unless told otherwise."""
    with mock.patch.object(attempt, "describe", wraps=attempt.describe) as describe:
        run_ready_steps(InlineEngine())
    if describe.called and raise_faults:
        raise describe.call_args.args[0]
