"""What every method has: checked options, a fit to a sample, and trial fits for tuning."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from sparsesvr._arrays import Matrix
from sparsesvr._fitting.sample import Sample
from sparsesvr._predictor.predictor import Predictor
from sparsesvr._solvers.kernels import Kernel


@dataclass(frozen=True, kw_only=True, eq=False)
class Options:
    """Keywords of ``fit``, which are checked once, as they are stored."""

    @property
    def options(self) -> dict[str, Any]:
        """The keywords, with those of any part that has its own, such as the loss."""
        found: dict[str, Any] = {}
        for name, value in vars(self).items():
            found |= value.options if isinstance(value, Options | Kernel) else {name: value}
        return found

    def _check(self, check: Callable[[str, Any], object], *names: str) -> None:
        for name in names:
            object.__setattr__(self, name, check(name, getattr(self, name)))


LEVERAGE = ("none", "resist")


class Status(IntEnum):
    """How a trial fit ended; the worse is the greater."""

    OK = 0
    NOT_CONVERGED = 1
    INFEASIBLE = 2


class Trial(NamedTuple):
    """A fit's predictions or decision values at held-out rows, or None if it can give none."""

    values: Matrix | None
    status: Status
    n_selected: int = 0


class Spec(Options, ABC):
    """One method with its options, and no data."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The method's name."""

    @abstractmethod
    def fit(self, sample: Any) -> "Fit":
        """Fit. It is for the model to warn of the data and of the result."""


class Tunable(Spec):
    """A spec that can stand on a grid."""

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The options that tuning varies."""

    @classmethod
    @abstractmethod
    def trials(cls, series: Sequence[Self], sample: Any, X: Matrix) -> Iterable[Trial]:
        """Fit each of a series, which share work, and evaluate it at the rows ``X`` of a design."""


class Fit(Protocol):
    """What a spec made of a sample; each kind adds its solver's record."""

    @property
    def spec(self) -> Spec:
        """The method."""

    @property
    def sample(self) -> Sample:
        """The data."""

    @property
    def predictor(self) -> Predictor:
        """The answer."""

    @property
    def converged(self) -> bool:
        """Whether the answer can be relied on."""


def format_setting(setting: float | Sequence[float], digits: int = 6) -> str:
    """One number, or one for each class if those differ."""
    texts = [f"{value:.{digits}g}" for value in np.ravel(setting)]
    return f"({', '.join(texts)})" if np.ptp(setting) else texts[0]
