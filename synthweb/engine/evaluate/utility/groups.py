"""Differences between schools and between districts, or whatever the groups are."""

from collections.abc import Iterable

import numpy as np

from ...inference.survey import sum_by
from ..checks import Check, Reading, worst
from ..study import Sample, Study
from ..study.crossing import cross
from ..study.features import Feature, Tally, commonest_level, feature_sums, mean_of_files
from .figures import GroupGap, GroupMeans, Icc, SubgroupGap

PLOTTED_ABOVE = 5
CURVE_POINTS = 201
FURTHEST = 10
SMALL_ICC = 0.1
# Above this a column describes the group, and so a safe file need not keep each group's value.
GROUP_TRAIT_ICC = 0.9
MEDIAN_OF_NOISE = 0.6745  # of the size of a standard normal value


def icc(sums: np.ndarray) -> float:
    """The one-way ANOVA estimator, from each group's size, sum and sum of squares."""
    sizes, totals, squares = sums[:, sums[0] > 0]
    rows, groups = sizes.sum(), len(sizes)
    if groups < 2 or rows <= groups:
        return np.nan
    explained = (totals**2 / sizes).sum()
    within = max(squares.sum() - explained, 0) / (rows - groups)
    between = (explained - totals.sum() ** 2 / rows) / (groups - 1)
    tau = max(0, (between - within) / _effective_size(sizes))
    return float(tau / (tau + within))


def _effective_size(sizes: np.ndarray) -> float:
    """The size of equal groups that would tell as much. It is small if one holds nearly all."""
    return (sizes.sum() - (sizes**2).sum() / sizes.sum()) / (len(sizes) - 1)


def group_sums(study: Study, sample: Sample, features: list[Feature]) -> dict[str, np.ndarray]:
    """For each level of groups, innermost first: sums indexed by feature, power and group.

    Weights are scaled to average one in each group.
    """
    found: dict[str, np.ndarray] = {}
    inner = None
    for depth, group in reversed(list(enumerate(study.groups, 1))):
        cells = study.group_cells[group]
        codes = cells.of(sample) if study.same_groups else sample.table.cells(study.groups[:depth])
        count = cells.count if study.same_groups else int(codes.max()) + 1
        weights = sample.weights
        if weights is not None:
            scale = np.bincount(codes) / np.bincount(codes, weights)
            weights = np.nan_to_num(weights * scale[codes])
        if inner is None or weights is not None:
            sums = feature_sums(sample, features, codes, count, weights)
        else:
            # Adding up the schools is quicker than going through the rows again.
            schools, sums = inner
            district = np.zeros(sums.shape[2] + 1, np.intp)
            district[schools] = codes
            totals = sum_by(np.append(district[:-1], count), _padded(sums))
            sums = totals[:count].T.reshape(*sums.shape[:2], count)
        found[group], inner = sums, (codes, sums)
    return found


def _padded(sums: np.ndarray) -> np.ndarray:
    """A row for each group, and an empty one for the rows that are in none."""
    return np.pad(sums.reshape(-1, sums.shape[2]).T, ((0, 1), (0, 0)))


def measure_groups(study: Study) -> tuple[list[Icc], list[GroupMeans], list[Check | None]]:
    features = [Feature(name) for name in study.outcomes]
    features += [commonest_level(study, name) for name in study.subgroups]
    if not features or not study.groups:
        return [], [], []
    iccs, means, icc_readings, mean_readings = [], [], [], []
    traits: set[Feature] = set()
    real, synthetic = (_summarise(study, side, features) for side in (study.completed, study.files))
    for group, sums in group_sums(study, study.real, features).items():
        real_icc, synthetic_icc = real[group][:, 0], synthetic[group][:, 0]
        traits.update(f for f, i in zip(features, real_icc, strict=True) if i > GROUP_TRAIT_ICC)
        for i, feature in enumerate(features):
            figure = Icc(
                group=group,
                column=feature.column,
                level=feature.level,
                real=real_icc[i],
                synthetic=synthetic_icc[i],
                change=(synthetic_icc[i] - real_icc[i]) / real_icc[i],
            )
            iccs.append(figure)
            icc_readings.append(_icc_reading(study, figure, feature, sums[i]))
            if study.same_groups and study.keeps_group_means and feature.bin is None:
                gaps = synthetic[group][i, 1:] - real[group][i, 1:]
                if found := _group_means(study, group, feature, gaps, sums[i]):
                    means.append(found[0])
                    mean_readings += [found[1]] if feature not in traits else []
    return iccs, means, [worst("icc", icc_readings), worst("group_means", mean_readings)]


def _summarise(
    study: Study, samples: Iterable[Sample], features: list[Feature]
) -> dict[str, np.ndarray]:
    """For each feature: its ICC, then its mean in each group, averaged over the files."""

    def one(sample: Sample) -> np.ndarray:
        parts = []
        for sums in group_sums(study, sample, features).values():
            parts.append(np.array([[icc(feature)] for feature in sums]))
            parts += [sums[:, 1] / sums[:, 0]] if study.same_groups else []
        return np.hstack(parts)

    groups = study.groups[::-1]
    ends = np.cumsum([1 + study.same_groups * study.group_cells[name].count for name in groups])
    return dict(zip(groups, np.hsplit(mean_of_files(map(one, samples)), ends[:-1]), strict=True))


