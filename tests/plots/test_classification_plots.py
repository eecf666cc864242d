import numpy as np
import pytest

import sparsesvr as ss
from sparsesvr import plots

IRIS = ss.datasets.load("iris")
SPECIES, MEASURES = IRIS.iloc[:, -1], IRIS.iloc[:, :-1].to_numpy()


def two_classes(columns, model=ss.ConeNHSVM):
    return model(SPECIES[50:].to_numpy(), MEASURES[50:, columns])


def shaded(ax, points):
    """For each class, which of the points lie in its shaded region."""
    regions = [contours.get_paths()[0] for contours in ax.collections if contours.filled]
    return np.array([region.contains_points(points) for region in regions])


@pytest.mark.parametrize("columns", [[2, 3], [0, 1, 2, 3], [2]])
@pytest.mark.parametrize("kernel", ["linear", "radial"])
@pytest.mark.parametrize("rule", ["sign", "nearest"])
def test_each_row_lies_in_the_region_of_its_predicted_class(columns, kernel, rule):
    fit = two_classes(columns).fit(kernel=kernel, rule=rule)
    ax = plots.planes(fit)
    points = np.vstack([line.get_xydata() for line in ax.lines])
    np.testing.assert_array_equal(shaded(ax, points), [fit.fittedvalues == c for c in fit.classes])


def test_three_classes_get_the_regions_of_the_vote():
    fit = ss.NHSVM(SPECIES, MEASURES[:, 2:]).fit()
    # One flower lies exactly on a boundary, where rounding picks its class.
    clear = np.abs(np.asarray(fit.decision_function(MEASURES[:, 2:]))).min(axis=1) > 1e-9
    regions = shaded(plots.planes(fit), MEASURES[clear, 2:])
    np.testing.assert_array_equal(regions, [fit.fittedvalues[clear] == c for c in fit.classes])


def test_the_dashed_lines_are_the_planes():
    fit = two_classes([2, 3]).fit()
    lines = [contours.get_paths()[0].vertices for contours in plots.planes(fit).collections[-2:]]
    for points, (_, plane) in zip(lines, fit.planes.items(), strict=True):
        np.testing.assert_allclose(plane.iloc[0] + points @ plane.iloc[1:], 0, atol=1e-9)


def test_ellipses_lie_at_the_mahalanobis_distance_that_eta_asks():
    ax = plots.planes(two_classes([2, 3]).fit(eta=(0.2, 0.5)))
    rows = MEASURES[50:100, 2:], MEASURES[100:, 2:]
    for patch, X, square in zip(ax.patches, rows, [0.25, 1.0], strict=True):
        offsets = patch.get_xy() - X.mean(axis=0)
        distances = np.sum(offsets @ np.linalg.inv(np.cov(X.T, bias=True)) * offsets, axis=1)
        np.testing.assert_allclose(distances, square)


@pytest.mark.parametrize(("threshold", "name"), [(0, ""), (3, ", moved by a threshold")])
def test_a_boundary_that_may_cross_an_ellipse_is_named_as_moved(threshold, name):
    legend = plots.planes(two_classes([2, 3]).fit(threshold=threshold)).get_legend()
    assert f"Boundary{name}" in [text.get_text() for text in legend.get_texts()]


def test_projected_ellipses_keep_the_models_margin():
    first, second = (
        p.get_xy() @ [1, -1] for p in plots.planes(two_classes([0, 1, 2]).fit()).patches
    )
    assert min(first.min(), -second.max()) == pytest.approx(1, abs=0.02)


def test_classes_picks_the_pair_to_draw():
    fit = ss.ConeNHSVM(SPECIES, MEASURES).fit()
    ax = plots.planes(fit, classes=["virginica", "setosa"])
    assert ax.get_ylabel() == "Value of the plane of virginica"
    expected = fit.plane_values(MEASURES)[:50, 2:4]
    np.testing.assert_allclose(ax.lines[0].get_xydata(), expected, atol=1e-12)
    with pytest.raises(ValueError, match="classes must be two of"):
        plots.planes(fit, classes="setosa")


def test_convergence_draws_every_pair_down_to_the_tolerance():
    ax = plots.convergence(ss.ConeNHSVM(SPECIES, MEASURES).fit(tol=1e-7))
    gaps = [line.get_ydata() for line in ax.lines if line.get_linestyle() == "-"]
    assert len(gaps) == 3
    assert all(gap[-1] <= 1e-7 < gap[0] for gap in gaps)


def test_convergence_refuses_a_fit_that_dnpc_did_not_make():
    with pytest.raises(ValueError, match="ConeNHSVM's fit"):
        plots.convergence(two_classes([2, 3], ss.NHSVM).fit())


def test_cross_validation_marks_both_rules_and_skips_infeasible_candidates():
    cv = two_classes([0, 1, 2, 3]).cross_validate(eta=[0.1, 0.5, 0.99], theta=[1, 100], folds=3)
    ax = plots.cross_validation(cv)
    marks = {line.get_marker(): line.get_xdata()[0] for line in ax.lines}
    assert (marks["o"], marks["s"]) == (cv.select("min").eta[0], cv.select("1se").eta[0])
    assert list(ax.lines[0].get_xdata()) == [0.1, 0.5]
    assert plots.cross_validation(cv, along="theta").get_xlabel() == "theta"
    with pytest.raises(ValueError, match="along must be one of"):
        plots.cross_validation(cv, along="gamma")


def test_a_one_se_choice_off_the_curve_is_drawn_under_its_own_limit():
    model = ss.NHSVM.from_formula("species ~ .", ss.datasets.load("iris")[50:])
    ax = plots.cross_validation(model.cross_validate(metric="auc"))
    marks = {line.get_marker(): line.get_xydata()[0] for line in ax.lines if len(line.get_xdata())}
    assert marks["_"][0] == marks["s"][0]
    assert marks["_"][1] >= marks["s"][1] * (1 - 1e-9)


@pytest.mark.parametrize(("classes", "moved"), [((0, 1), False), ((1, 2), True), (None, True)])
def test_only_the_thresholds_of_the_pairs_in_view_move_a_boundary(classes, moved):
    fit = ss.NHSVM(np.arange(150) // 50, MEASURES[:, 2:]).fit(threshold=[0, 0, 0.5])
    texts = [text.get_text() for text in plots.planes(fit, classes=classes).get_legend().texts]
    assert ("Boundary, moved by a threshold" in texts) == moved
