"""Files of awkward shapes, made from the simulated state file."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from synthweb.sample import simulate_state_file


def wide(rng: np.random.Generator) -> pd.DataFrame:
    """300 columns of scores, ratings and answers that share a few factors. A third have blanks."""
    frame = simulate_state_file(20_000, 1)
    factors = rng.normal(size=(len(frame), 8))
    extra = {}
    for number in range(301 - frame.shape[1]):
        latent = factors @ (rng.normal(size=8) * (rng.random(8) < 0.3)) + rng.normal(
            size=len(frame)
        )
        values = pd.Series(
            [
                (50 + 10 * latent).round(),
                np.clip(latent.round() + 3, 1, 5),
                np.where(latent > 0.5, "Yes", "No"),
                np.array(["Never", "Sometimes", "Often"])[np.digitize(latent, (-0.5, 1))],
            ][number % 4]
        )
        blank = rng.random(len(frame)) < (0.05 if number % 3 == 0 else 0)
        extra[f"item_{number}"] = values.mask(blank).convert_dtypes()
    return pd.concat([frame, pd.DataFrame(extra)], axis=1)


def sparse(rng: np.random.Generator) -> pd.DataFrame:
    """Two cells in five are blank."""
    frame = simulate_state_file(75_000, 1).convert_dtypes()
    personal = frame.columns[5:]
    frame[personal] = frame[personal].mask(rng.random((len(frame), len(personal))) < 0.4)
    return frame


def many_levels(rng: np.random.Generator) -> pd.DataFrame:
    """A column of 2,000 levels and one of 150."""
    frame = simulate_state_file(75_000, 1)
    courses = rng.choice(2_000, len(frame), p=rng.dirichlet(np.full(2_000, 3)))
    languages = rng.zipf(1.6, len(frame)) % 150
    return frame.assign(course=[f"C{c}" for c in courses], language=[f"L{c}" for c in languages])


def tiny_schools(rng: np.random.Generator) -> pd.DataFrame:
    """About 15,000 schools of five students."""
    frame = simulate_state_file(75_000, 1)
    sizes = frame.groupby("school")["school"].transform("size")
    site = rng.integers(0, np.maximum(sizes // 5, 1))
    return frame.assign(school=frame["school"] + "-" + site.astype(str))


SHAPES: dict[str, Callable[[np.random.Generator], pd.DataFrame]] = {
    "wide": wide,
    "sparse": sparse,
    "many levels": many_levels,
    "tiny schools": tiny_schools,
}
