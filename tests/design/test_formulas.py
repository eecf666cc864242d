"""Formulas that are easily read as something else. Expected values are R's."""

import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sparsesvr._design import Design


def names(formula, data, **options):
    return list(Design.from_formula(formula, data, **options).features.names)


def numbered(n_columns, n_rows=5):
    X = np.random.default_rng(0).normal(size=(n_rows, n_columns + 1))
    return pd.DataFrame(X, columns=["y", *(f"x{j}" for j in range(n_columns))])


def test_in_nests_without_adding_the_outer_factor(tiny):
    expected = ["dose.mg", "age:sitea", "age:siteb", "age:sitec"]
    assert names("y ~ dose.mg + age %in% site", tiny) == expected


@pytest.mark.parametrize("power", ["age^2", "age**3", "log(age)^2", "(age - dose.mg)^2"])
def test_a_power_that_only_crosses_one_term_warns_with_the_right_spelling(power, tiny):
    with pytest.warns(UserWarning, match="takes no power") as said:
        assert len(names(f"y ~ {power}", tiny)) == 1
    advised = str(said[0].message).partition("write ")[2].removesuffix(".")
    expected = tiny.eval(power.replace("^", "**").replace("dose.mg", "`dose.mg`"))
    assert_allclose(Design.from_formula(f"y ~ {advised}", tiny).X[:, 0], expected)


@pytest.mark.parametrize("terms", [".^2", "age^1", "I(age^2)"])
def test_a_power_that_may_be_meant_does_not_warn(terms, tiny):
    assert len(names(f"y ~ {terms}", tiny[["y", "age"]])) == 1


@pytest.mark.parametrize(
    ("terms", "taken"),
    [(".", "c(x0, x1)"), (".", "x0:x2"), (".", "factor(x0)"), ("x0 + x1", "log(x1)")],
)
def test_taking_out_what_is_not_there_warns(terms, taken):
    with pytest.warns(UserWarning, match=f"takes out {re.escape(taken)}, which is not among"):
        assert names(f"y ~ {terms} - {taken}", numbered(3)) == names(f"y ~ {terms}", numbered(3))


def test_the_response_and_the_weights_may_be_taken_out_of_the_dot():
    assert names("y ~ . - y - x2 - x0", numbered(3).abs(), weights="x2") == ["x1"]


def test_a_bracketed_condition_is_a_term(tiny):
    assert names("y ~ . - site - age + (age > 2)", tiny) == [
        "dose.mg",
        "age > 2FALSE",
        "age > 2TRUE",
    ]


def test_pmax_takes_every_argument(tiny):
    X = Design.from_formula("y ~ pmax(age, dose.mg/10, y/5)", tiny).X
    assert_array_equal(X[:, 0], np.max([tiny["age"], tiny["dose.mg"] / 10, tiny["y"] / 5], axis=0))


@pytest.mark.parametrize(
    ("terms", "third_age", "dropped"),
    [
        ("dose.mg + I(log(age - 2) > 0)", 4, [1, 3]),
        ("ifelse(dose.mg > 35, age, 0)", np.nan, []),
        ("ifelse(dose.mg < 35, age, 0)", np.nan, [2]),
        ("I(age > 3 | dose.mg < 35)", np.nan, []),
        ("I(age > 3 | dose.mg > 35)", np.nan, [2]),
        ("I(age > 3 & dose.mg > 35)", np.nan, []),
        ("is.na(age)", np.nan, []),
        ("cut(age, c(1, 4, 9))", 4, [1, 3]),
        ("dose.mg + offset(age)", np.nan, [2]),
    ],
)
def test_a_row_is_dropped_where_a_term_is_missing(terms, third_age, dropped, tiny):
    data = tiny.assign(age=tiny["age"].where(tiny.index != 2, third_age))
    design = Design.from_formula(f"y ~ {terms}", data)
    assert np.flatnonzero(~design.kept).tolist() == dropped
    assert_array_equal(design.features.encode(data).complete, design.kept)


@pytest.mark.parametrize(("ref", "first"), [("2", "20"), ("'30'", "30"), ("30", "30")])
def test_relevel_counts_levels_and_remembers_which_it_found(ref, first, tiny):
    data, label = tiny.assign(x=np.resize([10, 20, 30], 8)), f"relevel(factor(x), ref = {ref})"
    features = Design.from_formula(f"y ~ {label}", data).features
    assert features.names[0] == label.replace("'", '"') + first
    assert_array_equal(features.encode({"x": [int(first)]}).X, [[1, 0, 0]])


def test_relevel_makes_an_ordered_factor_unordered(tiny):
    tiny["site"] = pd.Categorical(tiny["site"], ordered=True)
    found = names('y ~ relevel(site, "b")', tiny, contrasts="treatment")
    assert found == ['relevel(site, "b")a', 'relevel(site, "b")c']


