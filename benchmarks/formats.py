"""Time every reader and writer, and show how reading, profiling and packaging grow.

    python -m benchmarks.formats [profile] [growth] [writers] [readers] [--rows N ...]

The data are simulated students. Each figure comes from a process of its own, after its imports.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context, set_forkserver_preload
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.csv
import pyarrow.parquet
import pyreadstat
from python_calamine import CalamineWorkbook

from synthweb.engine.package import write_package
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.run import Run, file_name
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.pipeline.store import FolderStore
from synthweb.engine.profile import profile_table
from synthweb.engine.read import read_path
from synthweb.engine.spec import Spec, parse_spec
from synthweb.engine.spec.packaging import FileFormat
from synthweb.engine.spec.reading import Reading
from synthweb.sample import simulate_state_file

from .timing import Usage, print_table, synthweb

STATE, MILLION = 75_000, 1_000_000
FILES = 2
Rows = Iterator[list[str]]


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    options = pyarrow.csv.WriteOptions(quoting_style="none")
    pyarrow.csv.write_csv(pyarrow.table(frame), path, options)


def write_sheet(frame: pd.DataFrame, path: Path) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in [list(frame), *frame.astype(object).where(frame.notna(), None).values.tolist()]:
        sheet.append(row)
    book.save(path)


def read_sheet(path: Path) -> list:
    return (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=True).to_python()
    )


# Each format's extension, how to save it, and its library's own reader. No open library writes
# sas7bdat, which the library that reads SAS transport also reads.
READERS: dict[str, tuple[str, Callable[[pd.DataFrame, Path], Any], Callable[[Path], Any]]] = {
    "CSV": ("csv", write_csv, pyarrow.csv.read_csv),
    "CSV in gzip": ("csv.gz", partial(pd.DataFrame.to_csv, index=False), pyarrow.csv.read_csv),
    "CSV in zip": ("csv.zip", partial(pd.DataFrame.to_csv, index=False), pd.read_csv),
    "Excel": ("xlsx", write_sheet, read_sheet),
    "Parquet": ("parquet", pd.DataFrame.to_parquet, pyarrow.parquet.read_table),
    "SAS transport": ("xpt", pyreadstat.write_xport, pyreadstat.read_xport),
    "Stata": ("dta", pyreadstat.write_dta, pyreadstat.read_dta),
    "SPSS": ("sav", pyreadstat.write_sav, pyreadstat.read_sav),
}


def apart(work: Callable[..., Any], *arguments: Any) -> Usage:
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_measure, work, *arguments).result()


def _measure(work: Callable[..., Any], *arguments: Any) -> Usage:
    cpu, wall = time.process_time(), time.perf_counter()
    work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return Usage(time.process_time() - cpu, time.perf_counter() - wall, peak)


def save(format_name: str, students: int, path: Path) -> None:
    READERS[format_name][1](simulate_state_file(students, 1), path)


def read(path: Path) -> None:
    read_path(path, Reading())


def read_and_profile(path: Path) -> None:
    profile_table(read_path(path, Reading())[0])


def spec_with(*formats: FileFormat) -> Spec:
    design = {"id": "student_id", "groups": ["district", "school"], "package": {"formats": formats}}
    return parse_spec(design | {"imputations": 1, "syntheses": FILES, "cycles": 1})


def synthesise(source: Path, rows: int, folder: Path) -> None:
    """Synthetic files of any length, made by repeating the rows of a shorter run's."""
    kernel, unwanted = read_path(source, Reading())[0], (Stage.CONTROL, Stage.EVALUATE)
    run = run_locally(kernel, spec_with(), 1, FolderStore(folder), skip=unwanted)
    for synthesis in range(1, FILES + 1):
        name = file_name(False, 1, synthesis)
        run.save_table(name, run.load_table(name).take(np.arange(rows) % kernel.rows))


def package(folder: Path, *formats: FileFormat) -> None:
    write_package(Run(spec_with(*formats), 1, FolderStore(folder)))


class Bench:
    def __init__(self, scratch: Path, sizes: list[int]) -> None:
        self.scratch, self.sizes = scratch, sizes

    def file(self, students: int, format_name: str = "CSV") -> Path:
        path = self.scratch / f"students-{students}.{READERS[format_name][0]}"
        if not path.exists():
            apart(save, format_name, students, path)
        return path

    def run(self, rows: int) -> Path:
        folder = self.scratch / f"run-{rows}"
        if not folder.exists():
            apart(synthesise, self.file(min(rows, STATE)), rows, folder)
        return folder

    def readers(self) -> Rows:
        yield ["Format", "CPU seconds", "Its library alone"]
        for name, (_, _, library) in READERS.items():
            path = self.file(STATE, name)
            yield [name, f"{apart(read, path).cpu:.2f}", f"{apart(library, path).cpu:.2f}"]

    def writers(self) -> Rows:
        yield ["Package", "CPU seconds a file", "Peak MB"]
        for formats in ([], *([each] for each in FileFormat)):
            usage = apart(package, self.run(STATE), *formats)
            name = " and ".join(["csv", *formats])
            yield [name, f"{usage.cpu / FILES:.3f}", f"{usage.megabytes:,.0f}"]

    def profile(self) -> Rows:
        path = self.file(MILLION)
        arrow = apart(pyarrow.csv.read_csv, path)
        yield ["Work", "CPU seconds", "Seconds", "Peak MB"]
        for name, usage in (
            ("pyarrow reads the file", arrow),
            ("`inspect`, with its start-up", synthweb("inspect", path)),
        ):
            yield [name, f"{usage.cpu:.1f}", f"{usage.wall:.1f}", f"{usage.megabytes:,.0f}"]
        yield ["Twice pyarrow, plus 5", f"{2 * arrow.cpu + 5:.1f}", f"{2 * arrow.wall + 5:.1f}", ""]

    def growth(self) -> Rows:
        yield ["Rows", "Read and profile: CPU s", "Peak MB", "Package: CPU s a file", "Peak MB"]
        for rows in self.sizes:
            taken, given = apart(read_and_profile, self.file(rows)), apart(package, self.run(rows))
            yield [
                f"{rows:,}",
                *(f"{taken.cpu:.2f}", f"{taken.megabytes:,.0f}"),
                *(f"{given.cpu / FILES:.3f}", f"{given.megabytes:,.0f}"),
            ]


def main() -> None:
    every = ["profile", "growth", "writers", "readers"]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(every))
    parser.add_argument("--rows", type=int, nargs="+", default=[2_000, STATE, 750_000, 3_000_000])
    options = parser.parse_args()
    if unknown := set(options.sections) - set(every):
        parser.error(f"no such section: {', '.join(unknown)}")
    set_forkserver_preload(["pandas", "pyreadstat", "synthweb.engine.pipeline.local"])
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.rows)
        for section in options.sections or every:
            rows = getattr(bench, section)()
            print_table(next(rows), rows)
            print()


if __name__ == "__main__":
    main()
