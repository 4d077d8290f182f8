"""Running the column methods, through the engine or on bare arrays."""

import numpy as np

from synthweb.engine.methods.contract import NumberTarget, Predictors
from synthweb.engine.methods.groups import Groups
from synthweb.engine.methods.margin import Margin
from synthweb.engine.pipeline.local import run_locally
from synthweb.engine.pipeline.steps import Stage
from synthweb.engine.read import frame_from_table, table_from_frame
from synthweb.engine.spec import parse_spec


def run_models(frame, seed=1, **settings):
    """A run without its control, evidence or package."""
    spec = parse_spec({"imputations": 1, "syntheses": 2, "cycles": 2, **settings})
    skipped = (Stage.CONTROL, Stage.EVALUATE, Stage.PACKAGE)
    return run_locally(table_from_frame(frame), spec, seed, skip=skipped)


def synthetic(frame, seed=1, **settings):
    return [frame_from_table(file.table) for file in run_models(frame, seed, **settings).files()]


def imputed(frame, seed=1, **settings):
    return [frame_from_table(table) for table in run_models(frame, seed, **settings).imputed()]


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
