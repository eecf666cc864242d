"""Specs with their scores: a path or a cross-validation, for any model."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import pandas as pd

from sparsesvr._fitting.sample import Sample
from sparsesvr._fitting.spec import Tunable, format_setting


@dataclass(frozen=True, eq=False)
class Candidates:
    """A row of ``scores`` for each spec on a grid: series of one length, the simplest first."""

    sample: Sample
    grid: Sequence[Sequence[Tunable]]
    scores: pd.DataFrame

    @property
    def specs(self) -> list[Tunable]:
        """One series after another."""
        return list(chain(*self.grid))

    @property
    def table(self) -> pd.DataFrame:
        """Each candidate's settings, then its scores."""
        return pd.DataFrame([spec.settings for spec in self.specs]).join(self.scores)

    def describe(self, position: int) -> str:
        """One candidate's settings, in words."""
        settings = self.specs[position].settings.items()
        return " with ".join(f"{name}={format_setting(value, 4)}" for name, value in settings)
