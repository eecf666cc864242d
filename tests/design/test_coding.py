import json

import numpy as np
import pandas as pd
import pytest
from frozen import MODEL_MATRICES
from numpy.testing import assert_allclose, assert_array_equal

from sparsesvr._design import Design, Features

every_formula = pytest.mark.parametrize("case", MODEL_MATRICES, ids=lambda case: case["formula"])


@every_formula
def test_columns_names_and_scaling_are_those_of_e1071(case, mixed):
    design = Design.from_formula(case["formula"], mixed)
    names = [
        name.replace("`my var`", "my var") if "(" not in name else name for name in case["names"]
    ]
    assert list(design.features.names) == names
    assert_allclose(design.X, case["X"], atol=1e-10)
    assert design.features.scalable.tolist() == case["scaled"]


@every_formula
def test_one_new_row_is_coded_as_it_was_in_training(case, mixed):
    saved = json.dumps(Design.from_formula(case["formula"], mixed).features.to_plain())
    X = Features.from_plain(json.loads(saved)).encode(mixed.iloc[[1], ::-1]).X
    assert_allclose(X[0], case["X"][1], atol=1e-10)


@every_formula
def test_no_new_rows_give_no_rows(case, mixed):
    X, *_ = Design.from_formula(case["formula"], mixed).features.encode(mixed.iloc[:0])
    assert X.shape == (0, len(case["names"]))


def test_caret_is_a_power_and_not_xor(tiny):
    assert_array_equal(
        Design.from_formula("y ~ I(age^2)", tiny).X.T, [[9, 1, 16, 1, 25, 81, 4, 36]]
    )


def test_t_is_true_as_an_argument_and_a_column_elsewhere(tiny):
    design = Design.from_formula("y ~ poly(T, 2, raw = T)", tiny.rename(columns={"age": "T"}))
    assert_array_equal(design.X[0], [3, 9])


def test_a_frame_of_predictors_is_coded_as_the_dot_would(mixed):
    arrays = Design.from_arrays(mixed["y"], mixed.drop(columns="y"))
    assert_allclose(arrays.X, MODEL_MATRICES[0]["X"])


def test_levels_are_matched_by_label_whatever_their_order(tiny):
    design = Design.from_formula("y ~ site", tiny)
    X, *_ = design.features.encode(
        pd.DataFrame({"site": pd.Categorical(["c", "a"], ["c", "z", "a"])})
    )
    assert_array_equal(X, [[0, 0, 1], [1, 0, 0]])


def test_a_level_that_was_declared_but_never_seen_is_refused(tiny):
    tiny["site"] = pd.Categorical(tiny["site"], ["a", "b", "c", "z"])
    design = Design.from_formula("y ~ site", tiny)
    assert design.features.names == ("sitea", "siteb", "sitec", "sitez")
    with pytest.raises(ValueError, match="'site' has the level 'z'"):
        design.features.encode({"site": ["z"]})


@pytest.mark.parametrize("name", ["a`b", "exit()", "1", "x - y", "a:b", "if", "größe", "v0", "."])
def test_the_dot_takes_any_column_name_as_it_is(name, tiny):
    data = tiny.rename(columns={"age": name})
    design = Design.from_formula("y ~ .", data)
    assert design.features.names[1] == name
    assert_array_equal(design.X[:, 1], tiny["age"])


def test_a_missing_value_in_an_unused_column_costs_no_row(tiny):
    assert Design.from_formula("y ~ age", tiny.assign(site=np.nan)).n_dropped == 0


def test_removing_the_intercept_is_not_ignored_in_silence(tiny):
    with pytest.warns(UserWarning, match="always fitted"):
        Design.from_formula("y ~ age - 1", tiny)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ Age", "no column 'Age'. Did you mean 'age'"),
        ("Y ~ .", "no column 'Y'. Did you mean 'y'"),
        ("y ~ . - agee", "no column 'agee'"),
        ("~ age", "response ~ terms"),
        ("y + age ~ site", "one response"),
        ("y ~ y + age", "both sides"),
        ("y ~ 1", "no predictors"),
        ("y ~ age +", "Cannot read the formula"),
        ("y ~ (age", "Cannot read the formula"),
        ("y ~ age site", "Cannot read the formula"),
        ("y ~ 2:age", "Cannot read the formula"),
        ("y ~ age | site", "Cannot read the formula"),
        ("y ~ log(age", "ends too soon"),
        ("y ~ I(age %*% 2)", "'%' is out of place"),
        ("y ~ exit(age)", "can call only"),
        ("y ~ log(site)", "'site' must hold numbers"),
        ("y ~ I(site * 2)", "'site' must hold numbers"),
        ("y ~ log(age - 1)", r"'log\(age - 1\)' is infinite \(-inf\) in row 1"),
        ("sqrt(y - 15) ~ age", "undefined .* in row 0"),
        ("y ~ poly(age, 7)", "distinct values"),
        ("y ~ factor(site, levels = c('a', 'b'))", "leave out 'c'"),
    ],
)
def test_a_formula_that_cannot_be_honoured_names_its_fault(formula, message, tiny):
    with pytest.raises(ValueError, match=message):
        Design.from_formula(formula, tiny)
