"""What a row's place in its person's path says, as features."""

from functools import cached_property

import numpy as np

from .layout import NONE, Layout

KINDS = (
    *("new", "second", "waves so far", "waves to come", "leaves", "returns"),
    *("moved", "moves", "repeats", "will repeat", "ever repeats"),
)


class PathFeatures:
    """Each is worked out when first asked for, as most models take few of them."""

    def __init__(self, layout: Layout, school: np.ndarray, grade: np.ndarray) -> None:
        self._layout, self._school, self._grade = layout, school, grade
        self._known: dict[str, np.ndarray] = {}

    @cached_property
    def kinds(self) -> list[str]:
        """Those that anyone has."""
        return [kind for kind in KINDS if self.feature(kind).any()]

    def feature(self, kind: str) -> np.ndarray:
        if kind not in self._known:
            self._known[kind] = self._work_out(kind)
        return self._known[kind]

    def _work_out(self, kind: str) -> np.ndarray:
        tracks, wave = self._layout.tracks, self._layout.wave
        match kind:
            case "new":
                return tracks.before == NONE
            case "second":
                return tracks.position == 1
            case "waves so far":
                return np.log1p(tracks.position, dtype=np.float32)
            case "waves to come":
                return np.log(tracks.length - tracks.position, dtype=np.float32)
            case "leaves":
                return (tracks.after == NONE) & (wave < wave.max())
            case "returns":
                return ~self.feature("new") & (wave - wave.take(tracks.before) > 1)
            case "moved":
                return ~self.feature("new") & (self._school != self._school.take(tracks.before))
            case "repeats":
                same = self._grade == self._grade.take(tracks.before)
                return ~self.feature("new") & same & self._grade.any()
            case "moves" | "will repeat":
                then = self.feature("moved" if kind == "moves" else "repeats")
                return (tracks.after != NONE) & then.take(tracks.after)
        return tracks.spread(tracks.sums(self.feature("repeats").astype(int))) > 0
