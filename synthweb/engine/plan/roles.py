"""Which column plays which part: what the spec says, else what the profile proposes."""

from ..profile import Profile
from ..spec import Design, Role, Spec


def resolve_id(spec: Spec, profile: Profile) -> str | None:
    """The column that holds fresh ids. A proposed one yields to any other part it was given."""
    if spec.id or spec.privacy or not profile.id:
        return spec.id
    taken = (*spec.groups, *survey_columns(spec))
    return None if profile.id in taken or spec.column(profile.id).role else profile.id


def survey_columns(spec: Spec) -> tuple[str, ...]:
    return tuple(name for name in (spec.weight, spec.survey_strata, spec.survey_cluster) if name)


def hides_groups(spec: Spec) -> bool:
    return spec.pseudonymous_groups or spec.design is Design.FULL


def resolve_roles(spec: Spec, profile: Profile) -> dict[str, Role]:
    """The role of every column but the id and the groups."""
    apart = {resolve_id(spec, profile), *resolve_groups(spec)}
    roles = {}
    for column in profile.columns:
        if column.name in apart:
            continue
        chosen = spec.column(column.name).role
        if chosen and not (spec.privacy and column.name in spec.groups):
            roles[column.name] = chosen
        elif spec.privacy:
            # Nothing that was learned from the rows may decide what a private file holds.
            listed = column.name in spec.privacy.domain
            roles[column.name] = Role.SYNTHESISE if listed else Role.DROP
        elif column.name in (*survey_columns(spec), *spec.panel.keys):
            roles[column.name] = Role.SYNTHESISE
        elif column.names_column in spec.groups:
            roles[column.name] = Role.DROP if hides_groups(spec) else Role.KEEP
        elif column.proposed is Role.DROP or column.identifier:
            roles[column.name] = Role.DROP
        else:
            # The profile proposes keeping only the names of groups, and these are not groups.
            roles[column.name] = Role.SYNTHESISE
    return roles


def resolve_groups(spec: Spec) -> tuple[str, ...]:
    """Without other groups, a survey's strata and clusters act as groups, which keeps its design
    effects. To a private method, groups are columns like any other."""
    if spec.privacy:
        return ()
    return spec.groups or tuple(name for name in (spec.survey_strata, spec.survey_cluster) if name)
