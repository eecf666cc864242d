"""The sampler against its model's exact posterior, found without it."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import comb, logsumexp

from sparsesvr._solvers.averaging.posterior import Effort, sample
from sparsesvr._solvers.averaging.problem import ALWAYS, Problem

LONG = Effort(n_chains=4, block=4000, n_rounds=5)


def problem_of(X, y, groups, counts=None, *, robust):
    counts = np.ones(len(y)) if counts is None else counts
    X = np.column_stack([np.ones(len(y)), stats.zscore(X)])
    return Problem.of(X, y, counts, np.array([ALWAYS, *groups]), robust=robust)


def chances_of_sizes(problem):
    """The prior on the number of groups that are in, as the book states it."""
    p, k = problem.n_groups, np.arange(problem.n_groups + 1)
    few = stats.betabinom.pmf(k, p, 1, max(np.sqrt(p), min(p / 2, 12)))
    chances = (k == 0) / 4 + few + np.exp(-p / 8) * stats.betabinom.pmf(k, p, 2, 1)
    return chances / chances.sum()


# A slope that is in: its mean in units of mu, its standard deviation in units of tau, its chance.
SLAB = [(1, 1, 3 / 8), (-1, 1, 3 / 8), (0, 4, 1 / 4)]


def quadrature(prior):
    """A grid of sigma, tau squared and mu, and the log of the prior's mass at each point."""
    sigma, slab, mu = np.ix_(
        np.geomspace(0.1, 3, 40), np.geomspace(2e-4, 20, 24), np.linspace(-1.5, 1.5, 61)
    )
    log_prior = (
        stats.halfcauchy.logpdf(sigma, scale=prior.noise_scale)
        + stats.invgamma.logpdf(slab, prior.slab_df / 2, scale=prior.slab_scale / 2)
        + stats.norm.logpdf(mu, scale=np.sqrt(prior.typical_variance))
        + np.log(sigma * slab)
    )
    return sigma, slab, mu, log_prior


def enumerate_sets(problem):
    """Inclusion and mean under normal errors: every set and sign, and quadrature over the rest."""
    prior, root = problem.prior, np.sqrt(problem.counts)
    X, y, fixed = (problem.columns[:-1] * root).T, problem.columns[-1] * root, prior.bounds[0]
    away = np.eye(len(y)) - X[:, :fixed] @ np.linalg.pinv(X[:, :fixed])
    X, y, n, p = away @ X[:, fixed:], away @ y, problem.counts.sum() - fixed, problem.n_groups
    (sigma, slab, mu, log_prior), sizes = quadrature(prior), chances_of_sizes(problem)
    logs, sets, means = [], [], []
    for signs, widths, shares in map(np.transpose, product([(0, 0, 1), *SLAB], repeat=X.shape[1])):
        groups = np.add.reduceat(np.sign(widths), prior.bounds[:-1] - fixed) / np.diff(prior.bounds)
        if not np.isin(groups, [0, 1]).all():
            continue
        U, d, Vt = np.linalg.svd(X * widths, full_matrices=False)
        along = U.T @ y - mu[..., None] * d * (Vt @ signs)
        variances = sigma[..., None] ** 2 + slab[..., None] * d**2
        log = log_prior - (np.log(variances) + along**2 / variances).sum(axis=-1) / 2
        log -= (n - len(d)) * np.log(sigma) + (y @ y - np.sum((U.T @ y) ** 2)) / (2 * sigma**2)
        slopes = mu[..., None] * signs + (slab[..., None] * d * along / variances) @ Vt * widths
        means.append(np.tensordot(np.exp(log - logsumexp(log)), slopes, 3))
        size = np.log(sizes[int(groups.sum())] / comb(p, groups.sum()))
        logs.append(logsumexp(log) + size + np.log(shares).sum())
        sets.append(np.sign(widths))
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


def test_it_weighs_a_sparse_model_against_a_dense_one_exactly():
    n, p, rng = 100, 20, np.random.default_rng(0)
    basis = np.linalg.qr(np.column_stack([np.ones(n), rng.normal(size=(n, p + 1))]))[0]
    X, y = basis[:, 1:-1], basis[:, 1:] @ [*np.linspace(0, 3.2, p), np.sqrt(n - p)]
    problem = problem_of(X, y, range(p), robust=False)
    sigma, slab, mu, log_prior = quadrature(problem.prior)
    # Orthogonal columns have separate Bayes factors, so the sum over sets is a polynomial's terms.
    terms = np.zeros((p + 1, *log_prior.shape))
    terms[0] = np.exp(log_prior - (n - 1) * np.log(sigma) - n / (2 * sigma**2))
    for slope in problem.columns[1:-1] @ problem.columns[-1] / n:
        density = sum(
            share * stats.norm.pdf(slope, sign * mu, np.sqrt(sigma**2 / n + slab * width**2))
            for sign, width, share in SLAB
        )
        terms[1:] += terms[:-1] * density / stats.norm.pdf(slope, 0, sigma / np.sqrt(n))
    exact = terms.sum(axis=(1, 2, 3)) * chances_of_sizes(problem) / comb(p, np.arange(p + 1))
    exact /= exact.sum()
    assert min(exact[:8].sum(), exact[15:].sum()) > 0.15
    posterior = sample(problem, LONG, seed=0)
    sizes = np.count_nonzero(posterior.draws.toarray()[:, 1:], axis=1)
    assert_allclose(np.bincount(sizes).cumsum() / len(sizes), exact.cumsum(), atol=0.04)
    assert posterior.inclusion[1:].mean() == pytest.approx(exact @ np.arange(p + 1) / p, abs=0.015)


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
    size = rng.choice(problem.n_groups + 1, p=chances_of_sizes(problem))
    included = rng.permutation(problem.n_groups) < size
    included = np.append(False, included.repeat(np.diff(prior.bounds)))
    mu, m = rng.normal(0, np.sqrt(prior.typical_variance)), len(included)
    tau = np.sqrt(prior.slab_scale / rng.chisquare(prior.slab_df))
    signs, widths, _ = rng.choice(SLAB, m, p=[share for *_, share in SLAB]).T
    coef = included * rng.normal(mu * signs, tau * widths)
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
