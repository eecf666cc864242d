import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frozen import DATA
from numpy.testing import assert_allclose

import sparsesvr as ss

TINY = DATA / "tiny.csv"
M = ("fit", TINY, "y ~ dose.mg + age", "--penalty", "none")

posix = pytest.mark.skipif(os.name != "posix", reason="uses a POSIX shell")


@pytest.fixture
def predict(run):
    def predictions(text, *flags):
        Path("new.csv").write_text(text)
        status, out, err = run("predict", "model.json", "new.csv", "--format", "csv", *flags)
        assert (status, err) == (0, "")
        return pd.read_csv(io.StringIO(out))["predicted"]

    return predictions


def shell(line):
    script = f'sparsesvr() {{ "$0" -m sparsesvr "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True)


def test_a_saved_regression_gives_e1071s_predictions(run, predict):
    run(*M, "--save", "model.json")
    assert_allclose(
        predict("age;dose.mg\n2;25,0\n3;\n4;65\n"), [16.936168, np.nan, 32.536167], 1e-6
    )


@pytest.mark.parametrize("format", ["text", "csv", "json"])
def test_a_saved_classifier_predicts_as_the_fit_did(run, format):
    Path("d.csv").write_text("y,x\n1,1\n1,2\n2,8\n2,9\n1,\n")
    flags = "--format", format
    fit = run(
        "classify", "d.csv", "y ~ x", "--eta", 0.3, "--save", "m", "--predict", "d.csv", *flags
    )
    out = run("predict", "m", "d.csv", *flags).out
    if format == "json":
        assert json.loads(out) == {"predictions": [1, 1, 2, 2, None]}
    else:
        assert fit.out.endswith(out)
        assert out.split()[-1].endswith(("NA", '"NA"'))


def test_an_unseen_level_can_be_predicted(run, predict, refusal):
    run("fit", TINY, "y ~ site", "--penalty", "none", "--save", "model.json")
    assert predict("site\nz\na\n", "--unseen", "missing").isna().tolist() == [True, False]
    assert "the level 'z'" in refusal("predict", "model.json", "new.csv")


@pytest.mark.parametrize(
    ("command", "flag"), [("classify", "--probabilities"), ("average", "--interval=0.9")]
)
def test_so_it_can_beside_probabilities_or_an_interval(run, predict, command, flag):
    rng, level = np.random.default_rng(0), np.arange(60) % 2
    y = 2 * level + rng.normal(size=60)
    data = {"y": y > 1 if command == "classify" else y, "g": np.take(["a", "b"], level)}
    pd.DataFrame(data).to_csv("d.csv", index=False)
    run(command, "d.csv", "y ~ g", "--save", "model.json")
    assert predict("g\nz\na\n", flag, "--unseen", "missing").isna().tolist() == [True, False]


@pytest.mark.parametrize("file", ["model.json", "new.csv"])
def test_predictions_overwrite_neither_the_model_nor_the_data(run, refusal, file):
    run(*M, "--save", "model.json")
    Path("new.csv").write_text("age,dose.mg\n2,25\n")
    before = Path(file).read_text()
    assert "would overwrite" in refusal("predict", "model.json", "new.csv", "--output", file)
    assert Path(file).read_text() == before


@pytest.mark.parametrize("level", [" b", "b ", "b\xa0b", "e\u0301"])
@pytest.mark.parametrize(
    "term", ["` g`", "factor(` g`)", "I(` g` == '{}')", "offset(` g` == '{}')"]
)
def test_a_model_of_untidy_text_predicts_the_file_that_it_came_from(predict, term, level):
    text = "y, x, g\n" + "".join(f"{2 * x + x % 2}, {x},{['a', level][x % 2]}\n" for x in range(8))
    data = pd.read_csv(io.StringIO(text))
    fit = ss.SparseOLS.from_formula(f"y ~ ` x` + {term.format(level)}", data).fit(penalty="none")
    fit.save("model.json")
    assert_allclose(predict(text), fit.fittedvalues, atol=1e-12)


def test_levels_that_a_file_cannot_tell_apart_get_a_warning(run):
    data = pd.DataFrame({"y": [1, 2, 5, 6], "g": ["a", "a", "a ", "a "]})
    ss.SparseSVR.from_formula("y ~ g", data).fit(penalty="none").save("model.json")
    data.to_csv("new.csv", index=False)
    assert "both 'a' and 'a '" in run("predict", "model.json", "new.csv").err


def test_an_empty_line_in_one_column_is_a_missing_row(run, predict):
    run("fit", TINY, "y ~ age", "--penalty", "none", "--save", "model.json")
    assert predict("age\n2\n\n4\n\n").isna().tolist() == [False, True, False]


