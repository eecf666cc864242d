"""The chance-constrained classifier: the paper's models (8) and (14)."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd

from sparsesvr._fitting.classification.eta import Eta, default_etas, read_eta
from sparsesvr._fitting.classification.losses import ChanceConstraints
from sparsesvr._fitting.classification.pairs import max_eta
from sparsesvr._fitting.classification.spec import ClassifierSpec
from sparsesvr._models.classification.model import Classifier
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._models.cross_validation import ClassifierCV
from sparsesvr._solvers.kernels import Kernel, KernelFunction
from sparsesvr._tuning import grids


class ConeNHSVMResults(ClassifierResults):
    """A fitted :class:`ConeNHSVM`."""

    @property
    def eta(self) -> Eta:
        """The accuracy asked of each class, in the order of ``classes``."""
        return self.options["eta"]

    @property
    def theta(self) -> float:
        """The ridge penalty."""
        return self.options["theta"]

    @property
    def solver(self) -> str:
        """The form of DNPC, as it was given to ``fit``."""
        return self.options["solver"]

    @property
    def n_iter(self) -> int:
        """DNPC's iterations; the most that any pair of classes took."""
        return max(solution.history[-1][0] for solution in self._fit.solutions)

    @property
    def history(self) -> pd.DataFrame:
        """DNPC's progress: the ``pair`` of classes, ``iteration``, ``residual`` and ``gap``.

        The gap is infinite until the planes are feasible. ``"dnpc-plain"`` is measured at every
        20th iteration.
        """
        pairs = zip(self._fit.predictor.pair_names, self._fit.solutions, strict=True)
        rows = [(name, *step) for name, solution in pairs for step in solution.history]
        return pd.DataFrame(rows, columns=["pair", "iteration", "residual", "gap"])


class ConeNHSVM(Classifier[ConeNHSVMResults]):
    """Two nonparallel planes that classify each class with a guaranteed probability.

    Each plane lies close to its own class. Together they must classify a share ``eta`` of each
    class correctly, with a margin, under every distribution that has the class's sample mean and
    covariance. More than two classes are fitted one against one and vote, as in e1071.

    Parameters
    ----------
    y : array_like of shape (n,)
        The class of each row: text, whole numbers, logicals or categories.
    X : DataFrame or array_like of shape (n, p)
        The predictors, with no column for the intercept.
    weights : array_like of shape (n,), optional
        How many rows each row counts as. The constraints treat each class on its own, so to favour
        a class raise its ``eta``, not its weights.
    weight_type : {"count", "relative"}
        As for :class:`SparseSVR`.
    scale : bool
        Whether to standardise the numeric predictors, as e1071 does.
    missing : {"drop", "raise"}
        What to do about rows with a missing value.
    contrasts : {"e1071", "treatment", "sum"}, default "e1071"
        How factors are coded. e1071 gives the first factor a column for every level; the others
        give the columns and names of ``lm`` with ``contr.treatment`` or ``contr.sum``.
    """

    _results = ConeNHSVMResults

    def fit(
        self,
        *,
        eta: float | Sequence[float] | Mapping[Any, float] = 0.3,
        theta: float = 1.0,
        kernel: str | KernelFunction = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        seed: int = 0,
        rule: str = "sign",
        solver: str = "dnpc",
        tol: float = 1e-6,
        max_iter: int | None = None,
    ) -> ConeNHSVMResults:
        """Fit the planes.

        Parameters
        ----------
        eta : float, sequence or mapping
            The accuracy to guarantee, between 0 and 1: one number for all classes, one for each in
            the order of ``classes``, or a mapping from label to number.
        theta : float
            The ridge penalty, above 0. It is weighed against a sum over rows, not a mean.
        kernel : {"linear", "radial", "polynomial"} or callable
            ``exp(-gamma |x - z|^2)`` or ``(gamma x'z + coef0)^degree``, as in e1071; "rbf" is
            "radial" too. A callable takes two matrices of standardised rows and returns the kernel
            between their rows.
        gamma, degree, coef0 : optional
            The kernel's parameters; by default 1 / the number of predictors, 3 and 0.
        landmarks : int, optional
            Centre the kernel on this many random rows, not on all, while still fitting to all.
            It is needed beyond 10,000 rows.
        seed : int
            Fixes the draw of landmarks.
        rule : {"sign", "nearest"}
            Classify by the sign of the difference of the planes, which is what ``eta``
            guarantees, or by the nearer plane, as the paper does.
        solver : {"dnpc", "dnpc-plain"}
            DNPC on the scaled dual with Anderson acceleration, or the paper's Algorithm 1.
        tol : float
            The relative duality gap at which to stop.
        max_iter : int, optional
            By default 2,000, or 200,000 for ``"dnpc-plain"``.

        Raises
        ------
        InfeasibleError
            If no planes can meet ``eta``. It gives the largest common ``eta`` that works.
        """
        shape = {"gamma": gamma, "degree": degree, "coef0": coef0}
        chosen = Kernel.of(kernel, self._n_columns, landmarks=landmarks, seed=seed, **shape)
        etas = read_eta(self.classes, "eta", eta)
        loss = ChanceConstraints(eta=etas, theta=theta, solver=solver, tol=tol, max_iter=max_iter)
        return self._fit(ClassifierSpec(loss=loss, kernel=chosen, rule=rule))

    def max_eta(self) -> float:
        """The bound below which every common ``eta`` is feasible with the linear kernel."""
        return max_eta(self._sample, Kernel("linear"))

    def cross_validate(
        self,
        folds: object = 5,
        *,
        eta: object = None,
        theta: object = None,
        kernel: str | KernelFunction = "linear",
        gamma: object = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        rule: str = "sign",
        metric: str = "error",
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> ClassifierCV[ConeNHSVMResults]:
        """Estimate the error of every combination of ``eta``, ``theta`` and ``gamma``.

        Parameters
        ----------
        folds : int or array_like
            The number of stratified folds, or a fold id for each row.
        eta, theta, gamma : list, optional
            The values to try, each as ``fit`` takes it: ``eta=[0.2, 0.4]`` is two candidates, and
            ``eta=[(0.2, 0.4)]`` is one. The defaults are taken from the data.
        kernel, degree, coef0, landmarks, rule
            As for :meth:`fit`.
        metric : {"error", "balanced"}
            The share of rows misclassified, or the mean of that share over the classes.
        seed : int
            Fixes the folds and the landmarks.
        n_jobs : int, optional
            The number of workers, as in joblib: -1 is every core. It does not change the result.
        """
        fixed = {"degree": degree, "coef0": coef0, "landmarks": landmarks}
        kernels = grids.kernels(
            kernel, self._n_columns, gamma, seed=seed if landmarks else 0, **fixed
        )
        linear = kernels[0].is_linear
        usual = default_etas(self.max_eta(), linear) if eta is None else []
        etas = sorted(grids.values("eta", eta, usual, partial(read_eta, self.classes)))
        thetas = grids.values("theta", theta, [0.1, 1.0, 10.0, 100.0] if linear else [0.1, 3.0])
        losses = [ChanceConstraints(theta=t, eta=e) for t in sorted(thetas)[::-1] for e in etas]
        return self._cross_validate(
            kernels, losses, rule=rule, metric=metric, folds=folds, seed=seed, n_jobs=n_jobs
        )

    def select(self, **options: Any) -> ConeNHSVMResults:
        """The fit with the least error in :meth:`cross_validate`, whose options it takes."""
        return self.cross_validate(**options).select("min")
