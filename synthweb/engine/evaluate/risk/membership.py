"""Whether the files lie nearer to the people they were made from than to others."""

from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ..checks import Check, Reading, not_run, worst
from ..study import Cells, Control, Study
from .copies import too_close, views
from .excess import EVERYONE, FEWEST, NEEDS_CONTROL, SMALL_GROUPS, TOO_FEW, in_small_groups
from .figures import Membership
from .nearest import Neighbours, Points, Surprise, blocks_of, comparable, gower_points

EACH_SIDE = {EVERYONE: 1500, "outliers": 400, SMALL_GROUPS: 600}
OUTLYING = 0.05
SHORTEST = 1e-4
SYNTHETIC_ROWS = 1500


@dataclass(frozen=True)
class Result:
    """`closeness` holds the readings that belong to the check of that name."""

    check: Check
    figures: list[Membership] = field(default_factory=list)
    closeness: list[Reading] = field(default_factory=list)
    nearer_members: float | None = None


def measure_membership(study: Study) -> Result:
    control, names = study.control, comparable(study, study.personal)
    if control is None or not names:
        return Result(not_run("membership", NEEDS_CONTROL))
    people, held_out, random = control.people, control.held_out, study.random("membership")
    rarity = Surprise(people, names).of(people)
    sets = {
        EVERYONE: np.ones(people.rows, bool),
        "outliers": rarity > np.quantile(rarity, 1 - OUTLYING),
        SMALL_GROUPS: in_small_groups(study, people),
    }
    sides = {
        label: [
            people.one_row_each(random.permutation(np.flatnonzero(rows & side)))[: EACH_SIDE[label]]
            for side in (~held_out, held_out)
        ]
        for label, rows in sets.items()
    }
    sides = {label: both for label, both in sides.items() if min(map(len, both)) >= FEWEST}
    if not sides:
        return Result(not_run("membership", TOO_FEW))
    rows = np.unique(np.concatenate([side for both in sides.values() for side in both]))
    figures, readings = [], []
    closeness: list[Reading] = []
    systems = {v: blocks_of(study, people, names, by_group=on) for v, on in views(study).items()}
    for view, (distances, usual) in _distances(control, names, systems, rows).items():
        # Typical people have near neighbours anyway, so a distance is set against the usual one.
        scores = (distances + SHORTEST) / (usual + SHORTEST)
        for label, (members, others) in sides.items():
            score = auc(scores[members], scores[others])
            noise = np.sqrt((len(members) + len(others) + 1) / (12 * len(members) * len(others)))
            counts = {"members": len(members), "held_out": len(others)}
            figures.append(Membership(people=label, view=view, auc=score, noise=noise, **counts))
            finding = (
                f"For {label}, sought {view or 'in the files'}, the attack tells a member from "
                f"someone held out {100 * score:.0f} times in 100, where a coin gets 50."
            )
            readings.append(Reading(2 * score - 1, 2 * noise, finding))
        members, others = (distances[side] for side in sides[EVERYONE])
        closeness += too_close(members, others, "members", "those held out", view)
    share, noise = _nearer_members(control, names, next(iter(systems.values())), random)
    finding = f"{share:.1%} of rows lie nearer to members than to as many people held out."
    readings.append(Reading(2 * share - 1, 2 * noise, finding))
    check = worst("membership", readings)
    assert check is not None
    return Result(check, figures, closeness, share)


def _distances(
    control: Control, names: list[str], systems: dict[str, Cells], rows: np.ndarray
) -> dict[str, np.ndarray]:
    """From each of `rows` to the nearest row of any file, and to the nearest other real record."""
    points = gower_points(control.people, names)
    targets = points[rows]
    found = {view: np.ones((2, len(points))) for view in systems}

    def search(view: str, side: int, among: Points, cells: np.ndarray) -> None:
        blocks = systems[view]
        neighbours = Neighbours(among, cells, blocks.count)
        nearest = neighbours.nearest(targets, blocks.real[rows], rows if side else None)
        found[view][side, rows] = np.minimum(found[view][side, rows], nearest)

    wanted = {}
    for view, blocks in systems.items():
        search(view, 1, points, blocks.real)
        wanted[view] = np.bincount(blocks.real[rows], minlength=blocks.count + 1) > 0
    for file in control.files:
        cells = {view: blocks.coded(file).codes for view, blocks in systems.items()}
        sought = np.logical_or.reduce([wanted[view].take(cells[view]) for view in systems])
        if sought.mean() < 0.5:
            some = np.flatnonzero(sought)
            file, cells = file.take(some), {view: cells[view][some] for view in systems}
        synthetic = gower_points(file, names)
        for view in systems:
            search(view, 0, synthetic, cells[view])
    return found


def auc(members: np.ndarray, others: np.ndarray) -> float:
    """The chance that a member's distance is the shorter one, with ties split."""
    ordered = np.sort(members)
    shorter = sum(np.searchsorted(ordered, others, side).sum() for side in ("left", "right"))
    return float(shorter / (2 * len(members) * len(others)))


def _nearer_members(
    control: Control, names: list[str], blocks: Cells, random: np.random.Generator
) -> tuple[float, float]:
    """Set synthetic rows against equally many members and held-out people from each block."""
    shuffled = random.permutation(control.people.rows)
    keys = (blocks.real * 2 + control.held_out)[shuffled]
    order = np.argsort(keys, kind="stable")
    rows, keys = shuffled[order], keys[order]
    sizes = np.bincount(keys, minlength=2 * blocks.count)
    rank = np.arange(len(keys)) - (np.cumsum(sizes) - sizes)[keys]
    rows = rows[rank < sizes.reshape(-1, 2).min(axis=1)[keys // 2]]
    members, others = (
        Neighbours(gower_points(control.people.take(side), names), blocks.real[side], blocks.count)
        for side in (rows[~control.held_out[rows]], rows[control.held_out[rows]])
    )
    votes, cells = [], []
    for file in islice(control.files, 3):
        file = file.take(random.permutation(file.rows)[:SYNTHETIC_ROWS])
        points, within = gower_points(file, names), blocks.of(file)
        ours, theirs = members.nearest(points, within), others.nearest(points, within)
        found = np.isfinite(ours)
        votes.append(np.sign(theirs[found] - ours[found]) / 2)
        cells.append(within[found])
    lean, within = np.concatenate(votes), np.concatenate(cells)
    # Rows in one block face the same few people, so the block is the unit of noise.
    return 0.5 + lean.sum() / np.float64(len(lean)), np.sqrt(
        (np.bincount(within, lean) ** 2).sum() + len(lean) / 4
    ) / np.float64(len(lean))
