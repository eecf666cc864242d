"""Under ``group_factors`` a term is one choice, however many columns it has."""

import numpy as np
import pandas as pd
import pytest

import sparsesvr as ss
from sparsesvr import plots


@pytest.fixture(scope="module")
def table():
    """Forty sites and ``a`` matter, and four columns do not."""
    rng = np.random.default_rng(0)
    sites = rng.integers(40, size=500)
    table = pd.DataFrame(rng.normal(size=(500, 5)), columns=list("abcde"))
    y = rng.normal(size=40)[sites] + table["a"] + rng.normal(size=500)
    return table.assign(site=[f"s{site}" for site in sites], y=y)


@pytest.fixture(scope="module")
def average(table):
    return ss.SparseOLS.from_formula("y ~ .", table).average(group_factors=True)


def test_the_extended_bic_charges_for_a_search_among_terms(table):
    path = ss.SparseOLS.from_formula("y ~ .", table).fit_path(group_factors=True)
    kept = path.params.iloc[:, 1:].ne(0)
    n_terms = kept[list("abcde")].sum(axis=1) + kept.filter(like="site").any(axis=1)
    np.testing.assert_allclose(path.table["ebic"] - path.table["bic"], 2 * n_terms * np.log(6))
    assert path.select("ebic").selected == ["a", *kept.filter(like="site")]


@pytest.mark.parametrize("fdr", [0.05, 0.1, 0.3])
def test_a_factors_levels_leave_no_room_for_false_discoveries(average, fdr, tmp_path):
    ranked = average.inclusion[["sites0", *"abcde"]].sort_values(ascending=False, kind="stable")
    found = ranked.index.intersection(average.discoveries(fdr))
    assert 1 - ranked[found].mean() <= fdr < 1 - ranked.head(len(found) + 1).mean()
    assert len(average.discoveries(fdr)) == len(found) + 39
    average.save(tmp_path / "average.json")
    assert ss.load(tmp_path / "average.json").discoveries(fdr) == average.discoveries(fdr)


def test_a_factor_has_one_bar(average, table):
    ax = plots.inclusion(average)
    bars = {
        t.get_text(): b.get_width() for t, b in zip(ax.get_yticklabels(), ax.patches, strict=True)
    }
    assert bars == average.inclusion[[*"abcde", "sites0"]].rename({"sites0": "site"}).to_dict()
    by_level = ss.SparseOLS.from_formula("y ~ a + site", table).average()
    assert len(plots.inclusion(by_level, top=50).patches) == 41


@pytest.mark.parametrize("options", [{}, {"lam": 0.2}])
def test_a_level_that_a_subset_lacks_shares_its_factors_frequency(table, options):
    rare = table.assign(site=table["site"].mask(table.index < 2, "rare"))
    shares = ss.SparseOLS.from_formula("y ~ .", rare).stability(8, group_factors=True, **options)
    assert shares.filter(like="site").unique().tolist() == [1]


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_a_terms_other_columns_can_go_while_an_unpenalised_one_stays(family):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(200, 2)), columns=["x", "z"])
    data["y"] = data["x"] + data["z"] + 0.5 * rng.normal(size=200)
    model = family.from_formula("y ~ x + poly(z, 3)", data, unpenalized="poly(z, 3)1")
    for tuned in model.fit_path(group_factors=True), model.cross_validate(5, group_factors=True):
        assert tuned.table["n_selected"].iloc[[0, -1]].tolist() == [1, 4]
        assert tuned.select().selected == ["x", "poly(z, 3)1"]


def test_a_kept_level_that_happens_to_be_zero_is_still_charged_for():
    n_zeros = 0
    for rng in map(np.random.default_rng, range(6)):
        data = pd.DataFrame({"x": rng.normal(size=60), "f": np.resize(list("abcde"), 60)})
        data["y"] = 2 * data["x"] + 3 * (data["f"] == "b") + 0.5 * rng.normal(size=60)
        model = ss.SparseSVR.from_formula("y ~ x + f", data, contrasts="treatment")
        path = model.fit_path(n_grid=12, group_factors=True)
        levels = path.params.filter(like="f").ne(0).sum(axis=1)
        n_slopes = path.params["x"].ne(0) + 4 * (levels > 0)
        np.testing.assert_allclose(
            path.table["bic"] - path.table["deviance"], n_slopes * np.log(60)
        )
        n_zeros += levels.between(1, 3).sum()
    assert n_zeros > 0