@pytest.mark.parametrize("levels", [[0.1, 0.2, 0.3], [7.2, 7.4, 7.6], [6.8, 7.0, 7.2]])
@pytest.mark.parametrize("each", [5, 10, 30])
def test_a_value_at_the_mean_is_on_neither_side(levels, each):
    data = {"x": np.repeat(levels, each), "y": np.arange(3 * each)}
    X = Design.from_formula("y ~ sign(x - mean(x)) + sign(scale(x))", data).X
    assert_array_equal(X.T, [np.repeat([-1, 0, 1], each)] * 2)


@pytest.mark.parametrize("term", ['ifelse(age > 3, "5%", "3%")', "`age band`"])
def test_the_advice_to_write_a_factor_can_be_pasted(term, tiny):
    tiny["age band"] = np.where(tiny["age"] > 3, "5%", "3%")
    with pytest.raises(ValueError, match="looks numeric") as caught:
        names(f"y ~ {term}", tiny)
    advice = str(caught.value).rpartition("write ")[2].removesuffix(".")
    assert len(names(f"y ~ {advice}", tiny)) == 2


@pytest.mark.parametrize("bands", [["<25", "25-29", "30-35", ">35"], ["< 50", ">= 50"]])
def test_bands_are_a_factor_but_a_censored_measurement_is_not(bands, tiny):
    tiny["band"] = np.resize(bands, len(tiny))
    assert names("y ~ band", tiny) == names("y ~ band", tiny.astype({"band": "category"}))
    with pytest.raises(ValueError, match="looks numeric"):
        names("y ~ lead", tiny.assign(lead=np.resize(["<0.5", "<0.5", "0.7"], len(tiny))))


def test_many_values_beside_a_detection_limit_are_no_bands():
    lead = ["<0.5"] * 20 + [f"{value} mg" for value in range(1, 11)]
    with pytest.raises(ValueError, match="looks numeric"):
        names("y ~ lead", pd.DataFrame({"y": range(30), "lead": lead}))


def test_factor_drops_an_unused_level_and_as_factor_does_not(tiny):
    tiny["site"] = pd.Categorical(tiny["site"], ["z", "a", "b", "c"])
    assert len(names("y ~ factor(site)", tiny)) == 3
    assert len(names("y ~ as.factor(site)", tiny)) == 4


@pytest.mark.parametrize(
    ("codes", "levels"),
    [
        ([-0.0, 0.0, 1.0], ["0", "1"]),
        ([0.3, 0.1 + 0.2, 1.0], ["0.3", "1"]),
        ([1234567890123456.0, 1234567890123457.0], ["1234567890123456", "1234567890123457"]),
        ([9999999999999991, 9999999999999992], ["9999999999999991", "9999999999999992"]),
        ([9999999999999991, 9999999999999992, None], ["9999999999999991", "9999999999999992"]),
    ],
)
def test_numbers_as_levels_are_one_only_if_they_are_alike(codes, levels, tiny):
    tiny["k"] = pd.array((codes * 4)[:8])
    assert names("y ~ factor(k)", tiny) == [f"factor(k){level}" for level in levels]


@pytest.mark.parametrize(
    ("term", "second_row"),
    [
        ("ns(dose.mg, 2)", [0.213508, -0.138452]),
        ("bs(dose.mg, 4)", [0.530612, 0.099125, 0.005831, 0]),
    ],
)
def test_splines_are_those_of_r_and_keep_their_knots(term, second_row, tiny):
    design = Design.from_formula(f"y ~ {term}", tiny)
    assert_allclose(design.X[1], second_row, atol=1e-6)
    assert_allclose(design.features.encode(tiny.iloc[1]).X[0], second_row, atol=1e-6)
    assert set(design.features.terms) == {term}


def test_beyond_the_boundary_ns_is_straight_and_bs_warns(tiny):
    far = {"dose.mg": [80, 100, 120, 140]}
    X = Design.from_formula("y ~ ns(dose.mg, 3)", tiny).features.encode(far).X
    assert_allclose(np.diff(X, 2, axis=0), 0, atol=1e-12)
    with pytest.warns(UserWarning, match="beyond its boundary knots, 10 and 80"):
        Design.from_formula("y ~ bs(dose.mg, 4)", tiny).features.encode(far)


@pytest.mark.parametrize("term", ["poly(scale(age), 2, raw = TRUE)", "I((age - mean(-age))^2)"])
def test_an_inner_call_remembers_too(term, tiny):
    design = Design.from_formula(f"y ~ {term}", tiny)
    assert_array_equal(design.features.encode(tiny[:3]).X, design.X[:3])


def test_a_negative_mean_keeps_its_sign_under_a_power(tiny):
    X = Design.from_formula("y ~ I(age + mean(-age)^2)", tiny).X
    assert_allclose(X[:, 0], tiny["age"] + tiny["age"].mean() ** 2)


