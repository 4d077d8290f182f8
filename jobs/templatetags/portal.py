"""Figures and verdicts on the portal's pages."""

from django import template

from synthweb.engine.privacy.queries.answers import figure

register = template.Library()
register.filter(figure)


@register.filter
def as_status(verdict: str) -> str:
    return {"supported": "pass", "contradicted": "fail"}.get(verdict, "warn")
