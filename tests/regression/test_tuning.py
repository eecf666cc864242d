import os
import subprocess
import sys
from contextlib import ExitStack

import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_info, threadpool_limits

import sparsesvr as ss
from sparsesvr._tuning import parallel

pytestmark = pytest.mark.filterwarnings("ignore::sparsesvr.EmptyModelWarning")
either_family = pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
COSTS = [0.05, 0.3, 2.0]


@pytest.fixture(scope="module")
def draw():
    return ss.datasets.simulate("I", n=60, p=6, seed=0)


@pytest.fixture(scope="module")
def model(draw):
    return ss.SparseSVR(draw.y, draw.X)


@either_family
def test_a_path_runs_from_empty_to_full_and_finds_the_true_variables(family, draw):
    path = family(draw.y, draw.X).fit_path(n_grid=12)
    assert path.table["n_selected"].iloc[[0, -1]].tolist() == [0, 6]
    fit = path.select("ebic")
    assert fit.selected == draw.selected
    assert_allclose(fit.params, path.params.loc[path.table["ebic"].idxmin()])
    assert "least EBIC" in fit.tuning


def test_a_variable_that_can_never_enter_does_not_stretch_the_grid():
    X = np.array([[a, b] for a in range(10) for b in (-1, 1)], dtype=float)
    y = X[:, 0] + np.repeat(np.random.default_rng(0).normal(size=10), 2)
    table = ss.SparseSVR(y, X).fit_path(n_grid=5).table
    assert table["n_selected"].iloc[[0, -1]].tolist() == [0, 1]
    assert table["cost"].max() < 10


@pytest.mark.parametrize(("family", "gross"), [(ss.SparseOLS, 0), (ss.SparseSVR, 1e9)])
@pytest.mark.parametrize("p", [1, 3])
def test_where_every_variable_matters_the_grid_goes_on_until_none_is_shrunk(family, gross, p):
    """The slopes' standard error is about 0.025."""
    rng = np.random.default_rng(p)
    X = rng.normal(size=(200, p))
    y = X.sum(axis=1) + 0.3 * rng.normal(size=200)
    y[0] += gross
    model = family(y, X)
    for fit in model.fit_path().select(), model.cross_validate(5).select("min"):
        assert_allclose(fit.params[1:], 1, atol=0.075)


