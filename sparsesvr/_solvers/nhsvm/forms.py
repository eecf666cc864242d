"""Two ways to hand the chance-constrained problem to DNPC: the paper's, and a fast one."""

import math

import numpy as np
from scipy.linalg import block_diag
from scipy.linalg.blas import dnrm2

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.cone.cones import CircularCone
from sparsesvr._solvers.cone.dnpc import ConeProgram, Run, advance, begin
from sparsesvr._solvers.dense import dot, norm, times
from sparsesvr._solvers.nhsvm.problem import (
    Certified,
    ChanceProblem,
    Progress,
    least_excess,
    relative_gap,
)

# The dual's units give it this curvature along the line that joins the class means. Along the
# iterates' way it can be far flatter or steeper, so the units are reviewed now and then.
_FIRST_CURVATURE = 25.0
_REVIEW_EVERY = 10
_MISMATCH = 10
_MAX_CURVATURE = 1e14
_MEASURE_EVERY = 20
_MEMORY = 10


def paper_program(problem: ChanceProblem) -> ConeProgram:
    """Equations (20) and (24): the planes, and a slack in a circular cone for each class."""
    pair = problem.pair
    G, (n_rows, n_columns) = pair.G, pair.G.shape
    ridge, free = problem.proximity.theta * np.eye(n_columns), 2 * n_columns
    P = [m * G[b].T @ G[b] + ridge for b, m in zip(pair.blocks, pair.counts, strict=True)]
    return ConeProgram(
        Q=block_diag(*P, np.zeros((n_rows, n_rows))),
        c=np.zeros(free + n_rows),
        A=np.hstack([G, -G, -np.eye(n_rows)]),
        d=np.bincount([0, pair.split], [1.0, 1.0], n_rows),
        cones=[
            CircularCone(slice(free + block.start, free + block.stop), 1 / kappa)
            for block, kappa in zip(pair.blocks, problem.kappa, strict=True)
        ],
    )


class PaperForm:
    """Algorithm 1 on the paper's program."""

    max_iter = 200_000

    def __init__(self, problem: ChanceProblem) -> None:
        self._problem, self._run = problem, Run.of(paper_program(problem))

    def iterate(self, done: int, limit: int, tol: float) -> list[Progress]:
        """Twenty more steps, or as many as ``limit`` allows, and the gap after them."""
        until = min(done + _MEASURE_EVERY, limit)
        residual = advance(self._run, 1.8, done, until)
        return [(until, residual, self.certify()[2])]

    def certify(self) -> Certified:
        """The free variables are the planes, and the equations' multipliers are the dual's."""
        problem, Wu = self._problem, self._run.iterate[1].copy()
        n_rows, n_columns = problem.pair.G.shape
        planes, z = Wu[: 2 * n_columns].reshape(2, -1), Wu[-n_rows:]
        # Until the end they may lie outside their cones.
        for block, kappa in zip(problem.pair.blocks, problem.kappa, strict=True):
            z[block.start] = max(z[block.start], np.linalg.norm(z[block][1:]) / kappa)
        return problem.certify(planes, z)


