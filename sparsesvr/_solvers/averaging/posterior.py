"""Running chains until they agree, and what they then say about the variables."""

import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._solvers.averaging.chains import Block, Sampler
from sparsesvr._solvers.averaging.errors import Errors, quantiles
from sparsesvr._solvers.averaging.problem import Problem
from sparsesvr._solvers.averaging.weights import LEAST_VARIANCE

# A chain's blocks are cut into this many batches, after one more for the warm-up.
_BATCHES = 4
_LONGEST_BLOCK = 250
_LARGE_TABLE, _MANY_ROWS = 200_000, 1000
# The most draws that are held while sampling, and that the result keeps.
_MOST_HELD, _MOST_KEPT = 50_000, 2000
# Chains agree if no inclusion probability has a larger standard error, and no R-hat is larger.
MOST_ERROR, MOST_RHAT = 0.02, 1.1
# The standard error when one batch in sixteen has a variable in and the others have it out.
_SPLIT = 1 / 16

# Does a piece of work on every task, perhaps in parallel, and gives the results in order.
Map = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


class Effort(NamedTuple):
    """How long to sample.

    Attributes
    ----------
    n_chains, block, n_rounds : int
        Each of at most ``n_rounds`` rounds advances this many chains by a block of sweeps.
    error : float, optional
        Stop early once the chains agree, and no inclusion probability has a larger Monte Carlo
        standard error.
    decide : bool
        Whether only the choice matters. Then the coefficients need not agree, and a probability
        that is clearly on one side of a half may keep a larger error.
    overtime : int
        The most rounds to add while the chains dispute which side of a half a probability is on.
    """

    n_chains: int
    block: int
    n_rounds: int
    error: float | None = None
    decide: bool = False
    overtime: int = 0

    @classmethod
    def exactly(cls, n_chains: int, n_draws: int) -> Self:
        """So many draws from each chain after its warm-up, rounded up to whole blocks."""
        blocks_a_batch = math.ceil(n_draws / (_BATCHES * _LONGEST_BLOCK))
        block = math.ceil(n_draws / (_BATCHES * blocks_a_batch))
        return cls(n_chains, block, (_BATCHES + 1) * blocks_a_batch)

    def within_reach(self, problem: Problem) -> Self:
        """Fewer rounds on a large table, where a sweep is slow, and no overtime on a tall one."""
        share = min(1.0, math.sqrt(_LARGE_TABLE / problem.columns.size))
        return self._replace(
            n_rounds=max(int(share * self.n_rounds), _BATCHES + 1),
            overtime=int(share * self.overtime) if len(problem.counts) <= _MANY_ROWS else 0,
        )


