"""Coding new rows: only what is needed, matched by label, and from plain data alike."""

import json
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from random_formulas import table

from sparsesvr._design import Design, Features
from sparsesvr._exceptions import MissingColumnError, NotNumericError

foreign = pytest.mark.parametrize("convert", [pl.from_pandas, pa.table], ids=["polars", "arrow"])


def reloaded(features):
    return Features.from_plain(json.loads(json.dumps(features.to_plain(), allow_nan=False)))


@pytest.mark.parametrize("formula", ["y ~ .", "y ~ dose.mg + age", "y ~ dose.mg * log(age)"])
@pytest.mark.parametrize("others", [{}, {"age": [np.nan, np.inf], "site": ["z", None]}])
def test_a_dropped_variable_is_not_read(formula, others, tiny):
    features = Design.from_formula(formula, tiny).features
    rows = features.encode(
        {"dose.mg": [25, np.nan]} | others, needed=features.find("", ["dose.mg"])
    )
    assert (rows.X.tolist(), rows.complete.tolist()) == ([[25]], [True, False])


def test_any_choice_of_columns_is_those_columns():
    design = Design.from_formula("y ~ g * poly(a, 2) * o + f:l + b", data := table())
    for needed in np.random.default_rng(0).random((10, design.X.shape[1])) < 0.2:
        assert_array_equal(design.features.encode(data, needed=needed).X, design.X[:, needed])
    assert design.features.encode(data[[]], needed=needed & False).X.shape == (40, 0)


def test_an_array_keeps_its_full_width(tiny):
    features = Design.from_arrays(tiny["y"], tiny[["dose.mg", "age"]]).features
    for new in ([[np.nan, 2]], np.array([[np.nan, 2]]), np.array([[np.nan, 2], [1, np.nan]])):
        rows = features.encode(new, needed=np.array([False, True]))
        assert (rows.X.tolist(), rows.index) == ([[2]], None)
    with pytest.raises(ValueError, match="2 predictors"):
        features.encode([[2]], needed=np.array([False, True]))


@pytest.mark.parametrize("term", ["I(age == 2)", "I(age %in% c(2, 3))", "factor(age)"])
def test_numbers_that_a_stray_word_makes_unequal_are_pointed_out(term, tiny):
    features = Design.from_formula(f"y ~ {term}", tiny).features
    with pytest.warns(UserWarning, match="'n/a'") as said:
        features.encode({"age": ["2.0", "n/a"]}, unseen="average")
    assert "'2.0' does not equal 2." in str(said[0].message)


@pytest.mark.parametrize("term", ["I(flag == TRUE)", 'I(age == "02")'])
def test_text_that_spells_the_other_side_differently_is_pointed_out(term, tiny):
    with pytest.warns(UserWarning, match="does not equal"):
        Design.from_formula(f"y ~ {term}", tiny.assign(flag=np.where(tiny["age"] > 3, "T", "F")))


DAYS = pd.to_datetime(["2024-01-01", "2024-01-02"])


@pytest.mark.parametrize(
    ("trained", "new"),
    [
        ([False, True], [0, 1]),
        ([0, 1], [False, True]),
        (["01", "02"], [1, 2]),
        ([0.1, 0.2], np.float32([0.1, 0.2])),
        (pd.Categorical(DAYS), pd.Categorical(DAYS.date)),
    ],
)
@pytest.mark.parametrize("term", ["factor(g)", 'factor(g, labels = c("a", "b"))'])
def test_a_known_level_in_another_type_is_pointed_out(term, trained, new):
    features = Design.from_formula(f"y ~ {term}", {"y": [1.0, 2.0], "g": trained}).features
    with pytest.warns(UserWarning, match="does not equal"):
        features.encode({"g": new}, unseen="average")


@pytest.mark.parametrize(
    ("trained", "new"),
    [(["1.1", "2"], "1.10"), ([10**17 + 1, 1], 10**17 + 2), ([5000000.1, 1], 5000000.2)],
)
def test_a_code_that_only_resembles_a_level_is_just_new(trained, new):
    features = Design.from_formula("y ~ factor(g)", {"y": [1.0, 2.0], "g": trained}).features
    assert not features.encode({"g": [new]}, unseen="missing").complete.any()


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float[pyarrow]"])
@pytest.mark.parametrize("term", ["cut(x, c(0, 0.1, 1))", "I(x == 0.1)", "I(-x < -0.1)"])
def test_a_float32_value_on_a_threshold_is_pointed_out(term, dtype):
    data = pd.DataFrame({"y": [1.0, 2.0, 3.0], "x": [0.1, 0.2, 0.5]}).astype({"x": dtype})
    with pytest.warns(UserWarning, match="'x' is float32, so its 0.1 is 0.10000000149"):
        features = Design.from_formula(f"y ~ {term}", data).features
    assert features.encode(data[1:]).complete.all()
    assert Design.from_formula("y ~ I(x > 0.5) + log(x + 0.1)", data).X.shape == (3, 3)


