import csv
import io
import random

import pytest

from synthweb.engine.errors import InputError
from synthweb.engine.read import limits
from tests.support.tables import account_of, read, spelled

CLEAN = """\
school,grade,score,language
007,3,410.5,Español
007,4,388.25,English
012,3,,None
012,5,1402,English
"""
EXPECTED = {
    "school": ["007", "007", "012", "012"],
    "grade": ["3", "4", "3", "5"],
    "score": ["410.5", "388.25", None, "1402"],
    "language": ["Español", "English", "None", "English"],
}
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)

SAVED_OTHERWISE = {
    "clean": CLEAN,
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in ";\t|^~\x01"},
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in ("~|~", "|~", "|^|", "#@#")},
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title": "Spring results\n\n" + CLEAN,
    "padded title": "Spring results,,,\n,,,\n" + CLEAN,
    "export details": "Exported,2024-05-01\nBy,Data team\n\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": HEADER + ROWS[0] + "\n,,,\n  \n" + "".join(ROWS[1:]) + "\n\n",
    "repeated header": HEADER + ROWS[0] + HEADER + "".join(ROWS[1:]),
    "units": HEADER + ",(years),(points),\n" + BODY,
    "totals": CLEAN + "Total,,2200.75,\n",
    "footnote": CLEAN + "\nSource: the state's own records\n",
    "comments": "# Results, by school, grade, and language\n" + CLEAN,
    "subtotals": HEADER + "".join(ROWS[:2]) + "007 Total,,798.75,\n" + "".join(ROWS[2:]),
    "averages": CLEAN + "Average,4,733.58,\n",
    "trailer record": CLEAN + "TRAILER\n",
    "row count": CLEAN + "4\n",
    "query output": HEADER + "-----+-----+-----+-----\n" + BODY + "(4 rows)\n",
    "pages": HEADER + ROWS[0] + "Page 1 of 2\n\f" + HEADER + "".join(ROWS[1:]),
    "questions and their ids": HEADER + "School,Grade?,Score?,Language\n{a},{b},{c},{d}\n" + BODY,
    "zeros kept by a formula": CLEAN.replace("007", '="007"').replace("012", '"=""012"""'),
    "zeros kept by an apostrophe": CLEAN.replace("\n0", "\n'0"),
    "single quotes": "".join("'" + line.replace(",", "','") + "'\n" for line in CLEAN.split()),
    "stray spaces": CLEAN.replace(",", " , "),
    "separator at each end": CLEAN.replace("\n", ",\n"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1402", '"1,402"'),
    "thousands and decimal commas": CLEAN.replace(",", ";")
    .replace(".", ",")
    .replace("1402", "1.402"),
    "decomposed accents": CLEAN.replace("ñ", "n\u0303"),
    **{f"empty as {mark}": CLEAN.replace(",,", f",{mark},") for mark in (".", "NULL", "N/A", "*")},
    **{code: CLEAN.encode(code) for code in ("utf-8-sig", "utf-16", "utf-32", "cp1252")},
}


@pytest.mark.parametrize("content", SAVED_OTHERWISE.values(), ids=SAVED_OTHERWISE)
def test_a_file_saved_another_way_reads_as_the_clean_one(content):
    assert spelled(read(content)) == EXPECTED


@pytest.mark.parametrize("encoding", ["cp850", "mac_roman", "utf-16-le"])
def test_the_steward_can_give_the_encoding(encoding):
    assert spelled(read(CLEAN.encode(encoding), encoding=encoding)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_is_dropped_when_the_encoding_is_given(encoding):
    content = CLEAN.encode("utf-16" if encoding == "utf-16" else "utf-8-sig")
    assert spelled(read(content, encoding=encoding)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "no-such-encoding"])
def test_an_encoding_that_does_not_fit_is_refused(encoding):
    with pytest.raises(InputError, match=r"reading\.encoding"):
        read(CLEAN.encode("cp1252"), encoding=encoding)


