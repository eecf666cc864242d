import io
import json
import re
import sys
from pathlib import Path

import pandas as pd
import pytest
from frozen import DATA

import sparsesvr as ss

TINY = DATA / "tiny.csv"
BUNDLED = Path(ss.datasets.__file__).parent / "data"
IRIS = BUNDLED / "iris.csv"
M = ("fit", TINY, "y ~ dose.mg + age", "--penalty", "none")


@pytest.fixture
def report(run):
    def parsed(*arguments):
        status, out, err = run(*arguments, "--format", "json")
        assert (status, err) == (0, "")
        return json.loads(out, parse_constant=pytest.fail)

    return parsed


def test_without_a_cost_fit_prints_the_summary_of_select(run):
    fit = ss.SparseSVR.from_formula("strength ~ .", ss.datasets.load("concrete")).select()
    assert run("fit", BUNDLED / "concrete.csv", "strength ~ .") == (0, f"{fit.summary()}\n", "")


def test_no_scale_gives_e1071s_unscaled_fit(report):
    params = report(*M, "--no-scale")["params"]
    assert list(params.values()) == pytest.approx([5.264286, 0.324286, 1.364286], abs=1e-5)


def test_each_regression_flag_reaches_the_model(report, tiny):
    model = ss.SparseSVR.from_formula("y ~ .", tiny, weights="age", unpenalized="dose.mg")
    options = {"epsilon": 0.2, "c": 3, "group_factors": True, "tol": 1e-7, "max_iter": 400}
    fit = model.fit(2, penalty="aal0", **options)
    flags = "--cost 2 --penalty aal0 --epsilon 0.2 --c 3 --group-factors --tol 1e-7 --max-iter 400"
    got = report(
        "fit", TINY, "y ~ .", *flags.split(), "--weights", "age", "--unpenalized", "dose.mg"
    )
    assert (got["params"], got["options"]) == (fit.params.to_dict(), fit.options)


def test_predictions_have_one_value_for_each_row_in_every_format(run, report):
    Path("new.csv").write_text('"","age","dose.mg"\n"ann",2,25\n"bob",3,NA\n"cy",4,65\n')
    first, last = (pytest.approx(value, abs=1e-5) for value in (16.936168, 32.536167))
    assert report(*M, "--predict", "new.csv")["predictions"] == [first, None, last]
    assert run(*M, "--predict", "new.csv").out.split()[-6:] == [
        *("ann", "16.93617", "bob", "NA", "cy", "32.53617")
    ]
    assert run(*M, "--predict", "new.csv", "-o", "out.csv") == (0, "", "")
    predicted = pd.read_csv("out.csv", index_col="row")["predicted"].fillna(0)
    assert predicted.to_dict() == {"ann": first, "bob": 0, "cy": last}


def test_a_headerless_second_file_may_leave_out_the_response(report, refusal, tiny):
    tiny.to_csv("old.dat", sep=" ", header=False, index=False)
    command = "fit", "old.dat", "V1 ~ V2 + V3", *M[3:], "--no-header", "--predict", "new.dat"
    for row in ("0 25 2 a", "25 2 a"):
        Path("new.dat").write_text(row)
        assert report(*command)["predictions"] == pytest.approx([16.936168], abs=1e-5)
    Path("new.dat").write_text("25 2")
    assert "needs the 4" in refusal(*command)


def test_a_fault_in_the_second_file_names_that_file(refusal):
    Path("new.csv").write_text("dose.mg,age,site\n1,2,z\n")
    message = refusal("fit", TINY, "y ~ .", "--penalty", "none", "--predict", "new.csv")
    assert all(part in message for part in ("new.csv", "'site'", "'z'"))


def test_a_dash_reads_stdin(report, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TINY.read_bytes())))
    assert report("fit", "-", *M[2:]) == report(*M)


@pytest.mark.parametrize(
    ("flags", "family", "method", "options"),
    [
        ("", ss.ConeNHSVM, "select", {}),
        (
            "--theta 5 --folds 3 --seed 1",
            ss.ConeNHSVM,
            "select",
            {"theta": 5, "folds": 3, "seed": 1},
        ),
        ("--eta 0.2,0.3,0.4", ss.ConeNHSVM, "fit", {"eta": (0.2, 0.3, 0.4)}),
        (
            "--eta 0.3 --kernel radial --gamma 2",
            ss.ConeNHSVM,
            "fit",
            {"kernel": "radial", "gamma": 2},
        ),
        ("--soft --c2 3 --rule nearest", ss.NHSVM, "fit", {"c2": 3, "rule": "nearest"}),
        ("--soft --c1 1 --folds 2", ss.NHSVM, "select", {"c1": 1, "folds": 2}),
    ],
)
def test_classify_makes_the_models_fit(report, flags, family, method, options):
    iris = ss.datasets.load("iris")
    fit = getattr(family.from_formula("species ~ .", iris), method)(**options)
    got = report("classify", IRIS, "species ~ .", *flags.split(), "--predict", IRIS)
    assert got["objective"] == pytest.approx(fit.objective)
    assert got["predictions"] == fit.predict(iris).tolist()
    assert got["confusion"] == fit.confusion.to_dict("index")


