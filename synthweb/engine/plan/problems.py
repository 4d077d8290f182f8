"""Everything that is wrong with a spec, found at once and before anything runs."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from ..errors import Problem
from ..panel.problems import panel_problems
from ..privacy.problems import privacy_problems
from ..profile import Profile
from ..spec import Design, Role, Spec
from ..spec.columns import ColumnSpec, Family, MethodName
from ..table import Table
from .coarsening import coarsen
from .encoding import FEW_NUMBERS
from .roles import resolve_groups, resolve_roles, survey_columns
from .rule_problems import misspelt, rule_columns, rule_problems
from .selection import cell_sizes

MOST_GROUP_LEVELS = 4
MOST_FILES = 200
HIGHEST_DEGREE = 5


def find_problems(spec: Spec, profile: Profile, load_kernel: Callable[[], Table]) -> list[Problem]:
    """The kernel is loaded only if a check needs its rows."""
    from ..evaluate import evidence_problems

    uploaded = cache(load_kernel)

    @cache
    def kernel() -> Table:
        return coarsen(uploaded(), spec.columns)

    roles = resolve_roles(spec, profile)
    if problems := list(privacy_problems(spec, profile, uploaded)):
        return [*_unknown_columns(spec, profile), *problems]
    return [
        *_unknown_columns(spec, profile),
        *_parts(spec, profile, roles),
        *_sizes(spec, profile),
        *panel_problems(spec, profile, roles, kernel),
        *_design(spec, roles),
        *_column_settings(spec, profile, roles),
        *_merges(spec, profile, uploaded, kernel),
        *_selection(spec, profile, kernel),
        *_kept(spec, profile, roles, kernel),
        *_weights(spec, profile, kernel),
        *rule_problems(spec, profile, roles, kernel),
        *evidence_problems(profile, spec),
    ]


def _modelled_names(spec: Spec) -> Iterator[tuple[str, Iterable[str]]]:
    """The settings that may only name columns which the models see."""
    yield "visit_sequence", spec.visit_sequence
    yield "within", spec.within
    yield "selective.keys", spec.selective.keys
    for name, column in spec.columns.items():
        yield f"columns.{name}.predictors", column.predictors or ()
        yield f"columns.{name}.interactions", [n for pair in column.interactions for n in pair]
        yield f"columns.{name}.polynomials", column.polynomials
    for position, rule in enumerate(spec.rules):
        yield f"rules.{position}", rule_columns(rule)


def _unknown_columns(spec: Spec, profile: Profile) -> Iterator[Problem]:
    single = ("id", "weight", "survey_strata", "survey_cluster")
    named = [(setting, [name]) for setting in single if (name := getattr(spec, setting))]
    lists = [("groups", spec.groups), ("columns", spec.columns)]
    lists += [("panel.time", spec.panel.keys[:1]), ("panel.by", spec.panel.by)]
    lists.append(("selective.public_use", spec.selective.public_use))
    alike = {name.strip().casefold(): name for name in profile.names}
    for setting, names in [*named, *lists, *_modelled_names(spec)]:
        for name in names:
            if name not in profile.names:
                meant = alike.get(name.strip().casefold())
                hint = f" Did you mean “{meant}”?" if meant else ""
                yield Problem(f"The file has no column “{name}” ({setting}).{hint}", setting)


def _parts(spec: Spec, profile: Profile, roles: dict[str, Role]) -> Iterator[Problem]:
    special = [name for name in (spec.id, *spec.groups, *survey_columns(spec)) if name]
    for name in dict.fromkeys(special):
        role = spec.column(name).role
        harmless = role is None or (role is Role.KEEP and name in spec.groups)
        harmless |= role is Role.SYNTHESISE and name in survey_columns(spec)
        if special.count(name) > 1 or not harmless:
            yield Problem(f"“{name}” has two roles. Choose one.", "groups", name)
    if len(spec.groups) > MOST_GROUP_LEVELS:
        yield Problem(f"Choose at most {MOST_GROUP_LEVELS} levels of groups.", "groups")
    groups = [profile.column(name) for name in spec.groups if name in profile.names]
    for group in groups:
        if group.name == profile.id or (group.distinct == profile.rows > 1):
            text = f"“{group.name}” identifies people, and a group's codes are released. "
            yield Problem(text + "Choose a column such as the school.", "groups", group.name)
    if spec.id in profile.names and not (spec.panel.time or spec.privacy):
        column = profile.column(spec.id)
        if profile.rows - column.missing - column.distinct - column.coded > 0:
            text = (
                f"The id “{spec.id}” repeats, so some people have several rows and the minimum "
                "group size would not protect them. Name the time column (--time) to follow "
                "people over time, or keep one row per person."
            )
            yield Problem(text, "id", spec.id)
    if Role.SYNTHESISE not in roles.values():
        yield Problem("No column is synthesised. Choose at least one.", "columns")
    outside = {name for name in profile.names if roles.get(name, Role.DROP) is Role.DROP}
    for setting, names in _modelled_names(spec):
        for name in outside.intersection(names):
            # Groups always inform the models.
            if not (name in resolve_groups(spec) and setting.endswith("predictors")):
                text = f"“{name}” is dropped, or is the id or a group, so {setting} cannot use it."
                yield Problem(text, setting, name)


def _sizes(spec: Spec, profile: Profile) -> Iterator[Problem]:
    rows = round(profile.rows * spec.subsample)
    if rows < 2 * spec.minimum_size:
        text = (
            f"{rows:,} rows are too few to protect. With a minimum group size of "
            f"{spec.minimum_size}, at least {2 * spec.minimum_size} are needed."
        )
        yield Problem(text, "subsample" if spec.subsample < 1 else "minimum_size")
    if spec.imputations * spec.syntheses > MOST_FILES and not spec.privacy:
        text = f"Imputations times syntheses may be at most {MOST_FILES} files."
        yield Problem(text, "syntheses")


def _design(spec: Spec, roles: dict[str, Role]) -> Iterator[Problem]:
    """The guard: every design that runs has a valid combining rule."""
    kept = [name for name, role in roles.items() if spec.column(name).role is role is Role.KEEP]
    if spec.design is Design.FULL:
        for name in kept:
            text = f"Full synthesis makes new people, so “{name}” cannot be kept."
            yield Problem(text, f"columns.{name}.role", name)
    elif spec.rows:
        yield Problem("Only full synthesis can choose its number of rows.", "rows")
    if spec.changes_keys_only:
        if not spec.selective.keys:
            yield Problem("Choose the keys to replace in risky records.", "selective.keys")
        for name in spec.selective.rates.keys() - set(spec.selective.keys):
            yield Problem(f"“{name}” has a rate but is not a key.", "selective.rates", name)
        for name in set(spec.selective.keys).intersection(kept):
            yield Problem(f"“{name}” is a key, so it cannot be kept.", "selective.keys", name)
    elif spec.file_counts == (1, 1) and kept:
        text = (
            "No combining rule gives valid intervals from one file with kept columns. "
            "Make at least two syntheses."
        )
        yield Problem(text, "syntheses")


def _column_settings(spec: Spec, profile: Profile, roles: dict[str, Role]) -> Iterator[Problem]:
    def is_number(name: str) -> bool:
        return name not in profile.names or profile.column(name).type in ("number", "date")

    for name, column in [*spec.columns.items(), *spec.selective.public_use.items()]:
        setting = f"columns.{name}"
        if column.round_to and not is_number(name):
            yield Problem(f"“{name}” holds no numbers to round.", f"{setting}.round_to", name)
        if name in column.inputs:
            yield Problem(f"“{name}” cannot predict itself.", f"{setting}.predictors", name)
        many = name in profile.names and profile.column(name).distinct > FEW_NUMBERS
        amounts = many and is_number(name) and not profile.column(name).is_code
        methods = (column.method or spec.method, column.imputation_method or spec.imputation_method)
        if column.family and MethodName.PARAMETRIC not in methods:
            yield Problem(
                f"A family for “{name}” needs the parametric method.", f"{setting}.family", name
            )
        elif column.family in (Family.LINEAR, Family.POISSON) and not is_number(name):
            yield Problem(
                f"A {column.family} model needs numbers, and “{name}” has none.",
                f"{setting}.family",
                name,
            )
        elif column.family in (Family.LOGISTIC, Family.MULTINOMIAL) and amounts:
            text = f"A {column.family} model needs categories, and “{name}” holds amounts."
            yield Problem(text, f"{setting}.family", name)
        for other, degree in column.polynomials.items():
            if not is_number(other) or not 2 <= degree <= HIGHEST_DEGREE:
                text = f"Powers of “{other}” need numbers, and a degree of 2 to {HIGHEST_DEGREE}."
                yield Problem(text, f"{setting}.polynomials", name)
    for name in spec.within:
        if name in profile.names and is_number(name) and profile.column(name).distinct > 15:
            yield Problem(f"“{name}” has too many values to form strata. Round it.", "within", name)


def _merges(
    spec: Spec, profile: Profile, uploaded: Callable[[], Table], kernel: Callable[[], Table]
) -> Iterator[Problem]:
    """A misspelt level would be released unmerged."""
    for setting, columns, table in (
        ("columns", spec.columns, uploaded),
        ("selective.public_use", spec.selective.public_use, kernel),
    ):
        for name, column in columns.items():
            texts = [text for levels in column.merge_levels.values() for text in levels]
            if texts and name in profile.names:
                rounding = {name: ColumnSpec(round_to=column.round_to)}
                if misspelt(coarsen(table().select([name]), rounding), name, texts):
                    text = (
                        f"“{name}” lacks a value that is to be merged. Spell it as the file does."
                    )
                    yield Problem(text, f"{setting}.{name}.merge_levels", name)


def _selection(spec: Spec, profile: Profile, kernel: Callable[[], Table]) -> Iterator[Problem]:
    settings = spec.selective
    names = [*resolve_groups(spec), *settings.keys]
    if not (spec.changes_keys_only and settings.keys and set(names) <= set(profile.names)):
        return
    rates = [settings.rates.get(key, settings.rate) for key in settings.keys]
    unrated = not any(rates) and spec.subsample == 1
    if unrated and cell_sizes(kernel(), names).min() >= settings.k:
        text = (
            f"Every record shares its keys with {settings.k} or more, so the real file would be "
            "released unchanged. Add keys, or give a share of the records to change."
        )
        yield Problem(text, "selective.rate")


def _kept(
    spec: Spec, profile: Profile, roles: dict[str, Role], kernel: Callable[[], Table]
) -> Iterator[Problem]:
    kept = [
        column
        for column in profile.columns
        if roles.get(column.name) is Role.KEEP and column.names_column not in spec.groups
    ]
    for column in kept:
        if column.identifier and column.distinct > profile.rows / spec.minimum_size:
            text = f"“{column.name}” identifies people, so it cannot be kept. Drop it."
            yield Problem(text, f"columns.{column.name}.role", column.name)
            return
    if spec.pseudonymous_groups:
        for column in profile.columns:
            if roles.get(column.name) is Role.KEEP and column.names_column in spec.groups:
                text = f"Keeping “{column.name}” would undo the pseudonymous codes. Drop it."
                yield Problem(text, f"columns.{column.name}.role", column.name)
    names = [column.name for column in kept]
    if names and not spec.changes_keys_only:
        rare = (cell_sizes(kernel(), names) < spec.minimum_size).mean()
        if rare > 0.5:
            text = (
                f"The kept columns ({', '.join(names)}) identify people: {rare:.0%} share their "
                f"values with fewer than {spec.minimum_size}. Synthesise or coarsen some of them."
            )
            yield Problem(text, f"columns.{names[-1]}.role", names[-1])


def _weights(spec: Spec, profile: Profile, kernel: Callable[[], Table]) -> Iterator[Problem]:
    if spec.weight in profile.names:
        values = getattr(kernel()[spec.weight], "values", None)
        if values is None or (values < 0).any() or not (values > 0).any():
            text = f"The weight “{spec.weight}” must hold numbers that are not negative."
            yield Problem(text, "weight", spec.weight)
