"""Running a whole job without a queue."""

import secrets
import sys
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from multiprocessing import get_context

from ..errors import InputError
from ..plan.problems import find_problems
from ..profile import profile_table
from ..spec import Spec
from ..table import Table
from .execute import run_step
from .run import KERNEL, PROFILE, Run
from .steps import Stage, Step, steps_for
from .store import FolderStore, MemoryStore, Store

# A forked worker has the libraries loaded already. Forking is not safe on macOS.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"


def run_locally(
    kernel: Table,
    spec: Spec,
    seed: int | None = None,
    store: Store | None = None,
    workers: int = 1,
    progress: Callable[[Stage, float], None] = lambda stage, done: None,
    skip: Collection[Stage] = (),
) -> Run:
    """`progress` hears the share of the whole job that is done. Several workers need a folder."""
    profile = profile_table(kernel)
    if problems := find_problems(spec, profile, lambda: kernel):
        raise InputError(problems)
    run = Run(spec, secrets.randbits(128) if seed is None else seed, store or MemoryStore())
    run.save_table(KERNEL, kernel)
    run.save(PROFILE, profile)
    steps = [step for step in steps_for(spec) if step.stage not in skip]
    shares = dict.fromkeys(steps, 0.0)

    def report(step: Step, stage: Stage, done: float) -> None:
        shares[step] = done
        progress(stage, sum(s.cost * shares[s] for s in steps) / sum(s.cost for s in steps))

    if workers > 1 and isinstance(run.store, FolderStore):
        _run_in_parallel(run, steps, workers, report)
    else:
        for step in steps:
            run_step(step.name, run, lambda stage, done, step=step: report(step, stage, done))  # type: ignore[misc]
            report(step, step.stage, 1)
    return run


def _run_in_parallel(
    run: Run, steps: list[Step], workers: int, report: Callable[[Step, Stage, float], None]
) -> None:
    waiting = list(steps)
    running: dict[Future[None], Step] = {}
    workers = min(workers, len(steps))
    with ProcessPoolExecutor(workers, get_context(START_METHOD)) as pool:
        while waiting or running:
            unfinished = {step.name for step in (*waiting, *running.values())}
            ready = [step for step in waiting if unfinished.isdisjoint(step.needs)]
            for step in ready[: workers - len(running)]:
                waiting.remove(step)
                running[pool.submit(_run_apart, step.name, run.spec, run.seed, run.store)] = step
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                if isinstance(future.exception(), BrokenExecutor):
                    raise InputError(
                        "A worker was stopped, most likely for lack of memory. "
                        "Try again with fewer workers (--workers)."
                    )
                future.result()
                step = running.pop(future)
                report(step, step.stage, 1)


def _run_apart(name: str, spec: Spec, seed: int, store: Store) -> None:
    run_step(name, Run(spec, seed, store), lambda stage, done: None)
