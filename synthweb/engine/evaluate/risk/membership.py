"""Whether the files lie nearer to the people they were made from than to others."""

from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ..checks import Check, Reading, not_run, worst
from ..study import Cells, Control, Study
from .copies import too_close
from .excess import EVERYONE, FEWEST, NEEDS_CONTROL, SMALL_GROUPS, TOO_FEW, in_small_groups
from .figures import Membership
from .nearest import Neighbours, blocks_of, comparable, gower_points, surprise

EACH_SIDE = {EVERYONE: 1500, "outliers": 400, SMALL_GROUPS: 600}
OUTLYING = 0.05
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
    rarity = surprise(people, names)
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
    rows = np.unique(np.concatenate([side for both in sides.values() for side in both]))
    blocks = blocks_of(study, people, names, by_group=True)
    points = gower_points(people.take(rows), names)
    wanted = np.bincount(blocks.real[rows], minlength=blocks.count + 1) > 0
    distances = np.full(people.rows, np.inf)
    for file in control.files:
        cells = blocks.of(file)
        if wanted.mean() < 0.5:
            file, cells = file.take(np.flatnonzero(wanted[cells])), cells[wanted[cells]]
        neighbours = Neighbours(gower_points(file, names), cells, blocks.count)
        distances[rows] = np.minimum(distances[rows], neighbours.nearest(points, blocks.real[rows]))

    figures, readings = [], []
    for label, (members, others) in sides.items():
        if min(len(members), len(others)) >= FEWEST:
            score = auc(distances[members], distances[others])
            noise = np.sqrt((len(members) + len(others) + 1) / (12 * len(members) * len(others)))
            figures.append(
                Membership(
                    people=label, members=len(members), held_out=len(others), auc=score, noise=noise
                )
            )
            finding = f"For {label}, the attack's AUC is {score:.3f}, where a coin toss gives 0.5."
            readings.append(Reading(2 * score - 1, 2 * noise, finding))
    if not readings:
        return Result(not_run("membership", TOO_FEW))
    share, noise = _nearer_members(control, names, blocks, random)
    finding = f"{share:.1%} of rows lie nearer to members than to as many people held out."
    readings.append(Reading(2 * share - 1, 2 * noise, finding))
    members, others = (distances[side] for side in sides[EVERYONE])
    closeness = list(too_close(members, others, "members", "those held out"))
    return Result(
        worst("membership", readings) or not_run("membership", TOO_FEW), figures, closeness, share
    )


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
