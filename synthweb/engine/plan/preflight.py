"""What a run will lose or change, told from the profile before the run starts. Confidential."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from ..profile import ColumnProfile, Profile
from ..profile.facts import group_sizes
from ..spec import Design, Role, Spec
from ..table import Table
from ..wording import counted
from .coarsening import coarsen
from .roles import hides_groups, resolve_groups, resolve_id, resolve_roles
from .selection import cell_sizes

MANY_LEVELS = 100
MOST_NAMED = 30


@dataclass(frozen=True)
class Caution:
    """`cases` name each column or group concerned. "info" needs nothing done."""

    tone: Literal["warn", "info"]
    title: str
    text: str
    cases: tuple[str, ...] = ()


def preflight(spec: Spec, profile: Profile, load_kernel: Callable[[], Table]) -> list[Caution]:
    """For a spec without problems. The kernel is loaded only if the profile cannot tell."""
    if spec.privacy:
        from ..privacy.cautions import private_cautions

        return list(private_cautions(spec, profile, load_kernel()))
    roles = resolve_roles(spec, profile)
    used = [c for c in profile.columns if roles.get(c.name, Role.DROP) is not Role.DROP]
    modelled = [column for column in used if column.names_column not in spec.groups]
    cautions = [
        *_kept(spec, profile, [c for c in modelled if roles[c.name] is Role.KEEP], load_kernel),
        *_identifiers(spec, profile, roles),
        *_groups(spec, profile, load_kernel),
        *_levels(spec, profile, modelled),
        *_empty(spec, profile, modelled),
    ]
    return sorted(cautions, key=lambda caution: caution.tone != "warn")


def _listing(
    tone: Literal["warn", "info"], title: str, text: str, cases: list[str]
) -> Iterator[Caution]:
    if len(cases) > MOST_NAMED:
        cases[MOST_NAMED - 1 :] = [f"and {len(cases) - MOST_NAMED + 1:,} more"]
    if cases:
        yield Caution(tone, title, text, tuple(cases))


def _below(sizes: Mapping[int, int], minimum: int) -> tuple[int, int]:
    """How many are smaller than the minimum, and how many rows those hold."""
    small = {size: times for size, times in sizes.items() if size < minimum}
    return sum(small.values()), sum(size * times for size, times in small.items())


def _kept(
    spec: Spec, profile: Profile, kept: list[ColumnProfile], load_kernel: Callable[[], Table]
) -> Iterator[Caution]:
    if not kept or spec.changes_keys_only:
        return
    names = [column.name for column in kept]
    kernel = coarsen(load_kernel(), spec.columns)
    rare = int((cell_sizes(kernel, [*resolve_groups(spec), *names]) < spec.minimum_size).sum())
    if rare:
        text = (
            f"In {counted(rare, 'row')} ({rare / profile.rows:.0%}) fewer than {spec.minimum_size} "
            "in a group share the kept values, so there they will be synthesised after all. Keep "
            "fewer columns, or coarsen them, to keep more."
        )
        yield from _listing("warn", "Kept columns would identify people", text, names)


def _identifiers(spec: Spec, profile: Profile, roles: Mapping[str, Role]) -> Iterator[Caution]:
    found = [column for column in profile.columns if column.identifier and column.name in roles]
    yield from _listing(
        "warn",
        "Identifying columns are not dropped",
        f"Any value that {spec.minimum_size} or more rows share can appear in the release.",
        [f"{c.name}: {c.reason}" for c in found if roles[c.name] in (Role.KEEP, Role.SYNTHESISE)],
    )
    yield from _listing(
        "info",
        "Identifying columns are dropped",
        "Nothing of them reaches the release.",
        [f"{c.name}: {c.reason}" for c in found if roles[c.name] is Role.DROP],
    )
    name = resolve_id(spec, profile)
    if name and not spec.panel.time:
        column = profile.column(name)
        if column.distinct < profile.rows - column.missing:
            text = (
                f"“{name}” repeats, but each row will count as a person. Mark the column that "
                "holds the year or wave, or first reshape the table to one row a person."
            )
            yield Caution("warn", "People have several rows", text)


def _groups(spec: Spec, profile: Profile, load_kernel: Callable[[], Table]) -> Iterator[Caution]:
    groups = resolve_groups(spec)
    if not groups:
        if profile.groups:
            text = (
                "Differences between them will be mostly lost. Mark them as groups to keep those."
            )
            yield from _listing("warn", "Groups are not marked", text, list(profile.groups))
        return
    sizes = profile.group_sizes
    if groups != profile.groups:
        sizes = group_sizes(load_kernel(), groups)
    small, rows = _below(sizes, spec.minimum_size)
    if profile.chosen_by and not (spec.merge_small_groups or spec.design is Design.FULL):
        text = (
            "The rows were selected on these, so a group's size tells how many of its people have "
            "that trait. Merge the small groups, whose sizes would otherwise be released."
        )
        yield from _listing("warn", "Group sizes are confidential", text, list(profile.chosen_by))
    if small:
        fate = "Their people are drawn without their own data, so results for them mean little."
        if spec.merge_small_groups:
            fate = "They will be merged with others nearby."
        elif not hides_groups(spec):
            fate += " Their codes and sizes are released."
        text = (
            f"{small:,} of the {sum(sizes.values()):,} in “{groups[-1]}” "
            f"{'has' if small == 1 else 'have'} fewer than {spec.minimum_size} rows, "
            f"{rows:,} in all ({rows / profile.rows:.1%}). {fate}"
        )
        yield Caution("warn" if rows > 0.05 * profile.rows else "info", "Tiny groups", text)


def _levels(spec: Spec, profile: Profile, columns: list[ColumnProfile]) -> Iterator[Caution]:
    rare, most = [], 0
    for column in columns:
        levels, rows = _below(column.level_sizes, spec.minimum_size)
        if levels and not spec.column(column.name).merge_levels:
            named = [bar.label for bar in column.distribution if bar.count < spec.minimum_size]
            which = f" ({', '.join(named)})" if len(named) == levels <= 5 else ""
            rare.append(f"{column.name}: {counted(levels, 'level')}{which}, {counted(rows, 'row')}")
            most = max(most, rows)
    text = (
        f"A level that fewer than {spec.minimum_size} rows hold is pooled with others, and will "
        "not appear in the release. To choose how, merge or recode the levels yourself."
    )
    yield from _listing("warn" if most > 0.01 * profile.rows else "info", "Rare levels", text, rare)
    yield from _listing(
        "warn",
        "Categories with very many levels",
        "They slow the run, and their relationships are kept less well. If one is a place or an "
        "institution, mark it as a group or drop it.",
        [
            f"{column.name}: {column.distinct:,} levels"
            for column in columns
            if (column.level_sizes or column.is_code) and column.distinct > MANY_LEVELS
        ],
    )


def _empty(spec: Spec, profile: Profile, columns: list[ColumnProfile]) -> Iterator[Caution]:
    held = {column.name: profile.rows - column.missing for column in columns}
    yield from _listing(
        "warn",
        "Empty columns",
        f"With fewer than {spec.minimum_size} values, they will be empty in the release.",
        [name for name, count in held.items() if count < spec.minimum_size],
    )
    yield from _listing(
        "info",
        "Mostly empty columns",
        "Their few values support less exact models than the other columns'.",
        [
            f"{name}: {1 - count / profile.rows:.0%} empty"
            for name, count in held.items()
            if spec.minimum_size <= count < profile.rows / 2
        ],
    )
    yield from _listing(
        "info",
        "Columns with one value",
        "The release shows that value, so it tells something about everyone in the file.",
        [c.name for c in columns if c.distinct == 1 and not c.missing],
    )
