import io
import json

import pytest
from django.core.management import CommandError, call_command

from jobs.management.commands.inspect import Command


def inspect(*arguments):
    printed = io.StringIO()
    call_command(Command(), *map(str, arguments), stdout=printed, stderr=io.StringIO())
    return json.loads(printed.getvalue())


def test_it_prints_rows_types_missing_counts_and_levels(tmp_path):
    file = tmp_path / "students.csv"
    file.write_text("Spring\ngrade;score;ell\n04;410,5;Y\n04;N/A;y\n05;388;\n")
    printed = inspect(file)
    assert printed["rows"] == 3
    assert [
        [c[key] for key in ("name", "type", "missing", "levels")] for c in printed["columns"]
    ] == [
        ["grade", "category", 0, ["04", "05"]],
        ["score", "number", 1, None],
        ["ell", "category", 1, ["Y"]],
    ]


def test_a_doubt_stops_it_and_names_the_setting_that_settles_it(tmp_path):
    file, spec = tmp_path / "students.csv", tmp_path / "spec.toml"
    file.write_text("id,birth date\n1,03/04/2016\n2,05/06/2016\n")
    with pytest.raises(CommandError, match=r'Under \[reading.columns."birth date"\] write'):
        inspect(file)
    spec.write_text('[reading.columns."birth date"]\ndates = "day-first"\n')
    assert inspect(file, "--spec", spec)["columns"][1]["type"] == "date"


def test_a_missing_file_or_a_bad_spec_is_a_message(tmp_path):
    with pytest.raises(CommandError, match="No such file"):
        inspect(tmp_path / "absent.csv")
    (tmp_path / "spec.toml").write_text("reading = [")
    with pytest.raises(CommandError, match="not valid TOML"):
        inspect(tmp_path / "absent.csv", "--spec", tmp_path / "spec.toml")
