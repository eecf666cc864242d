"""Two ways to hand the chance-constrained problem to DNPC: the paper's, and a fast one."""

import math
from typing import Protocol, TypeAlias

import numpy as np
from scipy.linalg import block_diag

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.cone.cones import CircularCone
from sparsesvr._solvers.cone.dnpc import ConeProgram, Run, advance, begin
from sparsesvr._solvers.dense import dot, norm, times
from sparsesvr._solvers.nhsvm.problem import ChanceProblem, relative_gap

# An iteration, its residual and its gap.
Progress: TypeAlias = tuple[int, float, float]

# The dual's units give it this curvature along the line that joins the class means. Near overlap
# it is far flatter along the solution, so that curvature is reviewed now and then, and raised.
_FIRST_CURVATURE = 25.0
_REVIEW_EVERY = 10
_TOO_FLAT = 0.1
_MAX_CURVATURE = 1e14
_MEASURE_EVERY = 20
_MEMORY = 10


class Form(Protocol):
    """A cone program that DNPC is solving, and the way back from its iterates."""

    max_iter: int

    def __init__(self, problem: ChanceProblem) -> None: ...

    def iterate(self, done: int, limit: int, tol: float) -> list[Progress]:
        """Take some more steps, stopping at ``limit`` or at a gap within ``tol``.

        The gaps may come by a short cut that rounding can mislead.
        """

    def candidate(self) -> tuple[Matrix, Vector]:
        """The planes and the multipliers that the latest iterate stands for."""


class PaperForm:
    """Equations (20) and (24): the planes, and a slack in a circular cone for each class."""

    max_iter = 200_000

    def __init__(self, problem: ChanceProblem) -> None:
        pair, self._problem = problem.pair, problem
        G, (n_rows, n_columns) = pair.G, pair.G.shape
        ridge = problem.proximity.theta * np.eye(n_columns)
        P = [m * G[b].T @ G[b] + ridge for b, m in zip(pair.blocks, pair.counts, strict=True)]
        self._n_free = free = 2 * n_columns
        self.program = ConeProgram(
            Q=block_diag(*P, np.zeros((n_rows, n_rows))),
            c=np.zeros(free + n_rows),
            A=np.hstack([G, -G, -np.eye(n_rows)]),
            d=pair.heads,
            cones=[
                CircularCone(slice(free + block.start, free + block.stop), 1 / kappa)
                for block, kappa in problem.cones
            ],
        )
        self._run = Run.of(self.program)

    def iterate(self, done: int, limit: int, tol: float) -> list[Progress]:
        """Algorithm 1, with the gap itself at every twentieth step."""
        until = min(done + _MEASURE_EVERY, limit)
        residual = advance(*self._run, 1.8, done, until)
        return [(until, residual, self._problem.certify(*self.candidate(), tol).gap)]

    def candidate(self) -> tuple[Matrix, Vector]:
        """The free variables are the planes, and the equations' multipliers are the dual's."""
        Wu = self._run.iterate[1].copy()
        return Wu[: self._n_free].reshape(2, -1), Wu[len(self.program.c) :]


