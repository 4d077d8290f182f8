"""The first step: the plan, and everything that the nests start from."""

import io

import numpy as np

from ..errors import InputError
from ..plan.making import Planned, make_plan
from ..plan.plan import Encoded, Plan
from ..plan.problems import find_problems
from ..profile import Profile
from ..table import Table
from .run import KERNEL, PROFILE, SUMMARY, Run

PLAN = "plan.json"
ENCODED = "encoded"


def checked_inputs(run: Run) -> tuple[Table, Profile]:
    kernel, profile = run.load_table(KERNEL), run.load(PROFILE, Profile)
    if problems := find_problems(run.spec, profile, lambda: kernel):
        raise InputError(problems)
    return kernel, profile


def plan_run(run: Run) -> None:
    kernel, profile = checked_inputs(run)
    planned = make_plan(run.spec, profile, kernel, run.random("plan"))
    save_plan(run, planned, hold_out(run, planned.encoded.frame.rows))


def save_plan(run: Run, planned: Planned, held_out: np.ndarray) -> None:
    """`held_out` marks rows of the encoded frame."""
    run.save(PLAN, planned.plan)
    run.save(SUMMARY, planned.summary)
    run.save_table("real", planned.real)
    buffer = io.BytesIO()
    planned.encoded.save(planned.plan, buffer)
    with run.store.write(ENCODED) as stream:
        stream.write(buffer.getbuffer())
    run.save_array("held-out", held_out[np.argsort(planned.encoded.order)])


def load_plan(run: Run) -> tuple[Plan, Encoded]:
    plan = run.load(PLAN, Plan)
    with run.store.read(ENCODED) as stream:
        return plan, Encoded.load(plan, io.BytesIO(stream.read()))


def hold_out(run: Run, people: int) -> np.ndarray:
    """People are in a random order within groups, so even steps take the same share of each."""
    share = run.spec.evidence.holdout_share
    return np.diff(np.floor(np.arange(people + 1) * share + run.random("hold out").random())) > 0
