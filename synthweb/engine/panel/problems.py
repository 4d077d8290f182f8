"""What keeps a file from being synthesised as a panel."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ..errors import InputError, Problem
from ..profile import Profile
from ..spec import Design, Role, Spec
from ..spec.panel import MOST_OCCASIONS, Panel
from ..table import BLANK, Table
from .layout import Layout, cells_of, sizes_of

MOST_LEFT_OUT = 0.1
NEEDS_ID = "A time column needs the column that identifies each person."


def panel_problems(
    spec: Spec, profile: Profile, roles: dict[str, Role], kernel: Callable[[], Table]
) -> list[Problem]:
    if not spec.panel.time:
        if spec.panel == Panel():
            return []
        return [Problem("Longitudinal settings need a time column.", "panel.time")]
    if problems := list(_settings(spec, roles)):
        return problems
    assert spec.id
    if not {spec.id, *spec.panel.keys} <= set(profile.names):
        return []
    try:
        return list(_rows(spec, Layout.of(kernel(), spec.id, spec.panel)))
    except InputError as error:
        return list(error.problems)


def comparison_problems(real: Table, files: Sequence[Table], spec: Spec) -> list[Problem]:
    """What keeps another tool's files from being evaluated as panels."""
    if not spec.panel.time:
        return []
    if not spec.id:
        return [Problem(NEEDS_ID, "id")]
    names = (spec.id, *spec.panel.keys)
    lacking = [name for name in names if not all(name in table for table in (real, *files))]
    if lacking:
        return [Problem(f"Every file of a panel needs the column “{name}”.") for name in lacking]
    return list(_rows(spec, Layout.of(real, spec.id, spec.panel)))


def thinly_held(layout: Layout, minimum: int) -> np.ndarray:
    """Rows that no synthesis could hide: those of an occasion with too few people, and those of
    people with a rare set of occasions if there are too few of them to mix."""
    thin = sizes_of(layout.occasion) < minimum
    rest = np.flatnonzero(~thin)
    if len(rest):
        remaining = layout.take(rest)
        rare = remaining.sharing(remaining.occasion) < minimum
        thin[rest] = rare & (rare[remaining.entries].sum() < minimum)
    return thin


def _settings(spec: Spec, roles: dict[str, Role]) -> Iterator[Problem]:
    keys = spec.panel.keys
    if not spec.id:
        yield Problem(NEEDS_ID, "id")
    for name in dict.fromkeys(keys):
        setting = "panel.time" if name == spec.panel.time else "panel.by"
        if keys.count(name) > 1 or name in (spec.id, spec.weight, *spec.groups):
            yield Problem(f"“{name}” has two roles. Choose one.", setting, name)
        elif spec.column(name).role in (Role.DROP, Role.AUXILIARY):
            yield Problem(
                f"“{name}” tells a person's rows apart, so it is released.", setting, name
            )
    if not any(role is Role.SYNTHESISE and name not in keys for name, role in roles.items()):
        yield Problem("Only the row keys are synthesised. Choose another column too.", "columns")
    if spec.design is not Design.PARTIAL:
        yield Problem("Longitudinal data takes the partial design only.", "design")
    if spec.within:
        yield Problem("Each wave has its own models, so a panel takes no strata.", "within")
    if spec.evidence.delete_matches:
        text = "Deleting matching rows would leave holes in people's paths. Turn it off."
        yield Problem(text, "evidence.delete_matches")


def _rows(spec: Spec, layout: Layout) -> Iterator[Problem]:
    time, minimum = spec.panel.time or "", spec.minimum_size
    blanks = {"id": (spec.id, layout.person), "panel.time": (time, layout.wave)}
    for setting, (name, codes) in blanks.items():
        if count := np.count_nonzero(codes == BLANK):
            text = f"{count:,} row(s) have no value of “{name}”. Fill them in or filter them out."
            yield Problem(text, setting, name or "")
            return
    if repeats := np.count_nonzero(sizes_of(cells_of([layout.person, layout.occasion])) > 1):
        named = ", ".join(f"“{name}”" for name in (spec.id, *spec.panel.keys))
        text = (
            f"{repeats:,} rows share their {named} with another row. Name the column that tells "
            "them apart, such as the subject, as a further row key (--by), or remove duplicates."
        )
        yield Problem(text, "panel.by")
    elif len(layout.entries) == layout.rows:
        text = f"Nobody has more than one row, so there is no need for the time column “{time}”."
        yield Problem(text, "panel.time", time)
    elif round(len(layout.entries) * spec.subsample) < 2 * minimum:
        text = (
            f"There are too few people to protect. With a minimum group size of {minimum}, at "
            f"least {2 * minimum} are needed."
        )
        yield Problem(text, "minimum_size")
    elif (share := (sizes_of(layout.occasion) * spec.subsample < minimum).mean()) > MOST_LEFT_OUT:
        text = (
            f"{share:.0%} of the rows are in waves of fewer than {minimum} people, which would "
            f"identify them. Round “{time}”, or choose a coarser column such as the year."
        )
        yield Problem(text, "panel.time", time)
    elif len(layout.occasions) > MOST_OCCASIONS:
        text = (
            f"Waves and further row keys make {len(layout.occasions):,} occasions, and at most "
            f"{MOST_OCCASIONS} can be followed. Choose a coarser time column."
        )
        yield Problem(text, "panel.time", time)
