import io

import numpy as np
import pytest

from synthweb.engine.table import CategoryColumn, NumberColumn, Table, load_table, save_table
from tests.support.tables import spelled, table_of


def test_a_saved_table_comes_back_whole():
    table = table_of(
        id=[f"A{number}" for number in range(60)],
        school=["007", "", "012"] * 20,
        score=["1.50", "N", ""] * 20,
        born=["31/01/2011", "", "01/02/2012"] * 20,
    )
    stream = io.BytesIO()
    save_table(table, stream)
    loaded = load_table(io.BytesIO(stream.getvalue()))
    assert spelled(loaded) == spelled(table)
    assert [type(column) for column in loaded] == [type(column) for column in table]


def test_schools_that_share_a_code_across_districts_are_different_cells():
    table = table_of(district=["1", "1", "2", "2"], school=["05", "05", "05", ""])
    assert len(set(table.cells(["district", "school"]))) == 3


@pytest.mark.parametrize("decimals", range(7))
def test_numbers_are_spelled_as_python_spells_them(decimals):
    rng = np.random.default_rng(decimals)
    values = (rng.normal(size=500) * 10.0 ** rng.integers(-3, 8, 500)).round(decimals) + 0.0
    column = NumberColumn(name="x", values=values, decimals=decimals, padded=True)
    assert column.spell().to_pylist() == [f"{value:.{decimals}f}" for value in values]


@pytest.mark.parametrize("levels", [1, 127, 128, 129, 2**15, 2**15 + 1])
def test_saving_in_fewer_bytes_changes_no_value(levels):
    values = np.array([[1, 2**24, np.nan], [1, 2**24 + 1, 0], [0.1, 0, 0], [1e300, 0.5, -np.inf]])
    codes = np.array([0, levels - 1, -1], np.int32)
    numbers = [NumberColumn(name=str(k), values=each) for k, each in enumerate(values)]
    category = CategoryColumn(name="kind", codes=codes, levels=tuple(map(str, range(levels))))
    stream = io.BytesIO()
    save_table(Table([category, *numbers]), stream)
    category, *numbers = load_table(io.BytesIO(stream.getvalue()))
    np.testing.assert_array_equal(category.codes, codes, strict=True)
    np.testing.assert_array_equal([each.values for each in numbers], values, strict=True)
