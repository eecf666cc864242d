"""The sampler against its model's exact posterior, found without it."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import betaln, logsumexp

from sparsesvr._solvers.averaging.posterior import Effort, sample
from sparsesvr._solvers.averaging.problem import ALWAYS, Problem

LONG = Effort(n_chains=4, block=4000, n_rounds=5)


def problem_of(X, y, groups, counts=None, *, robust):
    counts = np.ones(len(y)) if counts is None else counts
    X = np.column_stack([np.ones(len(y)), stats.zscore(X)])
    return Problem.of(X, y, counts, np.array([ALWAYS, *groups]), robust=robust)


def enumerate_sets(problem):
    """Inclusion and mean under normal errors: every set and sign, and quadrature over the rest."""
    prior, root = problem.prior, np.sqrt(problem.counts)
    X, y, fixed = (problem.columns[:-1] * root).T, problem.columns[-1] * root, prior.bounds[0]
    away = np.eye(len(y)) - X[:, :fixed] @ np.linalg.pinv(X[:, :fixed])
    X, y, n, p = away @ X[:, fixed:], away @ y, problem.counts.sum() - fixed, problem.n_groups
    sigma, slab, mu = np.ix_(
        np.geomspace(0.1, 3, 40), np.geomspace(5e-4, 50, 24), np.linspace(-1.5, 1.5, 61)
    )
    log_prior = (
        stats.halfcauchy.logpdf(sigma, scale=prior.noise_scale)
        + stats.invgamma.logpdf(slab, prior.slab_df / 2, scale=prior.slab_scale / 2)
        + stats.norm.logpdf(mu, scale=np.sqrt(prior.typical_variance))
        + np.log(sigma * slab)
    )
    logs, sets, means = [], [], []
    for signs in map(np.array, product([0, 1, -1], repeat=X.shape[1])):
        groups = np.add.reduceat(np.abs(signs), prior.bounds[:-1] - fixed) / np.diff(prior.bounds)
        if not np.isin(groups, [0, 1]).all():
            continue
        U, d, Vt = np.linalg.svd(X * np.abs(signs), full_matrices=False)
        along = U.T @ y - mu[..., None] * d * (Vt @ signs)
        variances = sigma[..., None] ** 2 + slab[..., None] * d**2
        log = log_prior - (np.log(variances) + along**2 / variances).sum(axis=-1) / 2
        log -= (n - len(d)) * np.log(sigma) + (y @ y - np.sum((U.T @ y) ** 2)) / (2 * sigma**2)
        slopes = mu[..., None] * signs + (slab[..., None] * d * along / variances) @ Vt
        means.append(np.tensordot(np.exp(log - logsumexp(log)), slopes, 3))
        size = betaln(1 + groups.sum(), prior.sparsity + p - groups.sum())
        logs.append(logsumexp(log) + size - np.abs(signs).sum() * np.log(2))
        sets.append(np.abs(signs))
    chances = np.exp(logs - logsumexp(logs))
    return chances @ sets, chances @ means * problem.spread * problem.signs[fixed:]


@pytest.mark.parametrize(
    ("groups", "weighted"),
    [([0, 1, 2, 3], False), ([0, 0, 1, 2], False), ([ALWAYS, 0, 1, 2], True)],
)
def test_under_normal_errors_it_matches_the_sum_over_all_sets(groups, weighted):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(30, 4))
    X[:, 2] = X[:, 1] + 0.3 * X[:, 2]
    y = X @ [0.3, 0.4, 0, -0.1] + rng.normal(size=30)
    problem = problem_of(X, y, groups, rng.uniform(0.3, 2, 30) if weighted else None, robust=False)
    inclusion, mean = enumerate_sets(problem)
    assert np.count_nonzero((inclusion > 0.15) & (inclusion < 0.85)) >= 2
    posterior = sample(problem, LONG, seed=0)
    assert_allclose(posterior.inclusion[problem.source[-len(mean) :]], inclusion, atol=0.015)
    assert_allclose(posterior.mean[problem.source[-len(mean) :]], mean, atol=0.015)


def test_a_count_is_the_same_as_repeating_the_row():
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=(30, 6)), rng.integers(1, 4, 30)
    y = X[:, :3] @ [0.8, 0.5, 0.3] + rng.normal(size=30) * np.repeat([1, 20], [27, 3])
    X, groups = np.column_stack([np.ones(30), X]), np.arange(ALWAYS, 6)
    rows = np.arange(30).repeat(counts)
    counted = sample(Problem.of(X, y, counts, groups, robust=True), LONG, seed=0)
    repeated = sample(
        Problem.of(X[rows], y[rows], np.ones(len(rows)), groups, robust=True), LONG, seed=1
    )
    assert_allclose(counted.inclusion, repeated.inclusion, atol=0.03)
    assert_allclose(counted.mean, repeated.mean, atol=0.02)


def draw_from_prior(problem, rng):
    """The problem with a response drawn from its own model, and the values that drew it."""
    prior, X = problem.prior, problem.columns[:-1].T
    included = rng.random(problem.n_groups) < rng.beta(1, prior.sparsity)
    included = np.append(False, included.repeat(np.diff(prior.bounds)))
    mu, m = rng.normal(0, np.sqrt(prior.typical_variance)), len(included)
    tau = np.sqrt(prior.slab_scale / rng.chisquare(prior.slab_df))
    coef = included * rng.normal(mu * rng.choice([-1, 1], m), tau)
    sigma, kind = prior.noise_scale * abs(rng.standard_cauchy()), rng.integers(len(prior.errors))
    (share, scale, df, _), n = prior.errors[kind], len(X)
    errors = np.where(rng.random(n) < share, scale * rng.standard_t(df, n), rng.normal(size=n))
    y = X @ coef + sigma * errors
    as_drawn = {"source": np.arange(m), "signs": np.ones(m), "spread": 1.0}
    return replace(problem, columns=np.vstack([X.T, y]), **as_drawn), coef, sigma, kind


@pytest.mark.parametrize(
    ("n", "groups", "repeats"),
    [(40, [0, 0, 0, *range(1, 50)], 120), (400, [0, 0, 1, 2, 3, 4], 100)],
    ids=["wide", "tall"],
)
def test_it_is_calibrated_on_data_drawn_from_the_prior(n, groups, repeats):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, len(groups)))
    X[:, 1::2] += X[:, ::2]
    design, ranks, surprises = problem_of(X, X[:, 0], groups, robust=True), [], []
    for seed in range(repeats):
        problem, coef, sigma, kind = draw_from_prior(design, rng)
        posterior = sample(problem, Effort(1, 80, 5), seed)
        draws = posterior.draws.toarray()
        pairs = [(posterior.sigma, sigma), (posterior.kind, kind), (draws[:, 0], 0)]
        pairs += [(np.sum(draws[:, 1:] != 0, axis=1), np.sum(coef != 0))]
        pairs += [
            (draws[:, 1:] @ X[0], coef[1:] @ X[0]),
            (np.abs(draws[:, 1:]).max(axis=1), np.abs(coef).max()),
        ]
        ranks.append([np.mean(d < true) + rng.random() * np.mean(d == true) for d, true in pairs])
        surprises.append(np.sum(posterior.inclusion[1:] - (coef[1:] != 0)))
    assert min(stats.kstest(rank, "uniform").pvalue for rank in np.transpose(ranks)) > 0.001
    assert stats.ttest_1samp(surprises, 0).pvalue > 0.001


@pytest.mark.parametrize("errors", [(1, 1, 1), (1, 1, 3), (1, 1, 10), (0.12, 10, 1)])
def test_with_many_rows_the_errors_and_their_scale_are_found(errors):
    (share, scale, df), n, rng = errors, 20_000, np.random.default_rng(0)
    X = rng.normal(size=(n, 3))
    noise = np.where(rng.random(n) < share, scale * rng.standard_t(df, n), rng.normal(size=n))
    problem = problem_of(X, X[:, 0] + 2 * noise, range(3), robust=True)
    posterior = sample(problem, Effort(2, 120, 5), seed=0)
    assert posterior.errors == errors
    assert posterior.sigma.mean() == pytest.approx(2, rel=0.04)
    assert_allclose(posterior.mean, [0, 1, 0, 0], atol=0.07)
