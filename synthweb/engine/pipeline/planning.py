"""The first step: the plan, and everything that the nests start from."""

import io

import numpy as np

from ..errors import InputError
from ..plan.making import make_plan
from ..plan.plan import Encoded, Plan
from ..plan.problems import find_problems
from ..profile import Profile
from .run import KERNEL, PROFILE, SUMMARY, Run

PLAN = "plan.json"
ENCODED = "encoded"


def plan_run(run: Run) -> None:
    kernel, profile = run.load_table(KERNEL), run.load(PROFILE, Profile)
    if problems := find_problems(run.spec, profile, lambda: kernel):
        raise InputError(problems)
    planned = make_plan(run.spec, profile, kernel, run.random("plan"))
    run.save(PLAN, planned.plan)
    run.save(SUMMARY, planned.summary)
    run.save_table("real", planned.real)
    buffer = io.BytesIO()
    planned.encoded.save(planned.plan, buffer)
    with run.store.write(ENCODED) as stream:
        stream.write(buffer.getbuffer())
    run.save_array("held-out", _held_out(run, planned.encoded))


def load_plan(run: Run) -> tuple[Plan, Encoded]:
    plan = run.load(PLAN, Plan)
    with run.store.read(ENCODED) as stream:
        return plan, Encoded.load(plan, io.BytesIO(stream.read()))


def _held_out(run: Run, encoded: Encoded) -> np.ndarray:
    """Rows are in a random order within groups, so even steps take the same share of each."""
    rows, share = encoded.frame.rows, run.spec.evidence.holdout_share
    steps = np.floor(np.arange(rows + 1) * share + run.random("hold out").random())
    held_out = np.zeros(rows, bool)
    held_out[encoded.order] = np.diff(steps) > 0
    return held_out
