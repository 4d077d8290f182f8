"""New groups for full synthesis."""

import numpy as np

from ..methods.groups import Groups


def new_groups(real: Groups, rows: int, rng: np.random.Generator) -> Groups:
    """Resample the outermost groups' layouts until they hold about `rows`, then deal out exactly
    that many people, so that no size is a real one."""
    if not real.parents:
        return Groups(np.zeros(rows, np.intp))
    outermost = len(real.parents[-1])
    count = max(1, round(outermost * rows / len(real.index)))
    # Whole rounds first: a plain bootstrap would add noise that the real design does not have.
    rounds = [rng.permutation(outermost) for _ in range(count // outermost + 1)]
    templates = np.concatenate(rounds)[:count]
    parents = [np.zeros(count, np.intp)]
    for parent in reversed(real.parents[:-1]):
        children = np.bincount(parent)
        firsts, copies = (np.cumsum(children) - children)[templates], children[templates]
        parents.insert(0, np.repeat(np.arange(len(templates)), copies))
        templates = (
            firsts[parents[0]] + np.arange(copies.sum()) - (np.cumsum(copies) - copies)[parents[0]]
        )
    shares = real.sizes[templates] / real.sizes[templates].sum()
    index = np.repeat(np.arange(len(templates)), rng.multinomial(rows, shares))
    return Groups(index, tuple(parents), templates)