class DualForm:
    """The dual, which has no equations, in units where its curvature suits DNPC's unit step."""

    max_iter = 2_000

    def __init__(self, problem: ChanceProblem) -> None:
        n = len(problem.pair.G)
        self._problem, self._units, self._started = problem, np.empty(n), 0
        self._factor, self._iterate = np.empty((n, n)), np.empty((4, n))
        self._memory, self._reviewed = np.empty((2, _MEMORY + 1, n)), np.zeros(n)

    def iterate(self, done: int, limit: int, tol: float) -> list[Progress]:
        """Accelerated steps up to the next review, ``limit``, or a gap within ``tol``.

        The gaps come by a short cut that rounding can mislead.
        """
        if done and done % _REVIEW_EVERY == 0:
            self._review(done)
        problem, until = self._problem, min(limit, (done // _REVIEW_EVERY + 1) * _REVIEW_EVERY)
        dual = problem.proximity.hessian, problem.pair.split, problem.kappa
        state = self._units, self._factor, self._iterate, self._memory
        return _iterate_dual(*dual, *state, self._started, done, until, tol)

    def certify(self) -> Certified:
        """The planes come from the Newton point, and the multipliers from its projection."""
        problem, units, iterate = self._problem, self._units, self._iterate
        return problem.certify(problem.proximity.planes(units * iterate[1]), units * iterate[2])

    def _review(self, done: int) -> None:
        """Start again in other units if the point and its gradient have moved at unlike rates."""
        hessian, units, (p, x, *_) = self._problem.proximity.hessian, self._units, self._iterate
        move, self._reviewed = x - self._reviewed / units, units * x
        image = dnrm2(_image(hessian, units, move))
        headroom = _MAX_CURVATURE / hessian.diagonal().dot(units * units)
        ratio = min(dnrm2(move) / image, headroom) if image > 0 else 1.0
        if not 1 / _MISMATCH < ratio < _MISMATCH:
            growth = math.sqrt(ratio)
            self._units, self._started = growth * units, done
            p[:] = x / growth + (p - x) * growth


@compiled
def _image(hessian: Matrix, units: Vector, z: Vector) -> Vector:
    """``Q z``, where ``Q`` is the Hessian in these units."""
    return units * times(hessian, units * z)


@compiled
def _first_units(hessian: Matrix, split: int, kappa: tuple[float, float], units: Vector) -> None:
    least = 0.0
    for i in range(len(units)):
        # A tail in units of kappa turns its circular cone into the second-order cone.
        units[i] = 1.0 if i == 0 or i == split else kappa[0] if i < split else kappa[1]
        least += hessian[i, i] * units[i] * units[i] / _MAX_CURVATURE
    between_means = hessian[0, 0] + 2 * hessian[0, split] + hessian[split, split]
    units *= math.sqrt(_FIRST_CURVATURE / max(between_means, _FIRST_CURVATURE * least))


@compiled
def _first_guess(hessian: Matrix, split: int, units: Vector, p: Vector) -> None:
    """The means weigh alike, and each tail leans halfway against the spread that this leaves."""
    z = hessian[0] + hessian[split]
    first, second = norm(z[1:split]) or 1.0, norm(z[split + 1 :]) or 1.0
    for i in range(len(z)):
        z[i] /= -2 * (first if i < split else second)
    z[0] = z[split] = 1.0
    image = _image(hessian, units, z)
    length = 2 * units[0] / dot(z, image) if dot(z, image) > 0 else 0.0
    for i in range(len(z)):
        p[i] = length * (z[i] + image[i]) - (units[0] if i == 0 or i == split else 0.0)


@compiled
def _iterate_dual(
    hessian: Matrix,
    split: int,
    kappa: tuple[float, float],
    units: Vector,
    factor: Matrix,
    iterate: Matrix,
    memory: Matrix,
    started: int,
    done: int,
    until: int,
    tol: float,
) -> list[Progress]:
    """The progress at each step, up to the first gap within ``tol``."""
    n, p, x, z = len(units), iterate[0], iterate[1], iterate[2]
    c, blocks = np.zeros(n), np.empty((2, 2), np.intp)
    blocks[0, 0], blocks[0, 1], blocks[1, 0], blocks[1, 1] = 0, split, split, n
    run, progress = Run(factor, np.empty((0, n)), c, blocks, iterate, memory), []
    if done == 0:
        _first_units(hessian, split, kappa, units)
        _first_guess(hessian, split, units, p)
    c[0] = c[split] = -units[0]
    if done == started:
        begin(run, hessian, units)
    for count in range(done, until):
        residual = advance(run, 1.5, count - started, count - started + 1)
        # The margins are Q x, which the Newton system has already given.
        margins = p - x - c
        worst, gap = least_excess(margins, split, (1.0, 1.0)) / units[0], math.inf
        if worst > 0:
            objective = dot(x, margins) / (2 * worst * worst)
            gap = relative_gap(objective, dot(c, z), dot(z, _image(hessian, units, z)))
        progress.append((count + 1, residual, gap))
        if gap <= tol:
            break
    return progress
