"""What an inner fit of the reweighting loop returns, whether by SVR or by least squares."""

from typing import NamedTuple

from sparsesvr._arrays import Vector


class LinearSolution(NamedTuple):
    """A primal point, a dual point, and how near to optimal they are proved to be.

    Attributes
    ----------
    coef : ndarray of shape (p,)
        One coefficient for each column.
    dual : ndarray of shape (n,)
        Each row's multiplier. In SVR it is ``alpha - alpha*``, 0 but at the support vectors.
    resid : ndarray of shape (n,)
        ``y - X @ coef``.
    objective : float
        The primal value.
    gap : float
        The duality gap as a share of the objective, beyond what rounding alone explains.
    converged : bool
        Whether the gap is within the solver's tolerance.
    """

    coef: Vector
    dual: Vector
    resid: Vector
    objective: float
    gap: float
    converged: bool
