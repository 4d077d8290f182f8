"""Time a steward's whole job in Chromium, from launching a new instance to the download.

    python -m benchmarks.browser [--rows N ...] [--upload MB]

The instance is the embedded default with one worker, and every setting is left as it is. CPU
seconds are those of all its processes. Memory is the most that any web process grew during a step.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import psutil
from playwright.sync_api import Page, sync_playwright

from tests.support.browser import create_account, follow, give_reasons, launch, press, settle
from tests.support.instance import Instance

from .speed.__main__ import LIBRARIES
from .timing import print_table, synthweb, timed

MB = 2**20


def steps(instance: Instance, page: Page, file: Path, workers: int) -> Iterator[str]:
    """Takes each step, and then gives its name. With no workers it ends at the upload."""
    instance.serve(workers=workers)
    yield "Launch, with a new database"
    create_account(page, instance.first_link)
    follow(page, "Upload a file")
    yield "Create the account"
    page.get_by_label("Data file").set_input_files(file)
    press(page, "Upload")
    page.wait_for_url("**/datasets/*/")
    yield f"Upload {file.stat().st_size / MB:,.1f} MB"
    if not workers:
        return
    follow(page, "Configure a run")
    yield "Profile and configure"
    press(page, "Start the run")
    page.get_by_label("Sections").get_by_role("link", name="Utility").click()
    page.wait_for_url("**/utility/")
    yield "Run, to the dashboard"
    settle(page)
    follow(page, "Approve or reject")
    give_reasons(page)
    press(page, "Approve the release")
    page.wait_for_url("**/releases/*/")
    yield "Approve"
    with page.expect_download() as download:
        follow(page, "Download the package")
    yield f"Download {download.value.path().stat().st_size / MB:,.1f} MB"


def processes_of(instance: Instance) -> list[psutil.Process]:
    servers = [psutil.Process(server.pid) for server in instance.processes]
    return [each for server in servers for each in (server, *server.children(recursive=True))]


def cpu_of(instance: Instance) -> float:
    return sum(sum(process.cpu_times()[:4]) for process in processes_of(instance))


@contextmanager
def watching_memory(instance: Instance) -> Iterator[Callable[[], float]]:
    web = [each for each in processes_of(instance) if "synthweb.web" in each.cmdline()]
    before, over = {process: process.memory_info().rss for process in web}, Event()

    def watch() -> float:
        most = 0
        while not over.wait(0.02):
            most = max([most, *(each.memory_info().rss - before[each] for each in web)])
        return most / MB

    with ThreadPoolExecutor() as pool:
        try:
            yield pool.submit(watch).result
        finally:
            over.set()


def measure(instance: Instance, taking: Iterator[str]) -> Iterator[list[str]]:
    while True:
        cpu, start = cpu_of(instance), time.perf_counter()
        with watching_memory(instance) as growth:
            name = next(taking, None)
        if name is None:
            return
        seconds = time.perf_counter() - start
        yield [name, f"{cpu_of(instance) - cpu:.1f}", f"{seconds:.1f}", f"{growth():.0f}"]


def report(title: str, page: Page, file: Path, workers: int) -> None:
    print(f"\n{title}\n")
    with tempfile.TemporaryDirectory() as scratch:
        instance = Instance(Path(scratch))
        try:
            headings = ["Step", "CPU seconds", "Seconds", "Web server grew by, MB"]
            print_table(headings, measure(instance, steps(instance, page, file, workers)))
        finally:
            instance.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000, 75_000])
    parser.add_argument("--upload", type=int, default=500, help="the size of a last upload, in MB")
    options = parser.parse_args()
    libraries = timed(sys.executable, "-c", LIBRARIES)
    print(f"Importing the libraries: {libraries.cpu:.1f} CPU seconds, {libraries.wall:.1f} in all.")
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        page, file = launch(playwright).new_page(), Path(scratch) / "students.csv"
        page.set_default_timeout(1000 * 3600)
        for rows in options.rows:
            synthweb("sample", file, "--students", rows)
            report(f"{rows:,} rows", page, file, workers=1)
        content = file.read_bytes()
        with file.open("ab") as longer:
            longer.writelines([content] * (options.upload * MB // len(content)))
        report("A large upload", page, file, workers=0)


if __name__ == "__main__":
    main()
