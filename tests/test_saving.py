"""A saved model predicts as the fit did, and a file that is not as it was saved is refused."""

import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from frozen import DATA
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal
from two_classes import blobs

import sparsesvr as ss

IRIS, TINY = ss.datasets.load("iris"), pd.read_csv(DATA / "tiny.csv")
FROZEN = Path(__file__).parent / "saved"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def saved(path):
    ss.SparseSVR.from_formula("y ~ log(dose.mg) + site", TINY).fit(penalty="none").save(path)
    return path


def reloaded(fit, path):
    fit.save(path)
    return ss.load(path)


def sign_again(path, text):
    """Write the text with the checksum that the book describes."""
    content = json.loads(text)
    del content["checksum"]
    floats = json.loads(json.dumps(content), parse_int=float)
    digest = hashlib.sha256(json.dumps(floats, sort_keys=True, separators=(",", ":")).encode())
    path.write_text(json.dumps(content | {"checksum": digest.hexdigest()}))


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("terms", [".", "poly(age, 2) + scale(dose.mg):site + I(age > 3)"])
def test_a_loaded_regression_predicts_the_same_numbers(family, terms, path):
    fit = family.from_formula(f"y ~ {terms}", TINY).fit(penalty="none")
    loaded, new = reloaded(fit, path), TINY.assign(age=[np.nan, *range(7)], site=list("abczcbaa"))
    assert_series_equal(loaded.params, fit.params, check_exact=True)
    assert loaded.selected == fit.selected
    for unseen in ["missing", "average"]:
        expected = fit.predict(new, unseen=unseen)
        assert_series_equal(loaded.predict(new, unseen=unseen), expected, check_exact=True)


@pytest.mark.parametrize("family", [ss.ConeNHSVM, ss.NHSVM])
@pytest.mark.parametrize(
    "options",
    [{}, {"kernel": "radial", "landmarks": 9, "rule": "nearest"}, {"kernel": "polynomial"}],
)
def test_a_loaded_classifier_predicts_the_same_numbers(family, options, path):
    data = IRIS[::3].rename(index="row {}".format)
    fit = family.from_formula("species ~ .", data, weights=np.arange(50) % 4).fit(**options)
    loaded = reloaded(fit, path)
    assert_frame_equal(loaded.planes, fit.planes, check_exact=True)
    assert_frame_equal(
        loaded.decision_function(IRIS), fit.decision_function(IRIS), check_exact=True
    )
    assert_series_equal(loaded.predict(IRIS), fit.predict(IRIS))


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series([False, True]),
        pd.Series([3, 2**60 + 1]),
        pd.Series([1.0, 2.5]),
        pd.Series([0, 1], dtype="Int8"),
        pd.Series(["1", "\N{GREEK SMALL LETTER ALPHA}\n"]),
        pd.Series(pd.Categorical(["low", "high"], ["low", "mid", "high"], ordered=True)),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_classes_keep_their_type(labels, path):
    y, X = blobs(shift=4.0)
    fit = ss.ConeNHSVM(labels[y].reset_index(drop=True), X := pd.DataFrame(X)).fit()
    assert_series_equal(reloaded(fit, path).predict(X), fit.predict(X))


def test_classes_that_json_has_no_type_for_become_text_with_a_warning(path):
    y, X = blobs(shift=4.0)
    with pytest.warns(UserWarning, match="saved as text"):
        loaded = reloaded(ss.ConeNHSVM(pd.cut(y, [-1, 0, 1]), X).fit(), path)
    assert loaded.classes == ["(-1, 0]", "(0, 1]"]


def test_a_model_of_arrays_is_small_and_holds_no_rows(path):
    X = np.random.default_rng(0).normal(size=(2_000, 50))
    fit = ss.SparseSVR(X[:, 3] - X[:, 7], X).fit(0.1)
    loaded = reloaded(fit, path)
    assert max(path.stat().st_size, len(pickle.dumps(loaded))) < 2_000
    assert_array_equal(loaded.predict(X), fit.predict(X))
    with pytest.raises(ValueError, match="holds no training rows"):
        loaded.predict()


