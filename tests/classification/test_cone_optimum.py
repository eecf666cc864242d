import json

import numpy as np
import pytest
from numpy.testing import assert_allclose
from two_classes import (
    KERNEL_OBJECTIVES,
    SETS,
    blobs,
    clarabel,
    clarabel_on_set,
    radial,
    standardised,
    task,
)

import sparsesvr as ss
from sparsesvr.experiments import classification_options

# A few cells carry most of the variation in two of Musk's columns.
pytestmark = pytest.mark.filterwarnings("ignore::sparsesvr.LeverageWarning")
SOLVERS = ["dnpc", "dnpc-plain"]
# From a separate second-order cone program.
MAX_ETA = dict(zip(SETS, [0.603251, 0.743960, 0.545333, 0.626592, 0.771546, 0.774901], strict=True))


@pytest.mark.parametrize("name", SETS)
def test_both_solvers_reach_clarabels_linear_optimum(name):
    expected = clarabel_on_set(name, "linear")
    for solver in SOLVERS:
        fit = ss.ConeNHSVM(*task(name)).fit(**classification_options(name, "linear"), solver=solver)
        assert fit.objective == pytest.approx(expected.objective, rel=1e-5)
        assert_allclose(fit.scaled_planes.T, expected.planes, atol=2e-3)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", SETS)
def test_both_solvers_reach_clarabels_kernel_optimum(name, solver):
    fit = ss.ConeNHSVM(*task(name)).fit(**classification_options(name, "radial"), solver=solver)
    expected = json.loads(KERNEL_OBJECTIVES.read_text())["objectives"][name]
    assert fit.objective == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("seed", range(120))
def test_a_random_problem_is_solved_as_by_clarabel_or_refused_as_infeasible(seed):
    rng = np.random.default_rng(seed)
    sizes, n_columns = rng.integers(1, 50, 2) + np.array([0, 1]), int(40 ** rng.random())
    y, X = blobs(seed, sizes, n_columns, shift=rng.uniform(0, 2) / np.sqrt(n_columns))
    eta, theta = tuple(rng.uniform(0.05, 0.9, 2)), 10 ** rng.uniform(-3, 2)
    Z, options = standardised(X), {}
    if seed % 5 == 0 and n_columns > 2:
        Z, options = radial(Z, Z, 1 / n_columns), {"kernel": "radial"}
    expected, model = clarabel(y, Z, eta, theta), ss.ConeNHSVM(y, X)
    if expected.status.startswith("infeasible"):
        for solver in SOLVERS:
            with pytest.raises(ss.InfeasibleError):
                model.fit(eta=eta, theta=theta, solver=solver, **options)
    else:
        fit = model.fit(eta=eta, theta=theta, **options)
        assert fit.objective == pytest.approx(expected.objective, rel=1e-5, abs=1e-8)


@pytest.mark.parametrize("name", SETS)
def test_max_eta_is_the_edge_between_solved_and_refused(name):
    model = ss.ConeNHSVM(*task(name))
    assert model.max_eta() == pytest.approx(MAX_ETA[name], abs=1e-6)
    assert model.fit(eta=MAX_ETA[name] - 1e-3).converged
    with pytest.raises(ss.InfeasibleError, match=str(MAX_ETA[name])[:6]) as refusal:
        model.fit(eta=MAX_ETA[name] + 1e-3)
    assert refusal.value.max_eta == model.max_eta()


@pytest.mark.parametrize("solver", SOLVERS)
def test_overlap_is_refused_however_few_the_iterations(solver):
    with pytest.raises(ss.InfeasibleError):
        ss.ConeNHSVM(*blobs(shift=0.5)).fit(eta=0.9, solver=solver, max_iter=2)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_run_cut_short_warns_and_says_so(solver):
    with pytest.warns(ss.ConvergenceWarning, match="did not converge"):
        fit = ss.ConeNHSVM(*blobs()).fit(solver=solver, max_iter=3)
    assert (fit.converged, fit.n_iter) == (False, 3)
    assert "NOT CONVERGED" in str(fit.summary())


@pytest.mark.parametrize("scale", [True, False])
def test_scaling_is_advised_only_where_it_is_off(scale):
    with pytest.warns(ss.ConvergenceWarning) as said:
        ss.ConeNHSVM(*blobs(), scale=scale).fit(max_iter=3)
    assert ("scale=True" in str(said[0].message)) != scale


@pytest.mark.parametrize("tol", [1e-2, 1e-4, 1e-6])
def test_the_gap_bounds_the_error_of_the_objective(tol):
    y, X = blobs(shift=1.0)
    fit, optimum = ss.ConeNHSVM(y, X).fit(tol=tol), clarabel(y, standardised(X), (0.3, 0.3), 1.0)
    assert -1e-7 <= 1 - optimum.objective / fit.objective <= fit.gap + 1e-7 <= tol + 1e-7
    assert fit.history["gap"].iloc[-1] == fit.gap


