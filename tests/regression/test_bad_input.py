"""Each kind of awkward input gives the right answer, or an error that names the cause."""

import datetime
import decimal
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import sparsesvr as ss

# e1071's fit of y ~ dose.mg + age on the tiny data.
EXPECTED = [6.136168, 0.32, 1.4]
COLUMNS = ["dose.mg", "age"]


def from_formula(data, **options):
    return ss.SparseSVR.from_formula("y ~ .", data, **options)


def from_arrays(data, **options):
    return ss.SparseSVR(data["y"], data.drop(columns="y"), **options)


either_way = pytest.mark.parametrize("make", [from_formula, from_arrays])
DATES = pd.date_range("2024-01-01", periods=8)


@either_way
@pytest.mark.parametrize(
    ("column", "values", "message"),
    [
        ("age", [np.inf, *range(7)], "'age' is infinite .* row 0"),
        ("y", [*range(7), -np.inf], "'y' is infinite .* row 7"),
        ("y", 3.0, "'y' is constant"),
        ("y", list("abababab"), "'y' must hold numbers.*'a'"),
        ("y", pd.Categorical([1, 2] * 4), "'y' is a factor"),
        ("age", np.nan, "'age' is missing in 8 of 8 rows"),
        ("age", ["3", "1", "4", "?", "5", "9", "2", "6"], r"'age' looks numeric.*'\?'"),
        ("age", [3, 1, 4, "n.d.", 5, 9, 2, 6], "'age' looks numeric.*'n.d.'"),
        ("age", ["3,5", "1,5"] * 4, "'age' looks numeric.*'3,5'"),
        ("age", ["12%", "7%"] * 4, "'age' looks numeric.*'12%'"),
        ("age", [1j] * 8, "'age' holds complex"),
        ("day", DATES, "'day' holds date"),
        ("day", [datetime.date(2024, 1, 1)] * 8, "'day' holds date"),
        ("day", DATES.strftime("%d/%m/%Y"), "'day' holds dates as text"),
        ("name", [f"patient {i}" for i in range(8)], "'name' looks like an identifier"),
        ("patient_id", range(101, 109), "'patient_id' looks like an identifier"),
        ("Unnamed: 0", range(1, 9), "`. - `Unnamed: 0``"),
        ("sitea", range(8), "named 'sitea'"),
        ("(Intercept)", 1.0, r"named '\(Intercept\)'"),
    ],
)
def test_a_bad_column_is_named(make, column, values, message, tiny):
    with pytest.raises(ValueError, match=message):
        make(tiny.assign(**{column: values}))


@pytest.mark.parametrize("name", ["TRUE", "T", "a`b", "in\\", "_id", "two words"])
def test_the_advice_to_leave_a_column_out_can_be_typed_as_it_stands(name, tiny):
    data = tiny.assign(**{name: list("abcdefgh")})
    with pytest.raises(ValueError, match="identifier") as refusal:
        ss.SparseSVR.from_formula("y ~ .", data)
    advised = re.search(r"in a formula, `(.*)`\)", str(refusal.value))[1]
    without = ss.SparseSVR.from_formula(f"y ~ {advised}", data).fit(10).params
    pd.testing.assert_series_equal(without, ss.SparseSVR.from_formula("y ~ .", tiny).fit(10).params)


def test_a_refused_column_of_many_levels_has_them_counted():
    makes = pd.DataFrame({"make": [f"make {i % 30}" for i in range(54)]})
    with pytest.raises(ValueError, match="has 30 distinct values in 54 rows"):
        ss.SparseSVR(np.arange(54.0), makes)


def test_a_column_that_was_refused_can_be_asked_for(tiny):
    data = tiny.assign(id=range(8), code=["1", "2"] * 4)
    fit = ss.SparseSVR.from_formula("y ~ id + factor(code)", data).fit(penalty="none")
    assert list(fit.params.index[1:]) == ["id", "factor(code)1", "factor(code)2"]


@either_way
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, -1, 1, 1, 1, 1, 1, 1]}, "not negative, but row 1 has -1"),
        ({"weights": [np.inf] * 8}, "finite"),
        ({"weights": np.zeros(8)}, "sum to 0"),
        ({"weights": np.full(8, 1 / 8)}, "mean 1"),
        ({"weights": np.ones(7)}, "7 values, but there are 8 rows"),
        ({"weights": pd.Series(np.ones(8), range(1, 9))}, "different indexes"),
        ({"unpenalized": ["aeg"]}, "Did you mean 'age'"),
        ({"missing": "omit"}, "missing must be one of"),
        ({"scale": "no"}, "scale must be True or False"),
    ],
)
def test_a_bad_argument_of_the_model_is_named(make, options, message, tiny):
    with pytest.raises(ValueError, match=message):
        make(tiny, **options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": 0}, "cost must be above 0"),
        ({"cost": np.nan}, "cost must be a finite number"),
        ({"cost": [1, 2]}, "cost must be a finite number"),
        ({"epsilon": -1}, "epsilon must be 0 or more"),
        ({"penalty": "AL0"}, "Did you mean 'al0'"),
        ({"penalty": None}, "penalty must be one of"),
        ({"backend": "e1701"}, "Did you mean 'e1071'"),
        ({"q": 3}, "q must lie between"),
        ({"start": "lasso"}, "start must be one of"),
        ({"start": [1, 2]}, "start must hold 5 finite slopes"),
        ({"start": pd.Series({"age": 1.0})}, "differ in 'dose.mg'"),
        ({"variables": ["dose"]}, "Did you mean 'dose.mg'"),
        ({"response_scale": "sd"}, "response_scale must be one of"),
    ],
)
def test_a_bad_option_is_named(options, message, tiny):
    with pytest.raises(ValueError, match=message):
        from_formula(tiny).fit(**options)


