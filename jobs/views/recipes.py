"""Building a dataset from others: starting, replaying and editing a recipe."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST, require_safe

from synthweb.engine.prepare.describe import describe
from synthweb.engine.prepare.recipe import MOST_STEPS, MOST_TABLES, Recipe, Step, tables_used

from ..actions.recipes import build_dataset, change_recipe
from ..forms.recipes import NEED_ANOTHER_TABLE, STEP_FORMS
from ..forms.recipes import tables as forms
from ..models import Dataset, Project
from ..states import Refused
from .loading import actor, load_dataset, load_project
from .pages import audit_view, posted, render_dataset, saved_as
from .readings import first_rows

COUNTS = ("rows_in", "rows_out", "unmatched", "duplicate_keys")


def new(request: HttpRequest, pk: UUID) -> HttpResponse:
    project = load_project(request, pk, steward=True)
    form = forms.NewRecipeForm(posted(request), project, request.GET.get("table"))
    if form.is_valid():
        return _build(request, form)
    context = {
        "project": project,
        "form": form,
        "saved": project.datasets.filter(job__kind="prepare")[:20],
    }
    return render(request, "recipes/new.html", context)


def replay(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset, recipe = _load(request, pk, steward=True)
    audit_view(request, dataset.project, dataset)
    return _replay(request, dataset.project, recipe, posted(request))


@require_POST
def replay_file(request: HttpRequest, pk: UUID) -> HttpResponse:
    """First the file is posted, and then the form that carries its recipe."""
    project = load_project(request, pk, steward=True)
    file = request.FILES.get("file")
    text = file.read(forms.LARGEST_RECIPE) if file else request.POST.get("recipe", "")
    return _replay(request, project, forms.parse_recipe(text), None if file else request.POST)


@require_safe
def show(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset, recipe = _load(request, pk)
    report = dataset.built
    tables = dataset.recipe_tables
    spare = forms.usable_tables(dataset.project).exclude(pk__in=[d.pk for d in tables.values()])
    steps = zip_longest(recipe.steps, report.steps if report else ())
    context: dict[str, Any] = {
        "report": report,
        "tables": tables,
        "spare_tables": forms.table_choices(spare.exclude(pk=dataset.pk)),
        "steps": [
            {
                "step": step,
                "words": describe(step),
                "report": done,
                "counts": [getattr(done, count, None) for count in COUNTS],
            }
            for step, done in steps
        ],
        "used": {name for step in recipe.steps for name in tables_used(step)[1:]},
        "kinds": [
            {"kind": kind, "title": form.title, "lede": form.lede}
            for kind, form in STEP_FORMS.items()
            if len(tables) > 1 or kind not in NEED_ANOTHER_TABLE
        ],
    }
    if report:
        context |= first_rows(request, dataset)
    return render_dataset(request, dataset, "recipes/recipe.html", context)


@require_safe
def download(request: HttpRequest, pk: UUID) -> HttpResponse:
    dataset, recipe = _load(request, pk)
    audit_view(request, dataset.project, dataset)
    headers = saved_as(f"{slugify(dataset.name)}-recipe.json")
    return HttpResponse(recipe.model_dump_json(indent=2), "application/json", headers=headers)


def add_step(request: HttpRequest, pk: UUID, kind: str) -> HttpResponse:
    """At the end, or before a step that was refused, which it may put right."""
    dataset, recipe = _load(request, pk, steward=True)
    if kind not in STEP_FORMS:
        raise Http404
    if len(recipe.steps) >= MOST_STEPS:
        raise Refused(f"A recipe can have at most {MOST_STEPS} steps.")
    return _step_page(request, dataset, recipe, kind, None)


def edit_step(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    dataset, recipe = _load(request, pk, steward=True)
    return _step_page(request, dataset, recipe, _step(recipe, number).kind, number - 1)


@require_POST
def remove_step(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    dataset, recipe = _load(request, pk, steward=True)
    _step(recipe, number)
    return _save(request, dataset, recipe, recipe.steps[: number - 1] + recipe.steps[number:])


@require_POST
def raise_step(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    dataset, recipe = _load(request, pk, steward=True)
    steps = list(recipe.steps)
    steps[number - 2 : number] = _step(recipe, number), _step(recipe, number - 1)
    return _save(request, dataset, recipe, steps)


@require_POST
def rebuild(request: HttpRequest, pk: UUID) -> HttpResponse:
    """From the tables as they are now, and with one more if it is posted."""
    dataset, recipe = _load(request, pk, steward=True)
    tables = dataset.recipe_tables
    if wanted := request.POST.get("table"):
        usable = {str(each.pk): each for each in forms.usable_tables(dataset.project)}
        if wanted not in usable or len(tables) >= MOST_TABLES:
            raise Refused(f"Choose a table that is ready. A recipe can have {MOST_TABLES}.")
        tables[forms.table_name(usable[wanted], tables)] = usable[wanted]
    return _save(request, dataset, recipe, recipe.steps, tables)


def _load(request: HttpRequest, pk: UUID, steward: bool = False) -> tuple[Dataset, Recipe]:
    dataset = load_dataset(request, pk, steward=steward)
    if not (recipe := dataset.recipe):
        raise Http404
    return dataset, recipe


def _step(recipe: Recipe, number: int) -> Step:
    if not 1 <= number <= len(recipe.steps):
        raise Http404
    return recipe.steps[number - 1]


def _build(request: HttpRequest, form: forms.NewRecipeForm | forms.ReplayForm) -> HttpResponse:
    (recipe, sources), name = form.chosen(), form.cleaned_data["name"]
    dataset = build_dataset(actor=actor(request), name=name, recipe=recipe, sources=sources)
    return redirect("recipe", dataset.pk)


def _replay(request: HttpRequest, project: Project, recipe: Recipe, data: Any) -> HttpResponse:
    form = forms.ReplayForm(data, project, recipe)
    if form.is_valid():
        return _build(request, form)
    context = {"project": project, "form": form, "steps": [*map(describe, recipe.steps)]}
    return render(request, "recipes/replay.html", context)


def _step_page(
    request: HttpRequest, dataset: Dataset, recipe: Recipe, kind: str, edited: int | None
) -> HttpResponse:
    report = dataset.built
    if not report or (edited is not None and edited >= len(report.steps)):
        raise Refused("The recipe has not got as far as this step yet.")
    position = len(report.steps) - report.refused if edited is None else edited
    step = None if edited is None else recipe.steps[edited]
    form = STEP_FORMS[kind](posted(request), report.tables_before(position, recipe), step)
    if "redraw" in request.POST:
        fields = {"form": form.without_errors()}
        return render_dataset(request, dataset, "recipes/step_fields.html", fields)
    if form.is_valid():
        steps = list(recipe.steps)
        steps[position : position + bool(step)] = [form.step]
        return _save(request, dataset, recipe, steps)
    version = request.POST.get("version", dataset.job_id)
    context = {"form": form, "number": position + 1, "version": version}
    return render_dataset(request, dataset, "recipes/step.html", context)


def _save(
    request: HttpRequest,
    dataset: Dataset,
    recipe: Recipe,
    steps: Sequence[Step],
    tables: dict[str, Dataset] | None = None,
) -> HttpResponse:
    tables = tables or dataset.recipe_tables
    change_recipe(
        actor=actor(request),
        dataset=dataset,
        version=request.POST.get("version", ""),
        recipe=Recipe(tables=tuple(tables), steps=tuple(steps)),
        sources=list(tables.values()),
    )
    return redirect("recipe", dataset.pk)
