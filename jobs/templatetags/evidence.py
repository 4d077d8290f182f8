"""Tags for the panels that other pages include."""

from django import template

from synthweb.engine.evaluate.catalogue import Definition
from synthweb.engine.evaluate.report import OVERVIEW, Grade, Overview

from ..dashboards.advice import advise
from ..dashboards.view import count
from ..models import Run

register = template.Library()
register.simple_tag(advise)
register.filter(count)


@register.simple_tag
def grades(run: Run) -> tuple[Grade, ...]:
    return run.blobs.load(OVERVIEW, Overview).fitness


@register.filter
def shown_as(value: float | None, definition: Definition) -> str:
    return definition.show(value)
