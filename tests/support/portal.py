"""Using the researchers' portal."""

from jobs.actions import queries, releases
from jobs.models import ApiToken, Query
from synthweb.engine.privacy.preview import PreviewRequest
from synthweb.engine.privacy.queries.requests import Check, Question

from .inline import run_jobs

MODEL = {"kind": "linear", "outcome": "math_score", "columns": ["reading_score"]}


def admit(researcher, release, steward):
    releases.grant_release(actor=steward, release=release, researcher=researcher)
    releases.accept_terms(actor=researcher, release=release, terms=release.project.terms)


def answered(query):
    run_jobs()
    return Query.objects.get(pk=query.pk)


def analyse(actor, release, **changes):
    question = Question(**MODEL | changes)
    return answered(queries.ask_analysis(actor=actor, release=release, question=question))


def ask(actor, analysis, **changes):
    check = Check(**{"kind": "sign", "term": "reading_score"} | changes)
    return queries.ask_check(actor=actor, analysis=analysis, check=check)


def use_portal(release, researcher, steward):
    """One of each thing that its pages show."""
    query = analyse(researcher, release)
    ask(researcher, query)
    request = PreviewRequest(
        method="mst", epsilons=(1, 10), syntheses=1, columns=("grade", "gender")
    )
    preview = answered(queries.ask_preview(actor=steward, release=release, request=request))
    return {"query": query, "preview": preview, "api_token": ApiToken.issue(researcher, "R")[0]}
