import gzip
import io
import zipfile
from datetime import date, datetime

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from synthweb.engine.errors import InputError
from synthweb.engine.read import frame_from_table, limits, table_from_frame
from tests.support.tables import account_of, read, spelled

CSV = b"school,score\n007,410.5\n012,388\n"
EXPECTED = {"school": ["007", "012"], "score": ["410.5", "388"]}
FRAME = pd.DataFrame(
    {
        "school": ["007", "012", "012"],
        "race": [1.0, 2.0, 3.0],
        "score": [410.5, None, -9.0],
        "born": [date(2011, 2, 3), None, date(1959, 12, 31)],
    }
)
RACES = {1: "White", 2: "Other", 3: "Other"}


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return buffer.getvalue()


def workbook(**sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def written(tmp_path, writer, frame=FRAME, **options):
    getattr(pyreadstat, writer)(frame, tmp_path / "file", **options)
    return (tmp_path / "file").read_bytes()


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CSV),
        zipped(data_csv=CSV, readme_txt="About the data"),
        zipped(data_csv_gz=gzip.compress(CSV)),
    ],
    ids=["gzip", "zip", "both"],
)
def test_an_archive_is_unpacked_whatever_its_name(content):
    assert spelled(read(content, "download")) == EXPECTED


def test_one_of_several_tables_in_a_zip_must_be_chosen():
    content = zipped(a_csv=b"x,y\n1,2\n", b_csv=CSV)
    with pytest.raises(InputError, match=r"“a.csv”, “b.csv”. Set reading\.member"):
        read(content)
    assert spelled(read(content, member="b.csv")) == EXPECTED


@pytest.mark.parametrize("pack", [gzip.compress, lambda data: zipped(data_csv=data)])
def test_the_limit_applies_to_the_unpacked_size(monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 5_000)
    with pytest.raises(InputError, match=r"unpacked \w+ is larger than the limit"):
        read(pack(CSV * 1_000))


def test_a_workbook_s_table_is_found_among_its_notes():
    rows = [["Spring results"], [], [None, "school", "score"], [None, "007", 410.5]]
    rows += [[None, "012", 388], [], [None, "Prepared by the data team"]]
    content = workbook(Notes=[["Read this first"]], Results=rows, Old=[["a", "b"], [1, 2]])
    assert spelled(read(content)) == EXPECTED
    assert account_of(content).layout.sheets == ("Notes", "Results", "Old")
    assert spelled(read(content, sheet="Old")) == {"a": ["1"], "b": ["2"]}
    with pytest.raises(InputError, match=r"reading\.sheet"):
        read(content, sheet="Missing")


def test_merged_cells_fill_their_rows_and_notes_beside_the_table_are_left_out():
    rows = [["school", "score"], ["007", 1, None, "Key: 007 is Oak"], [None, 2], [None, 3]]
    book, buffer = openpyxl.load_workbook(io.BytesIO(workbook(Data=rows))), io.BytesIO()
    book.active.merge_cells("A2:A3")
    book.save(buffer)
    expected = {"school": ["007", "007", None], "score": ["1", "2", "3"]}
    assert spelled(read(buffer.getvalue())) == expected


def test_an_opendocument_sheet_is_read():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>"
        for line in CSV.decode().split()
    )
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert spelled(read(buffer.getvalue())) == EXPECTED


def test_single_precision_adds_no_digits():
    buffer = io.BytesIO()
    pd.DataFrame({"gpa": [3.76, 2.5]}, dtype="float32").to_stata(buffer, write_index=False)
    assert spelled(read(buffer.getvalue())) == {"gpa": ["3.76", "2.5"]}


def test_an_amount_labelled_as_no_answer_is_a_code(tmp_path):
    labels = {"age": {90: "90 or more", 98: "Don't know"}}
    frame = pd.DataFrame({"age": [20.0, 85, 90, 98]})
    age = read(written(tmp_path, "write_sav", frame, variable_value_labels=labels))["age"]
    assert age.levels == ("98",)


def test_a_workbook_s_cells_keep_their_types():
    rows = [["id", "born", "rate"], [12345678901234, datetime(2011, 2, 3), 0.1 + 0.2]]
    assert spelled(read(workbook(Data=rows))) == {
        "id": ["12345678901234"],
        "born": ["2011-02-03"],
        "rate": ["0.3"],
    }


@pytest.mark.parametrize("writer", ["write_sav", "write_dta", "write_xport", "write_por"])
def test_statistical_files_keep_their_values_and_variable_labels(tmp_path, writer):
    table = read(written(tmp_path, writer, column_labels=["", "", "Scale score", ""]))
    school, _, score, born = table
    assert school.spell().to_pylist() == ["007", "012", "012"]
    assert score.spell().to_pylist() == ["410.5", None, "-9"]
    assert born.spell().to_pylist() == ["2011-02-03", None, "1959-12-31"]
    assert score.label == "Scale score"


@pytest.mark.parametrize("writer", ["write_sav", "write_dta"])
def test_two_codes_that_share_a_label_stay_two(tmp_path, writer):
    race = read(written(tmp_path, writer, variable_value_labels={"race": RACES}))["race"]
    assert race.levels == ("1", "2", "3")
    assert race.value_labels == {"1": "White", "2": "Other", "3": "Other"}


def test_declared_missing_codes_are_kept_apart(tmp_path):
    ranges = {"race": [3], "score": [{"lo": 400, "hi": 420}]}
    options = {"missing_ranges": ranges, "variable_value_labels": {"race": RACES}}
    table = read(written(tmp_path, "write_sav", **options))
    assert table["race"].missing_codes == ("3",)
    assert "410.5" in table["score"].levels

    frame = pd.DataFrame({"score": [410.5, "a", 388.0]})
    score = read(written(tmp_path, "write_dta", frame, missing_user_values={"score": ["a"]}))
    assert spelled(score) == {"score": ["410.5", ".a", "388"]}


def test_parquet_and_data_frames_keep_their_types():
    frame = pd.DataFrame(
        {
            "school": ["007", None],
            "count": pd.array([3, None], "Int64"),
            "active": [True, False],
            "seen": pd.to_datetime(["2020-01-01 23:30", None]).tz_localize("America/Chicago"),
        }
    )
    expected = {
        "school": ["007", None],
        "count": ["3", None],
        "active": ["True", "False"],
        "seen": ["2020-01-01 23:30:00", None],
    }
    assert spelled(read(frame.to_parquet())) == expected
    assert spelled(table_from_frame(frame)) == expected
    assert spelled(table_from_frame(frame_from_table(table_from_frame(frame)))) == expected


@pytest.mark.parametrize("kind", ["gzip", "zip", "xlsx", "parquet", "sav", "dta", "xport"])
@pytest.mark.parametrize("kept", [0.3, 0.77, 0.98])
def test_a_file_that_was_cut_short_is_refused(tmp_path, kind, kept):
    frame = pd.DataFrame({"a": range(997), "b": [x / 7 for x in range(997)], "c": "word"})
    makers = {
        "gzip": lambda: gzip.compress(frame.to_csv().encode()),
        "zip": lambda: zipped(data_csv=frame.to_csv()),
        "xlsx": lambda: workbook(Data=[list(frame), *frame.values.tolist()]),
        "parquet": frame.to_parquet,
    }
    content = makers[kind]() if kind in makers else written(tmp_path, f"write_{kind}", frame)
    with pytest.raises(InputError, match=r"cut short|ends after"):
        read(content[: int(len(content) * kept)])
