"""Choosing the tables of a new recipe, or of one that is replayed."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.db.models import QuerySet
from pydantic import ValidationError

from synthweb.engine.prepare.recipe import MOST_TABLES, Recipe

from ...models import Dataset, Project
from ...states import JobState, Refused
from ..widgets import Menu, Ticks

LARGEST_RECIPE = 2**20


def usable_tables(project: Project) -> QuerySet[Dataset]:
    return project.datasets.filter(job__state=JobState.DONE, unsettled=False)


def table_choices(datasets: Iterable[Dataset]) -> list[tuple[str, str]]:
    return [(str(d.pk), f"{d.name} ({d.rows:,} rows, {d.columns:,} columns)") for d in datasets]


def table_name(dataset: Dataset, taken: Iterable[str]) -> str:
    """Datasets may share a name, and a recipe's tables may not."""
    taken, name, number = set(taken), dataset.name, 1
    while name in taken:
        number += 1
        name = f"{dataset.name} {number}"
    return name


class _Tables(forms.Form):
    name = forms.CharField(label="Name of the new dataset", max_length=200)

    def __init__(self, data: Any, project: Project, **options: Any) -> None:
        super().__init__(data, **options)
        self.datasets = {str(dataset.pk): dataset for dataset in usable_tables(project)}
        self.choices = table_choices(self.datasets.values())


class NewRecipeForm(_Tables):
    def __init__(self, data: Any, project: Project, first: str | None = None) -> None:
        super().__init__(data, project, initial={"first": first})
        self.fields["first"] = forms.ChoiceField(
            label="Start from",
            choices=self.choices,
            widget=Menu,
            help_text="The table whose rows are the people, such as this year's test scores.",
        )
        if len(self.choices) > 1:
            self.fields["others"] = forms.MultipleChoiceField(
                label="Other tables to stack or join",
                choices=[(key, dataset.name) for key, dataset in self.datasets.items()],
                required=False,
                widget=Ticks,
                help_text="You can add more later.",
            )

    def clean_others(self) -> list[str]:
        if len(self.cleaned_data["others"]) >= MOST_TABLES:
            raise forms.ValidationError(f"A recipe can have at most {MOST_TABLES} tables.")
        return self.cleaned_data["others"]

    def chosen(self) -> tuple[Recipe, list[Dataset]]:
        keys = dict.fromkeys([self.cleaned_data["first"], *self.cleaned_data.get("others", ())])
        tables: dict[str, Dataset] = {}
        for key in keys:
            tables[table_name(self.datasets[key], tables)] = self.datasets[key]
        return Recipe(tables=tuple(tables)), list(tables.values())


class ReplayForm(_Tables):
    """Carries the recipe itself, which may have come from a file."""

    recipe = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, data: Any, project: Project, recipe: Recipe) -> None:
        super().__init__(data, project, initial={"recipe": recipe.model_dump_json()})
        self.recipe_to_follow = recipe
        for position, name in enumerate(recipe.tables):
            self.fields[f"table{position}"] = forms.ChoiceField(
                label=f"In place of “{name}”", choices=[("", "Choose"), *self.choices], widget=Menu
            )

    def chosen(self) -> tuple[Recipe, list[Dataset]]:
        recipe = self.recipe_to_follow
        keys = (self.cleaned_data[f"table{position}"] for position in range(len(recipe.tables)))
        return recipe, [self.datasets[key] for key in keys]


def parse_recipe(text: str | bytes) -> Recipe:
    try:
        return Recipe.model_validate_json(text)
    except ValidationError:
        raise Refused("That is not a recipe. Use a file from “Download the recipe”.") from None