def test_quoted_codes_keep_their_spelling_from_the_fit_to_the_prediction(run, predict):
    Path("d.csv").write_text('y,code\n1,"1.1"\n2,"1.10"\n3,"01"\n' + '1,"1.1"\n2,"1.10"\n3,"01"\n')
    flags = "--penalty", "none", "--epsilon", 0, "--cost", 9, "--format", "json"
    out = run("fit", "d.csv", "y ~ factor(code)", *flags, "--save", "model.json").out
    levels = [name.removeprefix("factor(code)") for name in json.loads(out)["params"]]
    assert levels[1:] == ["01", "1.1", "1.10"]
    assert_allclose(predict("code\n1.10\n01\n"), [2, 3], atol=1e-6)


def test_columns_with_no_header_keep_their_places(run, predict, refusal):
    pd.read_csv(TINY)[["y", "dose.mg", "age"]].to_csv("d.csv", header=False, index=False)
    run("fit", "d.csv", "V1 ~ .", "--no-header", "--penalty", "none", "--save", "model.json")
    for row in ["0,25,2\n", "25,2\n"]:
        assert_allclose(predict(row, "--no-header"), [16.936168], 1e-6)
    run(*M, "--save", "model.json")
    assert "needs a header" in refusal("predict", "model.json", "new.csv", "--no-header")


@pytest.mark.parametrize("formula", ["V1 ~ V2 + V3", "abs(V1) ~ V2 + V3"])
def test_columns_with_no_header_keep_their_places_though_the_last_is_unused(formula, run, predict):
    pd.read_csv(TINY).to_csv("d.csv", header=False, index=False)
    run("fit", "d.csv", formula, "--no-header", "--penalty", "none", "--save", "model.json")
    for row in ["0,25,2,a\n", ",25,2,a\n", "25,2\n"]:
        assert_allclose(predict(row, "--no-header"), [16.936168], 1e-6)
    Path("new.csv").write_text("0,25,2\n")
    _, out, err = run("predict", "model.json", "new.csv", "--no-header")
    assert "16.936" in out
    assert "taken to hold the response, V1" in err


def test_rows_that_share_a_name_keep_their_own_probabilities(run, predict):
    Path("d.csv").write_text("y,x\n" + "".join(f"{x // 10},{x}\n" for x in range(20)))
    run("classify", "d.csv", "y ~ x", "--eta", 0.3, "--save", "model.json")
    assert predict(",x\n0,1\n0,18\n", "--probabilities").tolist() == [0, 1]


def test_quoted_classes_keep_their_spelling(run):
    rows = (f'"{["1.1", "1.10", "01"][x // 10]}",{x}\n' for x in range(30))
    Path("d.csv").write_text("y,x\n" + "".join(rows))
    Path("new.csv").write_text("x\n0\n15\n29\n")
    out = run(
        "classify", "d.csv", "y ~ x", "--eta", 0.3, "--predict", "new.csv", "--format=csv"
    ).out
    assert pd.read_csv(io.StringIO(out), dtype=str)["predicted"].tolist() == ["1.1", "1.10", "01"]


def test_a_file_that_is_no_model_is_refused(refusal):
    assert "is no saved model" in refusal("predict", TINY, TINY)


def test_saving_overwrites_neither_the_data_nor_the_report(refusal):
    Path("d.csv").write_text(TINY.read_text())
    assert "would overwrite the input" in refusal("fit", "d.csv", "y ~ .", "--save", "d.csv")
    assert "the same file" in refusal(*M, "--save", "out", "-o", "./out")


@pytest.mark.parametrize("flag", ["--output", "--save"])
def test_a_write_protected_file_is_kept(refusal, flag):
    Path("kept").write_text("mine")
    Path("kept").chmod(0o444)
    assert "write-protected" in refusal(*M, flag, "kept")
    assert Path("kept").read_text() == "mine"


def test_a_vast_cell_is_not_echoed_whole(refusal):
    Path("d.csv").write_text(f"y,x\n1,1\n{'a b' * 33_000},2\n3,4\n")
    assert len(refusal("fit", "d.csv", "y ~ x")) < 500


@posix
def test_writing_to_stdout_by_name_appends_to_a_log(run):
    run(*M, "--save", "model.json")
    Path("log.txt").write_text("before\n")
    shell(f"sparsesvr predict model.json '{TINY}' -o /dev/stdout >> log.txt")
    assert Path("log.txt").read_text().split()[:3] == ["before", "Row", "Predicted"]


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_a_closed_stream_gets_one_line(refusal, stream):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, stream, None)
        assert "closed" in refusal("fit", "-", "y ~ .")
