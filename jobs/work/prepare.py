"""From other datasets' kernels, by a recipe, to a new kernel and its profile."""

from collections.abc import Callable
from typing import Any

from synthweb.engine.pipeline.store import Store
from synthweb.engine.prepare.execute import follow_recipe
from synthweb.engine.prepare.recipe import Recipe
from synthweb.engine.profile import Profile
from synthweb.engine.table import load_table

from .names import KERNEL, PROFILE, RECIPE_REPORT, of_source
from .profile import save_kernel, save_record


def work(
    step: str, store: Store, parameters: dict[str, Any], progress: Callable[[str, float], None]
) -> None:
    recipe = Recipe.model_validate(parameters["recipe"])
    sources, chosen_by = {}, {}
    for position, name in enumerate(recipe.tables):
        with store.read(of_source(position, KERNEL)) as stream:
            sources[name] = load_table(stream)
        with store.read(of_source(position, PROFILE)) as stream:
            chosen_by[name] = Profile.model_validate_json(stream.read()).chosen_by
    kernel, report = follow_recipe(recipe, sources, chosen_by)
    progress("profile", 0.7)
    save_record(store, RECIPE_REPORT, report)
    save_kernel(store, kernel, report.chosen_by)