@pytest.mark.parametrize(("no", "yes"), [("-1", "1"), ("FALSE", "TRUE"), ("None", "null")])
def test_labels_come_back_as_they_were_written(run, report, no, yes):
    Path("data.csv").write_text(f"y,x\n{no},1\n{no},2\n{yes},8\n{yes},9\n{yes},NA\nNA,0\n")
    command = "classify", "data.csv", "y ~ x", "--eta", 0.3, "--predict", "data.csv"
    expected = [no, no, yes, yes, "NA", no]
    assert run(*command).out.split()[-11::2] == expected
    assert run(*command, "--format", "csv").out.replace('"', "").split()[1:] == [
        f"{row},{label}" for row, label in enumerate(expected, 1)
    ]
    assert report(*command)["predictions"][4] is None


def test_a_warning_is_one_plain_line_and_the_fit_is_still_printed(run):
    status, out, err = run("fit", TINY, "y ~ .", "--cost", 1e-6, "--format", "json")
    assert (status, json.loads(out)["selected"]) == (0, [])
    assert err.startswith("sparsesvr: warning: No variable was selected.")
    assert err.count("\n") == 1


def test_json_stays_valid_when_a_fit_has_not_converged(run):
    flags = "--eta", 0.6, "--solver", "dnpc-plain", "--max-iter", 1, "--format", "json"
    _, out, err = run("classify", IRIS, "species ~ .", *flags)
    assert json.loads(out, parse_constant=pytest.fail)["converged"] is False
    assert "warning: The fit did not converge" in err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("fit", "absent.csv", "y ~ ."), "absent.csv: No such file"),
        (("fit", TINY, "y"), "response ~ terms"),
        (("fit", TINY, "site ~ ."), "must hold numbers"),
        (("fit", TINY, "y ~ .", "--cost", -1), "cost must be above 0"),
        (("fit", TINY, "y ~ .", "--c", 2), "only with --penalty aal0"),
        ((*M, "--n-jobs", 2), "--n-jobs does not apply"),
        ((*M, "--encoding", "klingon"), "not an encoding"),
        ((*M, "--skip", -1), "--skip must be a whole number"),
        (("classify", IRIS, "species ~ .", "--eta", 0.99), "largest common eta"),
        (("classify", IRIS, "species ~ .", "--c2", 1), "--c2 does not apply to the cone model"),
        (("classify", IRIS, "species ~ .", "--solver", "dnpc"), "without --eta"),
    ],
)
def test_bad_input_gets_one_plain_line(refusal, arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.parametrize("arguments", [(), (*M, "--cos", 1), (*M, "--sep", "ab")])
def test_a_wrong_command_line_gets_the_usage(run, arguments):
    status, _, err = run(*arguments)
    assert (status, err[:6]) == (2, "usage:")


def test_download_says_where_the_data_are_or_why_they_are_not(run, refusal, monkeypatch):
    def unreachable():
        raise OSError("Could not download every data set.")

    monkeypatch.setattr(ss.datasets, "download", lambda url: f"a copy of {url}")
    assert run("download", "--url", "mirror").out == "The data sets are in a copy of mirror\n"
    monkeypatch.setattr(ss.datasets, "download", unreachable)
    assert "Could not download" in refusal("download")


def test_contrasts_choose_the_columns_of_a_factor(run):
    status, out, _ = run("fit", TINY, "y ~ site", "--penalty", "none", "--contrasts", "sum")
    assert (status, "site1" in out, "sitea" in out) == (0, True, False)


def test_a_warnings_advice_is_a_flag_that_works(run):
    table = pd.DataFrame({"x": [*range(49), 5000], "y": [i + i % 3 for i in range(50)]})
    table.to_csv("far.csv", index=False)
    advice = re.search(r"pass (\S+) (\w+)", run("fit", "far.csv", "y ~ x").err).groups()
    assert advice == ("--leverage", "resist")
    status, _, err = run("fit", "far.csv", "y ~ x", *advice)
    assert (status, err) == (0, "")


def test_an_errors_advice_is_in_flags_and_leaves_the_users_names_alone(refusal):
    assert "(the fit command)" in refusal("classify", BUNDLED / "concrete.csv", "strength ~ .")
    assert "soft-margin model (--soft)" in refusal("classify", IRIS, "species ~ .", "--eta", 0.99)
    assert "SparseSVR.csv: " in refusal("fit", "SparseSVR.csv", "y ~ x")
    Path("names.csv").write_text("y,NHSVM\n1,2\n3,5\n")
    assert "'NHSVM'" in refusal("fit", "names.csv", "y ~ x")
    pd.DataFrame({"y": range(6), "threshold=5": list("abcdef")}).to_csv("ids.csv", index=False)
    assert "`. - `threshold=5``" in refusal("fit", "ids.csv", "y ~ .")