@either_family
@pytest.mark.parametrize(
    "options", [{"q": 1, "max_iter": 20_000}, {"q": 1.5}, {"penalty": "aal0", "c": 1e-4}]
)
def test_the_grid_does_not_end_where_a_full_model_is_still_shrunk_to_nothing(family, options):
    """The slopes' standard error is about 0.05."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20, 2))
    model = family(X.sum(axis=1) + 0.2 * rng.normal(size=20), X)
    for fit in model.fit_path(**options).select(), model.cross_validate(5, **options).select("min"):
        assert_allclose(fit.params[1:], 1, atol=0.2)


@either_family
@pytest.mark.parametrize("units", [[1e4, 1e-2], [1e-4, 1e-4]])
def test_a_ridges_grid_frees_a_column_in_small_units(family, units):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(150, 2))
    model = family(X.sum(axis=1) + 0.3 * rng.normal(size=150), X * units, scale=False)
    fit = model.cross_validate(5, penalty="none").select("min")
    assert_allclose(fit.params[1:] * units, 1, atol=0.1)


@either_family
@pytest.mark.filterwarnings("ignore:.* fits did not converge")
@pytest.mark.parametrize("options", [{"penalty": "none"}, {"q": 1}])
def test_the_grid_goes_on_until_collinear_columns_can_enter(family, options):
    rng = np.random.default_rng(0)
    year, z = rng.uniform(1990, 2020, 200), rng.normal(size=200)
    line = ((year - 2005) / 8) ** 2 + z
    model = family(line + 0.3 * rng.normal(size=200), np.column_stack([year, year**2, z]))
    assert np.std(model.fit_path(n_grid=10, **options).select().predict() - line) < 0.1


@pytest.mark.filterwarnings("ignore:.* fits did not converge")
def test_gross_responses_do_not_cut_that_grid_short():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    line = 2 * X[:, 1] + X[:, 2]
    X[:, 1] = X[:, 0] + 0.001 * X[:, 1]
    y = line + rng.normal(size=200) + 200 * (np.arange(200) < 3)
    fit = ss.SparseSVR(y, X).cross_validate(penalty="none", n_grid=10).select("min")
    assert np.std(fit.predict() - line) < 0.3


@either_family
def test_the_grid_does_not_chase_the_rounding_in_a_total(family):
    for rng in map(np.random.default_rng, range(10)):
        X = rng.normal(size=(100, 3))
        y, X = X[:, 0] + rng.normal(size=100), np.column_stack([X, X.sum(axis=1)]).astype("float32")
        assert family(y, X).fit_path(n_grid=2).params.abs().max(axis=None) < 10


@pytest.mark.parametrize("unit", [1e-4, 1e-163])
def test_a_useless_column_in_small_units_does_not_stretch_a_ridges_grid(draw, unit):
    costs = [
        ss.SparseSVR(draw.y, X, scale=False).fit_path(penalty="none", n_grid=2).table["cost"]
        for X in (draw.X, draw.X.assign(x6=draw.X["x6"] * unit))
    ]
    assert_allclose(*costs, rtol=0.2)


def test_a_path_on_unscaled_columns_reaches_the_full_model(draw):
    sizes = ss.SparseSVR(draw.y, draw.X * 100, scale=False).fit_path(n_grid=3).table["n_selected"]
    assert sizes.iloc[[0, -1]].tolist() == [0, 6]


def test_a_wide_path_ends_once_it_is_saturated():
    wide = ss.datasets.simulate("I", n=24, p=100, seed=0)
    sizes = ss.SparseSVR(wide.y, wide.X).fit_path(n_grid=5).table["n_selected"]
    assert sizes.iloc[0] == 0
    assert sizes.iloc[-1] >= 12


def test_how_far_out_outliers_lie_changes_neither_the_grid_nor_the_fits(draw):
    near, far = (
        ss.SparseSVR(draw.y.mask(draw.y.index < 3, value), draw.X).fit_path(n_grid=6)
        for value in (50, 1e9)
    )
    assert_allclose(far.table["cost"], near.table["cost"])
    assert_allclose(far.params, near.params, atol=1e-6)
    assert far.select().tube == pytest.approx(near.select().tube)


@pytest.mark.parametrize(("loss", "power"), [("absolute", 1), ("squared", 2)])
def test_cross_validation_is_separate_fits_scaled_inside_each_fold(loss, power, draw):
    ids, weights = np.array(list("abc") * 20), np.arange(60) % 4
    model = ss.SparseSVR(draw.y, draw.X, weights=weights)
    table = model.cross_validate(ids, loss=loss, cost=COSTS).table
    for cost, error in zip(COSTS, table["error"], strict=True):
        predicted = pd.Series(0.0, draw.y.index)
        for out in (ids == fold for fold in "abc"):
            training = ss.SparseSVR(draw.y[~out], draw.X[~out], weights=weights[~out])
            predicted[out] = training.fit(cost, response_scale="mad").predict(draw.X[out])
        assert error == pytest.approx(np.average(abs(draw.y - predicted) ** power, weights=weights))


@pytest.mark.parametrize(("family", "parameter"), [(ss.SparseSVR, "cost"), (ss.SparseOLS, "lam")])
def test_one_se_takes_the_sparsest_setting_within_a_paired_error(family, parameter, draw):
    cv = family(draw.y, draw.X).cross_validate(3, n_grid=10)
    best, least = cv.table.loc[cv.table["error"].idxmin()], cv.table["error"].idxmin()
    differences = cv.fold_errors - cv.fold_errors.loc[least]
    within = cv.table[parameter][differences.mean(axis=1) <= differences.sem(axis=1) + 1e-12]
    assert cv.select("min").options[parameter] == best[parameter]
    assert cv.select("1se").options[parameter] == (
        within.min() if parameter == "cost" else within.max()
    )


def test_one_gross_response_does_not_rule_the_one_se_rule():
    sizes = []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(100, 6))
        y = X[:, :3] @ [2, -1.5, 1] + rng.normal(size=100)
        y[0] = 200
        selected = ss.SparseSVR(y, X).cross_validate(n_grid=12).select("1se").selected
        assert selected[:3] == ["x1", "x2", "x3"]
        sizes.append(len(selected))
    assert np.median(sizes) == 3


def test_a_response_that_would_round_the_errors_together_is_named():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 4))
    y, row = 2 * X[:, 0] + rng.normal(size=100), np.arange(100) == 5
    just_within = ss.SparseSVR(np.where(row, 1e12, y), X).cross_validate(3, n_grid=8)
    assert just_within.select("1se").selected == ["x1"]
    with pytest.warns(UserWarning, match=r"1e\+20 in row 5"):
        ss.SparseSVR(np.where(row, 1e20, y), X).cross_validate(3, n_grid=8)


def test_aal0_is_tuned_over_c_too(model):
    cv = model.cross_validate(3, penalty="aal0", c=[0.1, 10], n_grid=3)
    best = cv.table.loc[cv.table["error"].idxmin()]
    assert cv.table["c"].tolist() == [0.1] * 3 + [10] * 3
    assert [cv.select("min").options[name] for name in ("cost", "c")] == [best["cost"], best["c"]]


def test_folds_follow_the_seed_and_can_be_given_again(model):
    first, other = (model.cross_validate(4, seed=seed, cost=COSTS) for seed in (1, 2))
    assert first.folds.value_counts().tolist() == [15] * 4
    assert not first.folds.equals(other.folds)
    assert first.table.equals(model.cross_validate(4, seed=1, cost=COSTS).table)
    assert first.table.equals(model.cross_validate(first.folds, cost=COSTS).table)


def test_fold_ids_may_cover_rows_that_were_dropped(draw):
    model = ss.SparseSVR(draw.y.mask(draw.y.index == 0), draw.X)
    assert model.cross_validate(np.arange(60) % 2, cost=1).folds.tolist() == [1, 0] * 29 + [1]


@pytest.mark.parametrize("left_out", [0, 2, 3])
def test_a_fold_of_weight_0_is_as_if_absent_whatever_it_holds(draw, left_out):
    ids = np.arange(60) % 4
    rows, options = ids != left_out, {"loss": "squared", "cost": COSTS}
    weighted = ss.SparseSVR(draw.y.where(rows, 1e200), draw.X, weights=1.0 * rows)
    expected = ss.SparseSVR(draw.y[rows], draw.X[rows]).cross_validate(ids[rows], **options)
    found = weighted.cross_validate(ids, **options)
    assert_allclose(found.fold_errors, expected.fold_errors, rtol=1e-5)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_standard_errors_follow_the_unit_of_the_response(draw, unit):
    plain, other = (ss.SparseSVR(draw.y * k, draw.X).cross_validate(cost=COSTS) for k in (1, unit))
    assert_allclose(other.table["se"] / unit, plain.table["se"], rtol=1e-5)
    assert other.position("1se") == plain.position("1se")


@pytest.mark.parametrize(
    ("folds", "message"),
    [(1, "at least 2"), (61, "only 60 rows"), ([0, 1], "2 values"), ([0] * 60, "at least two ids")],
)
def test_impossible_folds_are_refused(folds, message, model):
    with pytest.raises(ValueError, match=message):
        model.cross_validate(folds)


def test_unconverged_fits_in_tuning_warn_once(model):
    with pytest.warns(ss.ConvergenceWarning, match="12 of the 12 fits") as caught:
        cv = model.cross_validate(3, cost=COSTS, max_iter=1)
    assert len(caught) == 1
    assert not cv.table["converged"].any()


def test_the_number_of_workers_changes_no_result(model):
    def results(n_jobs):
        cv = model.cross_validate(3, cost=COSTS, n_jobs=n_jobs)
        return [*cv.table["error"], *model.stability(4, n_jobs=n_jobs)]

    assert results(2) == results(1)


def test_the_chains_run_where_the_user_prefers_processes(model):
    with joblib.parallel_config(prefer="processes", n_jobs=2):
        preferring = model.select()
    assert preferring.params.equals(model.select().params)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_the_same_code_runs_on_a_dask_cluster(model):
    cluster = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with Client(**cluster, dashboard_address=None) as client, joblib.parallel_config("dask"):
        client.get_task_stream()
        on_cluster = model.cross_validate(3, cost=COSTS, n_jobs=-1).table
        assert client.get_task_stream()
    assert on_cluster.equals(model.cross_validate(3, cost=COSTS).table)


@pytest.fixture
def threads():
    """A local function, since a worker cannot import this module."""
    return lambda *_: {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"}


def test_each_task_has_one_blas_thread(threads):
    with joblib.parallel_config("loky", inner_max_num_threads=2):
        assert parallel.run(threads, range(2), 2, "") == [{1}, {1}]


def test_fits_that_overlap_keep_one_blas_thread_until_the_last_gives_them_back(threads):
    with threadpool_limits(2, "blas"), ExitStack() as first, ExitStack() as second:
        first.enter_context(parallel.one_blas_thread())
        second.enter_context(parallel.one_blas_thread())
        first.close()
        assert threads() == {1}
        second.close()
        assert threads() == {2}


WORKERS_IN_A_FORK = """
import os, signal
import sparsesvr as ss

