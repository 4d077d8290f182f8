"""The sidebar's links, the tabs of a dataset and a run, and the stepper."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from .models import Dataset, Run


@dataclass(frozen=True)
class Link:
    """`when` is given the project, dataset or run. `also` are other views that it stands for."""

    label: str
    view: str
    when: Callable[[Any], object] = lambda subject: True
    also: tuple[str, ...] = ()


def _finished(run: Run) -> bool:
    return run.is_finished


def _over_time(run: Run) -> bool:
    return run.is_finished and bool(run.spec.panel.time)


def _researcher(user: Any) -> bool:
    return user.memberships.filter(role="researcher").exists()


def _ready(dataset: Dataset) -> bool:
    return dataset.is_ready


# For a project's stewards and reviewers.
PROJECT_LINKS = [
    Link("Datasets", "datasets", also=("upload",)),
    Link("Runs", "runs"),
    Link("Releases", "releases"),
    Link("Privacy ledger", "ledgers", also=("ledger",)),
]
# For a project's stewards and reviewers, and for administrators.
PROJECT_ADMIN_LINKS = [
    Link("People", "project_people"),
    Link("Audit log", "project_audit"),
    Link("Destroyed datasets", "project_certificates", also=("certificate",)),
    Link("Settings", "project_settings"),
]
# These and the next take no argument, and `when` is given the user.
ADMIN_LINKS = [
    Link("Accounts", "people"),
    Link("Whole audit log", "audit"),
]
RESEARCHER_LINKS = [
    Link("Your releases", "portal", _researcher, also=("tokens",)),
]
ACCOUNT_LINKS = [
    Link("Your account", "account"),
]

DATASET_TABS = [
    Link("Profile", "dataset", _ready),
    Link("How it was read", "dataset_reading", lambda dataset: not dataset.recipe),
    Link("Recipe", "recipe", lambda dataset: dataset.recipe),
    Link("Preflight", "dataset_preflight", _ready, also=("preflight",)),
    Link("Configurations and runs", "dataset_runs", _ready),
    Link("Compare runs", "compare", _ready),
    Link("Retention", "dataset_retention"),
]
RUN_TABS = [
    Link("Overview", "run"),
    Link("Utility", "utility", _finished),
    Link("Risk", "risk", _finished),
    Link("Over time", "over_time", _over_time),
    Link("Synthesisers", "synthesisers", _over_time),
    Link("Imputation", "run_imputation", lambda run: run.is_finished and not run.spec.privacy),
    Link("Analyses", "analyses", _finished),
    Link("Alternatives", "alternatives", _finished),
    Link("Remedies", "remedies", _finished),
    Link("How it was made", "run_method", _finished),
    Link("Decision", "review", _finished),
]

STEPS = ("Upload", "Configure", "Run", "Review", "Release")


def resolve(links: Iterable[Link], request: HttpRequest, subject: Any, *args: Any) -> list[dict]:
    view = request.resolver_match.url_name if request.resolver_match else ""
    return [
        {
            "label": link.label,
            "view": link.view,
            "url": reverse(link.view, args=args),
            "current": view in (link.view, *link.also),
        }
        for link in links
        if link.when(subject)
    ]


def steps(current: str, dataset: Dataset | None, run: Run | None, may_edit: bool) -> list[dict]:
    """Each step links to its page once that page exists."""
    urls = dict.fromkeys(STEPS, "")
    if dataset:
        urls["Upload"] = dataset.get_absolute_url()
        if may_edit and dataset.is_ready:
            urls["Configure"] = reverse("configure", args=[dataset.pk])
    if run:
        if may_edit:
            urls["Configure"] = reverse("configuration", args=[run.configuration_id])
        urls["Run"] = run.get_absolute_url()
        if run.is_finished:
            urls["Review"] = reverse("review", args=[run.pk])
        if run.release:
            urls["Release"] = run.release.get_absolute_url()
    return [
        {"label": label, "url": url, "current": label == current, "done": n < STEPS.index(current)}
        for n, (label, url) in enumerate(urls.items())
    ]
