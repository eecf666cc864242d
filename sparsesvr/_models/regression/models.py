"""The sparse regressions: each is a loss, with the options of its ``fit``."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from sparsesvr._fitting.regression.losses import EpsilonInsensitive, Squared
from sparsesvr._models.regression.results import RegressionResults
from sparsesvr._models.regression.verbs import SparseModel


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
    weight_type : {"count", "relative"}, default "count"
        With "relative" only the weights' ratios matter, as for survey weights. They are rescaled
        to sum to Kish's effective number of rows, ``sum(w)**2 / sum(w**2)``.
    scale : bool, default True
        Standardise the numeric columns and the response, as e1071 does.
    unpenalized : str or sequence of str, optional
        Variables that are neither shrunk nor dropped. A factor's name covers all its columns.
        Where they are collinear, their standardised slopes are the shortest that give the fit.
    missing : {"drop", "raise"}, default "drop"
        What to do with rows that have a missing value.
    contrasts : {"e1071", "treatment", "sum"}, default "e1071"
        How factors are coded. e1071 gives the first factor a column for every level; the others
        give the columns and names of ``lm`` with ``contr.treatment`` or ``contr.sum``.

    Examples
    --------
    >>> import sparsesvr as ss
    >>> model = ss.SparseSVR.from_formula("strength ~ .", ss.datasets.load("concrete"))
    >>> model.fit(cost=0.1).selected
    ['cement', 'slag', 'ash', 'water', 'age']
    """

    _loss = EpsilonInsensitive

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
        leverage: str = "none",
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
            Where about half the responses or more are tied, which brings that to 0, it is the
            others' deviation times their share.
        tol : float, default 1e-6
            Stop once no standardised coefficient moves by more than this.
        max_iter : int, default 500
            The most inner fits to make.
        leverage : {"none", "resist"}, default "none"
            "resist" first sets aside the rows that are far out in any continuous predictor and
            whose response is outside the 99% prediction band of the others. They are listed in
            the fit's ``set_aside``. This step is the package's own.

        Returns
        -------
        RegressionResults

        Warns
        -----
        ConvergenceWarning
            If the loop did not settle or an inner fit could not be certified.
        EmptyModelWarning
            If no variable is selected.
        LeverageWarning
            If a few cells carry most of a column's variation, or a baseline level is very rare.
        UnusedOptionWarning
            If an option does nothing beside the others, as ``c`` does in AL0.
        """
        spec = self._spec(
            cost=cost,
            epsilon=epsilon,
            backend=backend,
            penalty=penalty,
            c=c,
            q=q,
            gamma=gamma,
            delta=delta,
            start=start,
            variables=variables,
            group_factors=group_factors,
            response_scale=response_scale,
            tol=tol,
            max_iter=max_iter,
            leverage=leverage,
        )
        return self._fit(spec)


class SparseOLS(SparseModel):
    """Least squares that selects variables by an adaptive L0 penalty (OLS-AL0).

    Parameters
    ----------
    y, X, weights, weight_type, scale, unpenalized, missing, contrasts
        As for :class:`SparseSVR`.
    """

    _loss = Squared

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
        leverage: str = "none",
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
        leverage : {"none", "resist"}, default "none"
            As for :meth:`SparseSVR.fit`.

        Returns
        -------
        RegressionResults
        """
        spec = self._spec(
            lam=lam,
            penalty=penalty,
            c=c,
            q=q,
            gamma=gamma,
            delta=delta,
            start=start,
            variables=variables,
            group_factors=group_factors,
            response_scale=response_scale,
            tol=tol,
            max_iter=max_iter,
            leverage=leverage,
        )
        return self._fit(spec)
