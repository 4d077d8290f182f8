"""Saving and cloning configurations."""

from django.db import transaction

from synthweb.accounts.models import User
from synthweb.engine.spec import Spec

from .. import permissions, policies
from ..models import Configuration, Dataset
from . import audit

NAME_LENGTH = 120


@transaction.atomic
def save_configuration(
    *,
    actor: User,
    dataset: Dataset,
    name: str,
    spec: Spec,
    configuration: Configuration | None = None,
) -> Configuration:
    """A new configuration, unless one is given to change."""
    permissions.check_steward(actor, dataset.project)
    policies.check_ready(dataset.locked())
    configuration = configuration or Configuration(dataset=dataset)
    configuration.name = name[:NAME_LENGTH]
    configuration.stored_spec = spec.model_dump(mode="json")
    configuration.saved_by = actor
    configuration.save()
    audit.record(actor, "configuration.saved", dataset.project, configuration)
    return configuration


def clone_configuration(*, actor: User, configuration: Configuration) -> Configuration:
    return save_configuration(
        actor=actor,
        dataset=configuration.dataset,
        name=f"Copy of {configuration.name}",
        spec=configuration.spec,
    )
