"""The likelihood of a path's BIC: normal errors, or ones with tails fitted to the residuals.

Heavy tails come in two classical kinds. Student's t has every size of error; Tukey's contaminated
normal has clean rows and a few gross ones. Either, used for the other's data, overstates the
evidence for a variable, so both are fitted and the more likely one is taken.

Their centre is fitted too. SVR's intercept is a median, which can lie far from it, as between two
scores of a rating scale. Any variable that spread the fitted values would then seem to help.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import betaln, expit

from sparsesvr._arrays import SQUARABLE, Vector
from sparsesvr._solvers.medians import median

# From the Cauchy distribution to one that no sample can tell from the normal.
_DFS = np.array([1, 1.5, 2.5, 4, 10, 1e6])
_MOST_CONTAMINATION = 0.35
# AIC's price for the one parameter that the contaminated normal has more than the t.
_EXTRA_PARAMETER = 2.0
# With fewer rows than this, a model can fit most of them exactly and call the others gross.
_ROWS_A_SLOPE = 10
# The squared distance from the intercept to the centre, over the median squared residual.
_LOPSIDED = 0.25
_MAX_STEPS, _TOLERANCE = 100, 1e-2
_LEAST_VARIANCE = 1e-16


@dataclass(frozen=True)
class Student:
    """Errors from a t distribution, and the deviance (-2 log-likelihood) that they give."""

    deviance: float
    center: float
    variance: float
    df: float


@dataclass(frozen=True)
class Contaminated:
    """Normal errors, of which a ``share`` have the ``gross`` variance instead."""

    deviance: float
    center: float
    variance: float
    gross: float
    share: float

    def log_odds(self, squares: Vector) -> Vector:
        """That a row with this squared residual is a gross error."""
        prior = math.log(self.share / (1 - self.share) * math.sqrt(self.variance / self.gross))
        return prior + squares * (0.5 / self.variance - 0.5 / self.gross)


Noise = Student | Contaminated


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Independent errors in a response of about unit spread.

    ``blur`` is added to the squared residuals. Without it, and with heavy tails, a constant that
    passes through many tied responses would have an unbounded likelihood.
    """

    weights: Vector
    robust: bool
    blur: Vector | float

    @classmethod
    def of(cls, y: Vector, weights: Vector, *, robust: bool) -> Self:
        """Treat a tied value as rounded: spread over the width that its share would fill.

        One such value, as the controls' zero, is no sign that the other rows are rounded, and its
        width would drown their evidence. They take that of the second commonest.
        """
        if not robust:
            return cls(weights, robust, _LEAST_VARIANCE)
        value = np.unique(y, return_inverse=True)[1]
        tied = (np.bincount(value, weights, minlength=2) - 1).clip(min=0)
        widths = np.sqrt(2 * np.pi) * np.maximum(tied[value], np.sort(tied)[-2]) / weights.sum()
        return cls(weights, robust, widths**2 / 12 + _LEAST_VARIANCE)

    @cached_property
    def n(self) -> float:
        """The number of rows, counting weights."""
        return float(self.weights.sum())

    def fit(self, resid: Vector, n_slopes: int) -> Noise:
        """The most likely noise for the residuals of a fit."""
        resid = resid.clip(-SQUARABLE, SQUARABLE)
        typical = median(self._squares(resid), self.weights)
        student = self._student(resid, typical)
        # Many gross errors on one side move the centre, about which the tails can look light.
        plain = student.df > 4 and student.center**2 < _LOPSIDED * typical
        if plain or not self.robust or n_slopes * _ROWS_A_SLOPE > self.n:
            return student
        near = Contaminated(math.inf, 0, 2 * typical, 100 * typical, 0.1)
        contaminated = self._contaminated(resid, near)
        return contaminated if contaminated.deviance < student.deviance else student

    def _squares(self, errors: Vector) -> Vector:
        return errors**2 + self.blur

    def _student(self, resid: Vector, variance: float) -> Student:
        """Newton's method in the log of the variance, and reweighted means for the centre."""
        df = _DFS if self.robust else _DFS[-1:]
        squares = self._squares(resid)
        centers, variances = np.zeros(len(df)), np.full(len(df), variance)
        for _ in range(_MAX_STEPS):
            ratio = squares / (squares + (df * variances)[:, None])
            first, second = ratio.dot(self.weights), (ratio * ratio).dot(self.weights)
            step = (first - self.n / (df + 1)) / (first - second + 1e-300)
            variances *= np.exp(np.minimum(np.maximum(step, -2), 2))
            before = centers
            centers = (1 - ratio).dot(self.weights * resid) / (self.n - first + 1e-300)
            squares = self._squares(resid - centers[:, None])
            gains = self.n * (centers - before) ** 2 / variances
            if max(np.abs(step).max(), gains.max()) < _TOLERANCE:
                break
        tails = np.log1p(squares / (df * variances)[:, None]).dot(self.weights)
        deviances = self.n * (np.log(df * variances) + 2 * betaln(df / 2, 0.5)) + (df + 1) * tails
        best = deviances.argmin()
        return Student(*(float(each[best]) for each in (deviances, centers, variances, df)))

    def _contaminated(self, resid: Vector, noise: Contaminated) -> Contaminated:
        """The EM algorithm for a mixture of two normals with one centre."""
        squares = self._squares(resid - noise.center)
        for _ in range(_MAX_STEPS):
            gross = self.weights * expit(noise.log_odds(squares)) + 1e-300
            clean, n_gross = self.weights - gross, gross.sum()
            variance = max(clean.dot(squares) / max(self.n - n_gross, 1), _LEAST_VARIANCE)
            share = min(max(n_gross / self.n, 1e-9), _MOST_CONTAMINATION)
            wide = max(gross.dot(squares) / n_gross, variance)
            # After the variances, so that a gross error has no pull even in the first step.
            pull = clean + gross * (variance / wide)
            center = pull.dot(resid) / pull.sum()
            squares = self._squares(resid - center)
            # One of them can stand still for a step while the others move.
            moves = variance / noise.variance, wide / noise.gross, share / noise.share
            gain = self.n * (center - noise.center) ** 2 / variance
            noise = Contaminated(0, center, variance, wide, share)
            if gain < _TOLERANCE and all(abs(move - 1) < _TOLERANCE for move in moves):
                break
        # Written about the wide component, whose density never underflows.
        by_row = squares / noise.gross - 2 * np.logaddexp(0, -noise.log_odds(squares))
        deviance = self.n * math.log(2 * math.pi * noise.gross / share**2) + by_row.dot(
            self.weights
        )
        return replace(noise, deviance=deviance + _EXTRA_PARAMETER)
