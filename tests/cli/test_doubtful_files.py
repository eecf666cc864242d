"""Files with a second reading, on an exact line, so that a misread number shows."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss

EXACT = ("--penalty", "none", "--cost", 1000, "--epsilon", 0, "--format", "csv")


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")


def numbers(outcome):
    """The coefficients, or the predictions."""
    assert outcome.status == 0, outcome.err
    return pd.read_csv(io.StringIO(outcome.out)).iloc[:, 1].to_numpy()


@pytest.mark.parametrize("sep", [";", "\t"])
def test_new_rows_take_the_fitted_files_thousands_mark(run, sep):
    write("old.txt", f"y{sep}x", *(f"{k}00,5{sep}{k}.000,0" for k in range(1, 8)))
    write("new.txt", f"x{sep}other", f"1.350{sep}1", f"929{sep}1")
    outcome = run("fit", "old.txt", "y ~ x", *EXACT, "--predict", "new.txt")
    assert_allclose(numbers(outcome), [135.5, 93.4], rtol=1e-5)
    assert "By the fitted file's marks it is 1350" in outcome.err


def test_new_rows_between_commas_keep_their_point_and_warn(run):
    write("old.txt", "y;x", *(f"{2 * k + 1};{k},5" for k in range(8)))
    write("new.txt", "x,other", "1.350,1")
    outcome = run("fit", "old.txt", "y ~ x", *EXACT, "--predict", "new.txt")
    assert_allclose(numbers(outcome), [2.7], rtol=1e-5)
    assert "it is read as 1.350." in outcome.err


@pytest.mark.parametrize("flags", [(), ("--decimal", ",")])
@pytest.mark.parametrize(
    ("formula", "row", "expected"),
    [("V2 ~ V1", "{x},5;{y}", [3.8, 9]), ("V3 ~ V1 + V2", "{x},5;{z};{y}", [2, 8])],
)
def test_with_no_header_a_comma_is_decimal_if_one_column_will_do(
    run, flags, formula, row, expected
):
    write("old.csv", *(row.format(x=x, z=x % 3, y=2 * x + 1) for x in range(9)))
    write("new.csv", "1,9", "4,5")
    outcome = run("fit", "old.csv", formula, "--no-header", *flags, *EXACT, "--predict", "new.csv")
    assert_allclose(numbers(outcome), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("sep", "row", "reading"),
    [("\t", "{k}.150\t{k}.300\t2,5\t1", "1.150"), (",", '{k},{k}.823,"1,2","2,3"', "1823")],
)
def test_a_column_with_two_readings_warns_in_a_file_with_both_marks(run, sep, row, reading):
    write("a.txt", sep.join("yxab"), *(row.format(k=k) for k in range(1, 8)))
    assert f"it is read as {reading}." in run("fit", "a.txt", "y ~ x", *EXACT).err
    assert run("fit", "a.txt", "y ~ x", *EXACT, "--decimal", ".").err == ""


def test_a_column_that_settles_its_own_mark_does_not_warn(run):
    write("a.csv", "y,x,ticked", "0,0.823,", *(f'{k},{k}.823,"1,2"' for k in range(1, 8)))
    outcome = run("fit", "a.csv", "y ~ x", *EXACT)
    assert_allclose(numbers(outcome), [-0.823, 1], rtol=1e-5)
    assert outcome.err == ""


def test_a_numeric_code_for_missing_holds_beside_thousands_marks(run):
    write("a.csv", "y,x", "5,-999.00", *(f'{k},"{k},000.00"' for k in range(1, 8)))
    outcome = run("fit", "a.csv", "y ~ x", "--na=-999", *EXACT, "--predict", "a.csv")
    assert_allclose(numbers(outcome), [np.nan, *range(1, 8)], rtol=1e-5)


@pytest.mark.parametrize("lines", [("0,3,1", "0,5,2"), ("3,1", "5,2")])
def test_a_model_of_numbered_columns_takes_a_file_with_or_without_its_response(run, lines):
    X = pd.DataFrame({"V2": np.arange(9), "V3": np.arange(9) % 3})
    fit = ss.SparseSVR((X @ [2, 10]).rename("V1"), X).fit(penalty="none", cost=1000, epsilon=0)
    fit.save("model.json")
    write("new.csv", *lines)
    outcome = run("predict", "model.json", "new.csv", "--no-header", "--format", "csv")
    assert_allclose(numbers(outcome), [16, 30], rtol=1e-5)


def test_with_no_header_a_first_row_of_missing_values_keeps_its_place(run):
    write("old.csv", *(f"{x},{x % 3},{2 * x}" for x in range(9)))
    write("new.csv", ",", "1,0", "4,0")
    outcome = run("fit", "old.csv", "V3 ~ .", "--no-header", *EXACT, "--predict", "new.csv")
    assert_allclose(numbers(outcome), [np.nan, 2, 8], rtol=1e-5)


@pytest.mark.parametrize(("last", "warns"), [("28,56,2", True), ("8,16,2", False)])
def test_totals_beside_a_rate_warn(run, last, warns):
    write("a.csv", "x,y,rate", *(f"{k},{2 * k},2" for k in range(1, 8)), last)
    assert ("close to the sums" in run("fit", "a.csv", "y ~ x", *EXACT).err) == warns


def test_quoted_codes_can_be_relevelled(run):
    write("a.csv", "y,code", *(f'{k % 2},"0{k % 2 + 1}"' for k in range(8)))
    outcome = run("fit", "a.csv", 'y ~ relevel(code, "02")', "--contrasts", "treatment", *EXACT)
    assert_allclose(numbers(outcome), [1, -1], rtol=1e-5)


def test_the_refusal_of_rs_escaped_quotation_mark_names_its_option(refusal):
    write("a.txt", '"y" "size"', r'"1" 2 "1/2\""', '"2" 3 "none"', '"3" 5 "none"')
    assert 'qmethod = "double"' in refusal("fit", "a.txt", "y ~ size")
