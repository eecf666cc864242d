"""Candidates as users get them: the base of a path, and every model's cross-validation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from sparsesvr._exceptions import InfeasibleError, warn
from sparsesvr._fitting.spec import Status
from sparsesvr._models.results import AnyResults
from sparsesvr._tuning.candidates import Candidates
from sparsesvr._tuning.cross_validation import RULES, CrossValidated

AnyCandidates = TypeVar("AnyCandidates", bound=Candidates)

# A step on a grid gains much if it takes this share off the error, and so many standard errors.
_FAST, _CLEAR = 0.15, 3


@dataclass(frozen=True, eq=False, repr=False)
class Tuned(Generic[AnyCandidates, AnyResults]):
    """Candidates, with the way to refit one: ``refit(spec, tuning, tuning_table)``."""

    #: The model, which holds the data.
    model: Any
    _candidates: AnyCandidates
    _refit: Callable[[Any, str, pd.DataFrame], AnyResults]

    @property
    def table(self) -> pd.DataFrame:
        """Each candidate's settings and scores; the last column says whether it converged."""
        return self._candidates.table


class CrossValidation(Tuned[CrossValidated, AnyResults]):
    """Held-out error along a grid."""

    def __repr__(self) -> str:
        chosen = self.table.iloc[[self.position(rule) for rule in RULES], :-1].set_axis(list(RULES))
        heading = f"{self._candidates.specs[0].title}, {self._candidates.metric.label}"
        return f"{heading}\n{self._method}\n\n{chosen.to_string(float_format='{:.4g}'.format)}"

    @property
    def folds(self) -> pd.Series:
        """Each row's fold, from 0. Pass it as ``folds`` to use the same ones again."""
        rows = self._candidates.sample.design.y.index
        return pd.Series(self._candidates.folds.ids, rows, name="fold", copy=True)

    @property
    def fold_errors(self) -> pd.DataFrame:
        """The error of each row of ``table`` (down) in each fold (across) that has a scored row.

        Means and standard errors weigh each fold by its rows' weight, as glmnet's do. A balanced
        error weighs a row by the size of its class in all the data, and not in its fold.
        """
        errors = np.where(self._candidates.fold_weights, self._candidates.errors.T, np.nan)
        return pd.DataFrame(errors).rename_axis(columns="fold")

    def position(self, rule: str) -> int:
        """Find the row of ``table`` that a rule picks.

        Parameters
        ----------
        rule : {"min", "1se"}
            "min" takes the least error. "1se" takes the first row, at the same ``c`` or ``gamma``,
            whose error exceeds that by no more than the standard error of their difference. The
            differences are taken fold by fold, so one gross response cannot swell it.

        Returns
        -------
        int
        """
        return self._candidates.position(rule)

    def select(self, rule: str) -> AnyResults:
        """Fit all the rows at the setting that a rule picks.

        Parameters
        ----------
        rule : {"min", "1se"}
            As for :meth:`position`.

        Returns
        -------
        RegressionResults, KernelSVRResults, ConeNHSVMResults or NHSVMResults
        """
        candidates, infeasible = self._candidates, list[int]()
        while True:
            best = candidates.position(rule, infeasible)
            error, se = candidates.scores["error"][best], candidates.scores["se"][best]
            tuning = (
                f"{self._method}; the {rule} rule chose {candidates.describe(best)}, with a "
                f"cross-validated {candidates.metric.label} of {error:.4g} (SE {se:.2g})"
            )
            try:
                return self._refit(candidates.specs[best], tuning, self.table)
            except InfeasibleError:
                # All the rows together can overlap where those of each fold did not.
                infeasible.append(best)
                if len(infeasible) == candidates.scores["error"].count():
                    raise

    @property
    def _method(self) -> str:
        passed = self._candidates.scores["error"].isna().sum()
        method = f"{self._candidates.folds} of {len(self._candidates.specs)} candidates"
        if passed:
            method += f", {passed} passed over as infeasible or unconverged"
        if unscored := self._candidates.unscored.sum():
            method += f", without {unscored:,} of the held-out rows, set aside as far out"
        return method


class RegressionCV(CrossValidation[AnyResults]):
    """A regression's held-out error along a grid, as ``cross_validate`` returns it."""

    @property
    def loss(self) -> str:
        """How the errors are measured: "absolute" or "squared"."""
        return self._candidates.metric.name

    @property
    def table(self) -> pd.DataFrame:
        """One row for each setting, the sparsest or smoothest first.

        The columns are ``cost`` or ``lam``, ``c`` for AAL0, ``n_selected`` (on all the rows),
        ``error`` (the held-out mean, in the response's units), its ``se``, and ``converged``. For
        :class:`KernelSVR`, ``gamma`` and ``cost`` come before ``error``.
        """
        return super().table.assign(converged=(self._candidates.statuses == Status.OK).all(axis=0))

    def position(self, rule: str = "1se") -> int:
        return super().position(rule)

    def select(self, rule: str = "1se") -> AnyResults:
        return super().select(rule)


class ClassifierCV(CrossValidation[AnyResults]):
    """A classifier's held-out error over a grid, as ``cross_validate`` returns it."""

    @property
    def metric(self) -> str:
        """How the errors are measured, as it was given to ``cross_validate``."""
        return self._candidates.metric.name

    @property
    def table(self) -> pd.DataFrame:
        """Each candidate's parameters, ``error``, its standard error ``se``, and ``status``.

        The smoothest models come first. A candidate that was infeasible, or did not converge, in
        any fold has no error and is never chosen; a larger ``eta`` shares its status untried.
        """
        words = [status.name.lower().replace("_", " ") for status in Status]
        table = super().table.assign(status=np.take(words, self._candidates.statuses.max(axis=0)))
        if "eta" not in table:
            return table
        names = [f"eta[{label}]" for label in self.model.classes]
        etas = pd.DataFrame(table["eta"].tolist(), columns=names)
        if (etas.nunique(axis="columns") == 1).all():
            return table.assign(eta=etas.iloc[:, 0])
        at = list(table).index("eta")
        return pd.concat([table.iloc[:, :at], etas, table.iloc[:, at + 1 :]], axis="columns")

    def position(self, rule: str = "min") -> int:
        return super().position(rule)

    def select(self, rule: str = "min") -> AnyResults:
        return super().select(rule)


def candidates_of(cv: CrossValidation[Any]) -> CrossValidated:
    """The record behind the public names, for the package's plots and bridges."""
    return cv._candidates


def warn_of_short_grid(cv: CrossValidation[Any], name: str) -> None:
    """Warn if the error was still falling fast where the default values of a setting end."""
    table, best = cv.table.dropna(subset="error"), cv.position("min")
    end = table[name][best]
    others = table[table[name] != end]
    if others.empty or others[name].min() < end < others[name].max():
        return
    rival = int(others["error"].idxmin())
    before, after = table["error"][[rival, best]]
    if before - after > max(_FAST * before, _CLEAR * candidates_of(cv).paired_se(best)[rival]):
        side = "larger" if end > others[name].max() else "smaller"
        warn(
            f"The default grid ends at {name}={end:.4g}, where the held-out error is still "
            f"falling, by {1 - after / before:.0%}. Try {side} values of {name}."
        )
