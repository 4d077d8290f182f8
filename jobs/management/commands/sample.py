from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from ..offline import OfflineCommand

FEWEST_STUDENTS = 100
MOST_STUDENTS = 10_000_000


class Command(OfflineCommand):
    help = "Write a simulated state's student file. It describes no real person."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", type=Path, metavar="OUT.csv")
        parser.add_argument("--students", type=int, default=75_000)
        parser.add_argument("--seed", type=int, default=1)

    def handle(self, *, out: Path, students: int, seed: int, **options: Any) -> None:
        if not FEWEST_STUDENTS <= students <= MOST_STUDENTS:
            raise CommandError(f"--students is from {FEWEST_STUDENTS} to {MOST_STUDENTS:,}.")
        if seed < 0:
            raise CommandError("--seed cannot be negative.")
        from synthweb.sample import simulate_state_file

        with out.open("wb") as stream:
            simulate_state_file(students, seed).to_csv(stream, index=False)
        self.stderr.write(f"Wrote {students:,} simulated students to {out}.", str)