def test_a_loaded_model_saves_the_same_file(saved, tmp_path):
    ss.load(saved).save(tmp_path / "again.json")
    assert (tmp_path / "again.json").read_text() == saved.read_text()


def test_a_callable_kernel_is_refused_and_the_old_file_kept(saved):
    before = saved.read_bytes()
    with pytest.raises(ValueError, match="kernel is a Python function"):
        ss.ConeNHSVM(*blobs(shift=4.0)).fit(kernel=lambda X, Z: X @ Z.T).save(saved)
    assert saved.read_bytes() == before


def test_a_write_protected_file_is_kept(saved):
    before = saved.read_bytes()
    saved.chmod(0o444)
    with pytest.raises(PermissionError, match="write-protected"):
        ss.SparseOLS.from_formula("y ~ dose.mg", TINY).fit(0.1).save(saved)
    assert saved.read_bytes() == before


def test_loading_a_fit_that_had_not_converged_says_so(path):
    with pytest.warns(ss.ConvergenceWarning):
        ss.SparseSVR.from_formula("y ~ .", TINY).fit(max_iter=1).save(path)
    with pytest.warns(ss.ConvergenceWarning, match="had not converged"):
        assert not ss.load(path).converged


def test_a_file_cut_anywhere_is_refused(saved):
    text = saved.read_text().rstrip()
    for length in range(0, len(text), 37):
        saved.write_text(text[:length])
        with pytest.raises(ValueError, match="cut short"):
            ss.load(saved)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"intercept": ', '"intercept": -', "edited or damaged"),
        ("log(dose.mg)", "exp(dose.mg)", "edited or damaged"),
        ('"version": 2', '"version": 3', "format version 3, which is newer"),
        ('"sparsesvr model"', '"other"', "no model that save"),
    ],
)
def test_an_edited_or_newer_file_is_refused(old, new, message, saved):
    saved.write_text(saved.read_text().replace(old, new).replace("--", ""))
    with pytest.raises(ValueError, match=message):
        ss.load(saved)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("log(dose.mg)", "__import__('os').mkdir('ran')", "not a valid model"),
        ("log(dose.mg)", "dose.mg.__class__()", "not a valid model"),
        ('"intercept"', '"constant"', "has no 'intercept'"),
        ('"sitea"', '"sitez"', "not a valid model"),
        ('"kind": "linear"', '"kind": "forest"', "newer kind of model"),
    ],
)
def test_a_right_checksum_excuses_no_nonsense(old, new, message, saved, monkeypatch):
    monkeypatch.chdir(saved.parent)
    sign_again(saved, saved.read_text().replace(old, new))
    with pytest.raises(ValueError, match=message):
        ss.load(saved)
    assert not Path("ran").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_editors_layout_and_encoding_do_not_matter(encoding, saved):
    expected, content = ss.load(saved).params, json.loads(saved.read_text())
    saved.write_text(json.dumps(content, indent=8, sort_keys=True), encoding, newline="\r\n")
    assert_series_equal(ss.load(saved).params, expected)


def test_the_frozen_linear_model_gives_e1071s_predictions():
    new = {"dose.mg": [25, None, 65], "age": [2, 3, 4]}
    predicted = ss.load(FROZEN / "linear-1.json").predict(new)
    assert_allclose(predicted, [16.936168, np.nan, 32.536167], atol=2e-6)


def test_the_frozen_interaction_gives_the_cell_means_and_knows_the_empty_cell():
    new = {"a": [*"pqpq"], "b": [*"sstt"]}
    predicted = ss.load(FROZEN / "linear-cells-2.json").predict(new, unseen="missing")
    assert_allclose(predicted, [1, 4, 2, np.nan])


def test_the_frozen_formula_gives_lms_predictions():
    new = {"age": [3, 56, 200], "water": [150, 180, 210], "cement": [200, 300, 450]}
    new |= {"slag": [0, 50, 150], "ash": [0, 90, 130], "superplasticizer": [0, 5, 10]}
    predicted = ss.load(FROZEN / "linear-formula-1.json").predict(
        new | {"stage": ["early", "late", "late"]}
    )
    assert_allclose(predicted, [2.405938293, 3.893779295, 4.598060218])