@pytest.mark.parametrize("verb", ["fit", "select", "fit_path", "stability"])
def test_a_misspelt_keyword_is_not_ignored(verb, tiny):
    with pytest.raises(TypeError, match="epsilom"):
        getattr(from_formula(tiny), verb)(epsilom=0.2)


@either_way
@pytest.mark.parametrize(("n", "message"), [(0, "no rows"), (1, "1 row")])
def test_too_few_rows_are_refused(make, n, message, tiny):
    with pytest.raises(ValueError, match=message):
        make(tiny[:n])


@either_way
def test_duplicate_column_names_are_refused(make, tiny):
    with pytest.raises(ValueError, match="duplicate columns named 'age'"):
        make(tiny.rename(columns={"dose.mg": "age"}))


def test_arguments_in_the_wrong_order_are_explained(tiny):
    with pytest.raises(ValueError, match="response comes first"):
        ss.SparseSVR(tiny[COLUMNS], tiny["y"])
    with pytest.raises(ValueError, match="formula comes first"):
        ss.SparseSVR.from_formula(tiny, "y ~ .")
    with pytest.raises(ValueError, match="from_formula"):
        ss.SparseSVR("y ~ .", tiny)


def test_y_and_x_must_describe_the_same_rows(tiny):
    with pytest.raises(ValueError, match="different indexes"):
        ss.SparseSVR(tiny["y"].set_axis(range(1, 9)), tiny[COLUMNS])
    with pytest.raises(ValueError, match="7 values, but there are 8 rows"):
        ss.SparseSVR(tiny["y"][:7], tiny[COLUMNS].to_numpy())
    with pytest.raises(ValueError, match="contains the response"):
        ss.SparseSVR(tiny["y"], tiny)


@pytest.mark.parametrize(
    "model", [ss.SparseSVR, ss.SparseOLS, ss.KernelSVR, ss.ConeNHSVM, ss.NHSVM]
)
def test_a_response_that_is_left_in_an_array_is_named(model):
    table = np.random.default_rng(0).integers(2, size=(100, 3))
    y = table[:, 1].copy()
    with pytest.warns(UserWarning, match="'x2' equals the response"):
        model(y, table)
    y[-1] = 1 - y[-1]
    model(y, table)


@either_way
def test_rows_with_a_missing_value_are_dropped_and_counted(make, tiny):
    extra = pd.DataFrame({"y": [None, 1, 1], "dose.mg": [1, None, 1], "age": 1}, [8, 8, 9])
    data, weights = pd.concat([tiny[["y", *COLUMNS]], extra]), [*[1] * 10, None]
    fit = make(data, weights=weights).fit(penalty="none")
    assert_allclose(fit.params, EXPECTED, atol=1e-6)
    assert list(fit.resid.index) == list(range(8))
    assert "8 used, 3 dropped" in str(fit.summary())
    with pytest.raises(ValueError, match="'y' is missing in 1 of 11 rows"):
        make(data, missing="raise")


def test_a_column_of_weights_is_no_predictor(tiny):
    fit = from_formula(tiny.drop(columns="site").assign(w=1), weights="w").fit(penalty="none")
    assert_allclose(fit.params, EXPECTED, atol=1e-6)


CONTAINERS = {
    "nullable": lambda X: X.astype("Int64"),
    "float32": lambda X: X.astype("float32"),
    "small integers": lambda X: X.astype("uint8"),
    "objects": lambda X: X.astype(object),
    "decimals": lambda X: X.map(decimal.Decimal),
    "sparse columns": lambda X: X.astype(pd.SparseDtype(float, 0)),
    "numbered columns": lambda X: X.set_axis([0, 1], axis="columns"),
    "dict": lambda X: X.to_dict("list"),
    "lists": lambda X: X.to_numpy().tolist(),
    "strided": lambda X: np.repeat(X.to_numpy(), 2, axis=1)[:, ::2],
    "big-endian": lambda X: X.to_numpy().astype(">f8"),
    "sparse matrix": lambda X: sparse.csr_matrix(X.to_numpy()),
}


