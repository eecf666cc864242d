"""One fit by each backend, side by side."""

from collections.abc import Sequence

import pandas as pd

from sparsesvr import _checks
from sparsesvr._backends.solvers import PACKAGES
from sparsesvr._models.regression.results import RegressionResults


def compare(
    fit: RegressionResults, *, scaled: bool = False, packages: str | Sequence[str] = PACKAGES
) -> pd.DataFrame:
    """Refit with R's solvers and put the coefficients side by side.

    Parameters
    ----------
    fit : RegressionResults
        A fit of :class:`~sparsesvr.SparseSVR`, by any backend.
    scaled : bool, default False
        Compare the standardised coefficients rather than those in the data's units.
    packages : sequence of {"e1071", "kernlab"}, default both
        The R packages to run.

    Returns
    -------
    DataFrame
        A row for each coefficient; the columns ``native``, ``e1071`` and ``kernlab``, and
        ``max_difference``, the largest difference between any two of them.

    Raises
    ------
    ValueError
        If R or a package is missing, or if the model has weights or unpenalised variables.
    """
    if "backend" not in getattr(fit, "options", ()):
        raise ValueError(f"compare() needs a fit of SparseSVR, not {fit!r:.80}.")
    attribute = "scaled_params" if _checks.flag("scaled", scaled) else "params"
    packages = [packages] if isinstance(packages, str) else packages
    columns = {}
    for backend in ["native", *(_checks.choice("packages", name, PACKAGES) for name in packages)]:
        same = backend == fit.backend
        refit = fit if same else fit.model.fit(**fit.options | {"backend": backend})
        columns[backend] = getattr(refit, attribute)
    table = pd.DataFrame(columns)
    return table.assign(max_difference=table.max(axis="columns") - table.min(axis="columns"))
