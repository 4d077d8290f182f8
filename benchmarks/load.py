"""Fifty people browse while twenty jobs are queued, and one of them starts a small job.

    python -m benchmarks.load [--users N] [--jobs N] [--rows N]
    python -m tests.support.services python -m benchmarks.load      # on PostgreSQL and Redis

It starts an instance of its own on loopback, with two workers and the default web processes. Each
person has an account, and opens a random page of a finished run, a dataset or a project about every
three seconds until every job has ended. It needs two idle cores.
"""

import argparse
import random
import re
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import requests

from tests.support.instance import Instance
from tests.support.steward import Steward

from .timing import print_table, sample_file

SMALL_ROWS = 1_000
PAUSE_SECONDS = 3
BROWSED = re.compile(r"/(projects|datasets|runs)/(?!.*(export|download|new))")


def invite(steward: Steward, number: int) -> Steward:
    email, person = f"person{number}@example.org", Steward(steward.url)
    page = steward.post(f"{steward.project}people/", {"email": email, "role": "steward"})
    person.join(re.findall(r"http\S+/invitation/[\w-]+/", page.text)[0])
    return person


def browse(person: Steward, pages: list[str], over: Event) -> list[tuple[float, str]]:
    """The seconds that each page took, and what went wrong with it."""
    visits = []
    while not over.wait(random.uniform(0, 2 * PAUSE_SECONDS)):
        path, start = random.choice(pages), time.perf_counter()
        try:
            page = person.get(path)
            served = page.ok and "/accounts/" not in page.url
            fault = "" if served else f"{page.status_code} from {page.url}"
        except requests.RequestException as error:
            fault = type(error).__name__
        visits.append((time.perf_counter() - start, fault))
    return visits


def measure(instance: Instance, users: int, jobs: int, rows: int) -> tuple[dict[str, str], int]:
    """The figures, and the number of errors."""
    steward = Steward(instance.url)
    steward.join(instance.first_link)
    small, large = (steward.upload(sample_file(size)) for size in (SMALL_ROWS, rows))
    people = [invite(steward, number) for number in range(users)]
    steward.wait(small)
    steward.wait(large)
    shown = steward.start_run(large, sizes={})
    steward.finish(shown)
    links = {link for page in (shown, large) for link in steward.links_on(page)}
    pages = sorted(filter(BROWSED.match, links))

    over = Event()
    with ThreadPoolExecutor(users) as pool:
        browsing = [pool.submit(browse, person, pages, over) for person in people]
        try:
            start = time.perf_counter()
            runs = [steward.start_run(large, sizes={}) for _ in range(jobs)]
            asked = time.perf_counter()
            steward.finish(steward.start_run(small, sizes={}))
            small_seconds = time.perf_counter() - asked
            overtaken = sum("/progress/" in steward.get(run).text for run in runs)
            for run in runs:
                steward.finish(run)
            all_seconds = time.perf_counter() - start
        finally:
            over.set()
    visits = [visit for person in browsing for visit in person.result()]
    cuts = statistics.quantiles([1000 * seconds for seconds, _ in visits], n=100)
    faults = Counter(fault for _, fault in visits if fault)
    logged = instance.log.count('"level": "error"')
    figures = {
        "Pages opened": f"{len(visits):,}, of {len(pages)} kinds",
        "Pages that failed": ", ".join(f"{n} ({fault})" for fault, n in faults.items()) or "0",
        "Errors in the log": str(logged),
        "Page time: median, 95th and 99th percentile": (
            f"{cuts[49]:,.0f}, {cuts[94]:,.0f} and {cuts[98]:,.0f} ms"
        ),
        f"{jobs} jobs of {rows:,} rows": f"{all_seconds:.0f} s",
        f"A job of {SMALL_ROWS:,} rows, started last": f"{small_seconds:.1f} s",
        "Large jobs that it overtook": str(overtaken),
    }
    return figures, faults.total() + logged


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--users", type=int, default=50)
    parser.add_argument("--jobs", type=int, default=20)
    parser.add_argument("--rows", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder))
        try:
            instance.serve("--web-processes=2", workers=2)
            figures, errors = measure(instance, options.users, options.jobs, options.rows)
        finally:
            instance.stop()
        print_table(["Figure", "Measured"], map(list, figures.items()))
        if errors:
            sys.exit(instance.log)


if __name__ == "__main__":
    main()