@pytest.mark.parametrize("ordered", [False, True])
def test_an_arrow_dictionary_in_pandas_is_the_factor_that_it_holds(ordered, tiny):
    tiny = tiny.assign(site=pd.Categorical([*tiny["site"][:-1], None], [*"cab"], ordered))
    backed = pa.table(tiny).to_pandas(types_mapper=pd.ArrowDtype)
    ours, expected = (Design.from_formula("y ~ .", data) for data in (backed, tiny))
    assert ours.features.to_plain() == expected.features.to_plain()
    assert_array_equal(expected.features.encode(backed).X, expected.X)


def test_the_row_labels_that_pandas_stores_in_arrow_are_no_predictor(tiny):
    with pytest.raises(ValueError, match="'__index_level_0__' looks like an identifier"):
        Design.from_formula("y ~ .", pa.table(tiny.iloc[[3, 0, 5, 1, 7]]))


def test_a_word_among_numerals_is_unequal_to_a_number_as_in_r_but_pointed_out(tiny):
    features = Design.from_formula("y ~ I(age == 2)", tiny).features
    with pytest.warns(UserWarning, match="Text such as 'n/a'"):
        assert features.encode({"age": ["2", "n/a"]}).X[:, -1].tolist() == [1, 0]


def test_faults_in_new_columns_have_their_own_types(tiny):
    features = Design.from_formula("y ~ dose.mg + log(age)", tiny).features
    with pytest.raises(MissingColumnError):
        features.encode({"age": 1})
    with pytest.raises(NotNumericError, match=r"'age' must hold numbers.* 'old'"):
        features.encode({"age": [None, "old"], "dose.mg": [1, 2]})


@pytest.mark.parametrize("contrasts", ["e1071", "treatment", "sum"])
@pytest.mark.parametrize("term", ["site", "ordered(site)", "factor(site, c('c', 'b', 'a'), 1:3)"])
def test_an_unseen_level_is_refused_missing_or_average(term, contrasts, tiny):
    weights = np.arange(1.0, 9)
    design = Design.from_formula(f"y ~ {term}", tiny, weights=weights, contrasts=contrasts)
    features, new = reloaded(design.features), {"site": ["1", tiny["site"][0], None]}
    with pytest.raises(ValueError, match=r"has the level '1.*unseen='average'"):
        features.encode(new)
    assert features.encode(new, unseen="missing").complete.tolist() == [False, True, False]
    expected = [np.average(design.X, axis=0, weights=weights), design.X[0]]
    assert_allclose(features.encode(new, unseen="average").X, expected, atol=1e-15)


def test_a_level_with_no_weight_is_unseen_but_never_an_error(tiny):
    features = Design.from_formula("y ~ site", tiny, weights=tiny["site"] != "c").features
    assert not features.encode({"site": "c"}, unseen="missing").complete.any()
    with pytest.warns(UserWarning, match="'c' of 'site' had no weight"):
        assert features.encode({"site": "c"}).X.tolist() == [[0, 0, 1]]


@foreign
def test_other_tables_are_coded_as_a_dataframe_is(convert):
    data = table().drop(columns=["f", "o"]).astype({"m": "Int64"})
    expected, other = Design.from_formula("y ~ .", data, weights="b"), convert(data)
    from_arrays = Design.from_arrays(
        other["y"], convert(data.drop(columns=["y", "b"])), weights=other["b"]
    )
    for design in [Design.from_formula("y ~ .", other, weights="b"), from_arrays]:
        assert design.features.names == expected.features.names
        assert design.features.text_inputs == ("g", "h")
        assert_array_equal(design.weights, expected.weights)
        assert_array_equal(design.X, expected.X)
        assert_array_equal(design.features.encode(convert(data.iloc[:, ::-1])).X, expected.X)


def test_enums_and_dictionaries_keep_their_order():
    text, order = ["lo", "hi", None, "mid"], ["lo", "mid", "hi"]
    enum = pl.DataFrame({"y": range(4), "g": pl.Series(text, dtype=pl.Enum(order))})
    coded = pa.table({"y": range(4), "g": pa.array(pd.Categorical(text, order))})
    for data in (enum, enum.lazy(), coded):
        assert Design.from_formula("y ~ g", data).features.names == ("glo", "gmid", "ghi")


@pytest.mark.parametrize("kind", [dict, pd.Series, pl.DataFrame])
def test_one_row_is_matched_by_name(kind, tiny):
    features = Design.from_arrays(tiny["y"], tiny[["dose.mg", "age"]]).features
    assert features.encode(kind({"age": 2, "dose.mg": 25})).X.tolist() == [[25, 2]]
    assert features.encode(kind({"age": 2}), needed=np.array([False, True])).X.tolist() == [[2]]


