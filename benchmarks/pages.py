"""Time every page on the server, with 10,000 schools and 1,000 runs.

    python -m benchmarks.pages [--schools N] [--runs N] [--all]

The pages are those that the tests of access know, so none can be left out. Each time is the median
of five requests, through all the middleware, on SQLite.
"""

import argparse
import os
import statistics
import time
from dataclasses import dataclass

import django
import numpy as np

from synthweb.sample import simulate_state_file

from .timing import print_table

STUDENTS_PER_SCHOOL = 12
FEW_RUNS = 10
REPEATS = 5
WORST = 5


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    kilobytes: float
    queries: int


def file_with(schools: int) -> bytes:
    """The simulated state file, with its schools split until there are this many."""
    frame = simulate_state_file(schools * STUDENTS_PER_SCHOOL, seed=1)
    frame["school"] = [f"{n:05d}" for n in np.arange(len(frame)) // STUDENTS_PER_SCHOOL]
    frame["district"] = frame.groupby("school")["district"].transform("first")
    return frame.to_csv(index=False).encode()


def cost_of(visit) -> Cost:
    times = []
    for _ in range(REPEATS):
        cpu, wall = time.process_time(), time.perf_counter()
        size = len(visit.get().content)
        times.append((time.process_time() - cpu, time.perf_counter() - wall))
    cpu, wall = (1000 * statistics.median(each) for each in zip(*times, strict=True))
    return Cost(cpu, wall, size / 1000, visit.count_queries())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--schools", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=1_000)
    parser.add_argument("--all", action="store_true", help="list every page, not only the worst")
    options = parser.parse_args()

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.conf import settings
    from django.test.utils import setup_databases

    from tests.access.world import make_world
    from tests.support.crowd import crowd
    from tests.support.tour import tour

    settings.ALLOWED_HOSTS.append("testserver")
    setup_databases(verbosity=0, interactive=False)
    world = make_world(file_with(options.schools), imputations=5, syntheses=4)
    crowd(world, FEW_RUNS)
    visits = tour(world)
    before = {visit.name: visit.count_queries() for visit in visits}
    crowd(world, options.runs - FEW_RUNS)
    costs = {visit.name: cost_of(visit) for visit in visits}

    slowest = sorted(costs, key=lambda name: -costs[name].cpu)
    extremes = [max(costs, key=lambda n: getattr(costs[n], of)) for of in ("kilobytes", "queries")]
    print_table(
        ["Page", "CPU ms", "ms", "kB", "Queries", f"With {FEW_RUNS} runs"],
        (
            [name, *(f"{figure:,.0f}" for figure in (*vars(costs[name]).values(), before[name]))]
            for name in (slowest if options.all else dict.fromkeys(slowest[:WORST] + extremes))
        ),
    )
    median = statistics.median(cost.cpu for cost in costs.values())
    growing = [name for name, cost in costs.items() if cost.queries > before[name]]
    print(f"\nOf {len(costs)} pages, the median takes {median:.0f} CPU ms.")
    print("Pages whose queries grow:", "; ".join(growing) or "none")


if __name__ == "__main__":
    main()
