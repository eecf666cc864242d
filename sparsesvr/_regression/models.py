"""The regression models: they hold the data, and fit and tune on it."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sparsesvr import _checks
from sparsesvr._design import Design, Scaling
from sparsesvr._regression.cross_validation import LOSSES, RegressionCV
from sparsesvr._regression.diagnostics import warn_of_faults
from sparsesvr._regression.grid import make_grid
from sparsesvr._regression.methods import OLS, SVR, Method
from sparsesvr._regression.names import as_names, find_columns
from sparsesvr._regression.path import RegressionPath
from sparsesvr._regression.results import RegressionResults
from sparsesvr._regression.selection import best_subset, frequencies
from sparsesvr._regression.working import Data, Working
from sparsesvr._tuning.folds import assign_folds, draw_subsets


class SparseModel:
    """What :class:`SparseSVR` and :class:`SparseOLS` share."""

    _family: ClassVar[type[Method]]

    def __init__(
        self,
        y: object,
        X: object,
        *,
        weights: ArrayLike | None = None,
        scale: bool = True,
        unpenalized: str | Sequence[str] = (),
        missing: str = "drop",
    ) -> None:
        self._hold(Design.from_arrays(y, X, weights=weights, missing=missing), scale, unpenalized)

    @classmethod
    def from_formula(
        cls,
        formula: str,
        data: object,
        *,
        weights: ArrayLike | str | None = None,
        scale: bool = True,
        unpenalized: str | Sequence[str] = (),
        missing: str = "drop",
    ) -> Self:
        """Make the model from an R formula.

        Parameters
        ----------
        formula : str
            As in R, such as ``"strength ~ . - age + log(age)"``. Factors are coded as e1071 does.
        data : DataFrame or dict
            The columns that the formula names.
        weights : array_like or str, optional
            As for the class; a string names a column, which ``.`` then leaves out.
        scale, unpenalized, missing
            As for the class.

        Returns
        -------
        SparseSVR or SparseOLS
        """
        model = cls.__new__(cls)
        design = Design.from_formula(formula, data, weights=weights, missing=missing)
        model._hold(design, scale, unpenalized)
        return model

    def _hold(self, design: Design, scale: bool, unpenalized: object) -> None:
        y = design.numeric_response()
        if Scaling.of(y[:, None], design.weights, np.array([False])).constant[0]:
            raise ValueError(f"The response {design.y.name!r} is constant: nothing can be fitted.")
        self._scale, self._unpenalized = _checks.flag("scale", scale), as_names(unpenalized)
        free = find_columns("unpenalized", self._unpenalized, design)
        self._data = Data(design, y, design.scalable & self._scale, ~free)

    def __repr__(self) -> str:
        design = self._data.design
        arguments = [repr(design.formula), "data"] if design.formula else ["y", "X"]
        arguments += ["weights=..."] if (design.weights != 1).any() else []
        arguments += [] if self._scale else ["scale=False"]
        arguments += [f"unpenalized={list(self._unpenalized)}"] if self._unpenalized else []
        constructor = type(self).__name__ + (".from_formula" if design.formula else "")
        return f"{constructor}({', '.join(arguments)})"

    def select(
        self, *, penalty: str = "al0", n_jobs: int | None = None, **options: Any
    ) -> RegressionResults:
        """Choose the variables and fit them: the recommended way to tune.

        Sets of variables are searched, from robust starts and by adding, dropping and swapping,
        for the least modified BIC. For :class:`SparseSVR` the likelihood's tails are fitted to
        the noise (normal, Student's t or contaminated normal); for :class:`SparseOLS` it is
        normal. The best set is then refitted. Nothing is random.

        Parameters
        ----------
        penalty : {"al0", "aal0"}, default "al0"
            "aal0" instead cross-validates AAL0 over c and the cost, on fixed folds, and applies
            the one-SE rule. Its ridge keeps more of a block of correlated variables.
        n_jobs : int, optional
            Workers for that cross-validation, as for :meth:`cross_validate`.
        **options
            Keywords of ``fit``: ``group_factors`` and ``variables`` steer the search, and
            others, such as ``backend``, go to the refit.

        Returns
        -------
        RegressionResults
            Its summary says what was chosen and how.
        """
        if self._family.dial in options:
            raise ValueError(f"select() chooses {self._family.dial}. To set it, use fit().")
        if _checks.choice("penalty", penalty, ["al0", "aal0"]) == "aal0":
            folds = min(5, int(np.count_nonzero(self._data.design.weights)))
            cv = self.cross_validate(folds, n_grid=15, n_jobs=n_jobs, penalty=penalty, **options)
            return cv.select("1se")
        return self._fit(*best_subset(self._family, self._data, options))

    def fit_path(
        self, *, n_grid: int = 40, n_jobs: int | None = None, **options: Any
    ) -> RegressionPath:
        """Fit along a grid, from the empty model to the full one or one of n / 2 variables.

        The response is scaled by its median absolute deviation, so that outliers distort neither
        the grid nor the tube. BIC and EBIC use the working likelihood of :meth:`select`.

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
        grid = make_grid(self._family, self._data, options, n_grid)
        return RegressionPath._of(self, grid, n_jobs)

    def cross_validate(
        self,
        folds: int | ArrayLike = 10,
        *,
        seed: int = 0,
        loss: str = "absolute",
        n_grid: int = 25,
        n_jobs: int | None = None,
        **options: Any,
    ) -> RegressionCV:
        """Measure held-out error along a grid, scaling afresh inside each fold.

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
            The number of joblib workers, or -1 for every core. It does not affect the result.
        **options
            As for :meth:`fit_path`.

        Returns
        -------
        RegressionCV
        """
        design, loss = self._data.design, _checks.choice("loss", loss, LOSSES)
        ids = assign_folds(folds, seed, design.kept, design.weights)
        grid = make_grid(self._family, self._data, options, n_grid)
        return RegressionCV._of(self, grid, ids, loss, n_jobs)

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
            without, the search of :meth:`select` is repeated on each.

        Returns
        -------
        Series
            For each variable, the share of subsets that selected it.
        """
        subsets = draw_subsets(self._data.design.weights, n_resamples, fraction, seed)
        return frequencies(self._family, self._data, options, subsets, n_jobs)

    def _fit(self, method: Method, tuning: str | None = None) -> RegressionResults:
        working = Working.of(self._data, method.response_scale)
        outcome = method.run(working)
        warn_of_faults(method, working, outcome, tuned=tuning is not None)
        return RegressionResults(self, method, working.units, outcome, tuning)


class SparseSVR(SparseModel):
    """Linear support vector regression that selects variables by an adaptive L0 penalty.

    Parameters
    ----------
    y : array_like of shape (n,)
        The response.
    X : DataFrame or array_like of shape (n, p)
        The predictors, without a column of ones. Text and categorical columns become factors.
        An array's columns are named x1, x2, ...
    weights : array_like of shape (n,), optional
        How many rows each row counts as, in the scaling as well as in the loss.
    scale : bool, default True
        Standardise the numeric columns and the response, as e1071 does.
    unpenalized : str or sequence of str, optional
        Variables that are neither shrunk nor dropped. A factor's name covers all its columns.
        Where they are collinear, their standardised slopes are the shortest that give the fit.
    missing : {"drop", "raise"}, default "drop"
        What to do with rows that have a missing value.

    Examples
    --------
    >>> import sparsesvr as ss
    >>> model = ss.SparseSVR.from_formula("strength ~ .", ss.datasets.load("concrete"))
    >>> model.fit(cost=0.1).selected
    ['cement', 'slag', 'ash', 'water', 'age']
    """

    _family = SVR

    def fit(
        self,
        cost: float = 1.0,
        *,
        epsilon: float = 0.1,
        penalty: str = "al0",
        backend: str = "native",
        c: float = 1.0,
        q: float = 0.0,
        gamma: float = 2.0,
        delta: float = 1e-5,
        start: str | ArrayLike = "svr",
        variables: Sequence[str] | None = None,
        group_factors: bool = False,
        response_scale: str | float | None = None,
        tol: float = 1e-6,
        max_iter: int = 500,
    ) -> RegressionResults:
        """Fit at one cost.

        Each iteration minimises ``beta' L beta / 2 + cost * sum(max(|resid| - epsilon, 0))``, with
        ``L = diag((|beta|**gamma + delta**gamma) ** ((q - 2) / gamma))`` at the last ``beta``.

        Parameters
        ----------
        cost : float, default 1
            The weight of the loss, as in e1071. A smaller cost gives a sparser model.
        epsilon : float, default 0.1
            The tube's half-width, on the scale of the standardised response.
        penalty : {"al0", "aal0", "none"}, default "al0"
            "al0" uses L, "aal0" uses ``I + c * L``, and "none" is e1071's plain linear SVR.
        backend : {"native", "e1071", "kernlab", "auto"}, default "native"
            What solves each inner SVR. "auto" tries e1071, then kernlab, then the native QP.
        c : float, default 1
            The weight of L in "aal0".
        q : float, default 0
            The power that the penalty imitates: 0 for L0, 1 for the lasso, 2 for the ridge.
        gamma : float, default 2
            How sharply the weight levels off near ``delta``.
        delta : float, default 1e-5
            A coefficient this small, on the standardised scale, is set to exactly 0.
        start : {"svr", "ols"} or array_like, default "svr"
            Where the first weights come from: a plain SVR, least squares, or slopes in the
            data's units, such as another fit's ``params``.
        variables : sequence of str, optional
            Use only these variables, and the unpenalised ones; the rest are 0.
        group_factors : bool, default False
            Keep or drop all the columns of a term, such as a factor or a ``poly``, together.
        response_scale : "mad" or float, optional
            What to divide the response by, and so the unit of ``cost`` and ``epsilon``. By default
            it is e1071's standard deviation, which outliers inflate; "mad" is R's ``mad``.
        tol : float, default 1e-6
            Stop once no standardised coefficient moves by more than this.
        max_iter : int, default 500
            The most inner fits to make.

        Returns
        -------
        RegressionResults

        Warns
        -----
        ConvergenceWarning
            If the loop did not settle or an inner fit could not be certified.
        EmptyModelWarning
            If no variable is selected.
        """
        return self._fit(SVR(**_keywords(locals())))


class SparseOLS(SparseModel):
    """Least squares that selects variables by an adaptive L0 penalty (OLS-AL0).

    Parameters
    ----------
    y, X, weights, scale, unpenalized, missing
        As for :class:`SparseSVR`.
    """

    _family = OLS

    def fit(
        self,
        lam: float = 2.0,
        *,
        penalty: str = "al0",
        c: float = 1.0,
        q: float = 0.0,
        gamma: float = 2.0,
        delta: float = 1e-5,
        start: str | ArrayLike = "ridge",
        variables: Sequence[str] | None = None,
        group_factors: bool = False,
        response_scale: str | float | None = None,
        tol: float = 1e-6,
        max_iter: int = 500,
    ) -> RegressionResults:
        """Fit at one penalty. Each iteration minimises ``sum(resid**2) + lam * beta' L beta``.

        Parameters
        ----------
        lam : float, default 2
            The weight of the penalty. A larger one gives a sparser model.
        start : {"ridge", "ols"} or array_like, default "ridge"
            Where the first weights come from: a fit with L = I, least squares, or given slopes.
        penalty, c, q, gamma, delta, variables, group_factors, response_scale, tol, max_iter
            As for :meth:`SparseSVR.fit`; ``penalty="none"`` is ridge regression.

        Returns
        -------
        RegressionResults
        """
        return self._fit(OLS(**_keywords(locals())))


def _keywords(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name != "self"}