def test_offsets_add_up_and_are_no_columns(tiny):
    design = Design.from_formula("y ~ dose.mg + offset(age) + offset(log(dose.mg))", tiny)
    assert design.features.names == ("dose.mg",)
    assert_allclose(design.offset, tiny["age"] + np.log(tiny["dose.mg"]))
    rows = design.features.encode({"age": 2, "dose.mg": 1}, needed=np.array([False]))
    assert rows.offset.tolist() == [2]


@pytest.mark.parametrize(
    ("contrasts", "expected"),
    [
        ("e1071", ["sitea", "siteb", "sitec"]),
        ("treatment", ["siteb", "sitec"]),
        ("sum", ["site1", "site2"]),
    ],
)
def test_contrasts_apply_to_frames_as_to_formulas(contrasts, expected, tiny):
    assert names("y ~ site", tiny, contrasts=contrasts) == expected
    design = Design.from_arrays(tiny["y"], tiny[["site"]], contrasts=contrasts)
    assert list(design.features.names) == expected


def graded(n_levels):
    grade = pd.Categorical(np.arange(n_levels), ordered=True)
    return {"y": np.arange(n_levels), "grade": grade}


def test_polynomial_contrasts_stay_exact_where_those_of_r_do_not():
    with pytest.warns(UserWarning, match="'grade' has 60 levels"):
        X = Design.from_formula("y ~ grade", graded(60), contrasts="treatment").X
    assert_allclose(X.T @ X, np.eye(59), atol=1e-12)
    # A polynomial of degree k has a constant k-th difference.
    for degree in (1, 2, 5):
        differences = np.diff(X[:, degree - 1], degree)
        assert differences.min() > 0
        assert_allclose(differences, differences[0], rtol=1e-6)


def test_too_many_ordered_levels_are_refused_by_name():
    with pytest.raises(ValueError, match="'grade' has 120 levels"):
        Design.from_formula("y ~ grade", graded(120), contrasts="treatment")


@pytest.mark.parametrize(
    ("terms", "n_predictors", "count"),
    [(".^7", 8, 254), ("(x0 + x1 + x2)^12", 3, 7), (".^1000000000", 4, 15)],
)
def test_a_power_costs_no_more_than_its_result(terms, n_predictors, count):
    assert len(names(f"y ~ {terms}", numbered(n_predictors))) == count


def test_a_long_sum_is_no_deeper_than_a_short_one():
    data = numbered(1200)
    total = " + ".join(data.columns[1:])
    assert_allclose(
        Design.from_formula(f"y ~ I({total})", data).X[:, 0], data.iloc[:, 1:].sum(axis=1)
    )
    assert len(names(f"y ~ {total}", data)) == 1200


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        (".^5", "at least 760,058 interactions"),
        ("*".join(f"x{j}" for j in range(25)), "interactions; the limit is 200,000"),
        ("(" + " + ".join(f"x{j}" for j in range(40)) + ")^20", "interactions; the limit"),
        ("(" * 5000 + "x0" + ")" * 5000, "more than 100 deep"),
        ("I(" + "-" * 5000 + "x0)", "more than 100 deep"),
        ("I(" + "x0^" * 5000 + "2)", "more than 100 deep"),
        ("x0 + " * 500_000 + "x0", "characters; the limit is 2,000,000"),
        ("ns(x0, 1e6)", "columns; the limit is 1,000"),
        ("cut(x0, 1e12)", "levels; the limit is 5,000"),
        ("I(x0 %in% 1:1e12)", "at most 5,000"),
    ],
    ids=lambda text: text[:20],
)
def test_a_formula_past_a_limit_is_refused(terms, message):
    with pytest.raises(ValueError, match=message):
        Design.from_formula(f"y ~ {terms}", numbered(40))


