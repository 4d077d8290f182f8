"""Where a new configuration starts."""

from synthweb.engine.spec import Spec

from ...models import Dataset


def default_spec(dataset: Dataset) -> Spec:
    profile = dataset.profile
    return Spec(
        id=profile.id,
        groups=profile.groups,
        weight=profile.weight,
        panel=profile.panel,
        # After a filter on a sensitive column, a small group's size is itself confidential.
        merge_small_groups=bool(profile.chosen_by),
    )