@dataclass(frozen=True, eq=False)
class Posterior:
    """The average over sets of variables, in the units of the X and y that were given.

    Attributes
    ----------
    problem : Problem
    inclusion, error : ndarray of shape (p,)
        The probability that each column is in, and its Monte Carlo standard error.
    mean : ndarray of shape (p,)
        The mean of the coefficients.
    draws : sparse array of shape (d, p)
        Evenly spaced draws of the coefficients.
    sigma, kind, noise : ndarray of shape (d,)
        With each draw, the errors' scale, their row in the prior, and the error of one new row.
    rhat : float
        The largest split R-hat of the errors' width and of the probable coefficients.
    n_chains, n_draws : int
        The number of chains, and of sweeps that each made after its warm-up.
    """

    problem: Problem
    inclusion: Vector
    error: Vector
    mean: Vector
    draws: sparse.csr_array
    sigma: Vector
    kind: Indices
    noise: Vector
    rhat: float
    n_chains: int
    n_draws: int

    @property
    def errors(self) -> Errors:
        """The errors' most probable distribution."""
        return Errors(*self.problem.prior.errors[np.bincount(self.kind).argmax(), :3])

    @property
    def typical_draw(self) -> Vector:
        """The coefficients that were drawn with the median sigma."""
        return self.draws[[self.sigma.argsort()[len(self.sigma) // 2]]].toarray()[0]

    @property
    def nearly_exact(self) -> bool:
        """Whether the errors' scale is about the least that the sampler allows."""
        return bool(np.median(self.sigma) < 2 * math.sqrt(LEAST_VARIANCE) * self.problem.spread)

    @property
    def converged(self) -> bool:
        """Whether the chains agree."""
        return bool(self.error.max() <= MOST_ERROR and self.rhat <= MOST_RHAT)

    @property
    def advised_draws(self) -> int:
        """The ``n_draws`` to try next if the chains disagree."""
        return 4 * max(self.n_draws, 1000)

    @property
    def decided(self) -> Mask:
        """The columns whose probability is clearly on one side of a half."""
        return _decided(self.inclusion, self.error)

    @property
    def disputed(self) -> Mask:
        """The columns that some chains would choose and others would not."""
        return _disputed(self.inclusion, self.error)


def sample(
    problem: Problem,
    effort: Effort,
    seed: int,
    *,
    run: Map = map,
    progress: Callable[[range], Iterable[int]] = iter,
) -> Posterior:
    """Advance the chains side by side, by ``run``, in rounds that pass through ``progress``."""
    sampler = Sampler(problem)
    # On a large table the starts take as long as the rounds, so they too show progress.
    starts = sampler.start(effort.n_chains, seed)
    chains, rounds = [next(starts) for _ in progress(range(effort.n_chains))], []
    most_rounds = effort.n_rounds + effort.overtime
    thin = 1 + effort.n_chains * effort.block * most_rounds // _MOST_HELD
    # Overtime is rare, so its rounds are counted apart.
    stages = map(progress, [range(effort.n_rounds), range(effort.overtime)])
    for _ in itertools.chain.from_iterable(stages):
        steps = run(partial(sampler.advance, n_sweeps=effort.block, thin=thin), chains)
        chains, blocks = map(list, zip(*steps, strict=True))
        rounds.append(blocks)
        if _enough(problem, effort, rounds):
            break
    return _summarise(problem, _after_warm_up(rounds), effort.block, chains[0].rng)


def _enough(problem: Problem, effort: Effort, rounds: list[list[Block]]) -> bool:
    if effort.error is None or len(rounds) <= _BATCHES:
        return False
    inclusion, error = _inclusion(chains := _after_warm_up(rounds))
    if len(rounds) >= effort.n_rounds:
        return not _disputed(inclusion, error).any()
    if effort.decide:
        return bool(np.all((error <= effort.error) | _decided(inclusion, error)))
    precise = bool(np.all(error <= effort.error))
    return precise and _pool(problem, chains, inclusion).rhat <= MOST_RHAT


def _decided(inclusion: Vector, error: Vector) -> Mask:
    return np.abs(inclusion - 0.5) > 3 * error


def _disputed(inclusion: Vector, error: Vector) -> Mask:
    return (error > _SPLIT) & ~_decided(inclusion, error)


def _after_warm_up(rounds: list[list[Block]]) -> list[Sequence[Block]]:
    """Each chain's blocks, less the first fifth."""
    return list(zip(*rounds[len(rounds) // (_BATCHES + 1) :], strict=True))


def _inclusion(chains: list[Sequence[Block]]) -> tuple[Vector, Vector]:
    """Each group's probability, and its standard error by batch means about the mean of all."""
    blocks = np.array([[block.inclusion for block in chain] for chain in chains])
    batches = np.concatenate([part.mean(axis=1) for part in np.array_split(blocks, _BATCHES, 1)])
    return blocks.mean(axis=(0, 1)), batches.std(axis=0, ddof=1) / np.sqrt(len(batches))


class _Pooled(NamedTuple):
    coef: sparse.csr_array
    sigma: Vector
    kind: Indices
    rhat: float


def _pool(problem: Problem, chains: list[Sequence[Block]], inclusion: Vector) -> _Pooled:
    """The chains' draws together, and their R-hat given each group's probability."""
    blocks, bounds = [b for chain in chains for b in chain], problem.prior.bounds
    coef = problem.shortest(sparse.vstack([b.coef for b in blocks], format="csr"))
    sigma = np.concatenate([b.sigma for b in blocks])
    kind = np.concatenate([b.kind for b in blocks])
    probable = np.repeat(np.append(True, inclusion > 0.5), np.diff(bounds, prepend=0))
    width = sigma * problem.prior.errors[kind, 3]
    rhat = _split_rhat(np.column_stack([np.log(width), coef[:, probable].toarray()]), len(chains))
    return _Pooled(coef, sigma, kind, rhat)


def _summarise(
    problem: Problem, chains: list[Sequence[Block]], block: int, rng: np.random.Generator
) -> Posterior:
    blocks, bounds = [b for chain in chains for b in chain], problem.prior.bounds
    of_groups = _inclusion(chains)
    coef, sigma, kind, rhat = _pool(problem, chains, of_groups[0])
    inclusion, error = np.zeros((2, problem.n_given))
    inclusion[problem.source[: bounds[0]]] = 1
    optional = problem.source[bounds[0] :]
    inclusion[optional], error[optional] = np.repeat(of_groups, np.diff(bounds), axis=1)

    kept = np.linspace(0, len(sigma) - 1, min(len(sigma), _MOST_KEPT)).astype(int)
    sigma, kind = problem.spread * sigma[kept], kind[kept]
    # Evenly spread quantiles in a random order give steadier intervals than random errors do.
    levels = (rng.permutation(len(kept)) + 0.5) / len(kept)
    noise = np.array([quantiles(Errors(*row[:3]), levels) for row in problem.prior.errors])
    mean = problem.shortest(sparse.csr_array(np.mean([b.mean for b in blocks], axis=0)[None]))
    return Posterior(
        problem,
        inclusion,
        error,
        mean=problem.in_given_units(mean).toarray()[0],
        draws=problem.in_given_units(coef[kept]),
        sigma=sigma,
        kind=kind,
        noise=sigma * noise[kind, np.arange(len(kind))],
        rhat=rhat,
        n_chains=len(chains),
        n_draws=block * len(chains[0]),
    )


def _split_rhat(draws: Matrix, n_chains: int) -> float:
    """The largest, over columns, of the spread of all draws over that within half a chain."""
    halves = np.array_split(draws, 2 * n_chains)
    within = np.mean([half.var(axis=0) for half in halves], axis=0)
    return float(np.sqrt(draws.var(axis=0) / (within + 1e-300)).max())
