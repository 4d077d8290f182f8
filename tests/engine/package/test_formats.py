import csv
import io
from dataclasses import replace
from datetime import date, datetime

import numpy as np
import pandas as pd
import pyarrow.parquet as parquet
import pyreadstat
import pytest

from synthweb.engine.package.csv_format import CsvWriter
from synthweb.engine.package.formats import FORMATS, MARK, legal_names, sas_formats
from synthweb.engine.package.variables import Variable
from synthweb.engine.table import NumberColumn, Table
from tests.support.tables import column_of, table_of

LONG = "a_column_name_that_is_far_too_long_for_stata_or_for_sas_or_even_for_spss"
READERS = {"stata": pyreadstat.read_dta, "spss": pyreadstat.read_sav, "sas": pyreadstat.read_xport}
RACES = {"1": "White", "2": "Other", "9": "Refused", "7": "Held by nobody"}
TABLE = Table(
    [
        *table_of(
            school=["007", "012", ""],
            language=["Español", "", "None"],
            score=["410.5", "N", ""],
            born=["2011-02-03", "", "1959-12-31"],
            seen=["2020-01-01 10:30:00", "", "2020-01-02 00:00:00"],
            nothing=["", "", ""],
            **{f"{LONG}_1": [1, 2, 3], f"{LONG}_2": [4, 5, 6]},
        ),
        replace(
            column_of(["1", "2", "9"], "race", type="category", codes=["9"]),
            label="Race of the student",
            value_labels=RACES,
        ),
    ]
)


def held(series):
    return [None if pd.isna(value) or value == "" else value for value in series]


def described():
    variables = [Variable(column) for column in TABLE]
    for variable in variables:
        variable.add(TABLE[variable.name])
    return variables


def written(kind, parts=([0], [1, 2])):
    tables = (TABLE.take(np.array(rows)) for rows in parts)
    return io.BytesIO(b"".join(FORMATS[kind].chunks(tables, described(), MARK)))


def read_back(kind):
    stream = written(kind)
    return READERS[kind](stream, **{"user_missing": True} if kind == "spss" else {})


@pytest.mark.parametrize("kind", READERS)
def test_another_program_reads_the_values_and_labels(kind):
    frame, about = read_back(kind)
    assert held(frame.school) == ["007", "012", None]
    assert held(frame.language) == ["Español", None, "None"]
    assert held(frame.score) == [410.5, None, None]
    assert held(frame.score_code) == [None, "N", None]
    assert held(frame.born) == [date(2011, 2, 3), None, date(1959, 12, 31)]
    assert held(frame.seen) == [datetime(2020, 1, 1, 10, 30), None, datetime(2020, 1, 2)]
    assert held(frame.nothing) == [None] * 3
    assert held(frame.race) == [1, 2, 9]
    names = FORMATS[kind].names(TABLE.names)
    assert [held(frame[names[f"{LONG}_{n}"]]) for n in (1, 2)] == [[1, 2, 3], [4, 5, 6]]
    assert about.column_names_to_labels["race"] == "Race of the student"
    assert about.file_label == MARK


@pytest.mark.parametrize("kind", ["stata", "spss"])
def test_only_the_labels_of_released_values_are_written(kind):
    assert read_back(kind)[1].variable_value_labels["race"] == {
        1: "White",
        2: "Other",
        9: "Refused",
    }


def test_spss_is_told_the_missing_codes():
    assert read_back("spss")[1].missing_ranges == {"race": [{"lo": 9, "hi": 9}]}


def test_sas_gets_its_value_labels_as_a_table():
    variables = described()
    frame, _ = pyreadstat.read_xport(io.BytesIO(sas_formats(variables)))
    assert frame.values.tolist() == [["raceF", "N", code, RACES[code]] for code in "129"]
    assert sas_formats(variables[:2]) is None


def test_parquet_keeps_names_types_and_labels():
    table = parquet.read_table(written("parquet"))
    assert table["school"].to_pylist() == ["007", "012", None]
    assert table["born"].to_pylist()[0] == date(2011, 2, 3)
    assert f"{LONG}_2" in table.column_names
    assert table.schema.field("race").metadata[b"label"] == b"Race of the student"
    assert table.schema.metadata[b"synthetic"] == MARK.encode()


def test_a_file_that_holds_no_code_has_the_same_columns_as_the_others():
    assert parquet.read_schema(written("parquet", [[0]])) == parquet.read_schema(written("parquet"))


def test_names_stay_distinct_and_legal():
    names = ["a b", "a_b", "A_B", "2019", "if", "été", "学校", "姓名", LONG, f"{LONG}x"]
    legal = legal_names(names, 32)
    assert legal["a_b"] == "a_b"
    assert len({name.lower() for name in legal.values()}) == len(names)
    assert all(n.isascii() and n.isidentifier() and len(n) <= 32 for n in legal.values())


def test_a_formula_stays_text_and_a_number_stays_a_number():
    cells = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "-8", "-", "a,b", "a;=1"]
    text = b"".join(
        CsvWriter().chunks([Table([column_of(cells, "=name", type="category")])])
    ).decode()
    assert [cell for (cell,) in csv.reader(io.StringIO(text))] == [
        *("'=name", "'=1+1", "'+SUM(A1)", "'-2+3", "'@cmd"),
        *("-8", "-", "a,b", "a;=1"),
    ]


@pytest.mark.parametrize("seed", range(10))
def test_csv_spells_every_file_s_cells_as_their_columns_do(seed):
    rng, writer = np.random.default_rng(seed), CsvWriter()
    decimals, padded = [0, 1, 3, None][seed % 4], bool(seed % 3)
    for centre in (0, 0, -40, 1e6):
        values = rng.normal(centre, 0.1 if decimals == 3 else 9, 2_000).round(decimals or 0)
        codes = rng.choice([-1, 0, 1], len(values), p=[0.9, 0.05, 0.05])
        values[(codes >= 0) | (rng.random(len(values)) < 0.1)] = np.nan
        about = {"decimals": decimals, "padded": padded, "codes": codes, "levels": ("-8", "N")}
        column = NumberColumn(name="x", values=values, **about)
        parts = [Table([column.take(rows)]) for rows in np.split(np.arange(len(values)), [1_500])]
        _, *lines = b"".join(writer.chunks(parts)).decode().splitlines()
        assert lines == [cell or '""' for cell in column.spell().to_pylist()]
