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
from typing import NamedTuple

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.cone.anderson import extrapolate
from sparsesvr._solvers.cone.cones import CircularCone, project_onto_cone
from sparsesvr._solvers.dense import backward, combine, factorise, forward, norm, times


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
    memory : ndarray of shape (2, steps + 1, size)
        What Anderson's extrapolation remembers of so many steps.
    """

    factor: Matrix
    A: Matrix
    q: Vector
    blocks: Indices
    iterate: Matrix
    memory: Matrix

    @classmethod
    def of(cls, program: ConeProgram, memory: int = 0) -> "Run":
        """A run from ``u = 0``."""
        W, A = program.W, np.ascontiguousarray(program.A)
        units, q = 1 / W[: len(program.c)], np.concatenate([program.c, -program.d]) / W
        blocks = np.array([(cone.block.start, cone.block.stop) for cone in program.cones])
        iterate, remembered = np.tile(q, (4, 1)), np.empty((2, memory + 1, len(q)))
        run = cls(A.T @ A + program.Q, A * units, q, blocks, iterate, remembered)
        begin(run, run.factor, units)
        return run


@compiled
def begin(run: Run, curvature: Matrix, units: Vector) -> None:
    """Factorise, and start from the run's ``p``.

    ``curvature`` is ``Q + A'A`` before the variables are stretched by ``1 / units``.
    """
    factor = run.factor
    for i in range(len(factor)):
        for j in range(len(factor)):
            factor[i, j] = curvature[i, j] * units[i] * units[j]
        factor[i, i] += 1
    if not factorise(factor, len(factor)):
        raise np.linalg.LinAlgError("The Newton system is not positive definite.")
    _move_to(run, run.iterate[0])


@compiled
def advance(run: Run, relaxation: float, done: int, until: int) -> float:
    """Take a run on from step ``done`` to step ``until``, and return the length of ``e``.

    That length proves little, and an infeasible program never makes it small, so the caller must
    know when to stop. ``relaxation`` is r, between 0 and 2. If the run has a memory, Anderson's
    extrapolation replaces a step whenever it does not raise the residual.
    """
    p, e = run.iterate[0], run.iterate[3]
    for count in range(done, until):
        step = p - relaxation * e
        leap = extrapolate(run.memory, count, step, e)
        if len(leap):
            residual = norm(e)
            if _move_to(run, leap) <= residual:
                continue
            # Forget the steps that led to a bad point.
            run.memory[:, :-1] = 0.0
        _move_to(run, step)
    return norm(e)


@compiled
def _move_to(run: Run, p: Vector) -> float:
    """Fill in the iterate at ``p``: solve ``(I + M) W u = p - q``, for ``x`` first."""
    factor, A, q, blocks, iterate, _ = run
    Wu, projected, e, n = iterate[1], iterate[2], iterate[3], len(factor)
    for i in range(len(p)):
        iterate[0, i], Wu[i] = p[i], p[i] - q[i]
    x, multipliers = Wu[:n], Wu[n:]
    if len(A):
        x += combine(multipliers, A)
    backward(factor, forward(factor, x))
    if len(A):
        multipliers -= times(A, x)
    for i in range(len(p)):
        projected[i] = 2 * Wu[i] - p[i]
    for k in range(len(blocks)):
        project_onto_cone(projected[blocks[k, 0] : blocks[k, 1]])
    for i in range(len(p)):
        e[i] = Wu[i] - projected[i]
    return norm(e)
