import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frozen import DATA

M = ("fit", DATA / "tiny.csv", "y ~ .", "--penalty", "none")

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX links and pipes")


def test_names_and_labels_cannot_become_formulas(run):
    data = {"y": ["=1+1", "=1+1", "@A1", "@A1"], "+x": [1, 2, 8, 9], "-z": [4, 2, 3, 1]}
    pd.DataFrame(data, ["=a", "-b", "-3", "c;=d"]).to_csv("data.csv")
    classify = "classify", "data.csv", "y ~ .", "--eta", 0.3
    run(*classify, "-o", "planes.csv")
    planes = pd.read_csv("planes.csv", index_col="term")
    assert [*planes.index, *planes] == ["(Intercept)", "'+x", "'-z", "'=1+1", "'@A1"]
    assert run(*classify, "--predict", "data.csv", "--format", "csv").out.split()[1:] == [
        *('"\'=a","\'=1+1"', '"\'-b","\'=1+1"', '"-3","\'@A1"', '"c;=d","\'@A1"')
    ]


def test_a_dash_is_stdout(run):
    assert run(*M, "-o", "-") == run(*M)
    assert not list(Path().iterdir())
    assert "a file named '-'" in run(*M, "--save", "-").err


@pytest.mark.parametrize("file", ["out.xlsx", "out.TSV"])
def test_an_ending_that_is_not_honoured_draws_a_warning(run, file):
    assert f"warning: {file} is written as plain text" in run(*M, "-o", file).err
    assert Path(file).read_text("utf-8") == run(*M).out
    assert run(*M, "-o", file, "--format", "csv").err == run(*M, "-o", "out.txt").err == ""


def test_negative_numbers_stay_numbers(run):
    run(*M, "-o", "out.csv")
    table = pd.read_csv("out.csv", index_col="term")
    assert table["estimate"]["sitea"] == pytest.approx(-0.607730, abs=1e-5)


@posix
@pytest.mark.parametrize("output", ["old.csv", "./new.csv", "symbolic.csv", "hard.csv"])
def test_an_input_is_never_overwritten(refusal, output):
    content = (DATA / "tiny.csv").read_text()
    for name in ("old.csv", "new.csv"):
        Path(name).write_text(content)
    Path("symbolic.csv").symlink_to("old.csv")
    Path("hard.csv").hardlink_to("old.csv")
    message = refusal("fit", "old.csv", *M[2:], "--predict", "new.csv", "-o", output)
    assert "would overwrite the input" in message
    assert Path(output).read_text() == content


@pytest.mark.parametrize("output", [".", "absent/out.csv"])
def test_an_impossible_destination_is_refused(refusal, output):
    assert "a file in a folder that exists" in refusal(*M, "-o", output)


@pytest.mark.parametrize(
    ("fault", "status", "message"),
    [
        (OSError(errno.ENOSPC, "No space left"), 1, "error: out.csv: No space left."),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_a_write_that_stops_halfway_leaves_the_old_file(run, monkeypatch, fault, status, message):
    def write_half(file, text, encoding):
        file.write_bytes(text[:20].encode(encoding))
        raise fault

    Path("out.csv").write_text("earlier")
    monkeypatch.setattr(Path, "write_text", write_half)
    assert run(*M, "-o", "out.csv") == (status, "", f"sparsesvr: {message}\n")
    assert {file.name: file.read_text() for file in Path().iterdir()} == {"out.csv": "earlier"}


@posix
def test_a_replaced_file_keeps_its_links_and_permissions(run):
    Path("private.csv").touch(mode=0o600)
    Path("link.csv").symlink_to("private.csv")
    run(*M, "-o", "link.csv")
    assert Path("private.csv").read_text().startswith('"term"')
    assert Path("private.csv").stat().st_mode & 0o777 == 0o600


@posix
def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "sparsesvr", *M, "--format", "csv"]
    ended = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_output_is_utf_8_whatever_the_locale():
    table = (DATA / "tiny.csv").read_text().replace("age", "âge").encode()
    command = [sys.executable, "-m", "sparsesvr", "fit", "-", *M[2:], "--format", "csv"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert '"âge"' in subprocess.check_output(command, input=table, env=environment).decode()


def test_json_lists_every_row_that_was_set_aside(run):
    x = np.random.default_rng(0).normal(5, 1, 200)
    data = pd.DataFrame({"y": x + np.sin(np.arange(200)) / 4, "x": x})
    data.loc[:24, "x"] *= 100
    data.to_csv("data.csv", index=False)
    out = run("fit", "data.csv", "y ~ x", "--leverage", "resist", "--format", "json").out
    assert json.loads(out)["set_aside"] == list(range(1, 26))
