from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from typing import Any

from synthweb.engine.errors import InputError, Problem

from ..offline import OfflineCommand
from .synthesize import names, spec_from


class Command(OfflineCommand):
    help = (
        "Print, as JSON, the utility and risk of synthetic files that any tool made. "
        "The output is confidential. The exit status is 0 whatever the verdicts."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("real", type=Path, metavar="REAL")
        add("synthetic", type=Path, metavar="SYNTHETIC", nargs="+")
        add("--id", metavar="COL", help="the column of ids")
        add("--time", metavar="COL", help="the year or wave, to follow each --id over time")
        add("--by", type=names, action="extend", metavar="COLS", help="further row keys: subject")
        add("--waves", type=names, metavar="VALUES", help="the times in order: K,1,2,3")
        add("--groups", type=names, metavar="COLS", help="outermost first: district,school")
        add("--holdout", type=Path, metavar="FILE", help="real records that were never used")
        for option, meaning in (
            ("--keys", "that an intruder may know"),
            ("--sensitive", "that an intruder may want"),
            ("--keep", "that were released unchanged"),
            ("--drop", "to ignore"),
        ):
            add(option, type=names, action="extend", metavar="COLS", help=f"columns {meaning}")
        add("--weight", metavar="COL", help="the survey weight")
        add("--spec", type=Path, metavar="FILE.toml", help="its [evidence] and [reading] apply")

    def handle(
        self, *, real: Path, synthetic: list[Path], holdout: Path | None, **options: Any
    ) -> None:
        from synthweb.engine.evaluate.files import evaluate_tables
        from synthweb.engine.read import read_path, settled
        from synthweb.engine.table import Table

        spec = spec_from(defaultdict(lambda: None, options))

        def read(path: Path) -> Table:
            try:
                return settled(*read_path(path, spec.reading))
            except InputError as error:
                raise InputError(Problem(f"{path}: {p.message}") for p in error.problems) from None

        files = [read(path) for path in synthetic]
        report = evaluate_tables(read(real), files, spec, read(holdout) if holdout else None)
        for note in report.notes:
            self.stderr.write(note, str)
        self.stdout.write(report.model_dump_json(indent=2))
