"""New rows as people have them, and what every model's results share."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal

import sparsesvr as ss

IRIS = ss.datasets.load("iris")
LEAST_SQUARES = {"penalty": "none", "lam": 1e-12}
every_model = pytest.mark.parametrize(
    "family", [ss.SparseSVR, ss.SparseOLS, ss.ConeNHSVM, ss.NHSVM]
)


def of_iris(family, data=IRIS, **options):
    response = "species" if hasattr(family, "classes") else IRIS.columns[0]
    return family.from_formula(f"{response} ~ .", data, **options)


@pytest.mark.parametrize("table", [pl.DataFrame, pa.table, pd.DataFrame, dict])
def test_columns_are_matched_by_name_in_any_table(table, tiny):
    fit = ss.SparseSVR(tiny["y"].to_numpy(), tiny[["dose.mg", "age"]]).fit(penalty="none")
    assert_allclose(fit.predict(table({"age": [2], "dose.mg": [25]})), [16.936168], atol=2e-6)


def test_one_row_is_matched_by_its_labels(tiny):
    fit = ss.SparseSVR(tiny["y"], tiny[["dose.mg", "age"]]).fit(penalty="none")
    assert_allclose(fit.predict(pd.Series({"age": 2, "dose.mg": 25})), [16.936168], atol=2e-6)


@pytest.mark.parametrize(
    "form",
    [
        lambda new: pa.record_batch(new.to_dict("list")),
        lambda new: [new.iloc[0]],
        lambda new: list(new.itertuples(index=False)),
        lambda new: new.to_dict("records"),
    ],
    ids=["batch", "Series", "named tuples", "dicts"],
)
def test_a_batch_or_a_list_of_rows_is_matched_by_its_labels(form, tiny):
    X = tiny[["dose.mg", "age"]].rename(columns={"dose.mg": "dose"})
    fit = ss.SparseSVR(tiny["y"], X).fit(penalty="none")
    assert_allclose(fit.predict(form(pd.DataFrame({"age": [2], "dose": [25]}))), [16.936168], 1e-6)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_rows_that_differ_in_their_labels_go_by_position_with_a_warning(form, tiny):
    fit = ss.SparseSVR(tiny["y"], form(tiny[["dose.mg", "age"]])).fit(penalty="none")
    series = pd.Series([25.0, 2, 65, 4])
    with pytest.warns(UserWarning, match="labels differ or repeat"):
        predicted = fit.predict([series.iloc[:2], series.iloc[2:]])
    assert_allclose(predicted, [16.936168, 32.536167], atol=2e-6)


def test_one_row_is_matched_by_labels_that_are_numbers(tiny):
    X = pd.DataFrame(tiny[["dose.mg", "age"]].to_numpy())
    fit = ss.SparseSVR(tiny["y"], X).fit(penalty="none")
    assert_allclose(fit.predict(X.iloc[0]), [13.536168], atol=2e-6)
    for of_one in (ss.SparseSVR(tiny["y"], X[[0]]).fit(), fit.model.fit(variables=["0"])):
        assert_allclose(of_one.predict(X[0]), of_one.fittedvalues)


def test_a_default_index_beside_shuffled_rows_is_matched_by_label_with_a_warning(tiny):
    for step in (1, -1):
        with pytest.warns(UserWarning, match=r"only the default index.*y\.to_numpy"):
            model = ss.SparseSVR(tiny["y"][::-step], tiny[["dose.mg", "age"]][::step])
        assert_allclose(model.fit(penalty="none").params, [6.136168, 0.32, 1.4], atol=2e-6)
    with pytest.warns(UserWarning, match="folds is matched to the rows by label"):
        cv = model.cross_validate(pd.DataFrame({"fold": np.arange(8) // 4}), cost=1)
    assert cv.folds.tolist() == [1, 1, 1, 1, 0, 0, 0, 0]


def test_a_polars_tables_columns_still_answer_to_their_numbers(tiny):
    X = pl.DataFrame(tiny[["dose.mg", "age"]].to_dict("list"))
    with pytest.warns(UserWarning, match="'x2', which is taken by position as 'age'"):
        assert ss.SparseSVR(tiny["y"], X, unpenalized="x2").fit(1e-4).selected == ["age"]


def test_a_polars_table_with_a_column_renamed_goes_by_position_unless_another_has_moved(tiny):
    X = pl.DataFrame(tiny[["dose.mg", "age"]].to_dict("list"))
    fit = ss.SparseSVR(tiny["y"], X).fit(penalty="none")
    with pytest.warns(UserWarning, match="'years'.*'age'.*by position"):
        predicted = fit.predict(pl.DataFrame({"dose.mg": [25], "years": [2]}))
    assert_allclose(predicted, [16.936168], atol=2e-6)
    with pytest.raises(ValueError, match="no column 'age'"):
        fit.predict(pl.DataFrame({"years": [2], "dose.mg": [25]}))


def test_unrelated_names_go_by_position_with_a_warning(tiny):
    fit = ss.SparseSVR(tiny["y"], tiny[["dose.mg", "age"]].to_numpy()).fit(penalty="none")
    with pytest.warns(UserWarning, match="position"):
        assert_allclose(fit.predict(pd.DataFrame({"a": [25], "b": [2]})), [16.936168], atol=2e-6)


@every_model
@pytest.mark.parametrize("table", [pl.DataFrame, pa.table])
def test_polars_and_arrow_tables_give_the_fit_of_pandas(family, table):
    other = table(IRIS.to_dict("list"))
    expected = of_iris(family).fit().predict(IRIS)
    assert list(of_iris(family, other).fit().predict(other)) == list(expected)


def test_only_the_kept_variables_are_needed(tiny):
    fit = ss.SparseSVR.from_formula("y ~ .", tiny).fit(variables=["dose.mg"])
    expected = fit.params["(Intercept)"] + fit.params["dose.mg"] * tiny["dose.mg"]
    for new in [tiny[["dose.mg"]], tiny.assign(age=np.nan, site="never seen")]:
        assert_allclose(fit.predict(new), expected)


def test_an_unseen_level_is_missing_or_the_average_of_the_seen_ones(tiny):
    fit = ss.SparseSVR.from_formula("y ~ .", tiny).fit(penalty="none")
    new, shares = tiny[:2].assign(site=["z", "a"]), tiny["site"].value_counts(normalize=True)
    average = sum(share * fit.predict(new.assign(site=level))[0] for level, share in shares.items())
    seen = fit.predict(new[1:])[1]
    assert_allclose(fit.predict(new, unseen="missing"), [np.nan, seen])
    assert_allclose(fit.predict(new, unseen="average"), [average, seen])


@pytest.mark.parametrize("contrasts", ["e1071", "treatment", "sum"])
@pytest.mark.parametrize("formula", ["y ~ a * b * c", "y ~ x:c:a:b"])
def test_an_interaction_knows_its_empty_cells_even_when_loaded(formula, contrasts, tmp_path):
    rng = np.random.default_rng(0)
    cells = pd.MultiIndex.from_product([[*"pqr"], [*"stuv"], [False, True]], names=[*"abc"])
    new = cells.to_frame(index=False).assign(x=1.0)
    absent, weightless = new.index.isin([0, 13]), new.index == 22
    data = pd.concat([new.assign(w=1.0 - weightless)[~absent]] * 4, ignore_index=True)
    data = data.assign(x=rng.normal(size=len(data)), y=rng.normal(size=len(data)))
    model = ss.SparseOLS.from_formula(formula, data, weights="w", contrasts=contrasts)
    (fit := model.fit(penalty="none")).save(tmp_path / "fit.json")
    for each in [fit, ss.load(tmp_path / "fit.json")]:
        assert each.predict(new, unseen="missing").isna().tolist() == list(absent | weightless)
        with pytest.warns(UserWarning, match="a = 'q' with b = 'u'"):
            warned = each.predict(new[1:20])
        assert_allclose(each.predict(new, unseen="average")[1:20], warned)
        assert each.predict(new[1:13]).notna().all()


def test_an_empty_cell_is_harmless_if_its_interaction_was_dropped():
    data = pd.DataFrame({"a": [*"ppq"] * 4, "b": [*"sts"] * 4, "y": [1.0, 2.0, 4.0] * 4})
    model = ss.SparseOLS.from_formula("y ~ a * b", data)
    fit = model.fit(penalty="none", lam=1e-9, variables=["a", "b"])
    assert_allclose(fit.predict({"a": ["q"], "b": ["t"]}, unseen="missing"), [5.0])


def test_a_classifier_takes_unseen_levels_too():
    data = IRIS.assign(plot=list("ab") * 75)
    fit, new = of_iris(ss.ConeNHSVM, data).fit(), data[:2].assign(plot=["z", "a"])
    assert fit.predict(new, unseen="missing").isna().tolist() == [True, False]
    assert fit.predict(new, unseen="average").tolist() == [IRIS["species"][0]] * 2


@every_model
def test_every_fit_counts_its_rows_predicts_them_and_can_be_made_again(family):
    fit = of_iris(family, weights=np.arange(150) % 15 > 0).fit()
    assert fit.nobs == 140
    assert_series_equal(fit.predict(), fit.predict(IRIS), check_names=False)
    assert fit.fittedvalues.name == ("species" if hasattr(fit, "classes") else "fitted")
    assert_series_equal(fit.model.fit(**fit.options).predict(), fit.predict())


@every_model
def test_weights_and_folds_are_matched_by_their_labels(family):
    weights, folds = pd.Series(1 + np.arange(150) // 60), pd.Series(np.arange(150) // 7 % 2)
    grid = {
        ss.SparseSVR: {"cost": 1},
        ss.SparseOLS: {"lam": 1},
        ss.ConeNHSVM: {"eta": 0.3, "theta": 1},
        ss.NHSVM: {"c1": 1, "c2": 1},
    }[family]
    cv = of_iris(family, weights=weights[::-1]).cross_validate(folds[::-1], **grid)
    expected = of_iris(family, weights=weights.to_numpy()).cross_validate(list(folds), **grid)
    assert_frame_equal(cv.table, expected.table)
    assert (cv.folds.tolist(), cv.position()) == (folds.tolist(), 0)
    with pytest.warns(UserWarning, match="by position"):
        cv.model.cross_validate(folds.set_axis(range(1000, 1150)), **grid)


@every_model
def test_relative_weights_count_as_kishs_effective_rows_whatever_their_sum(family):
    weights = np.random.default_rng(0).lognormal(size=150)
    counts = weights * weights.sum() / (weights**2).sum()
    expected = of_iris(family, weights=counts).fit().objective
    for factor in [1e-9, 1e9]:
        fit = of_iris(family, weights=factor * weights, weight_type="relative").fit()
        assert fit.objective == pytest.approx(expected, rel=1e-5)


def test_a_dict_of_series_is_matched_by_its_labels(tiny):
    tiny = tiny.set_axis(list("abcdefgh")).assign(count=np.arange(1, 9))
    X, y, weights = tiny[["dose.mg", "age"]], tiny["y"], tiny["count"]
    expected = ss.SparseOLS(y, X, weights=weights).fit(penalty="none").params
    for given in (y[::-1], y.to_numpy()):
        fit = ss.SparseOLS(given, dict(X), weights=weights.iloc[[3, 1, 0, 2, 7, 6, 5, 4]])
        assert_allclose(fit.fit(penalty="none").params, expected)
    with pytest.warns(
        UserWarning, match="index of y is not the data's, so it is taken by position"
    ):
        fit = ss.SparseOLS(y.reset_index(drop=True), dict(X), weights=weights.to_numpy())
    assert_allclose(fit.fit(penalty="none").params, expected)


@pytest.fixture
def shuffled():
    rng = np.random.default_rng(0)
    x, z, w = rng.normal(size=60), rng.normal(size=60), rng.choice([1.0, 20.0], 60)
    y = np.where(w > 1, 3, -3) * x + z + rng.normal(size=60)
    return pd.DataFrame({"y": y, "x": x, "z": z, "w": w}, rng.permutation(60))


@pytest.mark.parametrize(
    "make",
    [
        lambda d: ss.SparseOLS.from_formula("y ~ x", d.to_dict("list"), weights=d["w"]),
        lambda d: ss.SparseOLS(d[["y"]], d[["x"]].to_numpy(), weights=d["w"].sort_values()),
        lambda d: ss.SparseOLS(
            pd.DataFrame(d[["y"]].to_numpy()), d["x"].to_numpy(), weights=d["w"]
        ),
    ],
    ids=[
        "a dict of lists has no labels",
        "a response in a frame has",
        "unless they are the default",
    ],
)
def test_weights_are_matched_only_to_labels_that_the_user_gave(make, shuffled):
    expected = np.polyfit(shuffled["x"], shuffled["y"], 1, w=np.sqrt(shuffled["w"]))[::-1]
    assert_allclose(make(shuffled).fit(**LEAST_SQUARES).params, expected)


def test_a_series_that_lacks_a_row_does_not_reorder_a_dict(shuffled):
    y, x, z = (shuffled[name] for name in "yxz")
    expected = np.linalg.lstsq(np.column_stack([np.ones(60), x, z])[1:], y.iloc[1:], rcond=None)[0]
    for model in [
        ss.SparseOLS.from_formula("y ~ .", {"y": y, "x": x.iloc[1:], "z": z.to_numpy()}),
        ss.SparseOLS(y.to_numpy(), {"x": x.iloc[1:], "z": z}),
    ]:
        assert_allclose(model.fit(**LEAST_SQUARES).params, expected)
    with pytest.warns(UserWarning, match="'z' has no labels"):
        ss.SparseOLS.from_formula("y ~ .", {"y": y, "x": x.iloc[::-1], "z": z.to_numpy()})


def test_an_arrow_factor_may_have_intervals_a_null_or_no_rows(shuffled):
    words = np.where(shuffled["z"] > 1, None, np.where(shuffled["z"] > 0, "b", "a"))
    data = shuffled[["y"]].assign(band=pd.cut(shuffled["x"], 3)).reset_index(drop=True)
    column = pa.array(words).dictionary_encode(null_encoding="encode")
    table = pa.Table.from_pandas(data).append_column("word", column)
    fits = [
        ss.SparseOLS.from_formula("y ~ .", each, contrasts="treatment").fit(**LEAST_SQUARES)
        for each in (table, data.assign(word=words))
    ]
    assert_allclose(fits[0].predict(table), fits[1].predict(data.assign(word=words)))
    assert len(fits[0].predict(table.filter(pa.array([False] * 60)))) == 0


@pytest.mark.parametrize("null", [[], [None]])
def test_the_chunks_of_an_arrow_factor_may_each_have_levels_of_their_own(null):
    parts = [[f"{letter}{i}" for i in range(100)] + null for letter in "ba"]
    chunks = [pa.DictionaryArray.from_arrays(np.arange(len(p), dtype="int8"), p) for p in parts]
    table = pa.table({"g": pa.chunked_array(chunks * 2), "y": np.arange(4.0 * len(parts[0]))})
    X = ss.SparseOLS.from_formula("y ~ g", table).X
    assert list(X) == [f"g{level}" for part in parts for level in part if level]
    assert_allclose(X, np.tile(np.eye(200), (2, 1)))


def test_polars_widest_integers_are_numbers():
    table = pl.DataFrame({"y": [1.0, 3, 5, 7], "x": pl.Series([0, 1, 2, 3], dtype=pl.Int128)})
    assert_allclose(ss.SparseOLS.from_formula("y ~ x", table).fit(**LEAST_SQUARES).params, [1, 2])


def test_weights_that_count_for_far_fewer_than_the_rows_are_pointed_out(shuffled):
    with pytest.warns(UserWarning, match="these 60 count as only 6,"):
        ss.SparseOLS.from_formula("y ~ z", shuffled, weights=np.full(60, 0.1)).average()
