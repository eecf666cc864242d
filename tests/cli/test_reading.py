"""Files as people save them give the clean file's table, or a message with the remedy."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frozen import DATA
from hypothesis import given
from hypothesis import strategies as st

from sparsesvr._cli.reading import Expected, Reader

CLEAN = (DATA / "tiny.csv").read_text()
HEADER, *ROWS = CLEAN.splitlines()
CSV2 = (DATA / "tiny_csv2.csv").read_text()
NAMED_ROWS = "\n".join([HEADER, *(f'"r{i}",{row}' for i, row in enumerate(ROWS))])
E1071 = [6.370518, 0.331804, 1.173541, -0.607730, 0.607730, 0]


@pytest.fixture
def read(tmp_path):
    def table(content, like=None, **flags):
        file = tmp_path / "file.txt"
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return Reader(**flags).read(str(file), like)

    return table


@pytest.mark.parametrize("name", ["tiny.csv", "tiny_rownames.csv", "tiny_csv2.csv"])
def test_files_that_r_writes_give_e1071s_coefficients(run, name):
    out = run("fit", DATA / name, "y ~ .", "--penalty", "none", "--format", "json").out
    params = json.loads(out)["params"]
    assert list(params) == ["(Intercept)", "dose.mg", "age", "sitea", "siteb", "sitec"]
    assert list(params.values()) == pytest.approx(E1071, abs=1e-5)


SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CSV2.replace(";", "\t"),
    "uneven tabs": CLEAN.replace(",", "\t").replace("\t3\t", "\t\t3\t"),
    "semicolons and points": CLEAN.replace(",", ";"),
    "bars": CLEAN.replace(",", "|"),
    "write.table": NAMED_ROWS.replace(",", " "),
    "write.table with commas": NAMED_ROWS,
    "write.table with tabs": NAMED_ROWS.replace(",", "\t"),
    "write.table with decimal commas": NAMED_ROWS.replace(",", " ")
    .replace(".", ",")
    .replace("e,m", "e.m"),
    "lined up": "  " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
    "pandas' index": "\n".join([f",{HEADER}", *(f"{i},{row}" for i, row in enumerate(ROWS))]),
    "quoted decimal commas": re.sub(r"(\d+)\.(\d)", r'"\1,\2"', CLEAN),
    "all quoted": re.sub(r"(\d[\d.]*)", r'"\1"', CLEAN),
    "byte-order mark and CRLF": "\ufeff" + CSV2.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "blank lines": "\n \n" + CLEAN.replace("\n", "\n\n  \n"),
    "rows of separators": ";;;\n" + CSV2.replace("\n", '\n;;"";\n'),
    "spaces around fields": CLEAN.replace('"', "").replace(",", " , ").replace("\n", " \n"),
    "empty columns around": "\n".join(f",{line},," for line in CLEAN.splitlines()),
    "separator after each row": "\n".join([HEADER, *(f"{row}," for row in ROWS)]),
    "separator after the header": "\n".join([f"{HEADER},", *ROWS]),
    "Excel's sep line": f"sep=;\n{CSV2}",
}


@pytest.mark.parametrize("form", SAME)
def test_an_ordinary_form_needs_no_flag(read, tiny, form):
    pd.testing.assert_frame_equal(read(SAME[form]).data.reset_index(drop=True), tiny)


@pytest.mark.parametrize(
    ("content", "message", "expected"),
    [
        ("x,y\n1,5,\n2,7,\n", "'1' is taken for 'x'", [1, 2]),
        ('"x","y"\n"1",5,\n"2",7,\n', "'1' is taken for 'x'", [1, 2]),
        ("x\n1,5\n2,7\n", "1,5 is taken for two fields", [5, 7]),
    ],
)
def test_a_field_that_may_name_its_row_is_pointed_out(read, content, message, expected):
    with pytest.warns(UserWarning, match=message):
        assert read(content).data["x"].tolist() == expected


@pytest.mark.parametrize(
    ("name", "levels"),
    [
        ("city", ["New York", "New York"]),
        ("city", ["New York", "Boston"]),
        ("city", ["Salt Lake City", "Ho Chi Minh", "Washington, DC"]),
        ("home city", ["New York", "San Jose"]),
    ],
)
def test_one_column_of_levels_is_not_split_at_its_spaces(read, name, levels):
    saved = pd.DataFrame({name: levels}).to_csv(index=False)
    assert read(saved, Expected(text=[name])).data[name].tolist() == levels


def test_a_word_that_may_name_its_row_is_pointed_out(read):
    like = Expected(text=["city"])
    assert read("city\n1 York\n2 Jose\n", like).data["city"].tolist() == ["York", "Jose"]
    with pytest.warns(UserWarning, match="'New York' is taken for a row's name and its value"):
        read("city\nNew York\nSan Jose\n", like)


@pytest.mark.parametrize(
    ("content", "remedy"),
    [
        (f"Trial 4\n\n{CLEAN}", "--skip 2"),
        (f"Trial 4,,,\n,,,\n{CLEAN}", "--skip 2"),
        (f"Trial four, by site\nExported: today\n{CSV2}", "--skip 2"),
        (f"Outcome,Predictors,,\n{CLEAN}", "--skip 1"),
        (CLEAN.replace('"c"', '"é"').encode("cp1252"), "--encoding"),
        (CLEAN.encode("utf-16"), "--encoding"),
        (CLEAN.encode("utf-16-le"), "--encoding"),
        (CLEAN.replace(",", ":"), "--sep"),
        (CLEAN.replace("21.7", "?"), "'?'. If the file was misread, --na"),
        ("y,a,b\n1,0.5,1\n2,1.5,3\n3,?,\n4,2.5,2\n", "One word, even in an incomplete row"),
        ("\n".join(ROWS), "--no-header"),
        ('y,x\n1,"1,234"\n2,"5,678"\n', "line 2, the mark in 1,234"),
        ("y;x\n1;1.234\n2;5.678\n", "--decimal"),
        (CSV2.replace(";40;", ";40.5;"), "'dose.mg' looks numeric but holds text"),
        (CLEAN.replace("21.7", "21,7"), "Line 4 has 5 comma-separated fields, but most have 4"),
        (CLEAN.replace("12.5", "12,5"), "Line 2 has 5"),
        (CLEAN.replace(",30,", ","), "Line 4 has 3"),
        (CSV2.replace(";", ","), "has 4 comma-separated fields, but most rows have 5"),
        (CLEAN.replace('4,"c"', '4,"c'), "Line 4 has a quotation mark"),
        ("\n".join([HEADER, "kg,mg,years,", *ROWS]), "first row has text such as 'kg'"),
        (f"{CLEAN}205.7,360,31,Total", "last row holds the sums"),
        (CLEAN.replace('"age"', '"dose.mg"'), "duplicate columns named 'dose.mg'"),
        (CLEAN.upper(), "Did you mean 'Y'? The file's columns are 'Y', 'DOSE.MG'"),
        (HEADER, "no rows"),
        ("", "no rows"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_doubtful_file_is_refused_with_the_cause(refusal, content, remedy):
    Path("file.txt").write_bytes(content.encode() if isinstance(content, str) else content)
    assert remedy in refusal("fit", "file.txt", "y ~ .", "--cost", 1)


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        (f'A "title\n\n{CLEAN}'.encode(), ["--skip", 2]),
        (CLEAN.encode("utf-16"), ["--encoding", "utf-16"]),
        (CLEAN.encode("utf-8-sig"), ["--encoding", "utf-8"]),
        (CLEAN.replace(",", ":").encode(), ["--sep", ":"]),
        (CSV2.replace(";", "\t").encode(), ["--sep", r"\t", "--decimal", ","]),
        (f'{CLEAN}?,1,1,"a"\n'.encode(), ["--na", "?"]),
    ],
    ids=["skip", "utf-16", "utf-8", "sep", "decimal", "na"],
)
def test_a_flag_settles_it(run, content, flags):
    Path("file.txt").write_bytes(content)
    rest = "y ~ .", "--cost", 1, "--format", "csv"
    assert run("fit", "file.txt", *rest, *flags) == run("fit", DATA / "tiny.csv", *rest)


@pytest.mark.parametrize(
    ("content", "flags", "expected"),
    [
        ('y,x\n1,"1,234"\n2,567\n', {"decimal": "."}, [1234, 567]),
        ('y,x\n1,"1,234"\n2,567\n', {"decimal": ","}, [1.234, 567]),
        ('y,x\n1.5,"1,234"\n2,567\n', {}, [1234, 567]),
        ("y;x\n1,5;1.234\n2;5.678,5\n", {}, [1234, 5678.5]),
        ("y;x\n1,5;1\xa0234\n2;\u22125,5\n", {}, [1234, -5.5]),
        ("y;x\n1;0,125\n2;1,5e-03\n", {}, [0.125, 0.0015]),
        ('y,x,rooms\n1,1.234,"1,2"\n2,5.678,hall\n', {}, [1.234, 5.678]),
        ('y,x\n1.5,"12,5"\n2.5,3\n', {}, ["12,5", "3"]),
        ("x\n1,5\n2,5\n", {"sep": ";"}, [1.5, 2.5]),
        ('"x"\n1,5\n2,5\n', {}, [1.5, 2.5]),
        ("x\n0,5\n-2,25\n3\n", {}, [0.5, -2.25, 3]),
        ("x\n1.5\n2.5\n", {}, [1.5, 2.5]),
    ],
)
def test_marks_in_numbers_are_read_only_where_they_belong(read, content, flags, expected):
    assert read(content, **flags).data["x"].tolist() == expected


def test_only_missing_values_are_missing(read):
    data = read('x,level\n1,"None"\nNA,null\n,N/A\nNaN,NA\n5,""\n').data
    assert data["x"].isna().tolist() == [False, True, True, True, False]
    assert data["level"].fillna("missing").tolist() == ["None", "null", "N/A", *["missing"] * 2]


def test_levels_that_look_alike_are_one_level(read):
    levels = read("x,a b\n1,São Paulo\n2,Sa\u0303o Paulo\n3,São\xa0Paulo \n").data["a b"]
    assert set(levels) == {"São Paulo"}


@pytest.mark.parametrize("slip", ["A", "a.", "\uff41"])
def test_levels_that_may_be_slips_get_a_warning_if_they_are_used(run, slip):
    Path("file.txt").write_bytes(CLEAN.replace('2,"a"', f"2,{slip}").encode())
    assert f"'site' has both 'a' and {slip!r}" in run("fit", "file.txt", "y ~ .", "--cost", 1).err
    assert run("fit", "file.txt", "y ~ age", "--cost", 1).err == ""


def test_a_name_with_an_escape_is_known_in_the_formula(run):
    text = CLEAN.replace('2,"a"', "2,A").replace("site", "in\\out")
    Path("file.txt").write_bytes(text.encode())
    assert "has both 'a' and 'A'" in run("fit", "file.txt", r"y ~ `in\\out`", "--cost", 9).err


def test_a_headerless_file_has_rs_names(read):
    data = read("15.26\t14.84\t1\n14.88\t\t14.57\t2\n14.29\t14.09\t1\n", header=False).data
    assert data.to_dict("list") == {
        "V1": [15.26, 14.88, 14.29],
        "V2": [14.84, 14.57, 14.09],
        "V3": [1, 2, 1],
    }


def test_new_rows_are_read_as_the_fitted_ones_were(read):
    fitted = read("x;code\n1,5;01\n2,5;A\n")
    new = read("x;code\n1,234;01\n;\n\n2;01\n;\n", like=Expected.like(fitted, "x ~ .")).data
    np.testing.assert_array_equal(new["x"], [1.234, np.nan, 2])
    assert new["code"].dropna().tolist() == ["01", "01"]


def test_thousands_that_only_the_fitted_file_decides_are_pointed_out(read):
    like = Expected.like(read("y,x\n1.5,2.5\n2,3\n"), "y ~ x")
    with pytest.warns(UserWarning, match="the mark in 1,125 .* it is 1125"):
        assert read("x;z\n1,125;1\n", like=like).data["x"].tolist() == [1125]


@given(
    numbers=st.lists(st.floats(-1e20, 1e20), min_size=2, max_size=5),
    level=st.text('ab ,;|\t"\n', max_size=5).map("a{}b".format),
    marks=st.sampled_from([",.", ";,", ";.", "\t.", "\t,", " .", "|."]),
    index=st.booleans(),
    quoting=st.sampled_from([1, 2]),
)
def test_what_pandas_writes_comes_back_exactly(
    tmp_path_factory, numbers, level, marks, index, quoting
):
    data = pd.DataFrame({"y": 0.5, "a b": numbers, "level": re.sub(r"\n[^ab]*\n", "\n", level)})
    written = data.assign(**{n: data[n].map(repr).str.replace(".", marks[1]) for n in ["y", "a b"]})
    file = tmp_path_factory.getbasetemp() / "round-trip.txt"
    written.to_csv(file, sep=marks[0], index=index, quoting=quoting)
    assert Reader().read(str(file)).data.to_dict("list") == data.to_dict("list")


@pytest.mark.parametrize("sep", ["\t", ","])
def test_points_that_may_set_apart_thousands_warn_and_the_flag_settles_it(run, sep):
    rents = np.arange(601, 1500, 43)
    rows = [f"{rent:,}".replace(",", ".") + f"{sep}{2 * rent}" for rent in rents]
    Path("rents.txt").write_text("\n".join([f"rent{sep}y", *rows]))
    fit = ("fit", "rents.txt", "y ~ rent", "--format", "json")
    assert "such as 601 beside ones such as 1.031" in run(*fit).err
    assert json.loads(run(*fit, "--decimal", ",").out)["params"]["rent"] == pytest.approx(2, 0.01)


def test_a_dilution_series_is_not_taken_for_thousands(run):
    doses = np.tile(500 / 2.0 ** np.arange(9), 3).round(3)
    pd.DataFrame({"dose": doses, "y": 2 * doses}).to_csv("doses.csv", index=False)
    assert run("fit", "doses.csv", "y ~ dose", "--cost", 1).err == ""


def test_a_row_of_rounded_totals_warns(run):
    Path("totals.csv").write_text(f"{CLEAN}205.6,360,31,Total")
    assert "close to the sums" in run("fit", "totals.csv", "y ~ age", "--penalty", "none").err


def test_a_gap_does_not_run_long_codes_together(read):
    codes = read(f"g,y\n{10**17},1\n{10**17 + 1},2\n,3\n").data["g"]
    assert codes.dropna().tolist() == [10**17, 10**17 + 1]


@pytest.mark.parametrize("large", [10**17, 10**19, 3e19, "Inf"])
@pytest.mark.parametrize("gap", [0, 1, 5])
def test_a_gap_among_large_numbers_in_an_unused_column_is_harmless(run, tmp_path, large, gap):
    rows = (f"{2 * i + 1},{i},{'' if i == gap else large}\n" for i in range(6))
    (file := tmp_path / "a.csv").write_text("y,x,id\n" + "".join(rows))
    out = run("fit", file, "y ~ x", "--penalty", "none", "--epsilon", "0", "--format", "json").out
    assert list(json.loads(out)["params"].values()) == pytest.approx([1, 2], abs=1e-5)


def test_a_decimal_comma_that_is_declared_does_not_split_off_row_names(read):
    assert read("dose\n1,5\n2,5\n", decimal=",").data["dose"].tolist() == [1.5, 2.5]