draw = ss.datasets.simulate("I", n=60, p=6, seed=0)
def errors():
    return ss.SparseSVR(draw.y, draw.X).cross_validate(3, cost=[0.3, 2], n_jobs=2).table

expected = errors()
if not (child := os.fork()):
    signal.alarm(60)
    os._exit(not errors().equals(expected))
raise SystemExit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks")
def test_a_fork_does_not_wait_for_its_parents_workers():
    assert subprocess.run([sys.executable, "-c", WORKERS_IN_A_FORK], check=False).returncode == 0


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_only_where_someone_is_watching(terminal, model, monkeypatch, capsys):
    monkeypatch.setattr(parallel, "_SECONDS_BEFORE_BAR", 0)
    monkeypatch.delitem(parallel.sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(parallel.sys.stderr, "isatty", lambda: terminal)
    model.stability(2)
    assert ("Resamples" in capsys.readouterr().err) == terminal


def test_relative_weights_are_counted_afresh_in_each_fold(draw):
    ids, weights = np.arange(60) % 3, np.append(3.0, np.full(59, 0.1))

    def model(rows):
        return ss.SparseSVR(
            draw.y[rows], draw.X[rows], weights=weights[rows], weight_type="relative"
        )

    for fold, error in model(ids >= 0).cross_validate(ids, cost=1).fold_errors.iloc[0].items():
        resid = draw.y - model(ids != fold).fit(response_scale="mad").predict(draw.X)
        assert error == pytest.approx(np.average(abs(resid), weights=weights * (ids == fold)))


def test_folds_that_keep_a_factors_levels_apart_are_pointed_out(draw):
    model = ss.SparseSVR(draw.y, draw.X.assign(site=np.resize(list("abc"), 60)))
    model.cross_validate(np.arange(60) % 2, cost=1)
    with pytest.warns(UserWarning, match="In 60 rows, the level of 'site' occurs in no other fold"):
        model.cross_validate(np.arange(60) % 3, cost=1)


@pytest.mark.parametrize("verb", ["fit_path", "cross_validate", "stability"])
def test_every_tuning_verb_warns_of_a_variable_that_is_lost_to_its_units(verb, draw):
    model = ss.SparseSVR(draw.y, draw.X.assign(x1=1e6 * draw.X["x1"]), scale=False)
    with pytest.warns(UserWarning, match="'x1' was dropped only because"):
        getattr(model, verb)(cost=1)


@pytest.mark.parametrize("verb", ["fit_path", "cross_validate"])
def test_tuning_warns_of_copied_rows_unless_the_folds_keep_them_together(verb, draw):
    rows = np.repeat(np.arange(60), 3)
    model = ss.SparseSVR(draw.y.to_numpy()[rows], draw.X.to_numpy()[rows])
    with pytest.warns(UserWarning, match="Rows repeat"):
        getattr(model, verb)(cost=1)
    model.cross_validate(rows % 3, cost=1)


def test_a_response_that_rounds_every_error_to_one_number_is_named(draw):
    near, far = (ss.SparseSVR(draw.y.mask(draw.y.index == 0, v), draw.X) for v in (1e10, 1e20))
    options = {"folds": 3, "cost": COSTS, "response_scale": "mad"}
    assert near.cross_validate(**options).table["error"].nunique() > 1
    with pytest.warns(UserWarning, match=r"The response is 1e\+20 in row 0"):
        assert far.cross_validate(**options).table["error"].nunique() == 1


@pytest.mark.parametrize("verb", ["fit_path", "cross_validate"])
def test_a_tube_that_hides_an_effect_warns_and_a_narrower_one_finds_it(verb):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    tune = getattr(ss.SparseSVR(X @ [100, 2, 0] + rng.normal(0, 0.1, 200), X), verb)
    with pytest.warns(UserWarning, match="inside the tube.*Lower epsilon"):
        assert tune().select().selected == ["x1"]
    assert_allclose(tune(epsilon=0.0005).select().params, [0, 100, 2, 0], atol=0.05)


@pytest.mark.parametrize(
    ("family", "verb"),
    [(ss.SparseOLS, "stability"), (ss.SparseOLS, "cross_validate"), (ss.NHSVM, "cross_validate")],
)
def test_resampling_the_cells_of_a_frequency_table_warns(family, verb):
    cells = pd.MultiIndex.from_product([range(3)] * 3, names=list("aby")).to_frame(index=False)
    cells["count"] = 40 // (1 + abs(cells["y"] - cells["a"])) ** 2
    with pytest.warns(UserWarning, match="frequency table.*repeat each row"):
        getattr(family.from_formula("y ~ a + b", cells, weights="count"), verb)(3)


def test_resampling_from_given_slopes_warns_of_the_leak(draw):
    model = ss.SparseSVR(draw.y, draw.X)
    options = {"start": model.fit(penalty="none").params, "cost": 1}
    for resample in (model.cross_validate, model.stability):
        with pytest.warns(UserWarning, match="the rows left out leak in"):
            resample(2, **options)


@pytest.mark.filterwarnings("ignore:The residuals are larger than usual")
def test_select_says_when_the_users_tube_shrinks_the_slopes():
    X = np.random.default_rng(0).normal(size=(200, 4))
    model = ss.SparseSVR(100 * X[:, :3] @ [1, 1, 0.3], X[:, :2], scale=False)
    assert model.select(epsilon=2, response_scale=1).params[1:].min() > 90
    with pytest.warns(UserWarning, match="the slopes can shrink"):
        assert model.select(epsilon=2).params[1:].max() < 50
    with pytest.warns(UserWarning, match="the tube|a tube") as raised:
        model.select(epsilon=5)
    assert "Every row lies inside the tube" in str(raised[-1].message)


@pytest.mark.parametrize("seed", range(3))
def test_a_tube_is_wide_at_three_times_the_noise_and_not_at_once(seed):
    X = np.random.default_rng(seed).normal(size=(300, 4))
    model = ss.SparseSVR(X[:, 0] + X[:, 3], X[:, :3])
    assert model.select(epsilon=1, response_scale=1).params["x1"] == pytest.approx(1, abs=0.25)
    with pytest.warns(UserWarning, match="half-width 3 in the response's units"):
        model.select(epsilon=3, response_scale=1)