@pytest.mark.parametrize("columns", [["a", "b"], ["x0", "x1"]])
def test_names_that_mean_nothing_to_a_model_of_arrays_go_by_position(columns, tiny):
    features = Design.from_arrays(tiny["y"], tiny[["dose.mg", "age"]].to_numpy()).features
    with pytest.warns(UserWarning, match="taken by position"):
        rows = features.encode(
            pd.DataFrame([[25, 2]], columns=columns), needed=np.array([True, False])
        )
    assert rows.X.tolist() == [[25]]


def test_the_response_and_weights_are_matched_by_their_labels(tiny):
    tiny = tiny.set_axis(list("abcdefgh"))
    design = Design.from_arrays(tiny["y"][::-1], tiny[["age"]], weights=tiny["dose.mg"][::-1])
    assert_array_equal([design.y, design.weights], tiny[["y", "dose.mg"]].T)
    with pytest.raises(ValueError, match="different indexes"):
        Design.from_arrays(tiny["y"].set_axis(range(1, 9)), tiny[["age"]])


def test_values_for_each_row_are_matched_by_label_or_else_by_position(tiny):
    data = tiny.set_axis(list("abcdefgh")).assign(age=[np.nan, *range(7)])
    design, ids = Design.from_formula("y ~ age", data), pd.Series(range(8), data.index)
    for each in (ids[::-1], ids[1:][::-1], range(8), np.arange(1, 8), pl.Series(range(8))):
        assert_array_equal(design.per_row("folds", each), range(1, 8))
    with pytest.warns(UserWarning, match="folds is not the data's"):
        assert_array_equal(design.per_row("folds", pd.Series(range(8))), range(1, 8))
    with pytest.raises(ValueError, match="folds has 3 values"):
        design.per_row("folds", [1, 2, 3])


BYTES = np.broadcast_to(np.int8(1), (40_000, 20_000))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: Design.from_formula("y ~ poly(x, 3000)", dict.fromkeys("xy", np.arange(200_000))),
        lambda: Design.from_arrays(BYTES[:, 0], BYTES),
        lambda: Design.from_formula("`0` ~ .", pd.DataFrame(BYTES, copy=False)),
        lambda: Design.from_arrays([1, 2], BYTES[:2]).features.encode(BYTES),
    ],
    ids=["poly", "array", "frame", "new rows"],
)
def test_a_size_past_the_limit_is_refused_before_the_memory_is_spent(attempt):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="the limit is 500,000,000 numbers"):
            attempt()
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


RICH = "y ~ ns(b, 3):g + poly(scale(a), 2) + cut(m, 3) + bs(x.1, 4) + o + l + offset(k/mean(k))"


def test_plain_data_code_rows_to_the_last_bit():
    design = Design.from_formula(RICH, data := table())
    features = reloaded(design.features)
    assert (features.names, features.terms) == (design.features.names, design.features.terms)
    assert_array_equal(features.scalable, design.features.scalable)
    assert_array_equal(features.encode(data).X, design.X)
    assert_array_equal(features.encode(data).offset, design.offset)


def test_plain_numeric_columns_cost_only_their_names():
    X = np.ones((2, 20_000))
    assert len(json.dumps(Design.from_arrays(X[:, 0], X).features.to_plain())) < 200
    frame = pd.DataFrame(X).add_prefix("g")
    assert len(json.dumps(Design.from_arrays(X[:, 0], frame).features.to_plain())) < 200_000


@pytest.mark.parametrize(
    "expression",
    [
        "system('ls', a)",
        "a$b",
        "scale(a)",
        "poly(a, 2)",
        "I(a - mean(a))",
        "poly(a, 1e9, raw = TRUE)",
        "log(zz)",
    ],
)
def test_a_saved_expression_must_be_in_the_language_and_have_nothing_to_learn(expression):
    saved = Design.from_formula("y ~ abs(a)", table()).features.to_plain()
    saved["variables"]["abs(a)"]["expression"] = expression
    with pytest.raises(ValueError, match=r"Cannot (compute|read)|not among the inputs"):
        Features.from_plain(saved)


SAVED = json.dumps(Design.from_formula(RICH, table()).features.to_plain())


@settings(max_examples=60)
@given(st.data())
def test_edited_plain_data_load_or_raise_an_ordinary_error(data):
    saved = node = json.loads(SAVED)
    while isinstance(node, dict | list) and node and (node is saved or data.draw(st.booleans())):
        parent = node
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        node = parent[key]
    parent[key] = data.draw(
        st.sampled_from([None, -1, 10**400, 1e30, "", "g", [], [[]], {}, {"a": 1}])
    )
    try:
        features = Features.from_plain(saved)
    except (ValueError, KeyError, TypeError):
        return
    assert len(features.names) == len(features.terms) == len(features.scalable) > 0
