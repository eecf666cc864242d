"""The native QP: picks a reduction and a method, and falls back until the gap is certified."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from sparsesvr._arrays import Vector
from sparsesvr._solvers.collinearity import idle_directions
from sparsesvr._solvers.medians import tube_center
from sparsesvr._solvers.remembered import Remembered
from sparsesvr._solvers.solution import LinearSolution
from sparsesvr._solvers.svr.active_set import active_set, kernel_active_set
from sparsesvr._solvers.svr.band import Band
from sparsesvr._solvers.svr.interior_point import central_path
from sparsesvr._solvers.svr.problem import Point, SVRProblem
from sparsesvr._solvers.svr.row_space import RowSpace

# How far to follow the central path on a sample, on the sample's band, and before pivoting.
_ROUGH, _NEAR, _CLOSE = 1e-3, 1e-4, 1e-6
_PATIENCE = 10
# With no more rows than this, making a band costs more than it saves.
_FEW_ROWS = 400


class NativeSolver:
    """Solves to a relative duality gap of ``tol``, and nearly always to rounding error."""

    tol = 1e-8
    name = "native"
    precision = 0.0

    def __init__(self) -> None:
        self._idle_directions = Remembered(idle_directions)

    def solve(self, problem: SVRProblem, start: LinearSolution | None = None) -> LinearSolution:
        """The certified solution, or else the nearest to it that was found.

        ``start`` solved the same rows with another ridge or cost.
        """
        failed = []
        # An overflow or 0 / 0 ends as a gap that fails its test, which is how it gets reported.
        with np.errstate(all="ignore"):
            for attempt in self._attempts(problem, start):
                if (solution := problem.certify(*attempt, self.tol)).converged:
                    return self._shortest(problem, solution)
                failed.append(solution)
        return min(reversed(failed), key=lambda solution: solution.gap)

    def _shortest(self, problem: SVRProblem, solution: LinearSolution) -> LinearSolution:
        """Collinear unpenalised columns, such as a factor's, leave a choice: take the least."""
        # The other columns are centred, so it takes two beside the intercept.
        if len(problem.ridge) - np.count_nonzero(problem.ridge) <= 2:
            return solution
        if not (idle := self._idle_directions(problem.X[:, problem.unpenalised])).size:
            return solution
        coef, free = solution.coef.copy(), problem.unpenalised
        coef[free] -= idle @ (coef[free] @ idle)
        shortest = problem.certify(coef, solution.dual, self.tol)
        return shortest if shortest.converged else solution

    def _attempts(self, problem: SVRProblem, last: LinearSolution | None) -> Iterator[Point]:
        """Answers to try, the quickest first and the surest last."""
        (n_rows, n_columns), start = problem.X.shape, last and Point(last.coef, last.dual)
        if problem.wide:
            yield from self._wide(problem, start)
            return
        # Dropping a variable that is only noise moves the fit past about sqrt(n) rows.
        band_size = int(10 * n_columns + 1.5 * math.sqrt(n_rows * n_columns))
        # Portnoy and Koenker's balance between a sample's size and the band that it needs.
        sample_size = int((n_rows * n_columns) ** (2 / 3))
        if last and n_rows > max(3 * band_size, _FEW_ROWS):
            yield from self._near_edges(problem, Point(last.coef, last.dual), last.resid, band_size)
        elif n_rows > 4 * sample_size > 4_000:
            yield from self._near_edges(problem, *_rough(problem, sample_size), band_size)
        yield self._direct(problem, start)
        for cautious in (False, True):
            yield self._from_inside(problem, None, cautious, checked=True)

    def _wide(self, problem: SVRProblem, start: Point | None) -> Iterator[Point]:
        """Pivot, through the kernel unless hardly a row is free; else solve in the rows' span."""
        n_rows, diagonal = len(problem.y), _typical_diagonal(problem)
        excess = problem.excess(problem.y)
        few = np.count_nonzero((excess > 0) & (excess < diagonal * problem.cost)) <= n_rows / 25
        guess = _as_if_orthogonal(problem, diagonal) if few or not start else start
        if few and (exact := active_set(problem, guess, 10 + n_rows // 3)):
            yield exact
        if exact := kernel_active_set(problem, start or guess, 20 * n_rows + 100):
            yield exact
        space = RowSpace(problem)
        yield from map(space.extend, self._attempts(space.problem, None))

    def _direct(self, problem: SVRProblem, start: Point | None) -> Point:
        """Pivot from the start if it is near, or else from the end of the central path."""
        if start and (exact := active_set(problem, start, _max_pivots(problem))):
            return exact
        return self._from_inside(problem, start.coef if start else None, False, checked=False)

    def _from_inside(
        self, problem: SVRProblem, start: Vector | None, cautious: bool, checked: bool
    ) -> Point:
        """Follow the central path, and pivot from near its end to the exact solution.

        Rounding can mislead the pivots; if ``checked``, their answer must pass the gap test.
        """
        close: list[LinearSolution] = []
        for point in central_path(problem, start, _CLOSE, cautious=cautious):
            exact = active_set(
                problem, _rounded(problem, point, problem.resid(point.coef)), _max_pivots(problem)
            )
            if exact and (not checked or problem.certify(*exact, self.tol).converged):
                return exact
            # Ties can put too many rows on the edges to pivot; the path itself then has to do.
            close.append(problem.certify(*point, self.tol))
            close = close[int(np.argmin([solution.gap for solution in close])) :]
            if close[0].gap < self.tol / 10_000 or len(close) > _PATIENCE:
                break
        return Point(close[0].coef, close[0].dual)

    def _near_edges(
        self, problem: SVRProblem, start: Point, resid: Vector, size: int
    ) -> Iterator[Point]:
        """Solve on a band; take in the rows that changed side, or widen the band if many did."""
        while size < len(problem.y) / 2:
            band, latest = Band.around(problem, resid, size), start
            for _ in range(3):
                latest = band.extend(self._direct(band.problem, band.restrict(latest)))
                yield latest
                if not (wider := band.with_violators(latest.coef, at_most=size)):
                    break
                band = wider
            size *= 4


def _max_pivots(problem: SVRProblem) -> int:
    """About as many as take the time of an interior-point solve."""
    return 100 + 4 * len(problem.ridge)


def _typical_diagonal(problem: SVRProblem) -> float:
    """How far a unit of its own multiplier moves a row's fitted value, judged from a few rows."""
    rows = problem.X[:: 1 + len(problem.y) // 4]
    return float(np.square(rows).dot(problem.inverse_ridge).sum()) / len(rows)


def _as_if_orthogonal(problem: SVRProblem, diagonal: float) -> Point:
    """The multipliers if each moved only its own row's fitted value, nearly so if p >> n."""
    coef = np.zeros(len(problem.ridge))
    if not problem.ridge[0]:
        coef[0] = tube_center(problem.y, problem.cost, problem.epsilon)
    resid = problem.y - coef[0] * problem.X[:, 0]
    size = np.fmin(np.maximum(problem.excess(resid), 0.0) / diagonal, problem.cost)
    return Point(coef, np.copysign(size, resid))


def _rounded(problem: SVRProblem, point: Point, resid: Vector) -> Point:
    """Fix each multiplier that is nearer to a bound than its row is to an edge."""
    distance = np.abs(problem.excess(resid)) / problem.unit
    bound = np.rint(share := point.dual / problem.cost)
    fixed = np.abs(share - bound) <= distance
    return Point(point.coef, np.where(fixed, bound * problem.cost, point.dual))


def _rough(problem: SVRProblem, size: int) -> tuple[Point, Vector]:
    """A point and its residuals, from a few interior-point steps on a sample and on its band."""
    n_rows = len(problem.y)
    rows = np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
    X, cost = problem.X[rows], problem.cost[rows] * n_rows / size
    sample = replace(problem, X=X, y=problem.y[rows], cost=cost)
    coef = next(central_path(sample, None, _ROUGH)).coef
    band = Band.around(problem, problem.resid(coef), 2 * size)
    near = band.extend(next(central_path(band.problem, coef, _NEAR)))
    resid = problem.resid(near.coef)
    return _rounded(problem, near, resid), resid
