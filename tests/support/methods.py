"""Running the column methods, through the engine or on bare arrays."""

import numpy as np

from synthweb.engine.methods.contract import NumberTarget, Predictors
from synthweb.engine.methods.groups import Groups
from synthweb.engine.methods.margin import Margin
from synthweb.engine.read import frame_from_table
from tests.support.synthesis import run_of


def imputed(frame, **settings):
    return [frame_from_table(table) for table in run_of(frame, **settings).imputed()]


def ungrouped(x):
    """Predictors from features by rows."""
    x = np.atleast_2d(x).astype(np.float32)
    return Predictors(x, np.zeros((0, 1)), Groups(np.zeros(x.shape[1], np.intp)))


def number_target(values):
    return NumberTarget(
        values=values.astype(float),
        observed=np.ones(len(values), bool),
        people=np.array([len(values)]),
        margin=Margin(values.astype(float), 1, None),
    )
