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
from pathlib import Path

from tests.support.instance import Instance
from tests.support.steward import Steward

from .timing import print_table, sample_file

PAGE_ASKS_EVERY = 0.6


def measure(folder: Path, workers: int, file: bytes, repeats: int) -> tuple[list[float], Counter]:
    """The seconds that each job took, and the mean seconds in each kind of step."""
    instance = Instance(folder, SYNTHWEB_LOG_LEVEL="INFO")
    try:
        instance.serve(workers=workers)
        steward = Steward(instance.url, pause=PAGE_ASKS_EVERY)
        steward.join(instance.first_link)
        small, large = steward.upload(sample_file(1000)), steward.upload(file)
        steward.wait(small)
        steward.wait(large)
        for run in [steward.start_run(small) for _ in range(workers)]:
            steward.finish(run)
        warm, seconds = len(instance.log), []
        for _ in range(repeats):
            run = steward.start_run(large, sizes={})
            start = time.perf_counter()
            steward.finish(run)
            seconds.append(time.perf_counter() - start)
    finally:
        instance.stop()
    steps: Counter = Counter()
    for line in instance.log[warm:].splitlines():
        if '"step ended"' in line:
            ended = json.loads(line)
            steps[ended["step"].partition("-")[0]] += ended["seconds"] / repeats
    return seconds, steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=75_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    file, rows, medians = sample_file(options.rows), [], []
    for workers in (1, 2):
        with tempfile.TemporaryDirectory() as folder:
            seconds, steps = measure(Path(folder), workers, file, options.repeats)
        medians.append(statistics.median(seconds))
        rows.append(
            [
                str(workers),
                f"{medians[-1]:.1f} ({min(seconds):.1f} to {max(seconds):.1f})",
                f"{medians[0] / medians[-1]:.2f}x",
                ", ".join(f"{name} {spent:.1f}" for name, spent in steps.items()),
            ]
        )
    print_table(["Workers", "Seconds", "Speed", "Seconds in steps"], rows)


if __name__ == "__main__":
    main()
