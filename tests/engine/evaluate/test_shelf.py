import numpy as np
import pytest

from benchmarks.evidence import as_frame, as_table
from synthweb.engine.evaluate.study.coding import Coder
from synthweb.engine.evaluate.study.shelf import PACKED_FROM, Shelf
from tests.support.evidence import pupils


def awkward(seed):
    frame = pupils(seed, PACKED_FROM).astype({"maths": object})
    frame.loc[::7, ["maths", "race", "reading"]] = None
    frame.loc[1::9, "maths"] = "N"
    return frame.assign(sex=frame.sex.where(frame.index > 0, f"only in {seed}"))


@pytest.mark.parametrize(("room", "reads"), [(10**9, 2), (1, 4), (0, 6)])
def test_files_come_back_unchanged_and_are_read_again_only_for_want_of_room(room, reads):
    real, file, read = as_table(awkward(1)), as_table(awkward(2)), []
    coder = Coder(real, real.names[1:], (), ["id"], None)
    fresh = coder.sample(file, slots=np.arange(file.rows))

    def load():
        read.append(1)
        return coder.sample(file, slots=fresh.slots)

    files = Shelf(room).files([load, load])
    first, *_ = (*files, *files, *files)
    assert len(read) == reads
    rows = np.array([7, 0, 1, 10])
    for found, wanted in ((first, fresh), (first.take(rows), fresh.take(rows))):
        assert as_frame(found.table).equals(as_frame(wanted.table))
        assert (found.slots == wanted.slots).all()
        assert all((found.atoms(name) == wanted.atoms(name)).all() for name in coder.variables)
