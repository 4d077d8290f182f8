import numpy as np
import pandas as pd
import pytest

from benchmarks.evidence import as_table
from synthweb.engine.evaluate.study import Cells, cells
from synthweb.engine.evaluate.study.coding import Coder
from synthweb.engine.evaluate.study.crossing import Coded, cross
from tests.support.evidence import pupils


@pytest.mark.parametrize("weighted", [False, True])
def test_tables_counted_together_are_those_that_pandas_counts_apart(weighted):
    rng = np.random.default_rng(1)
    first, *others = (Coded(rng.integers(size, size=5000), size) for size in (4, 2, 3, 5, 40, 2))
    weights = rng.random(5000) if weighted else None
    for other, table in zip(others, cross(first, others, weights), strict=True):
        values = np.ones(5000) if weights is None else weights
        assert np.allclose(table, pd.crosstab(first.codes, other.codes, values, aggfunc="sum"))


@pytest.mark.parametrize("largest", [0, 40, cells.LARGEST_LOOKUP])
def test_a_row_falls_in_the_cell_of_the_real_rows_that_it_equals(monkeypatch, largest):
    monkeypatch.setattr(cells, "LARGEST_LOOKUP", largest)
    names, real, file = ["race", "school", "sex"], pupils(1, 150), pupils(2, 150)
    coder = Coder(as_table(real), names, names, (), None)
    found = Cells(coder.sample(as_table(real)), names)
    known = real[names].assign(cell=found.real).drop_duplicates()
    wanted = file.merge(known, how="left", on=names).cell.fillna(found.count)
    assert (wanted == found.count).any()
    assert (found.of(coder.sample(as_table(file))) == wanted).all()
