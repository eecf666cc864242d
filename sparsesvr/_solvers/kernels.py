"""The kernels, with e1071's parameters and defaults."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from sparsesvr import _checks
from sparsesvr._arrays import Matrix

KernelFunction: TypeAlias = Callable[[Matrix, Matrix], ArrayLike]

_PARAMETERS = {"linear": (), "radial": ("gamma",), "polynomial": ("gamma", "degree", "coef0")}
# scikit-learn's name.
_SYNONYMS = {"rbf": "radial"}
KERNELS = (*_PARAMETERS, *_SYNONYMS)
# A squared distance is quickest as three terms, but terms this large would cancel its digits.
_CANCELLING = 1e4


def _exp(exponents: Matrix) -> Matrix:
    # Values below exp(-100) change nothing, and their products would be slow subnormals.
    return np.exp(exponents.clip(-100, 0, out=exponents), out=exponents)


@dataclass(frozen=True)
class Kernel:
    """A kernel with its parameters, each None where it does not apply."""

    function: str | KernelFunction
    gamma: float | None = None
    degree: int | None = None
    coef0: float | None = None
    landmarks: int | None = None
    seed: int = 0

    @classmethod
    def of(
        cls,
        kernel: str | KernelFunction,
        n_columns: int,
        *,
        landmarks: object = None,
        seed: object = 0,
        **given: object,
    ) -> Self:
        """Check the user's options, and refuse those that this kernel would ignore."""
        name = "callable"
        if not callable(kernel):
            kernel = name = _SYNONYMS.get(_checks.choice("kernel", kernel, KERNELS), kernel)
        used = _PARAMETERS.get(name, ())
        given = {option: value for option, value in given.items() if value is not None}
        for option in given:
            if option not in used:
                users = " or ".join(repr(k) for k, known in _PARAMETERS.items() if option in known)
                raise ValueError(f"{option} is for kernel={users}; a {name} kernel has none.")
        if landmarks is not None and name == "linear":
            raise ValueError("landmarks is for the other kernels; the linear model needs none.")
        return cls(
            kernel,
            _checks.positive("gamma", given.get("gamma", 1 / n_columns)) if used else None,
            _checks.whole("degree", given.get("degree", 3)) if "degree" in used else None,
            _checks.number("coef0", given.get("coef0", 0.0)) if "coef0" in used else None,
            None if landmarks is None else _checks.whole("landmarks", landmarks, minimum=2),
            _checks.whole("seed", seed, minimum=0),
        )

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that make this kernel again."""
        names = ("gamma", "degree", "coef0", "landmarks", "seed")
        return {"kernel": self.function} | {name: getattr(self, name) for name in names}

    @property
    def settings(self) -> dict[str, float]:
        """What tuning varies."""
        return {} if self.gamma is None else {"gamma": self.gamma}

    def to_plain(self) -> dict[str, Any]:
        """Its name and parameters, for a saved model."""
        if callable(self.function):
            raise ValueError(
                "A model whose kernel is a Python function cannot be saved: the file holds only "
                "data, so that loading it runs no code. Use a named kernel, or pickle the fit."
            )
        return {name: self.options[name] for name in ("kernel", *_PARAMETERS[self.function])}

    @property
    def is_linear(self) -> bool:
        """Whether the planes lie in the space of the predictors themselves."""
        return self.function == "linear"

    def __str__(self) -> str:
        name = self.function if isinstance(self.function, str) else "the user's function"
        settings = {key: getattr(self, key) for key in ("gamma", "degree", "coef0", "landmarks")}
        return ", ".join([name, *(f"{k} = {v:.6g}" for k, v in settings.items() if v is not None)])

    def __call__(self, X: Matrix, Z: Matrix, exp: Callable[[Matrix], Matrix] = _exp) -> Matrix:
        """The kernel between each row of ``X`` and each row of ``Z``, as a new array.

        A solver may bring a compiled ``exp``, for which a prediction need not load numba.
        """
        if callable(self.function):
            K = np.array(self.function(X, Z), dtype=float)
            if K.shape != (len(X), len(Z)):
                raise ValueError(
                    f"kernel(X, Z) must give one value for each pair of rows, of shape "
                    f"{(len(X), len(Z))}, not {K.shape}."
                )
        elif self.function == "radial":
            return exp(self._exponents(X, Z))
        else:
            with np.errstate(over="ignore"):
                K = np.dot(X, Z.T)
                if self.degree is not None:
                    K = np.power(K * self.gamma + self.coef0, self.degree)
        if not np.isfinite(K).all():
            raise ValueError(f"The kernel ({self}) gave an infinite or undefined value.")
        return K

    def _exponents(self, X: Matrix, Z: Matrix) -> Matrix:
        assert self.gamma is not None
        origin = Z.mean(axis=0)
        X, Z = X - origin, Z - origin
        sizes = [self.gamma * np.einsum("ij,ij->i", rows, rows) for rows in (X, Z)]
        if max(size.max() for size in sizes) < _CANCELLING:
            left = np.column_stack([2 * self.gamma * X, -sizes[0], -np.ones(len(X))])
            return left @ np.vstack([Z.T, np.ones(len(Z)), sizes[1]])
        from scipy.spatial.distance import cdist

        return -self.gamma * cdist(X, Z, "sqeuclidean")
