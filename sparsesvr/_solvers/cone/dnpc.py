"""The damped Newton projection and contraction method (DNPC).

With ``u = (x, lambda)``, ``M = [[Q, -A'], [A, 0]]``, ``q = (c, -d)`` and the diagonal ``W`` that
stretches each circular cone into the second-order cone, ``u`` is optimal where

    e(u) = W u - project(W u - (M u + q) / W)

vanishes, and the method repeats ``u <- u - r (W + M / W)^-1 e(u)``. In the coordinates
``p = W u + (M u + q) / W`` that is ``p <- p - r e``, with ``e = W u - project(2 W u - p)``, and
every step shortens the plain distance to each solution. See the book's chapter on DNPC.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.cone.anderson import extrapolate
from sparsesvr._solvers.cone.cones import CircularCone, project_onto_cone
from sparsesvr._solvers.dense import backward, combine, forward, norm, shifted_factor, times


@dataclass(frozen=True, eq=False)
class ConeProgram:
    """Minimise ``x'Qx / 2 + c'x`` subject to ``A x = d``, with blocks of ``x`` in cones.

    ``Q`` is positive semidefinite, ``A`` may have no rows, and a variable in no cone is free.
    """

    Q: Matrix
    c: Vector
    A: Matrix
    d: Vector
    cones: Sequence[CircularCone]

    @property
    def W(self) -> Vector:
        """The stretch of each variable and multiplier: a cone's tangent at its head, else 1."""
        stretch = np.ones(len(self.c) + len(self.d))
        for cone in self.cones:
            stretch[cone.block.start] = cone.tangent
        return stretch


class Run(NamedTuple):
    """The state of the iteration, which ``advance`` changes in place.

    Attributes
    ----------
    factor, A, q : ndarray
        The factor of ``I + Q + A'A``, with ``A`` and ``q``, as ``W`` stretches them.
    blocks : ndarray of shape (cones, 2)
        Where each cone starts and stops.
    iterate : ndarray of shape (4, size)
        ``p``, ``W u``, the projection (which lies in the cones) and ``e``.
    steps, residuals : ndarray of shape (memory + 1, size)
        What Anderson's extrapolation remembers.
    """

    factor: Matrix
    A: Matrix
    q: Vector
    blocks: Indices
    iterate: Matrix
    steps: Matrix
    residuals: Matrix

    @classmethod
    def of(cls, program: ConeProgram, memory: int = 0) -> Self:
        """A run from ``u = 0``."""
        W = program.W
        T, q = W[: len(program.c)], np.concatenate([program.c, -program.d]) / W
        A = np.ascontiguousarray(program.A / T)
        blocks = np.array([(cone.block.start, cone.block.stop) for cone in program.cones])
        return cls(*begin(A.T @ A + program.Q / T / T[:, None], A, q, blocks, q, memory))


@compiled
def begin(
    curvature: Matrix, A: Matrix, q: Vector, blocks: Indices, p: Vector, memory: int | np.intp
) -> tuple[Matrix, Matrix, Vector, Indices, Matrix, Matrix, Matrix]:
    """The fields of a run from ``p``, where ``curvature`` is ``Q + A'A``."""
    factor = shifted_factor(curvature, np.intp(0), len(curvature), 1.0)
    iterate, size = np.empty((4, len(q))), (memory + 1, len(q))
    _move_to(p, factor, A, q, blocks, iterate)
    return factor, A, q, blocks, iterate, np.zeros(size), np.zeros(size)


@compiled
def advance(
    factor: Matrix,
    A: Matrix,
    q: Vector,
    blocks: Indices,
    iterate: Matrix,
    steps: Matrix,
    residuals: Matrix,
    relaxation: float,
    done: int,
    until: int,
) -> float:
    """Take a run on from step ``done`` to step ``until``, and return the length of ``e``.

    That length proves little, and an infeasible program never makes it small, so the caller must
    know when to stop. ``relaxation`` is r, between 0 and 2. If the run has a memory, Anderson's
    extrapolation replaces a step whenever it does not raise the residual.
    """
    step, residual = np.empty(len(q)), norm(iterate[3])
    for count in range(done, until):
        for i in range(len(q)):
            step[i] = iterate[0, i] - relaxation * iterate[3, i]
        leap = extrapolate(steps, residuals, count, step, iterate[3])
        if len(leap):
            trial = _move_to(leap, factor, A, q, blocks, iterate)
            if trial <= residual:
                residual = trial
                continue
            # Forget the steps that led to a bad point.
            for k in range(len(steps) - 1):
                for i in range(len(q)):
                    steps[k, i] = residuals[k, i] = 0.0
        residual = _move_to(step, factor, A, q, blocks, iterate)
    return residual


@compiled
def _move_to(
    p: Vector, factor: Matrix, A: Matrix, q: Vector, blocks: Indices, iterate: Matrix
) -> float:
    """Fill in the iterate at ``p``: solve ``(I + M) W u = p - q``, for ``x`` first."""
    Wu, projected, e, n = iterate[1], iterate[2], iterate[3], len(factor)
    for i in range(len(p)):
        iterate[0, i], Wu[i] = p[i], p[i] - q[i]
    from_multipliers = combine(Wu[n:], A)
    for i in range(n):
        Wu[i] += from_multipliers[i]
    from_variables = times(A, backward(factor, forward(factor, Wu[:n])))
    for i in range(len(A)):
        Wu[n + i] -= from_variables[i]
    for i in range(len(p)):
        projected[i] = 2 * Wu[i] - p[i]
    for k in range(len(blocks)):
        project_onto_cone(projected[blocks[k, 0] : blocks[k, 1]])
    for i in range(len(p)):
        e[i] = Wu[i] - projected[i]
    return norm(e)
