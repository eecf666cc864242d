"""The native QP: picks a reduction and a method, and falls back until the gap is certified."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version

import numpy as np

from sparsesvr._solvers.factors import idle_directions
from sparsesvr._solvers.solution import LinearSolution
from sparsesvr._solvers.svr.active_set import active_set
from sparsesvr._solvers.svr.band import Band
from sparsesvr._solvers.svr.block_pivots import block_pivots
from sparsesvr._solvers.svr.interior_point import central_path
from sparsesvr._solvers.svr.kernel import Kernel
from sparsesvr._solvers.svr.problem import Point, SVRProblem
from sparsesvr._solvers.svr.row_space import RowSpace

# How far to follow the central path on a sample, on the sample's band, and before pivoting.
_ROUGH, _NEAR, _CLOSE = 1e-3, 1e-4, 1e-8
_PATIENCE = 10
# With no more rows than this, making a band costs more than it saves.
_FEW_ROWS = 400
_version = cache(version)


@dataclass(frozen=True)
class NativeSolver:
    """Solves to a relative duality gap of ``tol``, and nearly always to rounding error."""

    tol: float = 1e-8
    name = "native"
    precision = 0.0

    @property
    def version(self) -> str:
        """The version of sparsesvr."""
        return _version("sparsesvr")

    def solve(self, problem: SVRProblem, start: LinearSolution | None = None) -> LinearSolution:
        """The certified solution, or else the nearest to it that was found.

        ``start`` solved the same rows with another ridge or cost.
        """
        point = Point(start.coef, start.dual) if start else None
        failed = []
        # An overflow or 0 / 0 ends as a gap that fails its test, which is how it gets reported.
        with np.errstate(all="ignore"):
            for attempt in self._attempts(problem, point):
                if (solution := problem.certify(*attempt, self.tol)).converged:
                    return self._shortest(problem, solution)
                failed.append(solution)
        return min(reversed(failed), key=lambda solution: solution.gap)

    def _shortest(self, problem: SVRProblem, solution: LinearSolution) -> LinearSolution:
        """Collinear unpenalised columns, such as a factor's, leave a choice: take the least."""
        # The other columns are centred, so it takes two beside the intercept.
        if len(free := problem.unpenalised) <= 2:
            return solution
        if not (idle := idle_directions(problem.X[:, free])).size:
            return solution
        coef = solution.coef.copy()
        coef[free] -= idle @ (coef[free] @ idle)
        shortest = problem.certify(coef, solution.dual, self.tol)
        return shortest if shortest.converged else solution

    def _attempts(self, problem: SVRProblem, start: Point | None) -> Iterator[Point]:
        """Answers to try, the quickest first and the surest last."""
        n_rows, n_columns = problem.X.shape
        if np.count_nonzero(problem.ridge) > n_rows:
            yield from self._wide(problem, start)
            return
        # Dropping a variable that is only noise moves the fit past about sqrt(n) rows.
        band_size = int(10 * n_columns + 1.5 * math.sqrt(n_rows * n_columns))
        # Portnoy and Koenker's balance between a sample's size and the band that it needs.
        sample_size = int((n_rows * n_columns) ** (2 / 3))
        if start and n_rows > max(3 * band_size, _FEW_ROWS):
            yield from self._near_walls(problem, start, band_size)
        elif n_rows > 4 * sample_size > 4_000:
            yield from self._near_walls(problem, _rough(problem, sample_size), band_size)
        yield self._direct(problem, start, careful=False)
        yield self._direct(problem, None, careful=True)

    def _wide(self, problem: SVRProblem, start: Point | None) -> Iterator[Point]:
        """Pivot in blocks; if the rows interact too much for that, solve in their span."""
        kernel, dual = Kernel(problem), start.dual if start else np.zeros(len(problem.y))
        regression = problem.unpenalised == [0] and not problem.one_sided
        if regression and (exact := block_pivots(kernel, dual)):
            yield exact
        for careful in (False, True):
            space = RowSpace(kernel, careful=careful)
            inner = self._direct(space.problem, start and space.restrict(start), careful)
            yield space.extend(inner)

    def _direct(self, problem: SVRProblem, start: Point | None, careful: bool) -> Point:
        """Pivot from the start if it is near, or else from the end of the central path.

        Rounding can mislead the pivots; with ``careful``, their answer must pass the gap test, and
        the interior point takes its cautious path.
        """
        if start and not careful and (exact := active_set(problem, start)):
            return exact
        close: list[LinearSolution] = []
        for point in central_path(problem, start.coef if start else None, _CLOSE, cautious=careful):
            exact = active_set(problem, point)
            if exact and (not careful or problem.certify(*exact, self.tol).converged):
                return exact
            # Ties can put too many rows on the walls to pivot; the path itself then has to do.
            close.append(problem.certify(*point, self.tol))
            close = close[int(np.argmin([solution.gap for solution in close])) :]
            if close[0].gap < self.tol / 10_000 or len(close) > _PATIENCE:
                break
        return Point(close[0].coef, close[0].dual)

    def _near_walls(self, problem: SVRProblem, start: Point, size: int) -> Iterator[Point]:
        """Solve on a band; take in the rows that strayed, or widen the band if many did."""
        while size < len(problem.y) / 2:
            band, latest = Band.around(problem, start.coef, size), start
            for _ in range(3):
                latest = band.extend(self._direct(band.problem, band.restrict(latest), False))
                yield latest
                if not (wider := band.with_strays(latest.coef, at_most=size)):
                    break
                band = wider
            size *= 4


def _rough(problem: SVRProblem, size: int) -> Point:
    """A start from a few interior-point steps on a sample of the rows, and a few on its band."""
    n_rows = len(problem.y)
    rows = np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
    X, cost = np.asfortranarray(problem.X[rows]), problem.cost[rows] * n_rows / size
    sample = replace(problem, X=X, y=problem.y[rows], cost=cost)
    coef = next(central_path(sample, None, _ROUGH)).coef
    band = Band.around(problem, coef, 2 * size)
    return band.extend(next(central_path(band.problem, coef, _NEAR)))
