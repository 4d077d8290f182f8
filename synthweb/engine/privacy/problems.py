"""What stops a private run: a column without a domain, or a setting that would use real values."""

from collections.abc import Callable, Iterator

from ..errors import Problem
from ..plan.roles import survey_columns
from ..profile import Profile
from ..spec import Design, Role, Spec
from ..spec.privacy import Bounds, Privacy, PrivateMethod
from ..spec.reading import ColumnType
from ..table import Table
from ..wording import listed
from .conform import conform

DOMAIN = "privacy.domain"
# AIM refits its whole model after each table. With more columns it could not even link them all.
MOST_AIM_COLUMNS = 100


def privacy_problems(
    spec: Spec, profile: Profile, kernel: Callable[[], Table]
) -> Iterator[Problem]:
    if spec.privacy:
        problems = list(_domain(spec, spec.privacy, profile))
        yield from problems or _unmatched(spec, spec.privacy, profile, kernel())
        yield from width_problems(spec.privacy.method, len(needing_domain(spec, profile)))
        yield from _unit(spec, spec.privacy, profile)
        yield from _unsupported(spec)


def width_problems(method: PrivateMethod, columns: int) -> Iterator[Problem]:
    if method is PrivateMethod.AIM and columns > MOST_AIM_COLUMNS:
        text = f"AIM takes at most {MOST_AIM_COLUMNS} columns, and there are {columns:,}."
        yield Problem(f"{text} Use MST, or leave some out.", "privacy.method")


def needing_domain(spec: Spec, profile: Profile) -> list[str]:
    """The columns that would be released. What is proposed for dropping needs no mention."""
    asked = {*spec.groups, *survey_columns(spec), *(spec.privacy.domain if spec.privacy else ())}
    return [
        column.name
        for column in profile.columns
        for role in [spec.column(column.name).role]
        if column.name != spec.id and role is not Role.DROP
        if role or column.name in asked or not (column.identifier or column.proposed is Role.DROP)
    ]


def _domain(spec: Spec, privacy: Privacy, profile: Profile) -> Iterator[Problem]:
    names = needing_domain(spec, profile)
    if lacking := [name for name in names if name not in privacy.domain]:
        text = f"The domain says nothing of {listed(lacking)}. Give each its levels or bounds, "
        text += "or drop it."
        if unknown := [name for name in privacy.domain if name not in profile.names]:
            text += f" The domain has {listed(unknown)}, which the file has not."
        yield Problem(text, DOMAIN, lacking[0])
    for name in names:
        column, domain = profile.column(name), privacy.domain.get(name)
        if isinstance(domain, Bounds) and domain.dates != (column.type is ColumnType.DATE):
            kind = "numbers, and its bounds are dates" if domain.dates else "dates"
            advice = "" if domain.dates else ' Write its bounds as dates, such as "2010-01-31".'
            if not domain.dates or column.type is ColumnType.NUMBER:
                yield Problem(f"“{name}” holds {kind}.{advice}", DOMAIN, name)
    weight = privacy.domain.get(spec.weight or "")
    if weight and not (isinstance(weight, Bounds) and weight.low >= 0):
        text = f"The weight “{spec.weight}” needs bounds, with a min that is not negative."
        yield Problem(text, DOMAIN, spec.weight or "")


def _unmatched(spec: Spec, privacy: Privacy, profile: Profile, kernel: Table) -> Iterator[Problem]:
    """A misspelt domain would spend the budget on an empty column."""
    for name in needing_domain(spec, profile):
        if conform(kernel[name], privacy.domain[name]).blank.all() > kernel[name].blank.all():
            text = f"No value of “{name}” is in its domain. Spell its levels as the file does."
            yield Problem(text, DOMAIN, name)


def _unit(spec: Spec, privacy: Privacy, profile: Profile) -> Iterator[Problem]:
    if spec.id:
        return
    if privacy.rows_per_person > 1:
        yield Problem("To allow a person several rows, name the column of their ids (--id).", "id")
    elif profile.id and profile.id not in privacy.domain:
        column = profile.column(profile.id)
        if column.distinct + column.coded < profile.rows - column.missing:
            text = (
                f"“{column.name}” looks like an id, and it repeats. Name it as the id (--id), so "
                "that the guarantee covers a person and not just one of their rows."
            )
            yield Problem(text, "id", column.name)


def _unsupported(spec: Spec) -> Iterator[Problem]:
    reasons = {
        "design": spec.design not in (Design.PARTIAL, Design.FULL)
        and "replace only some records: it would release the others as they are",
        "rows": spec.rows and "be given a number of rows: it uses a noisy count of the real ones",
        "panel.time": spec.panel.time
        and "follow people over time. Leave the time unset, and it is a column like any other",
        "rules": spec.rules and "keep rules between columns. Remove them",
        "subsample": spec.subsample < 1 and "use a subsample. Lower epsilon instead",
        "pseudonymous_groups": spec.pseudonymous_groups
        and "give groups pseudonyms: it releases the codes in the domain. Drop the groups instead",
        "evidence.delete_matches": spec.evidence.delete_matches
        and "delete matches: the gaps would depend on the real rows",
    }
    for setting, reason in reasons.items():
        if reason:
            yield Problem(f"A private method cannot {reason}.", setting)
    for name, column in spec.columns.items():
        if column.role in (Role.KEEP, Role.AUXILIARY) and name not in spec.groups:
            text = f"A private method can only synthesise or drop “{name}”."
            yield Problem(text, f"columns.{name}.role", name)
        if column.round_to or column.merge_levels:
            text = f"A private method follows its domain alone. Coarsen “{name}” with a recipe."
            setting = "round_to" if column.round_to else "merge_levels"
            yield Problem(text, f"columns.{name}.{setting}", name)
