"""The kernel regression model: it holds the data, and fits and tunes on them."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import Design
from sparsesvr._exceptions import ConvergenceWarning, EmptyModelWarning, warn
from sparsesvr._fitting.kernel_regression import MAX_ITER, TOL, KernelSpec
from sparsesvr._fitting.sample import Sample, numeric_sample
from sparsesvr._fitting.spec import Status
from sparsesvr._models.candidates import RegressionCV, warn_of_short_grid
from sparsesvr._models.cautions import (
    warn_of_gross_cells,
    warn_of_narrow_kernel,
    warn_of_tied_majority,
)
from sparsesvr._models.evidence import warn_of_miscounted_rows
from sparsesvr._models.kernel.results import KernelSVRResults
from sparsesvr._models.model import Model
from sparsesvr._models.precision import warn_of_swamping_response
from sparsesvr._models.raw_response import has_only_factors, spread_to_reach, warn_of_raw_response
from sparsesvr._models.regression.diagnostics import warn_of_unconverged
from sparsesvr._solvers.kernels import Kernel, KernelFunction
from sparsesvr._tuning import grids, metrics
from sparsesvr._tuning.cross_validation import cross_validate

# Memory is bounded at any size, but time grows at least as the square of the rows.
MAX_ROWS = 100_000
# The usual costs are these powers of 4, and at most so many are added at one end.
_LOWEST, _HIGHEST, _MOST_ADDED = -1, 3, 30
# So many rows show how large a kernel's values are, unless its variance is this share of them.
_ROWS_SIZED, _ALIKE = 100, 1e-6
# Times e1071's. A regression often gains from a narrower kernel than a classifier does.
_GAMMAS = (1 / 8, 1 / 2, 2, 8)
# At this ratio of standard deviation to MAD, the default tube holds over a third of the responses.
_INFLATED = 5


class KernelSVR(Model[Sample]):
    """Support vector regression with a kernel: what ``e1071::svm(y ~ ., data)`` fits.

    It is the standard method, and comes from neither paper. It selects no variables.

    Parameters
    ----------
    y, X, weights, weight_type, scale, missing, contrasts
        As for :class:`SparseSVR`. A kernel measures distances between coded rows, so here the
        contrasts change the fit.

    Examples
    --------
    >>> import sparsesvr as ss
    >>> fit = ss.KernelSVR.from_formula("strength ~ .", ss.datasets.load("concrete")).fit()
    >>> print(f"{fit.resid.abs().mean():.2f}")
    4.01
    """

    def fit(
        self,
        cost: float = 1.0,
        *,
        epsilon: float = 0.1,
        kernel: str | KernelFunction = "radial",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        backend: str = "native",
        response_scale: str | float | None = None,
        tol: float = TOL,
        max_iter: int = MAX_ITER,
    ) -> KernelSVRResults:
        """Fit at one cost and one kernel. The defaults are e1071's.

        Parameters
        ----------
        cost : float, default 1
            The weight of the loss. A smaller cost gives a smoother fit.
        epsilon : float, default 0.1
            The tube's half-width, on the scale of the standardised response.
        kernel : {"radial", "polynomial", "linear"} or callable, default "radial"
            As for :meth:`ConeNHSVM.fit`; it must be positive semidefinite. For a linear fit,
            ``SparseSVR(...).fit(penalty="none")`` is faster and gives slopes.
        gamma, degree, coef0 : optional
            The kernel's parameters; by default 1 / the number of columns, 3 and 0.
        backend : {"native", "e1071", "kernlab", "auto"}, default "native"
            What solves it. "auto" tries e1071, then kernlab, then the native solver.
        response_scale : "mad" or float, optional
            As for :meth:`SparseSVR.fit`.
        tol : float, default 1e-8
            Stop once the duality gap is at most this share of the objective.
        max_iter : int, default 10,000,000
            The most steps on pairs of rows.

        Returns
        -------
        KernelSVRResults

        Warns
        -----
        ConvergenceWarning
            If the fit could not be certified.
        EmptyModelWarning
            If every row lies inside the tube, so that the fit is a constant.
        LeverageWarning
            If a few cells carry most of a column's variation.
        """
        spec = KernelSpec(
            cost=cost,
            epsilon=epsilon,
            kernel=Kernel.of(kernel, self._n_columns, gamma=gamma, degree=degree, coef0=coef0),
            backend=backend,
            response_scale=response_scale,
            tol=tol,
            max_iter=max_iter,
        )
        warn_of_gross_cells(self._sample)
        warn_of_narrow_kernel(self._sample, spec.kernel)
        return self._fit(spec)

    def cross_validate(
        self,
        folds: int | ArrayLike = 5,
        *,
        cost: float | ArrayLike | None = None,
        epsilon: float = 0.1,
        kernel: str | KernelFunction = "radial",
        gamma: float | ArrayLike | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        backend: str = "native",
        response_scale: str | float | None = None,
        tol: float = TOL,
        max_iter: int = MAX_ITER,
        loss: str = "absolute",
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> RegressionCV[KernelSVRResults]:
        """Measure the held-out error of every combination of ``gamma`` and ``cost``.

        Parameters
        ----------
        folds : int or array_like, default 5
            The number of random folds, or a fold id for each row.
        cost : float or list, optional
            The values to try; by default 0.25, 1, 4, 16 and 64. They go on as far as the size of
            the kernel needs and, if no column is scaled, the units of the response.
        gamma : float or list, optional
            The values to try; for the radial kernel 1/8, 1/2, 2 and 8 times e1071's default,
            under ``scale=False`` also divided by about the columns' mean variance. Given enough
            distinct rows, they go on to 2,048 times over one column, and 128 times over two. A
            polynomial kernel with ``coef0`` > 0 also tries 1, 1/8 and 1/64 times the default,
            there divided by the columns' mean square.
        backend : str, default "native"
            What refits the chosen candidate. The folds are always solved natively.
        epsilon, kernel, degree, coef0, response_scale, tol, max_iter
            As for :meth:`fit`.
        loss, seed, n_jobs
            As for :meth:`SparseSVR.cross_validate`; e1071's ``tune`` has ``loss="squared"``.

        Returns
        -------
        RegressionCV
        """
        metric = metrics.OF_REGRESSION[_checks.choice("loss", loss, metrics.OF_REGRESSION)]
        kernels = grids.kernels(kernel, self._sample, gamma, _GAMMAS, degree=degree, coef0=coef0)
        usual_costs = (
            _usual_costs(self._sample, kernels[-1], response_scale) if cost is None else ()
        )
        costs = sorted(grids.values("cost", cost, usual_costs))
        spec = partial(
            KernelSpec,
            epsilon=epsilon,
            backend=backend,
            response_scale=response_scale,
            tol=tol,
            max_iter=max_iter,
        )
        grid = [[spec(kernel=each, cost=value) for value in costs] for each in kernels]
        assigned = self._folds(folds, seed)
        warn_of_gross_cells(self._sample)
        warn_of_narrow_kernel(self._sample, kernels[0])
        warn_of_miscounted_rows(self._sample)
        warn_of_swamping_response(self._sample)
        candidates = cross_validate(self._sample, grid, metric, assigned, n_jobs)
        warn_of_unconverged(candidates.statuses == Status.OK)
        remedy = "For the mean, use SparseOLS with splines such as ns(x, 4)."
        warn_of_tied_majority(self._sample, candidates, remedy)
        cv = RegressionCV(self, candidates, self._fit)
        if cost is None:
            warn_of_short_grid(cv, "cost")
        return cv

    def select(self, **options: Any) -> KernelSVRResults:
        """The fit with the least error in :meth:`cross_validate`, whose options it takes."""
        return self.cross_validate(**options).select("min")

    def _make_sample(self, design: Design, weights: Vector, scaled: Mask) -> Sample:
        sample = numeric_sample(design, weights, scaled, np.ones_like(scaled))
        if sample.nobs > MAX_ROWS:
            raise ValueError(
                f"Kernel SVR takes at most {MAX_ROWS:,} rows, and these data have {sample.nobs:,}. "
                "Use a sample of the rows, or SparseSVR with splines such as ns(x, 4)."
            )
        return sample

    def _fit(self, spec: KernelSpec, *tuning: Any) -> KernelSVRResults:
        fit = spec.fit(self._sample)
        for message in fit.raised:
            warn(f"{fit.backend.name} warned: {message}", RuntimeWarning)
        if not fit.converged:
            remedy = "Scale the data, lower the cost, or raise max_iter or tol"
            remedy = remedy if fit.backend.name == "native" else "Use backend='native'"
            warn(
                f"The {fit.backend.name} solver stopped with a relative duality gap of "
                f"{fit.solution.gap:.1e}, so the fit may be wrong. {remedy}.",
                ConvergenceWarning,
            )
        elif not fit.solution.dual.any():
            warn(
                f"Every row lies inside the tube, of half-width {fit.tube:.3g} in the response's "
                "units, so the fit is a constant. Lower epsilon.",
                EmptyModelWarning,
            )
        if fit.solution.dual.any() and spec.response_scale is None:
            if self._sample.scales_response:
                _warn_of_inflated_unit(self._sample, fit.units.y_unit)
            elif has_only_factors(self._sample):
                resid = fit.solution.resid - fit.solution.intercept
                warn_of_raw_response(self._sample, resid, spec.epsilon, spec.cost)
        return KernelSVRResults(self, fit, *tuning)


def _usual_costs(sample: Sample, kernel: Kernel, response_scale: object) -> list[float]:
    """A row moves the fit by the cost times its weight times the kernel's variance, at most."""
    used, unit = np.flatnonzero(sample.weights), 1.0
    if response_scale is None and not sample.scales_response:
        unit = spread_to_reach(sample) / max(sample.weights_used.min(), 1)
    if kernel.function == "radial":
        unit = max(unit, 1)
    else:
        X = sample.scaling.apply(sample.design.X[used[:: 1 + len(used) // _ROWS_SIZED]])
        K = kernel(X, X)
        variance = (size := K.diagonal().mean()) - K.mean()
        unit /= variance if variance > _ALIKE * size else max(variance, 1)
    shift = round(np.log2(np.clip(unit, 4.0**-_MOST_ADDED, 4.0**_MOST_ADDED)) / 2)
    return [4.0**power for power in range(_LOWEST + min(shift, 0), _HIGHEST + max(shift, 0) + 1)]


def _warn_of_inflated_unit(sample: Sample, unit: float) -> None:
    if (ratio := unit / sample.y_spread) > _INFLATED:
        warn(
            f"A few rows make the response's standard deviation {ratio:.3g} times its robust one. "
            "It is the unit of epsilon and the cost, so the fit may be too coarse for the other "
            "rows. Tune the cost with response_scale='mad'."
        )