def test_a_kernel_problem_close_to_overlap_takes_few_iterations():
    fit = ss.ConeNHSVM(*task("ionosphere")).fit(kernel="radial", gamma=0.004, eta=0.8, theta=10)
    assert fit.n_iter < 100


@pytest.mark.parametrize(("n_columns", "last_row"), [(10, 1), (1, 1_000)], ids=["rare", "gross"])
@pytest.mark.parametrize("seed", range(6))
def test_classes_of_very_unlike_spread_take_few_iterations(seed, n_columns, last_row):
    y, X = blobs(seed, (2, 30), n_columns, shift=3.0)
    X[-1] *= last_row
    model = ss.ConeNHSVM(y, X)
    fit = model.fit(eta=(eta := model.max_eta() / 2), theta=1e-3)
    assert fit.n_iter < 100
    expected = clarabel(y, standardised(X), (eta, eta), 1e-3)
    assert fit.objective == pytest.approx(expected.objective, rel=1e-5)


def with_awkward_columns(y, X):
    return y, np.column_stack([X, X[:, 0], X[:, 1] + X[:, 2], np.full(len(X), 0.1)])


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    "data",
    [
        with_awkward_columns(*blobs()),
        blobs(sizes=(8, 6), n_columns=40),
        blobs(sizes=(1, 30)),
        blobs(sizes=(30, 2)),
        blobs(sizes=(1, 1)),
        blobs(n_columns=1),
    ],
    ids=["singular", "wide", "one row", "two rows", "a row each", "one column"],
)
def test_degenerate_classes_get_clarabels_optimum(data, solver):
    y, X = data
    Z = standardised(X[:, np.ptp(X, axis=0) > 0])
    fit = ss.ConeNHSVM(y, X).fit(solver=solver)
    assert fit.objective == pytest.approx(clarabel(y, Z, (0.3, 0.3), 1.0).objective, rel=1e-5)


def test_a_constant_column_gets_exactly_zero():
    planes = ss.ConeNHSVM(*with_awkward_columns(*blobs())).fit().planes
    assert planes.iloc[-1].tolist() == [0, 0]


@pytest.mark.parametrize(("sizes", "ratio"), [((40, 30), 1), ((4, 3), 1e6)], ids=["tall", "wide"])
def test_huge_unscaled_columns_reach_their_limit(sizes, ratio):
    """The penalty on the slopes vanishes, unless the planes can interpolate and it is all."""
    y, X = blobs(sizes=sizes, n_columns=12)
    fits = [ss.ConeNHSVM(y, X * unit, scale=False).fit(tol=1e-8) for unit in (1e5, 1e8)]
    assert fits[0].objective / fits[1].objective == pytest.approx(ratio, rel=1e-6)


def test_unscaled_columns_far_from_zero_get_clarabels_optimum():
    y, X = blobs()
    expected = clarabel(y, X + 1e3, (0.3, 0.3), 1.0).objective
    assert ss.ConeNHSVM(y, X + 1e3, scale=False).fit().objective == pytest.approx(expected, 1e-5)


@pytest.mark.parametrize(
    ("options", "kernel"),
    [
        ({"kernel": "polynomial"}, lambda Z: (Z @ Z.T / 3) ** 3),
        (
            {"kernel": "polynomial", "gamma": 0.5, "degree": 2, "coef0": 1},
            lambda Z: (Z @ Z.T / 2 + 1) ** 2,
        ),
        ({"kernel": lambda X, Z: np.tanh(X @ Z.T)}, lambda Z: np.tanh(Z @ Z.T)),
    ],
)
def test_other_kernels_get_clarabels_optimum(options, kernel):
    y, X = blobs()
    expected = clarabel(y, kernel(standardised(X)), (0.3, 0.3), 1.0).objective
    assert ss.ConeNHSVM(y, X).fit(**options).objective == pytest.approx(expected, rel=1e-5)


def test_a_radial_kernel_keeps_short_distances_among_huge_ones():
    y, X = blobs()
    X[::2, 0] += 1e9
    expected = clarabel(y, radial(X, X, 1 / 3), (0.3, 0.3), 1.0).objective
    fit = ss.ConeNHSVM(y, X, scale=False).fit(kernel="radial")
    assert fit.objective == pytest.approx(expected, rel=1e-5)


def test_moments_gathered_in_many_blocks_are_those_of_all_the_rows():
    y, X = blobs(sizes=(30_000, 20_000), n_columns=20, shift=0.5)
    fit = ss.ConeNHSVM(y, X).fit()
    heights = fit.plane_values(X)
    own = heights[np.arange(len(y)), y]
    assert fit.objective == pytest.approx((own @ own + np.sum(fit.scaled_planes.values**2)) / 2)
    for margins in (heights[y == 0] @ [1, -1], heights[y == 1] @ [-1, 1]):
        assert margins.mean() - np.sqrt(3 / 7) * margins.std() == pytest.approx(1, abs=1e-4)