class DualForm:
    """The dual, which has no equations, in units where its curvature suits DNPC's unit step."""

    max_iter = 2_000

    def __init__(self, problem: ChanceProblem) -> None:
        self._problem, self._split = problem, problem.pair.split
        self._units, self._headroom = _first_units(
            problem.proximity.hessian, self._split, *problem.kappa
        )
        self._start(0, np.empty(0))

    def iterate(self, done: int, limit: int, tol: float) -> list[Progress]:
        """Accelerated DNPC, which carries on in larger units if the problem proves flat."""
        if done and done % _REVIEW_EVERY == 0 and (growth := self._growth()) > 1:
            p, x = self._run.iterate[:2]
            self._units, self._headroom = growth * self._units, self._headroom / growth
            self._start(done, x / growth + (p - x) * growth)
        first, until = self._started, min(limit, (done // _REVIEW_EVERY + 1) * _REVIEW_EVERY)
        measured = _iterate_dual(*self._run, self._Q, done - first, until - first, tol)
        return [(count, *row) for count, row in enumerate(measured.tolist(), done + 1)]

    def candidate(self) -> tuple[Matrix, Vector]:
        """The planes come from the Newton point, and the multipliers from its projection."""
        iterate = self._units * self._run.iterate
        return self._problem.proximity.planes(iterate[1]), iterate[2]

    def _start(self, done: int, p: Vector) -> None:
        self._Q, fields = _begin_dual(self._problem.proximity.hessian, self._units, self._split, p)
        self._run, self._started = Run(*fields), done

    def _growth(self) -> float:
        """The growth of the units that makes ``Q z`` as long as ``z``, if it is much shorter."""
        z = self._run.iterate[2]
        image, length = norm(self._Q.dot(z)), norm(z)
        if not 0 < image < _TOO_FLAT * length:
            return 1.0
        return min(math.sqrt(length / image), self._headroom)


@compiled
def _first_units(hessian: Matrix, split: int, kappa1: float, kappa2: float) -> tuple[Vector, float]:
    """Each multiplier's unit, and the factor by which rounding lets them all grow."""
    units, least = np.empty(len(hessian)), 0.0
    for i in range(len(units)):
        # A tail in units of kappa turns its circular cone into the second-order cone.
        units[i] = 1.0 if i == 0 or i == split else kappa1 if i < split else kappa2
        least += hessian[i, i] * units[i] * units[i] / _MAX_CURVATURE
    between_means = hessian[0, 0] + 2 * hessian[0, split] + hessian[split, split]
    unit = math.sqrt(_FIRST_CURVATURE / max(between_means, _FIRST_CURVATURE * least))
    for i in range(len(units)):
        units[i] *= unit
    return units, 1 / (unit * math.sqrt(least))


@compiled
def _begin_dual(
    hessian: Matrix, units: Vector, split: int, p: Vector
) -> tuple[Matrix, tuple[Matrix, Matrix, Vector, Indices, Matrix, Matrix, Matrix]]:
    """``Q`` in these units, and a run from ``p`` or, if that is empty, from a first guess."""
    n = len(units)
    Q, c, blocks = np.empty((n, n)), np.zeros(n), np.empty((2, 2), np.intp)
    for i in range(n):
        for j in range(n):
            Q[i, j] = hessian[i, j] * units[i] * units[j]
    c[0] = c[split] = -units[0]
    blocks[0, 0], blocks[0, 1], blocks[1, 0], blocks[1, 1] = 0, split, split, n
    start = p if len(p) else _first_guess(Q, c, split)
    return Q, begin(Q, np.empty((0, n)), c, blocks, start, np.intp(_MEMORY))


@compiled
def _first_guess(Q: Matrix, c: Vector, split: int) -> Vector:
    """The means weigh alike, and each tail leans halfway against the spread that this leaves."""
    z = times(Q, c)
    first, second = norm(z[1:split]) or 1.0, norm(z[split + 1 :]) or 1.0
    for i in range(len(z)):
        z[i] = -c[i] or -c[0] * z[i] / (2 * (first if i < split else second))
    image = times(Q, z)
    length = -dot(c, z) / dot(z, image) if dot(z, image) > 0 else 0.0
    for i in range(len(z)):
        z[i] = c[i] + length * (z[i] + image[i])
    return z


@compiled
def _iterate_dual(
    factor: Matrix,
    A: Matrix,
    c: Vector,
    blocks: Indices,
    iterate: Matrix,
    steps: Matrix,
    residuals: Matrix,
    Q: Matrix,
    done: int,
    until: int,
    tol: float,
) -> Matrix:
    """The residual and the gap after each step, up to the first gap within ``tol``."""
    measured, margins, j = np.empty((until - done, 2)), np.empty(len(c)), blocks[1, 0]
    p, x, z = iterate[0], iterate[1], iterate[2]
    for k in range(until - done):
        count = done + k
        residual = advance(factor, A, c, blocks, iterate, steps, residuals, 1.5, count, count + 1)
        # The margins are Q x, which the Newton system has already given.
        for i in range(len(c)):
            margins[i] = p[i] - x[i] - c[i]
        worst = min(margins[0] - norm(margins[1:j]), margins[j] - norm(margins[j + 1 :])) / -c[0]
        objective, gap = dot(x, margins) / (2 * worst * worst), math.inf
        if worst > 0:
            gap = relative_gap(objective, dot(c, z), dot(z, times(Q, z)))
        measured[k, 0], measured[k, 1] = residual, gap
        if gap <= tol:
            return measured[: k + 1]
    return measured
