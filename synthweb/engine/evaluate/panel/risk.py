"""What a panel can give away that a single wave cannot: a person's own mean, and their path."""

from itertools import islice

import numpy as np

from ...panel.layout import cells_of
from ..checks import Check, Reading, not_run, nothing_to_attack, worst
from ..risk.copies import COPY_MARGIN
from ..risk.excess import FEWEST, NEEDS_CONTROL, TOO_FEW
from ..study.features import Tally, mean_of_files
from .change import correlation
from .figures import OwnMean, RarePaths
from .following import Followed, Timetable

MOST_COLUMNS = 40
MOST_FILES = 5
NO_LINKS = "It needs to know who stands in for each person, and these files do not say."


def measure_own_means(timetable: Timetable) -> tuple[list[OwnMean], Check]:
    """The intruder is granted more than the files give: who stands in for whom in each of them."""
    study, real = timetable.study, timetable.real
    hidden = set(timetable.varying).intersection(study.numbers, study.synthesised)
    names = [n for n in dict.fromkeys((*study.outcomes, *study.numbers)) if n in hidden]
    names = names[:MOST_COLUMNS]
    if not names:
        return [], nothing_to_attack("own_means", "No synthesised number varies within people.")
    if next(iter(study.files)).slots is None:
        return [], not_run("own_means", NO_LINKS)
    if study.control is None:
        return [], not_run("own_means", NEEDS_CONTROL)
    entries = real.layout.entries
    held_out = study.control.held_out[entries]
    if held_out.sum() < FEWEST:
        return [], not_run("own_means", TOO_FEW)

    def stand_ins(file: Followed) -> np.ndarray:
        assert file.sample.slots is not None
        person = np.empty(real.layout.rows, np.intp)
        person[file.sample.slots] = file.person
        return _means(file, names)[:, person[entries]]

    guesses = mean_of_files(stand_ins(timetable.follow(file)) for file in study.control.files)
    # What a person shares with their whole school is released knowingly.
    school = cells_of(
        [np.zeros(len(entries), int), *(c.real[entries] for c in study.group_cells.values())]
    )
    figures, readings = [], []
    for name, truth, guess in zip(names, _means(real, names), guesses, strict=True):
        truth, guess = (_centred(means, school) for means in (truth, guess))
        sides = [~np.isnan(truth + guess) & side for side in (~held_out, held_out)]
        if min(side.sum() for side in sides) < FEWEST:
            continue
        members, others = (correlation(truth[side], guess[side]) for side in sides)
        ours, theirs = (
            (1 - r**2) / np.sqrt(side.sum())
            for r, side in zip((members, others), sides, strict=True)
        )
        noise = np.hypot(ours, theirs)
        general = max(others, 0)
        room = max(1 - general, 0.1)
        finding = (
            f"Averaged over the files, people's means of “{name}” correlate with their real ones "
            f"at {members:.2f} for members, and {others:.2f} for those held out."
        )
        figures.append(
            OwnMean(
                column=name,
                members=members,
                held_out=others,
                members_noise=ours,
                held_out_noise=theirs,
            )
        )
        readings.append(Reading((members - general) / room, noise / room, finding, (name,)))
    unexposed = nothing_to_attack("own_means", "People's means follow from their waves alone.")
    return figures, worst("own_means", readings) or unexposed


def _means(file: Followed, names: list[str]) -> np.ndarray:
    occasion = file.layout.occasion
    return np.array([file.means(_centred(file.sample.standardised(n), occasion)) for n in names])


def _centred(values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    sizes, totals = Tally(values).sums(cells, cells.max() + 1, 1)
    # What is left of a column that the cells determine is rounding error.
    return (values - (totals / sizes)[cells]).round(9)


def measure_paths(timetable: Timetable) -> tuple[RarePaths | None, Check]:
    """A newcomer has someone's unique path about as often as a real person has one twin."""
    study = timetable.study

    def paths_of(file: Followed) -> np.ndarray:
        steps = file.layout.occasion
        if study.known_groups:
            cells = study.group_cells[study.groups[-1]]
            steps = steps * (cells.count + 1) + cells.of(file.sample)
        return file.layout.paths.kinds(steps)

    kinds, counts = np.unique(paths_of(timetable.real), return_counts=True)
    unique = kinds[counts == 1]
    if not len(unique):
        return None, nothing_to_attack("paths", "Nobody has a path of their own.")
    files = (timetable.follow(file) for file in islice(study.files, MOST_FILES))
    share = np.mean([np.isin(unique, paths_of(file)).mean() for file in files])
    twins = np.count_nonzero(counts == 2)
    chance = 1 - np.exp(-2 * twins / len(unique))
    noise = np.sqrt(
        chance * (1 - chance) / len(unique) + (2 * (1 - chance) / len(unique)) ** 2 * (twins + 1)
    )
    finding = (
        f"Of the {len(unique):,} paths that only one person has, a file holds {share:.1%}; "
        f"chance would give {chance:.1%}."
    )
    check = worst("paths", [Reading(share - chance, noise, finding, (), COPY_MARGIN * chance)])
    assert check is not None
    return RarePaths(unique=len(unique), reappear=share, by_chance=chance), check
