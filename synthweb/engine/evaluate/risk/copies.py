"""Copies and near copies of real records. Real people's likeness to each other is the yardstick.

Kept columns make each row resemble the person whose slot it fills, for no fault of the models.
Then only the control can say what is too close.
"""

from collections.abc import Iterator

import numpy as np

from ..checks import Check, Reading, not_run, nothing_to_attack, worst
from ..study import Sample, Study
from .chance import ChanceMatches, among
from .excess import EVERYONE, NEEDS_CONTROL, compare, reading_of
from .figures import Distances
from .nearest import Neighbours, blocks_of, comparable, fingerprints, gower_points

# Fitting a group's effects makes its members a little likelier than newcomers.
COPY_MARGIN = 0.25
QUANTILES = (0.01, 0.05, 0.2, 0.5)
REAL_ROWS = 6_000
SYNTHETIC_ROWS = 30_000
NOTHING_SYNTHESISED = "No personal column is synthesised."


def views(study: Study) -> dict[str, bool]:
    """A copy may have had its groups changed, and few columns match by chance without them."""
    if not study.known_groups:
        return {"": False}
    return {f"in the same “{study.groups[-1]}”": True, "in any group": False}


def keeps_personal_columns(study: Study) -> bool:
    return len(study.synthesised) < len(study.personal)


def check_copies(study: Study) -> Check:
    names = comparable(study, study.personal)
    if not names:
        return nothing_to_attack("copies", "No column tells one person from another.")
    if not study.synthesised:
        readings = [Reading(1, 0, f"{NOTHING_SYNTHESISED} Every row is a real record.", study.kept)]
    elif not keeps_personal_columns(study):
        readings = list(_beyond_chance(study, names))
    else:
        readings = list(_beyond_control(study, names))
    return worst("copies", readings) or not_run("copies", NEEDS_CONTROL)


def _beyond_chance(study: Study, names: list[str]) -> Iterator[Reading]:
    systems = {v: study.cells(study.known_groups if on else ()) for v, on in views(study).items()}
    source, chances = None, {}
    for position, (real, file) in enumerate(study.with_sources(study.files), 1):
        if real is not source:
            source, hashes = real, fingerprints(real, names)
            chances = {v: ChanceMatches(study, real, hashes, names, c) for v, c in systems.items()}
        hashes = fingerprints(file, names)
        for view, chance in chances.items():
            for kind, found in chance.count(file, hashes).items():
                finding = (
                    f"{found.matches / file.rows:.2%} of file {position}'s rows equal {kind} real "
                    f"record{view and ' '}{view}; "
                    f"chance would give {found.expected / file.rows:.2%}."
                )
                allowance = found.expected * COPY_MARGIN
                figures = np.array([found.matches - found.expected, found.noise, allowance])
                excess, noise, allowance = figures / (file.rows * found.share)
                yield Reading(excess, noise, finding, (), allowance)


def _beyond_control(study: Study, names: list[str]) -> Iterator[Reading]:
    if (control := study.control) is None:
        return
    names = [*study.known_groups, *names]
    hashes = fingerprints(control.people, names)
    order = np.argsort(hashes)
    copied = np.zeros(len(hashes))
    for file in control.files:
        copied[order] += among(np.sort(fingerprints(file, names)), hashes[order])
    copied /= len(control.files)
    attack = compare("copies", "", EVERYONE, *control.split(copied, np.ones(len(copied), bool)))
    reading = reading_of(attack)
    chance = attack.held_out_rate or 0
    finding = (
        f"A file repeats {attack.member_rate:.2%} of members, and {chance:.2%} of those held out."
    )
    allowance = COPY_MARGIN * chance / max(1 - chance, 0.1)
    yield Reading(reading.value, reading.noise, finding, study.kept, allowance)


def measure_closeness(study: Study) -> tuple[list[Distances], list[Reading]]:
    names = comparable(study, study.personal)
    if not names or keeps_personal_columns(study):
        return [], []
    random, real = study.random("closeness"), study.real
    points = gower_points(real, names)
    each = max(2_000, min(REAL_ROWS, SYNTHETIC_ROWS // len(study.files)))
    drawn = [file.take(_some(file, each, random)) for file in study.files]
    figures = []
    readings: list[Reading] = []
    for view, by_group in views(study).items():
        blocks = blocks_of(study, real, names, by_group=by_group)
        neighbours = Neighbours(points, blocks.real, blocks.count)
        rows = _some(real, REAL_ROWS, random)
        ours = neighbours.nearest(points[rows], blocks.real[rows], apart_from=rows)
        files = [neighbours.nearest(gower_points(file, names), blocks.of(file)) for file in drawn]
        if by_group:
            # Someone alone in a group has no real neighbour to serve as a yardstick.
            groups = study.group_cells[study.groups[-1]]
            company = np.append(groups.sizes > 1, False)
            ours = ours[company[groups.real[rows]]]
            files = [d[company[groups.of(file)]] for d, file in zip(files, drawn, strict=True)]
        if not len(ours):
            continue
        for position, theirs in enumerate(files, 1):
            readings += too_close(theirs, ours, f"file {position}'s rows", "real records", view)
        synthetic, own = (_quantiles(d) for d in (np.concatenate(files), ours))
        figures.append(Distances(view=view, quantiles=QUANTILES, synthetic=synthetic, real=own))
    return figures, readings


def too_close(
    distances: np.ndarray, yardstick: np.ndarray, these: str, those: str, view: str = ""
) -> Iterator[Reading]:
    """Compare two sets of nearest distances at a few short radii, allowing twice the neighbours."""
    for radius in {0.0, *_quantiles(yardstick), _quantiles(yardstick)[0] / 2} - {np.inf}:
        if not len(distances):
            return
        share, base = ((side <= radius + 1e-7).mean() for side in (distances, yardstick))
        allowed = 1 - (1 - base) ** 2
        if allowed < 0.9:
            variance = (allowed * (1 - allowed) + 1 / len(distances)) / len(distances)
            variance += 8 * (base + 1 / len(yardstick)) * (1 - base) ** 3 / len(yardstick)
            reach = f"lie within {radius:.3g} of a record" if radius else "have an exact twin"
            finding = (
                f"{share:.1%} of {these} {reach}"
                f"{view and ' '}{view}, against {base:.1%} of {those}."
            )
            room = 1 - allowed
            yield Reading((share - allowed) / room, np.sqrt(variance) / room, finding)


def _quantiles(distances: np.ndarray) -> list[float]:
    if not len(distances):
        return [np.inf] * len(QUANTILES)
    return np.quantile(distances, QUANTILES, method="lower").tolist()


def _some(sample: Sample, most: int, random: np.random.Generator) -> np.ndarray:
    return np.sort(random.choice(sample.rows, min(most, sample.rows), replace=False))
