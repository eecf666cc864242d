"""What the sparse regressions share: their data, and every verb but ``fit``."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import Design
from sparsesvr._exceptions import warn_unused
from sparsesvr._fitting.regression.average import AverageSpec
from sparsesvr._fitting.regression.losses import Loss
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.sample import Sample, numeric_sample
from sparsesvr._fitting.spec import Status
from sparsesvr._models import cautions, evidence, precision
from sparsesvr._models.candidates import RegressionCV
from sparsesvr._models.model import Model
from sparsesvr._models.regression import set_aside
from sparsesvr._models.regression.assumptions import warn_of_residuals
from sparsesvr._models.regression.average import AverageResults
from sparsesvr._models.regression.diagnostics import (
    warn_of_doubts,
    warn_of_faults,
    warn_of_shared_start,
    warn_of_unconverged,
    warn_of_units,
)
from sparsesvr._models.regression.path import RegressionPath
from sparsesvr._models.regression.results import RegressionResults
from sparsesvr._tuning import grids, metrics, selection
from sparsesvr._tuning.cross_validation import cross_validate
from sparsesvr._tuning.folds import warn_of_frequency_table
from sparsesvr._tuning.leverage import resist
from sparsesvr._tuning.path import fit_path
from sparsesvr._tuning.stability import draw_subsets, frequencies, residuals

_PATH_POINTS, _CV_POINTS = 40, 25
_OF_REFIT = ("response_scale", "leverage")


class SparseModel(Model[Sample]):
    """What :class:`SparseSVR` and :class:`SparseOLS` share."""

    _loss: ClassVar[type[Loss]]

    def __init__(
        self,
        y: object,
        X: object,
        *,
        weights: ArrayLike | None = None,
        weight_type: str = "count",
        scale: bool = True,
        unpenalized: str | Sequence[str] = (),
        missing: str = "drop",
        contrasts: str = "e1071",
    ) -> None:
        self._unpenalized = _checks.names("unpenalized", unpenalized)
        super().__init__(
            y,
            X,
            weights=weights,
            weight_type=weight_type,
            scale=scale,
            missing=missing,
            contrasts=contrasts,
        )

    @classmethod
    def from_formula(
        cls,
        formula: str,
        data: object,
        *,
        weights: object = None,
        weight_type: str = "count",
        scale: bool = True,
        unpenalized: str | Sequence[str] = (),
        missing: str = "drop",
        contrasts: str = "e1071",
    ) -> Self:
        """Make the model from an R formula.

        Parameters
        ----------
        formula : str
            As in R, such as ``"strength ~ . - age + log(age)"``. The book lists its functions.
        data : DataFrame or dict
            The columns that the formula names; a polars or Arrow table will do.
        weights : array_like or str, optional
            As for the class; a string names a column, which ``.`` then leaves out.
        weight_type, scale, unpenalized, missing, contrasts
            As for the class.
        """
        design = Design.from_formula(
            formula, data, weights=weights, missing=missing, contrasts=contrasts
        )
        return cls(
            design.y,
            design,
            weight_type=weight_type,
            scale=scale,
            unpenalized=unpenalized,
            contrasts=contrasts,
        )

    def select(
        self, *, penalty: str = "al0", n_jobs: int | None = None, **options: Any
    ) -> RegressionResults:
        """Choose the variables and fit them: the recommended way to tune.

        A short run of the sampler of :meth:`average`, with a fixed seed, finds the variables that
        are more likely in than out. Of correlated ones that stand in for each other it takes as
        many as are needed. They are then refitted with no L0 penalty. This method is the
        package's own, and runs no AL0 iteration.

        Parameters
        ----------
        penalty : {"al0", "aal0"}, default "al0"
            "aal0" instead cross-validates AAL0 over c and the cost, on fixed folds, and applies
            the one-SE rule. Its ridge keeps more of a block of correlated variables.
        n_jobs : int, optional
            Workers for the chains or that cross-validation, as for :meth:`cross_validate`.
        **options
            Keywords of ``fit``: ``group_factors``, ``variables`` and ``leverage`` steer the
            choice, and others, such as ``backend``, go to the refit. Unless ``response_scale``
            is given, ``epsilon`` is in median absolute deviations of the response.

        Returns
        -------
        RegressionResults
            Its summary says what was chosen and how, and names the close calls.

        Warns
        -----
        ConvergenceWarning
            If the chains still disagree on a variable after running longer.
        """
        if self._loss.parameter in options:
            raise ValueError(f"select() chooses {self._loss.parameter}. To set it, use fit().")
        if penalty == "none":
            raise ValueError("penalty='none' selects nothing. To tune it, use cross_validate().")
        if _checks.choice("penalty", penalty, ["al0", "aal0"]) == "aal0":
            options = {"folds": min(5, self._sample.nobs), "n_grid": 15} | options
            return self.cross_validate(n_jobs=n_jobs, penalty=penalty, **options).select("1se")
        spec = RegressionSpec.of(self._loss, **options)
        of_refit = {n: v for n, v in options.items() if n in {*spec.loss.options, *_OF_REFIT}}
        unused = sorted(spec.changed.keys() - {*selection.STEERING, *of_refit})
        warn_unused(dict.fromkeys(unused, "select() samples sets of variables, with no AL0 loop"))
        if n_jobs == 0:
            warn_unused({"n_jobs": "0 workers cannot run, so there is one"})
            n_jobs = 1
        sample = self._checked_sample(spec, as_evidence=True)
        refit = selection.select(sample, spec, of_refit, n_jobs)
        return self._fit(*refit, by_term=spec.group_factors)

    def average(
        self,
        *,
        seed: int = 0,
        n_draws: int | None = None,
        n_chains: int = 4,
        n_jobs: int | None = None,
        group_factors: bool = False,
        variables: Sequence[str] | None = None,
        leverage: str = "none",
    ) -> AverageResults:
        """Average over sets of variables, and say how sure each variable is.

        This is a Bayesian regression with a spike-and-slab prior, the package's own method. The
        errors are t or contaminated normal for :class:`SparseSVR`, as the data say, and normal for
        :class:`SparseOLS`. The prior is on standardised columns.

        Parameters
        ----------
        seed : int, default 0
            Fixes the draws.
        n_draws : int, optional
            The draws that each chain makes after its warm-up, rounded up to whole batches. By
            default there are 1,000 to 8,000, until the chains agree and no inclusion probability
            has a Monte Carlo standard error above 0.012.
        n_chains : int, default 4
            The chains start from adaptive ridge fits of several sizes, and from the empty model.
        n_jobs : int, optional
            Threads for the chains, counted as in joblib. It does not affect the result.
        group_factors : bool, default False
            Keep or drop all the columns of a term, such as a factor or a ``poly``, together.
        variables : sequence of str, optional
            Use only these variables, and the unpenalised ones.
        leverage : {"none", "resist"}, default "none"
            As for :meth:`SparseSVR.fit`.

        Returns
        -------
        AverageResults

        Warns
        -----
        ConvergenceWarning
            If the chains disagree.

        Examples
        --------
        >>> import sparsesvr as ss
        >>> draw = ss.datasets.simulate("I", noise="t2", seed=0)
        >>> ss.SparseSVR(draw.y, draw.X).average().selected
        ['x1', 'x2']
        """
        spec = AverageSpec(
            robust=self._loss.robust,
            seed=seed,
            n_draws=n_draws,
            n_chains=n_chains,
            group_factors=group_factors,
            variables=variables,
            leverage=leverage,
        )
        if not self._scale:
            warn_unused({"scale": "an average's prior is on standardised columns"})
        fit = selection.average(self._checked_sample(spec, as_evidence=True), spec, n_jobs)
        warn_of_doubts(fit)
        precision.warn_of_fitted_rounding(fit.sample, fit.predictor.coef)
        results = AverageResults(self, fit)
        self._check_errors(fit.sample, results.resid, results.selected, by_term=group_factors)
        return results

    def fit_path(
        self, *, n_grid: int | None = None, n_jobs: int | None = None, **options: Any
    ) -> RegressionPath:
        """Fit along a grid, from the empty model to the full one or one of n / 2 variables.

        The response is scaled by its median absolute deviation, so that outliers distort neither
        the grid nor the tube. BIC and EBIC use a likelihood whose tails fit the residuals.

        Parameters
        ----------
        n_grid : int, default 40
            The number of values of ``cost`` (or ``lam``), evenly spaced on a log scale.
        n_jobs : int, optional
            As for :meth:`cross_validate`.
        **options
            Keywords of ``fit``. ``cost`` (or ``lam``) and ``c`` may be lists, which replace the
            grid; for "aal0", c is 0.01, 0.1, 1 and 10 unless given.

        Returns
        -------
        RegressionPath
        """
        grid = self._grid(n_grid, _PATH_POINTS, **options)
        path = fit_path(self._checked_sample(grid[0][0], as_evidence=True), grid, n_jobs)
        warn_of_unconverged(path.scores["converged"])
        return RegressionPath(self, path, self._fit)

    def cross_validate(
        self,
        folds: int | ArrayLike = 10,
        *,
        seed: int = 0,
        loss: str = "absolute",
        n_grid: int | None = None,
        n_jobs: int | None = None,
        **options: Any,
    ) -> RegressionCV[RegressionResults]:
        """Measure held-out error along a grid, scaling afresh inside each fold.

        With ``leverage="resist"`` each fold's training rows decide what is set aside, and a
        held-out row that they would set aside is not scored.

        Parameters
        ----------
        folds : int or array_like, default 10
            The number of random folds, or a fold id for each row.
        seed : int, default 0
            Fixes the random folds.
        loss : {"absolute", "squared"}, default "absolute"
            The error, whose mean honours the weights.
        n_grid : int, default 25
            As for :meth:`fit_path`.
        n_jobs : int, optional
            The number of workers, as in joblib: -1 is every core. It does not affect the result.
        **options
            As for :meth:`fit_path`.

        Returns
        -------
        RegressionCV
        """
        metric = metrics.OF_REGRESSION[_checks.choice("loss", loss, metrics.OF_REGRESSION)]
        assigned = self._folds(folds, seed)
        grid = self._grid(n_grid, _CV_POINTS, **options)
        whole = self._checked_sample(grid[0][0])
        precision.warn_of_swamping_response(whole)
        warn_of_shared_start(grid[0][0])
        screen = resist if grid[0][0].leverage == "resist" else None
        candidates = cross_validate(self._sample, grid, metric, assigned, n_jobs, whole, screen)
        warn_of_unconverged(candidates.statuses == Status.OK)
        remedy = "Use SparseSVR.select() at its default penalty, or SparseOLS with loss='squared'."
        cautions.warn_of_tied_majority(whole, candidates, remedy)
        return RegressionCV(self, candidates, self._fit)

    def stability(
        self,
        n_resamples: int = 100,
        *,
        seed: int = 0,
        fraction: float = 0.5,
        n_jobs: int | None = None,
        **options: Any,
    ) -> pd.Series:
        """Count how often each variable is selected in random subsets of the rows.

        Parameters
        ----------
        n_resamples : int, default 100
            The number of subsets, each drawn without replacement.
        seed : int, default 0
            Fixes the subsets.
        fraction : float, default 0.5
            The share of the rows in each.
        n_jobs : int, optional
            As for :meth:`cross_validate`.
        **options
            Keywords of ``fit``. With ``cost`` (or ``lam``) each subset is fitted at that value;
            without, :meth:`select` is repeated on each, with shorter chains. To penalise them like
            a fit to all the rows, divide its cost by ``fraction``, or multiply its ``lam``.

        Returns
        -------
        Series
            For each variable, the share of subsets that selected it.
        """
        search, spec = self._loss.parameter not in options, self._spec(**options)
        if search and (unused := sorted(options.keys() - {*selection.STEERING, "leverage"})):
            raise ValueError(
                f"{unused[0]} has no effect on the choice. Give {self._loss.parameter} as well."
            )
        sample = self._checked_sample(spec, as_evidence=search)
        if not search:
            warn_of_units(sample, spec)
            warn_of_shared_start(spec)
        warn_of_frequency_table(sample)
        subsets = draw_subsets(sample.weights, n_resamples, fraction, seed)
        evidence.warn_of_split_blocks(sample, subsets[0])
        shares, converged = frequencies(sample, spec, search, subsets, n_jobs)
        warn_of_unconverged(converged)
        table = pd.Series(shares, list(sample.design.features.names), name="frequency")
        if np.count_nonzero(stable := shares > 0.5) < sample.nobs - 1:
            resid = pd.Series(residuals(sample, stable, robust=spec.loss.robust))
            self._check_errors(sample, resid, list(table.index[stable]), by_term=spec.group_factors)
        return table

    def _make_sample(self, design: Design, weights: Vector, scaled: Mask) -> Sample:
        free = design.features.find("unpenalized", self._unpenalized)
        return numeric_sample(design, weights, scaled, ~free)

    def _settings(self) -> dict[str, Any]:
        free = {"unpenalized": list(self._unpenalized)} if self._unpenalized else {}
        return super()._settings() | free

    @cached_property
    def _resistant(self) -> Sample:
        """One decision on the far rows serves every verb."""
        sample = resist(self._sample)
        return replace(sample, design=sample.design.knowing_only(sample.weights))

    def _sample_for(self, leverage: str) -> Sample:
        return self._resistant if leverage == "resist" else self._sample

    def _checked_sample(
        self, spec: RegressionSpec | AverageSpec, *, as_evidence: bool = False
    ) -> Sample:
        """The spec's sample, with warnings. ``as_evidence``: its size decides what is kept."""
        if spec.group_factors:
            cautions.warn_of_no_groups(self._sample)
        if spec.leverage == "none":
            cautions.warn_of_gross_cells(self._sample, of_slopes=True)
        else:
            set_aside.warn_of_lost_levels(self._resistant)
            set_aside.warn_of_thinned_levels(self._resistant)
            set_aside.warn_of_stretched_inputs(self._resistant)
        cautions.warn_of_thin_baselines(self._sample)
        if as_evidence:
            precision.warn_of_near_ties(self._sample)
            evidence.warn_of_repeated_rows(self._sample)
            evidence.warn_of_miscounted_rows(self._sample)
            evidence.warn_of_no_rows_left(self._sample)
            evidence.warn_of_oversampled_levels(self._sample)
        return self._sample_for(spec.leverage)

    def _check_errors(
        self, sample: Sample, resid: pd.Series, selected: list[str], *, by_term: bool
    ) -> None:
        warn_of_residuals(sample, resid, selected, robust=self._loss.robust, by_term=by_term)

    def _spec(self, **options: Any) -> RegressionSpec:
        spec = RegressionSpec.of(self._loss, **options)
        warn_unused(spec.unused)
        return spec

    def _grid(
        self, n_grid: int | None, usual: int, /, *, c: object = None, **options: Any
    ) -> list[list[RegressionSpec]]:
        """Outliers inflate the response's standard deviation, so the unit here is its MAD."""
        along = options.pop(self._loss.parameter, None)
        spec = RegressionSpec.of(self._loss, **{"response_scale": "mad", **options})
        n_points = usual if n_grid is None else _checks.whole("n_grid", n_grid, minimum=2)
        grid = grids.regressions(self._sample_for(spec.leverage), spec, along, c, n_points)
        warn_unused({name: why for each, *_ in grid for name, why in each.unused.items()})
        warn_of_units(self._sample_for(spec.leverage), grid[0][-1])
        if along is not None and n_grid is not None:
            warn_unused({"n_grid": f"the values of {self._loss.parameter} are given"})
        return grid

    def _fit(self, spec: RegressionSpec, *tuning: Any, by_term: bool = False) -> RegressionResults:
        """``by_term``: whole terms were chosen, though the spec that refits them has no groups."""
        # A tuning verb has warned of the data already.
        sample = self._sample_for(spec.leverage) if tuning else self._checked_sample(spec)
        fit = spec.fit(sample)
        warn_of_faults(fit, tuned=bool(tuning))
        precision.warn_of_fitted_rounding(sample, fit.predictor.coef)
        results = RegressionResults(self, fit, *tuning)
        if tuning:
            by_term = by_term or spec.group_factors
            self._check_errors(sample, results.resid, results.selected, by_term=by_term)
        return results
