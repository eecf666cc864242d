import math
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor

import joblib
import numpy as np
import pandas as pd
import pytest

import sparsesvr as ss
from sparsesvr._backends import session
from sparsesvr._backends.solvers import RSolver
from sparsesvr._solvers.svr import SVRProblem


def bundled(name):
    data = ss.datasets.load(name)
    return ss.SparseSVR(data.iloc[:, -1], data.iloc[:, :-1])


def simulated(seed=0, **size):
    draw = ss.datasets.simulate("I", seed=seed, **size)
    return ss.SparseSVR(draw.y, draw.X)


def assert_same(fit, native):
    assert fit.converged
    assert fit.selected == native.selected != []
    np.testing.assert_allclose(fit.scaled_params, native.scaled_params, rtol=0, atol=1e-4)


@pytest.fixture
def huge_column(tiny):
    X = np.column_stack([np.arange(1, 9) * 1e5, tiny["age"]])
    return ss.SparseSVR([2, 1, 5, 3, 7, 12, 5, 10], X, scale=False)


# White wine and the power plant take R minutes: test_parity.py has them frozen, and
# benchmarks/backends.py runs them live.
@pytest.mark.parametrize("name", ["concrete", "wine_red"])
def test_backends_agree_on_the_papers_data(package, name):
    model = bundled(name)
    fit = model.fit(backend=package)
    assert fit.backend == package
    assert_same(fit, model.fit())


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ({"n": 40, "p": 100}, {"cost": 3}),
        ({"n": 40, "p": 100}, {"cost": 1000, "penalty": "none"}),
        ({"n": 60, "p": 8}, {"penalty": "aal0", "c": 0.5, "start": "ols"}),
        ({"n": 60, "p": 8}, {"epsilon": 0, "variables": ["x2"]}),
    ],
)
def test_backends_agree_under_other_shapes_and_options(package, size, options):
    model = simulated(**size)
    assert_same(model.fit(**options, backend=package), model.fit(**options))


def test_columns_far_from_zero_do_no_harm(package):
    draw = ss.datasets.simulate("I", seed=0)
    model = ss.SparseSVR(draw.y, draw.X + 1000, scale=False)
    fit = model.fit(penalty="none", backend=package)
    np.testing.assert_allclose(fit.params[1:], model.fit(penalty="none").params[1:], atol=1e-4)


def test_a_fit_records_the_version_that_r_reports(package):
    code = (
        f"cat(packageDescription('{package}')$Version, ' (R ', format(getRversion()), ')', sep='')"
    )
    expected = subprocess.check_output(["Rscript", "-e", code], text=True)
    assert simulated().fit(backend=package).backend_version == expected


def test_no_support_vectors_is_an_empty_model(package):
    model = ss.SparseSVR([0.01, 0.02, 0.04, 0.09], [1, 2, 3, 4], scale=False)
    with pytest.warns(ss.EmptyModelWarning):
        fit = model.fit(penalty="none", backend=package)
    np.testing.assert_allclose(fit.params, [0.05, 0], atol=1e-12)


def test_every_column_may_collapse(package):
    with pytest.warns(ss.EmptyModelWarning):
        assert simulated().fit(cost=1e-3, backend=package).converged


def test_a_bad_answer_is_flagged_and_the_console_stays_quiet(package, huge_column, capfd):
    with pytest.warns((ss.ConvergenceWarning, RuntimeWarning)) as caught:
        fit = huge_column.fit(penalty="none", backend=package)
    assert not fit.converged
    assert caught[-1].category is ss.ConvergenceWarning
    from_r = ["e1071 warned: reaching max number of iterations"] if package == "e1071" else []
    assert [str(warning.message) for warning in caught[:-1]] == from_r
    assert capfd.readouterr() == ("", "")


def test_auto_replaces_a_bad_answer_and_says_who_did(live_r, huge_column):
    fit = huge_column.fit(penalty="none", backend="auto")
    assert (fit.backend, fit.converged) == ("native", True)
    np.testing.assert_allclose(fit.params, [-1.133333, 5.888889e-6, 1.055556], rtol=1e-5)


def test_a_loose_answer_passes_only_if_every_answer_is_taken(package):
    rng = np.random.default_rng(0)
    X = np.column_stack([np.ones(50), rng.standard_normal((50, 3))])
    y = X.sum(axis=1) + rng.standard_normal(50)
    problem = SVRProblem(X, y, np.ones(50), 0.1, np.array([0.0, 1, 2, 3]))
    assert RSolver(package).solve(problem).converged
    assert not RSolver(package, tolerance=1).solve(problem).converged
    assert RSolver(package, tolerance=1, max_gap=math.inf).solve(problem).converged


@pytest.mark.parametrize(
    ("absent", "expected"),
    [([], "e1071"), (["e1071"], "kernlab"), (["e1071", "kernlab"], "native")],
)
def test_auto_takes_the_first_that_loads(live_r, monkeypatch, absent, expected):
    real = session.version_of
    monkeypatch.setattr(session, "version_of", lambda name: real(name + "x" * (name in absent)))
    assert simulated().fit(backend="auto").backend == expected


def test_a_missing_r_package_gives_the_install_command(live_r):
    with pytest.raises(ValueError, match="conda install -c conda-forge rpy2 r-absent"):
        session.version_of("absent")


@pytest.mark.parametrize(
    "option", [{"weights": [1, 2, 1, 1, 1, 1, 1, 3]}, {"unpenalized": ["age"]}], ids=min
)
def test_what_r_cannot_honour_is_refused_by_name_or_goes_native(tiny, option):
    model = ss.SparseSVR.from_formula("y ~ dose.mg + age", tiny, **option)
    for backend in ("e1071", "kernlab"):
        with pytest.raises(ValueError, match=f"{backend}.*cannot honour {min(option)}"):
            model.fit(backend=backend)
    fit = model.fit(backend="auto")
    assert fit.backend == "native"
    pd.testing.assert_series_equal(fit.params, model.fit().params)


def test_an_r_error_comes_back_as_text_and_r_goes_on(live_r, capfd):
    reply = session.call("e1071", [1, 2, 3], [1, 2], 1, 0.1, 1e-3)
    assert reply.error is None
    assert "not a sub-multiple" in reply.warnings[0]
    assert "NA/NaN/Inf" in session.call("e1071", [1, np.inf], [1, 2], 1, 0.1, 1e-3).error
    assert simulated().fit(backend="e1071").converged
    assert capfd.readouterr() == ("", "")


def test_threads_get_the_answers_of_one_thread(package):
    def params(seed):
        return simulated(seed, n=40, p=5).fit(backend=package).params

    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_array_equal(list(pool.map(params, range(12))), [*map(params, range(12))])


def test_joblib_workers_start_their_own_r(live_r):
    model = simulated()
    expected = [model.fit(cost, backend="e1071").params for cost in (0.3, 1)]
    fits = joblib.Parallel(2)(joblib.delayed(model.fit)(c, backend="e1071") for c in (0.3, 1))
    np.testing.assert_allclose([fit.params for fit in fits], expected, atol=1e-9)


def test_a_pickle_holds_nothing_of_r(package):
    assert b"rpy2" not in pickle.dumps(simulated().fit(backend=package))
