"""Every keyword reaches the fit, by each way in, and refuses nonsense by name."""

from inspect import signature

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss
from sparsesvr import sklearn

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::RuntimeWarning")
DRAW = ss.datasets.simulate("I", n=60, p=4, seed=0)
VERBS = ["fit", "select", "average", "fit_path", "cross_validate", "stability"]

KERNEL = {"kernel": "polynomial", "gamma": 0.3, "degree": 2, "coef0": 1.5}
LOOP = {"tol": 1e-4, "max_iter": 999}
CHOICE = {"variables": ("x1", "x2"), "group_factors": True, "leverage": "resist"}
PENALTY = {"penalty": "aal0", "c": 0.5, "q": 0.5, "gamma": 3, "delta": 1e-4, "start": "ols"}
SPARSE = PENALTY | CHOICE | LOOP | {"response_scale": "mad"}
PLANES = KERNEL | {"landmarks": 20, "seed": 7, "rule": "nearest", "class_weight": (1, 2)}
# None is at its default. R's backends and the classifiers' AL0 have tests of their own.
UNUSUAL = {
    ss.SparseSVR: SPARSE | {"cost": 3, "epsilon": 0.2},
    ss.SparseOLS: SPARSE | {"lam": 0.3},
    ss.KernelSVR: KERNEL | LOOP | {"cost": 3, "epsilon": 0.2, "response_scale": "mad"},
    ss.NHSVM: PLANES | {"c1": 2, "c2": 3, "threshold": (0.1,)},
    ss.ConeNHSVM: PLANES
    | LOOP
    | {"eta": (0.1, 0.2), "theta": 2, "threshold": (0.1,), "solver": "dnpc-plain"},
}
ESTIMATORS = {
    sklearn.SparseSVRRegressor: ss.SparseSVR,
    sklearn.KernelSVRRegressor: ss.KernelSVR,
    sklearn.NHSVMClassifier: ss.NHSVM,
    sklearn.ConeNHSVMClassifier: ss.ConeNHSVM,
}
each_family = pytest.mark.parametrize("family", UNUSUAL)


def response(family):
    return DRAW.y > 0 if family in (ss.NHSVM, ss.ConeNHSVM) else DRAW.y


def keywords(function):
    return [name for name in signature(function).parameters if name not in ("self", "options")]


def taken_by(function, given):
    takes_all = "options" in signature(function).parameters
    return {name: given[name] for name in given if takes_all or name in keywords(function)}


@each_family
def test_a_fit_has_the_options_that_it_was_given(family):
    assert set(keywords(family.fit)) - set(UNUSUAL[family]) <= {"backend", "penalty"}
    options = family(response(family), DRAW.X).fit(**UNUSUAL[family]).options
    assert options == options | UNUSUAL[family]


@each_family
def test_so_has_the_fit_that_cross_validation_chooses(family):
    given = taken_by(family.cross_validate, UNUSUAL[family])
    grid = given | ({"eta": [given["eta"]]} if "eta" in given else {})
    options = family(response(family), DRAW.X).cross_validate(3, **grid).select().options
    assert options == options | given


def test_so_has_an_average():
    given = CHOICE | {"seed": 7, "n_draws": 60, "n_chains": 3}
    average = ss.SparseSVR(DRAW.y, DRAW.X).average(**given)
    assert (average.options, len(average.draws)) == (given, 180)


@pytest.mark.parametrize(("estimator", "family"), ESTIMATORS.items())
def test_so_has_an_estimator(estimator, family):
    given = taken_by(estimator, UNUSUAL[family])
    options = estimator(**given).fit(DRAW.X, response(family)).results_.options
    assert options == options | given


@pytest.mark.parametrize("estimator", [*ESTIMATORS, sklearn.AveragingRegressor])
def test_an_estimator_hands_on_the_options_of_its_model(estimator):
    given = taken_by(estimator, {"scale": False, "unpenalized": ["x4"]})
    model = estimator(**given).fit(DRAW.X, response(ESTIMATORS.get(estimator))).results_.model
    assert given
    assert all(f"{name}={value}" in repr(model) for name, value in given.items())


def test_an_estimator_that_tunes_its_kernel_is_the_models_choice():
    estimator = sklearn.KernelSVRRegressor("select", epsilon=0.3).fit(DRAW.X, DRAW.y)
    expected = ss.KernelSVR(DRAW.y, DRAW.X).select(epsilon=0.3)
    assert_allclose(estimator.predict(DRAW.X), expected.fittedvalues)


def test_an_estimators_interval_has_the_level_that_is_asked_for():
    estimator = sklearn.AveragingRegressor().fit(DRAW.X, DRAW.y)
    expected = estimator.results_.predict_interval(DRAW.X, level=0.5)[["lower", "upper"]]
    assert_allclose(estimator.predict_interval(DRAW.X, level=0.5), expected)


@pytest.mark.parametrize(
    ("family", "verb", "name"),
    [
        (family, verb, name)
        for family in UNUSUAL
        for verb in VERBS
        if hasattr(family, verb)
        for name in keywords(getattr(family, verb))
    ],
)
def test_a_verb_refuses_nonsense_by_name(family, verb, name):
    method = getattr(family(response(family), DRAW.X), verb)
    kernel = {"kernel": "polynomial"} if "kernel" in keywords(method) else {}
    for nonsense in ("nonsense", object(), np.nan):
        with pytest.raises(ValueError, match=name):
            method(**kernel | {name: nonsense})


@each_family
@pytest.mark.parametrize("name", ["weights", "weight_type", "scale", "missing", "contrasts"])
def test_a_model_refuses_nonsense_by_name(family, name):
    data = DRAW.X.assign(y=response(family))
    with pytest.raises(ValueError, match=name):
        family(data["y"], DRAW.X, **{name: object()})
    with pytest.raises(ValueError, match=name):
        family.from_formula("y ~ .", data, **{name: object()})


@pytest.mark.parametrize(
    ("verb", "options", "message"),
    [
        ("select", {"cost": 1}, "chooses cost"),
        ("select", {"penalty": "none"}, "selects nothing"),
        ("stability", {"q": 1}, "Give cost as well"),
        ("stability", {"fraction": 0.01}, "fraction"),
        ("fit_path", {"n_grid": 1}, "at least 2"),
        ("average", {"n_draws": 3}, "at least 4"),
        ("fit", {"start": {"x1": 1}}, "start must be a list or a Series"),
        ("fit", {"start": [1, 1, 1, np.inf]}, "finite slopes"),
        ("cross_validate", {"folds": iter([])}, "folds"),
        ("cross_validate", {"folds": [np.nan, 1, 2] * 20}, "fold"),
        ("cross_validate", {"n_jobs": 1.5}, "n_jobs"),
    ],
)
def test_what_a_verb_cannot_do_is_refused(verb, options, message):
    with pytest.raises(ValueError, match=message):
        getattr(ss.SparseSVR(DRAW.y, DRAW.X), verb)(**options)