def test_what_was_assumed_is_said():
    account = account_of(("Spring results\n" + CLEAN.replace(",", ";")).encode("cp1252"))
    layout = account.layout
    assert (layout.encoding, layout.separator, layout.header_row) == ("windows-1252", ";", 2)
    assert "windows-1252" in account.notes[0].text


@pytest.mark.parametrize(
    "heading",
    [
        "school,Maths,,Reading,\n,Score,Level,Score,Level",
        ",Maths,,Reading,\nschool,Score,Level,Score,Level",
    ],
)
def test_merged_headings_complete_the_names_under_them(heading):
    table = read(f"{heading}\n007,410,1,420,2\n012,430,3,440,4\n")
    assert table.names == ("school", "Maths Score", "Maths Level", "Reading Score", "Reading Level")
    assert spelled(table)["Reading Score"] == ["420", "440"]


def test_a_last_row_is_left_out_if_it_holds_the_sums():
    text = "kind,days\n" + "".join(f"a,{days}\n" for days in range(1, 9))
    assert (read(text + ",36\n").rows, read(text + ",35\n").rows) == (8, 9)


def test_the_steward_can_leave_out_a_last_line_of_another_width():
    assert spelled(read(CLEAN + "Z,20240501\n", skip_last_rows=1)) == EXPECTED
    assert read(CLEAN + "Z,20240501\n", skip_last_rows=2).rows == 3


def test_a_first_record_is_not_taken_for_names():
    with pytest.raises(InputError, match=r"reading\.header_row"):
        read(BODY)
    assert spelled(read(BODY, header_row=0))["column_2"] == EXPECTED["grade"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "The file is empty"),
        (HEADER, "no rows"),
        (CLEAN + "099,4", "Line 6 has 2 fields .* cut short"),
        (CLEAN + '099,4,400,"Secr', "Line 6 opens a quotation mark"),
        (HEADER + ROWS[0] + "099,4,400,Secret,extra\n" + BODY, "Line 3 has 5 fields"),
        ("Title\n\n" + CLEAN + "\n099,Secret\n" + BODY, "Line 9 has 2 fields"),
        (CLEAN.replace("grade", "score"), "Columns 2 and 3 have the same name, “score”"),
        ("<table><tr><td>Secret</td></tr></table>", "web page"),
        ("school  grade  name\n099     3      Secret\n", "fixed widths"),
        ("099000103Secret\n099000204Secret\n", "fixed widths"),
        (b"Secret.csv".ljust(257, b"\0") + b"ustar\0" + CLEAN.encode(), "not in a format"),
        (b"%PDF-1.7 Secret", "not in a format that can be read"),
    ],
)
def test_a_broken_file_is_refused_by_line_or_column_without_its_values(content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read(content)
    assert "Secr" not in str(refusal.value)
    assert "099" not in str(refusal.value)


@pytest.mark.parametrize(
    ("limit", "value", "message"),
    [("MAX_BYTES", 50, "larger than"), ("MAX_ROWS", 3, "3 rows"), ("MAX_COLUMNS", 3, "3 columns")],
)
def test_a_file_past_a_limit_is_refused(monkeypatch, limit, value, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        read(CLEAN)


def test_the_limits_are_above_what_agencies_bring():
    limits.check_bytes(2 * 1024**3)
    limits.check_shape(10_000_000, 50)
    limits.check_shape(100_000, 2_000)


@pytest.mark.parametrize("seed", range(40))
def test_whatever_the_csv_module_writes_is_read_back(seed):
    rng = random.Random(seed)
    words = ["plain", "a,b", 'say "hi"', "two\nlines", "semi;colon", "a|b", "Ünï", "x\ty", "NA"]
    columns = {"number": [str(rng.randrange(100, 200)) for _ in range(60)]}
    for position in range(rng.randrange(1, 6)):
        levels = [*rng.sample(words, 3), None]
        columns[f"answer_{'abcde'[position]}"] = rng.choices(levels, k=60)
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=rng.choice(",;\t|"), quoting=quoting)
    writer.writerows([columns, *zip(*columns.values(), strict=True)])
    assert spelled(read(text.getvalue())) == columns
