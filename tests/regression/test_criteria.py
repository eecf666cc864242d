"""The deviance, BIC and EBIC by which a path chooses."""

import numpy as np
import pytest
from known_effects import with_t
from numpy.testing import assert_allclose
from scipy import optimize, stats

import sparsesvr as ss
from sparsesvr._solvers.likelihood import Contaminated, Likelihood, Student


@pytest.fixture(scope="module")
def draw():
    return ss.datasets.simulate("I", n=60, p=6, seed=0)


@pytest.mark.parametrize("center", [0, 0.7])
def test_the_t_deviance_is_scipys_at_the_best_centre_and_scale(center):
    resid = center + np.random.default_rng(0).standard_cauchy(400)
    noise = Likelihood(np.ones(400), robust=True, blur=0).fit(resid, n_slopes=0)
    assert isinstance(noise, Student)
    best = optimize.minimize(
        lambda at: -2 * stats.t.logpdf(resid, noise.df, at[0], np.exp(at[1])).sum(), [center, 0]
    )
    assert (noise.df, noise.deviance) == (1, pytest.approx(best.fun, abs=1e-2))


def test_gross_errors_are_recognised_and_their_deviance_is_the_mixtures():
    resid = np.random.default_rng(0).normal(size=2000) * np.repeat([1, 20], [1800, 200])
    noise = Likelihood(np.ones(2000), robust=True, blur=0).fit(resid, n_slopes=0)
    assert isinstance(noise, Contaminated)
    assert_allclose([noise.variance, noise.gross, noise.share], [1, 400, 0.1], rtol=0.25)
    densities = stats.norm.pdf(resid[:, None], noise.center, np.sqrt([noise.variance, noise.gross]))
    expected = -2 * np.log(densities @ [1 - noise.share, noise.share]).sum()
    assert noise.deviance == pytest.approx(expected + 2)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("gross", [[1e4], np.full(20, 6.0)])
def test_the_mixtures_deviance_is_the_least_that_scipy_finds(seed, gross):
    resid = np.random.default_rng(seed).normal(size=200)
    resid[: len(gross)] *= gross

    def deviance(at):
        center, (clean, wide, odds) = at[0], np.exp(at[1:])
        densities = stats.norm.pdf(resid[:, None], center, [clean, wide]) @ [1, odds]
        return -2 * np.log(densities / (1 + odds)).sum()

    start = [resid[len(gross) :].mean(), *np.log([1, np.abs(resid).max(), len(gross) / 200])]
    least = optimize.minimize(deviance, start, method="Nelder-Mead").fun
    assert Likelihood(np.ones(200), robust=True, blur=0).fit(resid, 0).deviance < least + 2.1


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shift", [12, 1e3, 1e10])
def test_many_gross_errors_on_one_side_are_found_to_be_a_mixture(shift, seed):
    """The fitted noise is at least as likely as a mixture at the clean rows' centre and spread."""
    resid = np.random.default_rng(seed).normal(size=300) + np.repeat([0, shift], [186, 114])
    densities = stats.norm.pdf(resid[:, None], scale=[1, shift]) @ [0.65, 0.35]
    noise = Likelihood(np.ones(300), robust=True, blur=0).fit(resid - np.median(resid), 0)
    assert noise.deviance <= -2 * np.log(densities).sum() + 2


def test_the_criteria_do_not_depend_on_a_factors_coding(draw):
    data = draw.X[["x1"]].assign(g=np.resize(list("ab"), 60), h=np.resize(list("pqr"), 60))
    data["y"] = draw.y + 3 * (data["g"] == "a") + np.resize([-3, -4, 7], 60)
    full, treatment = (
        ss.SparseOLS.from_formula("y ~ .", data, contrasts=name).fit_path(lam=1e-6).table.iloc[0]
        for name in ("e1071", "treatment")
    )
    assert (full["n_selected"], treatment["n_selected"]) == (5, 4)
    assert full["bic"] == pytest.approx(treatment["deviance"] + 4 * np.log(60))