def _icc_reading(study: Study, figure: Icc, feature: Feature, sums: np.ndarray) -> Reading:
    real, synthetic = figure.real, figure.synthetic
    assert real is not None and synthetic is not None
    sizes = sums[0][sums[0] > 0]
    rows, groups = sizes.sum(), len(sizes)
    # The part of the estimator's error that comes from who is in each group. New groups add more.
    variance = 2 * (1 - real) ** 2 * (1 + 2 * (_effective_size(sizes) - 1) * real)
    variance *= (rows - 1) / (_effective_size(sizes) ** 2 * (rows - groups) * (groups - 1))
    if not study.same_groups:
        variance += 2 * (real * (1 - real)) ** 2 * (sizes**2).sum() / rows**2
    scale = max(real, SMALL_ICC)
    return Reading(
        abs(synthetic - real) / scale,
        np.sqrt(variance * (1 + 1 / len(study.files))) / scale,
        f"The “{figure.group}” ICC of {feature} is {synthetic:.3f}, and really {real:.3f}.",
        (feature.column,),
        study.filled.get(feature.column, 0),
    )


def _group_means(
    study: Study, group: str, feature: Feature, gaps: np.ndarray, sums: np.ndarray
) -> tuple[GroupMeans, Reading] | None:
    sizes, totals, squares = sums
    plotted = np.flatnonzero((sizes > PLOTTED_ABOVE) & np.isfinite(gaps))
    if not len(plotted):
        return None
    within = np.mean(((squares - totals**2 / sizes) / (sizes - 1))[plotted])
    smd = gaps / np.sqrt(max(within, 0.01))
    judged = plotted[sizes[plotted] >= study.minimum_size]
    median = noise = np.nan
    if len(judged):
        median = np.median(np.abs(smd[judged]))
        per_row = 1 + 1 / (len(study.files) * study.design.size_ratio)
        per_row *= study.design_effects[feature.column]
        noise = MEDIAN_OF_NOISE * np.sqrt(per_row / np.median(sizes[judged]))
    cells = study.group_cells[group]
    figure = GroupMeans(
        group=group,
        column=feature.column,
        groups=len(plotted),
        median=median,
        noise=noise,
        curve=np.quantile(smd[plotted], np.linspace(0, 1, min(len(plotted), CURVE_POINTS)))
        .round(4)
        .tolist(),
        furthest=[
            GroupGap(label=" / ".join(cells.spell(cell)), rows=round(sizes[cell]), smd=smd[cell])
            for cell in judged[np.argsort(-np.abs(smd[judged]))[:FURTHEST]]
        ],
    )
    finding = f"A typical “{group}” has its average of {feature} out by {median:.3f} SD."
    spread = 1.2 * noise / np.sqrt(len(judged))
    allowance = noise + study.filled.get(feature.column, 0) / 2
    return figure, Reading(median, spread, finding, (feature.column,), allowance)


def measure_subgroup_gaps(study: Study) -> list[SubgroupGap]:
    """Whether a gap, such as that between poorer and richer students, varies as it really does."""
    if not (study.known_groups and study.outcomes and study.subgroups):
        return []
    cells = study.group_cells[study.groups[-1]]
    outcome = study.outcomes[0]
    sides = [commonest_level(study, name) for name in study.subgroups[:5]]

    def gaps(sample: Sample) -> np.ndarray:
        groups, tally = cells.coded(sample), Tally(sample.standardised(outcome), sample.weights)
        coded = [side.sides(sample) for side in sides]
        sizes, totals = (
            np.array([table.T[:2, :-1] for table in cross(groups, coded, terms)])
            for terms in (tally.weights, tally.first)
        )
        means = totals / sizes
        return np.stack([means[:, 1] - means[:, 0], sizes.min(axis=1)], axis=1)

    pairs = np.array([[gaps(real), gaps(file)] for real, file in study.pairs()])
    figures = []
    for i, side in enumerate(sides):
        enough = pairs[0, 0, i, 1] >= max(study.minimum_size, PLOTTED_ABOVE)
        enough &= np.isfinite(pairs[:, :, i, 0]).all(axis=(0, 1))
        if enough.sum() >= 3:
            real, synthetic = pairs[:, 0, i, 0][:, enough], pairs[:, 1, i, 0][:, enough]
            figures.append(
                SubgroupGap(
                    column=outcome,
                    by=side.column,
                    level=side.level,
                    groups=int(enough.sum()),
                    real_mean=real.mean(),
                    synthetic_mean=synthetic.mean(),
                    real_spread=real.std(axis=1).mean(),
                    synthetic_spread=synthetic.std(axis=1).mean(),
                    correlation=np.corrcoef(real.mean(axis=0), synthetic.mean(axis=0))[0, 1],
                )
            )
    return figures
