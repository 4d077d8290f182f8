import numpy as np
import pytest

from synthweb.engine.methods.features import Coding, Features
from synthweb.engine.methods.groups import Groups
from synthweb.engine.plan.variables import OPEN_LEVEL, Frame, Variable

ROWS, COLUMNS = 2_000, 130
VARIABLES = [Variable(name=str(k), levels=(OPEN_LEVEL,)) for k in range(COLUMNS)]


def frame_of(x):
    states = {variable.name: np.zeros(ROWS, np.int32) for variable in VARIABLES}
    return Frame(Groups(np.zeros(ROWS, np.intp)), states, dict(zip(states, x, strict=True)))


@pytest.mark.parametrize("share", [1, 0.7, 0.3])
def test_the_true_predictors_are_chosen_and_not_their_echoes(share):
    rng = np.random.default_rng(3)
    x = rng.normal(size=(COLUMNS, ROWS))
    x[40] = x[10] + 0.4 * x[40]
    y = 2 * x[10] + x[70] + 0.5 * x[120] + rng.normal(size=ROWS)
    rows, frame = np.flatnonzero(rng.random(ROWS) < share), frame_of(x)
    features = Features([Coding(each, frame, 10) for each in VARIABLES], frame.groups, 10)
    for variable in VARIABLES:
        features.update(variable, frame)

    def strongest():
        return features.strongest(np.arange(COLUMNS), rows, y[None, rows], 3, 0).tolist()

    assert strongest() == [10, 70, 120]
    # As imputation does. The echo now says something of its own.
    x[40], x[70] = x[70].copy(), rng.normal(size=ROWS)
    for variable in (VARIABLES[40], VARIABLES[70]):
        features.update(variable, frame_of(x))
    assert strongest() == [10, 40, 120]
