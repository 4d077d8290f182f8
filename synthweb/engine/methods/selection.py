"""Choosing features where there are too many for the rows."""

import numpy as np

SAMPLE = 20_000
COLLINEAR = 1e-4


def spaced(count: int, most: int) -> slice:
    """At most about `most` of `count` rows, spread evenly over the groups."""
    return slice(None, None, max(1, round(count / most)))


def choose_features(x: np.ndarray, y: np.ndarray, most: int, required: int = 0) -> np.ndarray:
    """Positions of at most `most` features, by forward selection on `y` (outputs by rows)."""
    if len(x) <= max(most, required):
        return np.arange(len(x))
    sample = spaced(x.shape[1], SAMPLE)
    x, y = _unit_rows(x[:, sample]), _unit_rows(np.atleast_2d(y)[:, sample])
    strength = ((x @ y.T) ** 2).sum(axis=1)
    strength[:required] = np.inf
    shortlist = np.sort(np.argsort(-strength, kind="stable")[: 3 * most + required])
    x = x[shortlist]
    gram, cross = (x @ x.T).astype(float), (x @ y.T).astype(float)
    chosen: list[int] = []
    while len(chosen) < max(most, required):
        unexplained = gram.diagonal()
        gain = np.where(unexplained > COLLINEAR, (cross**2).sum(axis=1), -1)
        best = int(np.argmax(gain / np.maximum(unexplained, COLLINEAR)))
        if len(chosen) < required:
            best = len(chosen)
        elif gain[best] < 0:
            break
        chosen.append(best)
        if unexplained[best] > COLLINEAR:
            overlap = gram[:, best] / gram[best, best]
            cross -= np.outer(overlap, cross[best])
            gram -= np.outer(overlap, gram[best])
    return np.sort(shortlist[chosen])


def _unit_rows(matrix: np.ndarray) -> np.ndarray:
    centred = (matrix - matrix.mean(axis=1, keepdims=True)).astype(np.float32, copy=False)
    lengths = np.sqrt(np.einsum("ij,ij->i", centred, centred))
    return centred / np.where(lengths > 1e-3, lengths, np.inf)[:, None]
