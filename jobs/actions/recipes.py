"""Datasets that are built from others by a recipe."""

from collections.abc import Sequence

from django.db import transaction

from synthweb.accounts.models import User
from synthweb.engine.prepare.recipe import Recipe

from .. import permissions, policies
from ..models import Dataset
from ..states import Refused
from ..storage import StoredFile
from ..work.names import KERNEL, PROFILE, of_source
from . import audit
from .datasets import replace_job
from .retention import with_derived


@transaction.atomic
def build_dataset(*, actor: User, name: str, recipe: Recipe, sources: Sequence[Dataset]) -> Dataset:
    """`sources` stand behind the recipe's tables. The first one's people are the new dataset's."""
    project, population = sources[0].project, sources[0].population
    permissions.check_steward(actor, project)
    dataset = Dataset.objects.create(
        project=project.locked(), population=population, name=name, created_by=actor
    )
    _follow(actor, dataset, recipe, sources)
    audit.record(actor, "dataset.built", project, dataset, sources=[s.pk for s in sources])
    return dataset


@transaction.atomic
def change_recipe(
    *, actor: User, dataset: Dataset, version: str, recipe: Recipe, sources: Sequence[Dataset]
) -> None:
    """`version` is the one that the steward saw. Earlier runs keep the kernel that they had."""
    permissions.check_steward(actor, dataset.project)
    dataset.project.locked()
    dataset = dataset.locked()
    policies.check_unchanged(dataset, version)
    if set(sources) & set(with_derived(dataset)):
        raise Refused("That table was itself built from this one.")
    _follow(actor, dataset, recipe, sources)
    audit.record(actor, "dataset.recipe_changed", dataset.project, dataset, steps=len(recipe.steps))


def _follow(actor: User, dataset: Dataset, recipe: Recipe, sources: Sequence[Dataset]) -> None:
    inputs: dict[str, StoredFile] = {}
    for position, source in enumerate(each.locked() for each in sources):
        if source.project_id != dataset.project_id:
            raise Refused("A recipe's tables must all be in its own project.")
        if not source.is_ready:
            raise Refused(f"“{source}” is not ready. Open it to see why.")
        files = source.blobs.files()
        inputs |= {of_source(position, name): files[name] for name in (KERNEL, PROFILE)}
    dataset.sources.add(*sources)
    parameters = {
        "recipe": recipe.model_dump(mode="json"),
        "sources": [str(source.pk) for source in sources],
    }
    replace_job(actor, dataset, "prepare", ["prepare"], parameters, inputs)
