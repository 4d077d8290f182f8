import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ..offline import OfflineCommand


class Command(OfflineCommand):
    help = "Print, as JSON, how a file is read: its rows, and each column's type and levels."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument(
            "--spec", type=Path, metavar="FILE.toml", help="a spec whose [reading] settings apply"
        )
        parser.add_argument("--sheet", help="the sheet of a workbook")
        parser.add_argument("--member", help="the file within a zip archive")
        parser.add_argument("--catalogue", type=Path, help="a SAS format catalogue")
        parser.add_argument("--encoding", help="such as utf-8 or cp1252")

    def handle(self, *, file: Path, spec: Path | None, **options: Any) -> None:
        from synthweb.engine.profile.inspection import inspect_table
        from synthweb.engine.read import read_path, settled
        from synthweb.engine.spec import parse_spec
        from synthweb.engine.spec.files import read_settings

        reading = parse_spec(read_settings(spec) if spec else {}).reading
        given = {key: options[key] for key in ("sheet", "member", "encoding") if options[key]}
        if options["catalogue"]:
            given["catalogue"] = str(options["catalogue"].resolve())
        table, account = read_path(file, reading.model_copy(update=given))
        inspection = inspect_table(settled(table, account))
        for note in account.notes:
            self.stderr.write(f"{note.column}: {note.text}" if note.column else note.text, str)
        self.stdout.write(json.dumps(inspection, indent=2))