@pytest.mark.parametrize("convert", CONTAINERS.values(), ids=CONTAINERS)
def test_the_container_and_number_type_do_not_matter(convert, tiny):
    X = convert(tiny[COLUMNS])
    fit = ss.SparseSVR(tiny[["y"]], X).fit(penalty="none")
    assert_allclose(fit.params, EXPECTED, atol=1e-6)
    assert_allclose(fit.predict(X), fit.fittedvalues)


def test_a_masked_value_is_missing(tiny):
    X = np.ma.masked_equal(np.vstack([tiny[COLUMNS], [-999, 1]]), -999)
    fit = ss.SparseSVR([*tiny["y"], 1], X).fit(penalty="none")
    assert_allclose(fit.params, EXPECTED, atol=1e-6)


@pytest.mark.parametrize("dtype", ["boolean", object, "category"])
def test_logicals_with_a_missing_value_are_a_factor(dtype, tiny):
    flags = [True, False] * 4
    padded = pd.concat([tiny, tiny[:1]], ignore_index=True)
    fit = from_formula(padded.assign(ill=pd.Series([*flags, None], dtype=dtype))).fit(
        penalty="none"
    )
    pd.testing.assert_series_equal(
        fit.params, from_formula(tiny.assign(ill=flags)).fit(penalty="none").params
    )


@either_way
def test_prediction_finds_columns_by_name(make, tiny):
    fit = make(tiny).fit(penalty="none")
    assert_allclose(fit.predict(tiny.iloc[:, ::-1].assign(y=np.nan, extra="?")), fit.fittedvalues)
    assert_allclose(fit.predict(tiny.iloc[2]), fit.fittedvalues[2])
    assert_allclose(fit.predict({"age": 4, "dose.mg": 30, "site": "c"}), fit.fittedvalues[2])
    assert fit.predict(tiny.assign(site=None)).isna().all()
    with pytest.raises(ValueError, match="no column 'age'"):
        fit.predict(tiny.drop(columns="age"))
    with pytest.raises(ValueError, match=r"'age' must hold numbers.*'old'"):
        fit.predict(tiny.assign(age="old"))
    with pytest.raises(ValueError, match="'age' is infinite"):
        fit.predict(tiny.assign(age=np.inf))


def test_an_array_must_have_the_right_width_and_a_formula_needs_names(tiny):
    with pytest.raises(ValueError, match="2 predictors, but the new data have 1"):
        ss.SparseSVR(tiny["y"], tiny[COLUMNS]).fit().predict([10, 3])
    with pytest.raises(ValueError, match="DataFrame or a dict"):
        ss.SparseSVR.from_formula("y ~ age + dose.mg", tiny).fit().predict([[10, 3]])


@either_way
def test_the_callers_data_and_the_model_do_not_affect_each_other(make, tiny):
    data = tiny.drop(columns="site").astype(float)
    before, weights = data.copy(), np.ones(8)
    model = make(data, weights=weights)
    model.fit()
    pd.testing.assert_frame_equal(data, before)
    data.iloc[:, :], weights[0] = 0.0, 9
    assert_allclose(model.fit(penalty="none").params, EXPECTED, atol=1e-6)


OVERSIZED = """
import resource, numpy as np, pandas as pd, scipy.sparse, sparsesvr as ss
rows = np.arange(200_000)
long = pd.DataFrame({"y": rows, "g": rows % 4000, "h": rows % 3001, "k": rows % 6000})
wide = pd.DataFrame(np.eye(4, 2000)).add_prefix("x")
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**29,) * 2)
for make in (
    lambda: ss.SparseSVR.from_formula("y ~ factor(g)", long),
    lambda: ss.SparseSVR.from_formula("y ~ factor(g):factor(h)", long),
    lambda: ss.SparseSVR.from_formula("y ~ factor(k)", long),
    lambda: ss.SparseSVR.from_formula("x0 ~ .^3", wide),
    lambda: ss.SparseSVR(rows, scipy.sparse.eye(200_000)),
):
    try:
        make()
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_an_oversized_design_is_refused_under_a_memory_cap():
    run = subprocess.run([sys.executable, "-c", OVERSIZED], capture_output=True, text=True)
    assert run.stdout.count("the limit is") == 5, run.stderr


def test_a_row_that_is_too_short_is_not_taken_for_a_label():
    with pytest.raises(ValueError, match="X is a list of parts of different lengths"):
        ss.SparseSVR([1, 2, 4], [[1, 2], [3], [2, 5]])


@pytest.mark.parametrize("form", [iter, list])
def test_folds_as_pairs_of_training_and_test_rows_are_refused_by_name(form, tiny):
    splits = [(np.arange(5), np.arange(5, 8)), (np.arange(3, 8), np.arange(3))]
    with pytest.raises(ValueError, match=r"^folds "):
        from_formula(tiny).cross_validate(form(splits))
