"""Time one job on one worker and on two.

    python -m benchmarks.workers [--rows N] [--repeats N]
    python -m tests.support.services python -m benchmarks.workers      # on PostgreSQL and Redis

The job has the default settings, and is timed from the press of the button until its page says that
it has ended. Each instance first runs a small job for each worker, so that the engines are warm.
It needs two idle cores.
"""

import argparse
import json
import statistics
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.support.instance import Instance
from tests.support.steward import Steward

from .timing import print_table, sample_file

PAGE_ASKS_EVERY = 0.6


class Timed:
    """A warm instance, and the seconds that its jobs have taken."""

    def __init__(self, instance: Instance, workers: int, file: bytes) -> None:
        self.instance, self.workers = instance, workers
        instance.serve(workers=workers)
        self.steward = steward = Steward(instance.url, pause=PAGE_ASKS_EVERY)
        steward.join(instance.first_link)
        small, self.dataset = steward.upload(sample_file(1000)), steward.upload(file)
        steward.wait(small)
        steward.wait(self.dataset)
        for run in [steward.start_run(small) for _ in range(workers)]:
            steward.finish(run)
        self._warm = len(instance.log)
        self.seconds: list[float] = []

    def run(self) -> None:
        run = self.steward.start_run(self.dataset, sizes={})
        start = time.perf_counter()
        self.steward.finish(run)
        self.seconds.append(time.perf_counter() - start)

    def row(self, alone: list[float]) -> list[str]:
        steps: Counter = Counter()
        for line in self.instance.log[self._warm :].splitlines():
            if '"step ended"' in line:
                ended = json.loads(line)
                steps[ended["step"].partition("-")[0]] += ended["seconds"] / len(alone)
        return [
            str(self.workers),
            spread(self.seconds, 1),
            spread([one / own for one, own in zip(alone, self.seconds, strict=True)], 2),
            f"{steps.total() / self.workers / statistics.mean(self.seconds):.0%}",
            ", ".join(f"{name} {spent:.1f}" for name, spent in steps.items()),
        ]


def spread(figures: list[float], decimals: int) -> str:
    ends = f"{min(figures):.{decimals}f} to {max(figures):.{decimals}f}"
    return f"{statistics.median(figures):.{decimals}f} ({ends})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=75_000)
    parser.add_argument("--repeats", type=int, default=7)
    options = parser.parse_args()
    file, both = sample_file(options.rows), []
    with ExitStack() as stack:
        for workers in (1, 2):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            instance = Instance(folder, SYNTHWEB_LOG_LEVEL="INFO")
            stack.callback(instance.stop)
            both.append(Timed(instance, workers, file))
        # By turns, since a shared machine's speed drifts from minute to minute.
        for timed in both * options.repeats:
            timed.run()
        headings = ["Workers", "Seconds", "Times as fast", "Busy", "Seconds in steps"]
        print_table(headings, (timed.row(both[0].seconds) for timed in both))


if __name__ == "__main__":
    main()
