"""Judge an attack by how much better it does on members than on people who were held out."""

import numpy as np

from ..checks import Check, Reading, not_run, nothing_to_attack, worst
from ..study import Control, Sample, Study
from .figures import Attack

FEWEST = 5
NEEDS_CONTROL = "It needs records that were held out of the synthesis, and there are none."
TOO_FEW = "Too few records were held out to judge it."
EVERYONE = "everyone"
SMALL_GROUPS = "people in small groups"
WITH_EARLIER = ", counting earlier releases"


def compare(
    check: str, target: str, people: str, members: np.ndarray, held_out: np.ndarray
) -> Attack:
    """`members` and `held_out` hold each person's success, from 0 to 1."""
    both = np.concatenate([members, held_out]).astype(float)
    ours, theirs = (float(side.mean()) if len(side) else 0 for side in (members, held_out))
    room = max(1 - theirs, 0.1)
    # A rate of nought or one is not certain, so each side gets the variance of one miss more.
    variance = sum(
        (max(both.var(), side.var() if len(side) else 0) + 1 / (len(side) + 1)) / max(len(side), 1)
        for side in (members, held_out)
    )
    return Attack(
        check=check,
        target=target,
        people=people,
        members=len(members),
        held_out=len(held_out),
        member_rate=ours,
        held_out_rate=theirs,
        excess=(ours - theirs) / room,
        noise=np.sqrt(variance) / room,
    )


def compare_among(
    check: str, target: str, success: np.ndarray, control: Control, sets: dict[str, np.ndarray]
) -> list[Attack]:
    sides = {label: control.split(success, rows) for label, rows in sets.items()}
    return [
        compare(check, target, label, members, others)
        for label, (members, others) in sides.items()
        if min(len(members), len(others)) >= FEWEST
    ]


def reading_of(attack: Attack, columns: tuple[str, ...] = ()) -> Reading:
    assert attack.excess is not None and attack.noise is not None
    target = f" on “{attack.target}”" if attack.target else ""
    among = "" if attack.people == EVERYONE else f", among {attack.people}"
    finding = (
        f"The attack{target} succeeds for {attack.member_rate:.1%} of members and "
        f"{attack.held_out_rate:.1%} of those held out{among}."
    )
    return Reading(attack.excess, attack.noise, finding, (attack.target,) if target else columns)


def judge_attacks(
    study: Study, check: str, attacks: list[Attack], columns: tuple[str, ...] = ()
) -> Check:
    if study.control is None:
        return not_run(check, NEEDS_CONTROL)
    if study.control.held_out.sum() < FEWEST:
        return not_run(check, TOO_FEW)
    readings = [reading_of(attack, columns) for attack in attacks if attack.check == check]
    return worst(check, readings) or nothing_to_attack(check, "Too few people are open to it.")


def in_small_groups(study: Study, people: Sample) -> np.ndarray:
    if not study.known_groups:
        return np.zeros(people.rows, bool)
    cells = study.cells(study.groups, people)
    return cells.people[cells.real] < study.evidence.policy.small_group
