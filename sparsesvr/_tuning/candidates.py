"""Specs with their scores: a path or a cross-validation, for any model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask, Vector
from sparsesvr._fitting.spec import Spec


@dataclass(frozen=True, eq=False)
class Candidates:
    """Specs in series that each start with the simplest, and a row of ``scores`` for each."""

    specs: Sequence[Spec]
    scores: pd.DataFrame

    @property
    def table(self) -> pd.DataFrame:
        """Each candidate's settings, then its scores."""
        return pd.DataFrame([spec.settings for spec in self.specs]).join(self.scores)

    def least(self, score: str, among: Mask) -> int:
        """The first candidate with the least score; NaN never wins."""
        return int(self.scores[score].where(among).idxmin())

    def simplest_near(self, best: int, score: str, allowance: Vector, among: Mask) -> int:
        """The first of the best one's series whose score exceeds it by its allowance at most."""
        scores, series = self.scores[score].to_numpy(), self.specs[best].series
        in_series = np.array([spec.series == series for spec in self.specs])
        return int(np.argmax(among & in_series & (scores - scores[best] <= allowance)))

    def describe(self, position: int) -> str:
        """One candidate's settings, in words."""
        settings = self.specs[position].settings.items()
        return " with ".join(f"{name}={_brief(value)}" for name, value in settings)


def _brief(value: float | tuple[float, ...]) -> str:
    if isinstance(value, tuple) and len(set(value)) > 1:
        return f"({', '.join(map(_brief, value))})"
    return f"{np.ravel(value)[0]:.4g}"
