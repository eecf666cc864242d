"""The chance-constrained classifier: the paper's models (8) and (14)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from sparsesvr._exceptions import InfeasibleError, warn_unused
from sparsesvr._fitting.classification.costs import ClassWeight
from sparsesvr._fitting.classification.eta import (
    DEFAULT_ETA,
    Eta,
    as_candidates,
    default_etas,
    read_eta,
)
from sparsesvr._fitting.classification.losses import ChanceConstraints
from sparsesvr._fitting.classification.pairs import max_eta
from sparsesvr._fitting.classification.spec import ClassifierFit, ClassifierSpec
from sparsesvr._models.candidates import ClassifierCV, warn_of_short_grid
from sparsesvr._models.classification.diagnostics import warn_of_lost_guarantee
from sparsesvr._models.classification.model import Classifier
from sparsesvr._models.classification.results import ClassifierResults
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
        return max(solution.n_iter for solution in self._fit.solutions)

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
    covariance. More than two classes are fitted one against one and vote, as in e1071; ``eta``
    then holds within each pair.

    Parameters
    ----------
    y : array_like of shape (n,)
        The class of each row: text, whole numbers, logicals or categories.
    X : DataFrame or array_like of shape (n, p)
        The predictors, with no column for the intercept.
    weights : array_like of shape (n,), optional
        How many rows each row counts as. The constraints treat each class on its own, so to favour
        a class give ``fit`` a ``class_weight`` or a larger ``eta``, not larger weights here.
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
        eta: float | Sequence[float] | Mapping[Any, float] | None = None,
        theta: float = 1.0,
        kernel: str | KernelFunction = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        seed: int = 0,
        rule: str | None = None,
        penalty: str = "none",
        class_weight: ClassWeight = None,
        threshold: float | Sequence[float] | None = None,
        solver: str = "dnpc",
        tol: float = 1e-6,
        max_iter: int | None = None,
    ) -> ConeNHSVMResults:
        """Fit the planes.

        Parameters
        ----------
        eta : float, sequence or mapping, optional
            The accuracy to guarantee, between 0 and 1: one number for all classes, one for each in
            the order of ``classes``, or a mapping from label to number. By default 0.3 or, where
            the classes overlap too much for that, half of the most that they allow. A kernel
            that cannot be solved at 0.3 is tried at 0.15.
        theta : float
            The ridge penalty, above 0. It is weighed against a sum over rows, not a mean. With
            ``penalty="al0"`` it is the charge for a variable: larger is sparser.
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
            Fixes the draw of landmarks, and the folds on which probabilities are calibrated.
        rule : {"sign", "nearest", "probable"}, optional
            Classify by the sign of the difference of the planes, which is what ``eta``
            guarantees; by the nearer plane, as the paper does; or as the class with the greatest
            probability times ``class_weight``. By default "sign", unless ``class_weight`` is given.
        penalty : {"none", "al0"}
            "al0" selects variables, with the linear kernel, and keeps the guarantee. It joins the
            two papers' methods, and is in neither.
        class_weight : mapping, sequence or "balanced", optional
            What it costs to misclassify a row of each class; 1 for a label that is left out, and
            inverse to the classes' sizes if "balanced". The constraints take no account of it, so
            it acts through ``rule="probable"``. It does not tilt ``predict_proba``.
        threshold : float or sequence, optional
            The margin above which the first of two classes is chosen, or one for each pair of
            classes, in their order or under their names; by default 0. Under ``rule="sign"``,
            ``eta`` holds for any between -1 and 1.
        solver : {"dnpc", "dnpc-plain"}
            DNPC on the scaled dual with Anderson acceleration, or the paper's Algorithm 1.
        tol : float
            The relative duality gap at which to stop.
        max_iter : int, optional
            By default 2,000, or 200,000 for ``"dnpc-plain"``.

        Raises
        ------
        InfeasibleError
            If no planes can meet the ``eta`` that was given, or if two classes have the same
            means. It gives the largest common ``eta`` that works.
        """
        shape = {"gamma": gamma, "degree": degree, "coef0": coef0}
        chosen = Kernel.of(kernel, self._n_columns, landmarks=landmarks, seed=seed, **shape)
        etas = read_eta(self.classes, "eta", DEFAULT_ETA if eta is None else eta)
        loss = ChanceConstraints(eta=etas, theta=theta, solver=solver, tol=tol, max_iter=max_iter)
        spec = self._spec(
            loss, chosen, penalty=penalty, rule=rule, class_weight=class_weight, threshold=threshold
        )
        if class_weight is not None and spec.rule != "probable":
            warn_unused({"class_weight": "the cone model weighs classes under rule='probable'"})
        if eta is None:
            return self._within_overlap(spec, patient=max_iter is None)
        return self._report(spec.fit(self._sample))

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
        rule: str | None = None,
        penalty: str = "none",
        class_weight: ClassWeight = None,
        threshold: float | Sequence[float] | None = None,
        metric: str = "error",
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> ClassifierCV[ConeNHSVMResults]:
        """Estimate the error of every combination of ``eta``, ``theta`` and ``gamma``.

        The folds are solved to a gap of 1e-4, so a row at the boundary may fall on the other side
        from where :meth:`fit` would put it.

        Parameters
        ----------
        folds : int or array_like
            The number of stratified folds, or a fold id for each row.
        eta, theta, gamma : list, optional
            The values to try, each as ``fit`` takes it: ``eta=[0.2, 0.4]`` is two candidates, and
            ``eta=[(0.2, 0.4)]`` is one. The defaults are taken from the data. Those of ``gamma``
            are :meth:`KernelSVR.cross_validate`'s, but without 8 times beyond five columns.
        kernel, degree, coef0, landmarks, rule, penalty
            As for :meth:`fit`. Under ``rule="probable"`` each fold's fit is calibrated on folds of
            its own, which takes six times as long.
        class_weight : optional
            As for :meth:`fit`. It also weighs the metric's rows, and tilts the probabilities that
            the log loss scores. "balanced" leaves the balanced metric as it is.
        threshold : float or sequence, optional
            Fixes the threshold. By default the candidates are scored at 0, and the chosen one's is
            then tuned: for the balanced error if that is the metric, and otherwise for the error.
            ``rule="probable"`` sets its own, from ``class_weight`` alone.
        metric : {"error", "balanced", "auc", "log_loss"}
            The share of rows misclassified; the mean of that share over the classes; one less the
            mean area under each class's ROC curve; or minus the mean log probability of the actual
            class, for which the rule is "probable".
        seed : int
            Fixes the folds and the landmarks.
        n_jobs : int, optional
            The number of workers, as in joblib: -1 is every core. It does not change the result.
        """
        fixed = {"degree": degree, "coef0": coef0, "landmarks": landmarks}
        kernels = grids.kernels(kernel, self._sample, gamma, seed=seed, **fixed)
        linear = kernels[0].is_linear
        ridges = [0.1, 1.0, 10.0, 100.0] if linear else [0.1, 3.0]
        if penalty == "al0":
            # A variable's charge is weighed against a sum over the rows of two classes.
            rows = 2 * self._sample.weights.sum() / len(self.classes)
            ridges = [float(f"{rows * share:.2g}") for share in (1, 0.3, 0.1, 0.03, 0.01, 0.003)]
        thetas = sorted(grids.values("theta", theta, ridges), reverse=True)
        usual = default_etas(self.max_eta(), linear) if eta is None else []
        eta = as_candidates(self.classes, eta)
        etas = sorted(grids.values("eta", eta, usual, partial(read_eta, self.classes)))
        cv = self._cross_validate(
            kernels,
            [ChanceConstraints(theta=ridge, eta=demand) for ridge in thetas for demand in etas],
            rule=rule,
            penalty=penalty,
            class_weight=class_weight,
            threshold=threshold,
            metric=metric,
            folds=folds,
            seed=seed,
            n_jobs=n_jobs,
        )
        if theta is None:
            warn_of_short_grid(cv, "theta")
        return cv

    def _report(
        self, fit: ClassifierFit, tuning: str | None = None, table: pd.DataFrame | None = None
    ) -> ConeNHSVMResults:
        results = super()._report(fit, tuning, table)
        warn_of_lost_guarantee(fit, results.eta)
        return results

    def _within_overlap(self, spec: ClassifierSpec, patient: bool) -> ConeNHSVMResults:
        """Fit at the default eta or, if the classes overlap too much for that, at a lower one."""
        loss = spec.loss
        assert isinstance(loss, ChanceConstraints)

        def at(eta: float, why: str) -> tuple[ClassifierFit, str]:
            lowered = replace(spec, loss=replace(loss, eta=read_eta(self.classes, "eta", eta)))
            note = f"eta was lowered from its default of {DEFAULT_ETA} to {eta:.4g}, {why}"
            return lowered.fit(self._sample), note

        overlapping = "half of the most that the classes' overlap allows"
        try:
            fit = spec.fit(self._sample)
        except InfeasibleError as overlap:
            if not overlap.max_eta:
                raise
            return self._report(*at(overlap.max_eta / 2, overlapping))
        if fit.converged or not patient:
            return self._report(fit)
        # Near the bound, or with a kernel well below it, the planes are too large to be solved.
        if (bound := max_eta(self._sample, spec.kernel)) <= 1.05 * DEFAULT_ETA:
            return self._report(*at(bound / 2, overlapping))
        if spec.kernel.is_linear:
            return self._report(fit)
        lowered, note = at(DEFAULT_ETA / 2, "as the solver could not finish")
        return self._report(lowered, note) if lowered.converged else self._report(fit)
