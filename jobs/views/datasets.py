"""A dataset's profile, and each column's."""

import re
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from synthweb.engine.profile import Bar, ColumnProfile, Profile
from synthweb.engine.spec import Role

from .. import permissions, policies
from ..actions.datasets import correct_reading
from ..forms.readings import ColumnReadingForm, in_form_words
from ..models import Dataset, ProjectRole
from .loading import actor, load_dataset
from .pages import paginate, posted, render_dataset

COLUMNS_A_PAGE = 50
SKETCH_WIDTH, SKETCH_HEIGHT = 144, 28


def profile(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset = load_dataset(request, pk)
    if not dataset.is_ready:
        if dataset.recipe:
            return redirect("recipe", pk)
        if dataset.job and dataset.job.is_active:
            return render_dataset(request, dataset, "datasets/profile.html", audit=False)
        return redirect("dataset_reading", pk)
    about, wanted = dataset.profile, request.GET.get("q", "").strip()
    numbered = [
        (position, column)
        for position, column in enumerate(about.columns, 1)
        if wanted.casefold() in f"{column.name} {column.label}".casefold()
    ]
    page = paginate(request, numbered, COLUMNS_A_PAGE)
    person = about.column(about.id) if about.id else None
    context = {
        "profile": about,
        "page": page,
        "wanted": wanted,
        "searchable": len(about.columns) > COLUMNS_A_PAGE,
        "rows": [_row(about, column) | {"position": position} for position, column in page],
        "empty_cells": sum(column.missing for column in about.columns),
        "groups": sum(about.group_sizes.values()),
        "dropped": [c.name for c in about.columns if c.identifier and c.name != about.id],
        "repeats": person and person.distinct < about.rows - person.missing,
        "notes": notes_on(dataset, ""),
    }
    return render_dataset(request, dataset, "datasets/profile.html", context)


def column(request: HttpRequest, pk: UUID, position: int) -> HttpResponse:
    dataset = load_dataset(request, pk, steward=request.method == "POST")
    if not dataset.rows or not 1 <= position <= len(dataset.profile.columns):
        raise Http404
    about, reading = dataset.profile.columns[position - 1], dataset.reading
    form = ColumnReadingForm(posted(request), reading.column(about.name), about)
    if form.is_valid():
        policies.check_unchanged(dataset, request.POST.get("version", ""))
        reading = reading.with_column(about.name, form.corrected())
        correct_reading(actor=actor(request), dataset=dataset, reading=reading)
        return redirect(dataset)
    steward = permissions.role_of(actor(request), dataset.project) == ProjectRole.STEWARD
    shown = dataset.preview and (steward or not about.identifier)
    context = _row(dataset.profile, about) | {
        "form": form if steward and not dataset.recipe else None,
        "notes": notes_on(dataset, about.name),
        "first_values": dataset.preview.columns[about.name] if dataset.preview and shown else (),
        "tallest": max((bar.count for bar in about.distribution), default=0),
    }
    return render_dataset(request, dataset, "datasets/column.html", context)


def notes_on(dataset: Dataset, name: str) -> list[str]:
    """What the reader decided about a column, or about the whole file if `name` is empty."""
    notes = dataset.account.notes if dataset.account else ()
    return [in_form_words(note.text) for note in notes if note.column == name]


def _row(profile: Profile, column: ColumnProfile) -> dict[str, Any]:
    return {
        "column": column,
        "name_parts": re.split(r"(?<=_)", column.name) if len(column.name) > 20 else [column.name],
        "role": (role := _role(profile, column)),
        "tone": {"Drop": "warn", "Synthesise": "neutral"}.get(role, "info"),
        "percent_empty": 100 * column.missing / profile.rows,
        "sketch": _sketch(column),
        "commonest": max(_own_bars(column), key=lambda bar: bar.count, default=None),
    }


def _role(profile: Profile, column: ColumnProfile) -> str:
    if column.name == profile.id:
        return "Identifier"
    if column.name in profile.groups:
        return "Group"
    if column.names_column in profile.groups:
        return "Keep"
    if column.name == profile.weight:
        return "Survey weight"
    return "Drop" if column.proposed is Role.DROP else "Synthesise"


def _own_bars(column: ColumnProfile) -> tuple[Bar, ...]:
    """Without the bar that a category's rarer levels share."""
    shared = column.level_sizes and column.distinct > len(column.distribution)
    return column.distribution[:-1] if shared else column.distribution


def _sketch(column: ColumnProfile) -> str:
    """The distribution as an SVG path of bars."""
    counts = [bar.count for bar in _own_bars(column)]
    step, tallest = min(SKETCH_WIDTH / max(len(counts), 1), 24), max(counts, default=0)
    return "".join(
        f"M{n * step:.0f} {SKETCH_HEIGHT}v-{max(1, SKETCH_HEIGHT * count / tallest):.0f}"
        f"h{step - 1.5:.1f}V{SKETCH_HEIGHT}z"
        for n, count in enumerate(counts)
        if count
    )