@pytest.mark.parametrize(
    ("family", "options"), [(ss.SparseSVR, {"epsilon": 0.02}), (ss.SparseOLS, {})]
)
@pytest.mark.parametrize("seed", range(5))
def test_the_ties_of_untreated_controls_hide_no_effect_from_a_path(family, options, seed):
    """The default tube is wider than these effects, so it would hide them whatever the ties."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(0, 2, (200, 5))
    y = X @ [1, 0.07, 0.07, 0, 0] + rng.normal(0, 0.05, 200)
    X[:60], y[:60] = 0, 0
    assert family(y, X).fit_path(**options).select().selected[:3] == ["x1", "x2", "x3"]


@pytest.mark.parametrize("treated", [20, 50])
def test_nor_do_they_let_noise_in(treated):
    extra = []
    for rng in map(np.random.default_rng, range(100, 110)):
        X = np.column_stack([np.arange(100) < treated, rng.normal(size=(100, 19))])
        selected = ss.SparseSVR(X[:, 0] * rng.normal(10, 1, 100), X).fit_path().select().selected
        assert selected[0] == "x1"
        extra.append(len(selected) - 1)
    assert np.mean(extra) <= 0.5


def test_the_ties_of_a_rounded_response_let_little_noise_into_a_path():
    extra = []
    for rng in map(np.random.default_rng, range(100, 110)):
        X = 1.0 * (rng.random((200, 15)) < 0.4)
        y = np.round(X[:, :3] @ [3, 2, 1] + rng.normal(0, 0.3, 200))
        selected = ss.SparseSVR(y, X).fit_path().select().selected
        assert selected[:3] == ["x1", "x2", "x3"]
        extra.append(len(selected) - 3)
    assert np.mean(extra) <= 0.5


WITH_LOOSE_MEDIAN = {
    "yes or no": lambda z: 1.0 * (z > 0),
    "four scores": lambda z: 1.0 * np.digitize(z, [-0.7, 0, 0.7]),
    "counts": lambda z: stats.poisson.ppf(stats.norm.cdf(z), 1.7),
    "two humps": lambda z: z + 6 * (z > 0),
}


@pytest.mark.parametrize("n_gross", [0, 10])
@pytest.mark.parametrize("respond", WITH_LOOSE_MEDIAN.values(), ids=list(WITH_LOOSE_MEDIAN))
def test_a_median_far_from_the_centre_lets_no_noise_into_a_path(respond, n_gross):
    kept = []
    for rng in map(np.random.default_rng, range(100, 108)):
        y = respond(rng.normal(size=600))
        y[:n_gross] = rng.uniform(50, 100, n_gross)
        path = ss.SparseSVR(y, rng.normal(size=(600, 8))).fit_path(n_grid=12)
        kept.append(path.table["n_selected"][path.position()])
    assert np.mean(kept) <= 0.25


@pytest.mark.parametrize("respond", WITH_LOOSE_MEDIAN.values(), ids=list(WITH_LOOSE_MEDIAN))
def test_nor_does_it_hide_clear_effects(respond):
    X = np.random.default_rng(0).normal(size=(600, 9))
    y = respond(X[:, [0, 1, 8]].sum(axis=1) / np.sqrt(3))
    assert ss.SparseSVR(y, X[:, :8]).fit_path().select().selected == ["x1", "x2"]


@pytest.mark.parametrize("decimals", [0, 12])
def test_least_squares_criteria_are_the_normal_ones(draw, decimals):
    path = ss.SparseOLS(draw.y.round(decimals), draw.X).fit_path(lam=[0.5])
    fit, row = path.select(), path.table.iloc[0]
    deviance = -2 * stats.norm.logpdf(fit.resid, scale=np.sqrt((fit.resid**2).mean())).sum()
    assert row["bic"] == pytest.approx(deviance + len(fit.selected) * np.log(60), abs=1e-3)
    assert row["ebic"] - row["bic"] == pytest.approx(2 * len(fit.selected) * np.log(6))


def test_an_effect_between_the_two_charges_is_kept_by_bic_alone():
    """They are log(100) = 4.6 and log(100) + 2 log(3) = 6.8, and the effect is worth 2.4 ** 2."""
    path = ss.SparseOLS(*with_t(2.4)).fit_path()
    assert (path.select("bic").selected, path.select("ebic").selected) == (["x1", "x2"], ["x1"])


def test_ebic_charges_only_for_the_variables_on_offer():
    row = ss.SparseOLS(*with_t(4)).fit_path(lam=[0.01], variables=["x1", "x2"]).table.iloc[0]
    assert row["ebic"] - row["bic"] == pytest.approx(2 * 2 * np.log(2))


def test_a_fit_that_passes_through_every_row_is_not_chosen():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 60))
    path = ss.SparseOLS(3 * X[:, 0] + rng.normal(size=20), X).fit_path(lam=[5, 1, 1e-6])
    assert path.table["n_selected"][path.table["bic"].idxmin()] > 10
    assert len(path.select("bic").selected) <= 10
