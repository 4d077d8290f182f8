"""The kinds of job."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """Dotted paths, so that each process imports only its own half.

    `work(step, store, parameters, progress)` runs one step in the engine process. It reports
    with `progress(activity, share_done)` and raises InputError for what a steward can put right.
    `finish(job)` runs in the transaction that marks the job done.
    """

    work: str
    finish: str


KINDS = {
    "profile": Kind("jobs.work.profile.work", "jobs.actions.datasets.finish_kernel"),
    "prepare": Kind("jobs.work.prepare.work", "jobs.actions.datasets.finish_kernel"),
    "query": Kind("jobs.work.queries.work", "jobs.actions.queries.finish_query"),
    "refit": Kind("jobs.work.refit.work", "jobs.actions.analyses.finish_refit"),
    "synthesise": Kind("jobs.work.synthesise.work", "jobs.actions.runs.finish_run"),
}