@pytest.mark.parametrize(
    "formula",
    ["y ~ " + "abs(" * 97 + "age" + ")" * 97, "y ~ " + "(" * 97 + "age" + ")" * 97],
    ids=["calls", "brackets"],
)
def test_nesting_within_the_limit_works(formula, tiny):
    assert_array_equal(Design.from_formula(formula, tiny).X[:, 0], tiny["age"])


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("age - offset(dose.mg)", "An offset can only be added"),
        ("age * offset(dose.mg)", "An offset can only be added"),
        ("age + offset(site)", "'site' must hold numbers"),
        ("age + (1 | site)", "is no term"),
        ("age > 2", "is no term"),
        ("(age + site)^2.5", "is no term"),
        ("ifelse(age > 2, poly(age, 2), 0)", "single columns"),
        ("I(1 < age < 5)", "'<' is out of place"),
        ("I(site == c('a', 'b'))", "use %in%"),
        ("sqrt(age, dose.mg)", "too many arguments"),
        ("poly(age, dose.mg, degree = 2)", "too many arguments"),
        ("poly(age, deg = 2)", "no argument 'deg' here. Did you mean 'degree'"),
        ("factor(log(age - 2))", r"log\(age - 2\) is undefined in row 1"),
        ("cut(age, c(1, 1, 5))", "distinct"),
        ("ns(age, knots = 20)", "between 1 and 9"),
        ("scale(age * 0)", "constant"),
        ("I(mean(age))", "does not vary"),
        ("bs(age, df = 2)", "df must be at least 3"),
        ("ns(age, Boundary.knots = c(1, 1))", "two different boundary knots"),
        ("ns(age / 0, 3)", "finite values"),
        ("ns(poly(age, 2), 2)", "one column"),
        ("poly(age, c(1, 2))", "degree must be one value"),
        ("cut(age, quantile(age, c(0, 2)))", "between 0 and 1"),
        ("cut(age * 0, 3)", "values that vary"),
        ("cut(age, 2, labels = TRUE)", "the intervals' names"),
        ("cut(age, 3, labels = c('a', 'b'))", "a label for each of its 3 intervals"),
        ("factor(site, levels = c('a', 'b', 'c'), labels = c('u', 'v'))", "3 levels, but 2 labels"),
        ("factor(poly(age, 2))", "one column"),
        ("relevel(factor(site), c('a', 'b'))", "ref must be one level"),
        ("relevel(factor(site), 'q')", "no level 'q'"),
        ("scale(age, center = c(1, 2))", "one number for each column"),
        ("I(age - mean(gappy))", "na.rm = TRUE"),
        ("I(poly(age, 2) + poly(dose.mg, 3))", "different numbers of columns"),
        ("I(poly(age, 2) > 0)", "one column"),
        ("age + offset(poly(age, 2))", "An offset must be one column"),
    ],
)
@pytest.mark.filterwarnings("ignore:The formula takes out offset")
def test_what_is_wrong_or_what_r_would_read_otherwise_is_refused(terms, message, tiny):
    with pytest.raises(ValueError, match=message):
        Design.from_formula(f"y ~ {terms}", tiny.assign(gappy=tiny["age"].shift()))


@pytest.mark.parametrize(
    ("short", "spelt"),
    [
        ("poly(age, 2, raw = F)", "poly(age, 2)"),
        ("poly(age, 2, raw = T)", "age + I(age^2)"),
        ("I(site == '\\u0061')", "I(site == 'a')"),
        ("I(age %in% 4:2)", "I(age %in% c(2, 3, 4))"),
        ("cut(age, quantile(age))", "cut(age, quantile(age, c(0, 0.25, 0.5, 0.75, 1)))"),
    ],
)
def test_rs_short_forms_mean_what_they_do_in_r(short, spelt, tiny):
    assert_allclose(*(Design.from_formula(f"y ~ {terms}", tiny).X for terms in (short, spelt)))


def test_a_term_that_r_leaves_out_is_not_left_out_in_silence(tiny):
    with pytest.warns(UserWarning, match="arithmetic inside I"):
        assert names("y ~ age + 1/dose.mg", tiny) == ["age"]


def test_what_r_would_assign_is_compared_with_a_warning(tiny):
    with pytest.warns(UserWarning, match="would assign"):
        X = Design.from_formula("y ~ as.numeric(-age<-4)", tiny).X
    assert_array_equal(X[:, 0], tiny["age"] > 4)


def test_spellings_from_python_are_read_and_keep_their_names(tiny):
    formula = "y ~ np.log(age) + I(age**2) + poly(age, 1, raw=True) + I(age/1e3) + C(site)"
    assert names(formula, tiny)[:5] == [
        *("np.log(age)", "I(age^2)", "poly(age, 1, raw = True)", "I(age/1e3)", "C(site)a")
    ]


def test_adjacent_strings_are_joined_as_in_python(tiny):
    data = tiny.assign(site=tiny["site"].astype(str) + "x")
    X = Design.from_formula("""y ~ I(site == 'a' "x")""", data).X
    assert_array_equal(X[:, -1], tiny["site"] == "a")


@pytest.mark.parametrize("name", ["NA", "Inf", "pi", "T"])
def test_a_column_hides_the_constant_of_its_name(name, tiny):
    X = Design.from_formula(f"y ~ {name} + I(2 * {name})", tiny.rename(columns={"age": name})).X
    assert_array_equal(X, np.outer(tiny["age"], [1, 2]))


@pytest.mark.parametrize("others", ["x1", "c(0, x1)"])
def test_membership_of_a_column_warns_that_it_depends_on_other_rows(others):
    with pytest.warns(UserWarning, match="To compare row by row, use =="):
        names(f"y ~ I(x0 %in% {others})", numbered(2))
    assert names("y ~ I(x0 %in% max(x1))", numbered(2))
