"""Numbers that only label the values of another column, as a district's does its schools."""

import numpy as np

from ..draft import Draft, crosstab
from ..encoding import encode
from . import holds

MOST_VALUES = 400
# Bands of an amount are few. More would be the same amount in coarser units.
MOST_BANDS = 30
# Most people must share their value with the minimum, or the match could be chance.
SHARED = 0.9


def find_labels(draft: Draft) -> None:
    """Make levels of such numbers, so that recodes and cuts can then be found for them."""
    coded = {}
    for name in draft.variables:
        codes, values = draft.table[name].encode()
        counts = np.bincount(codes + 1)[1:]
        shared = counts[counts >= draft.minimum].sum() >= SHARED * counts.sum()
        if shared and 1 < len(values) <= MOST_VALUES:
            coded[name] = codes, len(values)
    for name, (codes, count) in coded.items():
        variable = draft.variables[name]
        if variable.open < 0 or variable.sources or variable.depth is not None:
            continue
        for source, (source_codes, source_count) in coded.items():
            too_fine = draft.variables[source].open >= 0 and count > MOST_BANDS
            follows = source == name or name in draft.variables[source].sources
            if follows or source_count < count or too_fine:
                continue
            table = crosstab(source_codes, codes, (source_count, count))
            total = table.sum()
            if holds(total - table.max(axis=1).sum(), total - table.sum(axis=0).max(), total):
                encode(draft, name, as_levels=True)
                break
