"""Information criteria, from a deviance (-2 log-likelihood) with k of p variables on n rows."""

import math


def bic(deviance: float, k: float, n: float) -> float:
    """Schwarz's criterion."""
    return deviance + k * math.log(n)


def ebic(deviance: float, k: float, n: float, p: float) -> float:
    """The extended BIC, which also charges 2 log p for each variable, as the best of p."""
    return bic(deviance, k, n) + 2 * k * math.log(max(p, 1))
