import subprocess
import sys
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from two_classes import blobs

import sparsesvr as ss

# Half a gigabyte more than the process already maps; the kernel matrix alone would take 80.
UNDER_A_CAP = """
import resource, numpy as np, sparsesvr as ss
X = np.random.default_rng(0).normal(size=(100_000, 2))
y = np.hypot(*X.T) > 1.2
ss.ConeNHSVM(y[:500], X[:500]).fit(kernel="radial")
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 2**29
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for call in ss.ConeNHSVM(y, X).fit, ss.ConeNHSVM(y, X).select, ss.NHSVM(y, X).fit:
    try:
        call(kernel="radial")
    except ValueError as error:
        print("limit is 10,000" in str(error) and "landmarks=" in str(error))
fit = ss.ConeNHSVM(y, X).fit(kernel="radial", landmarks=50, eta=0.6)
print(np.mean(fit.predict(X) == y) > 0.95)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_huge_kernel_is_refused_before_allocating_and_fits_with_landmarks():
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP], capture_output=True, text=True)
    assert run.stdout.split() == ["True"] * 4, run.stderr


@pytest.mark.parametrize("verb", ["fit", "select"])
def test_a_costly_kernel_warns_before_the_work_starts(verb):
    model = ss.NHSVM(*blobs(sizes=(5000, 5000)))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(UserWarning, match=r"10,000 rows takes about \d\.\d GB.*landmarks="):
            getattr(model, verb)(kernel=lambda X, Z: pytest.fail("work began"))


def test_kernel_prediction_never_holds_the_whole_kernel():
    fit = ss.ConeNHSVM(*blobs(sizes=(250, 250))).fit(kernel="radial")
    new = blobs(sizes=(10_000, 10_000))[1]
    tracemalloc.start()
    values, peak = fit.decision_function(new), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 500 * 8 / 5
    assert_allclose(values[::997], fit.decision_function(new[::997]))


@pytest.mark.parametrize("model", [ss.ConeNHSVM, ss.NHSVM])
def test_a_table_read_in_many_blocks_gets_the_planes_of_its_distinct_rows_counted(model):
    rng = np.random.default_rng(0)
    y, counts = np.arange(150) % 3, rng.integers(100, 300, 150)
    X = rng.normal(size=(150, 30)) + y[:, None] / 2
    rows = rng.permutation(np.repeat(np.arange(150), counts))
    long, counted = model(y[rows], X[rows]).fit(), model(y, X, weights=counts).fit()
    assert long.objective == pytest.approx(counted.objective, rel=1e-6)
    assert_allclose(long.planes, counted.planes, atol=1e-6)


def test_landmarks_are_repeatable_and_exact_when_they_are_all_the_rows():
    model = ss.ConeNHSVM(*blobs())
    first, again, other = (model.fit(kernel="radial", landmarks=9, seed=s) for s in (1, 1, 2))
    assert len(first.planes) == 1 + 9
    assert first.objective == again.objective != other.objective
    assert model.fit(kernel="radial", landmarks=70).planes.equals(model.fit(kernel="radial").planes)


@pytest.mark.parametrize("rare_first", [True, False])
@pytest.mark.parametrize(("n_rare", "expected"), [(20, 5), (3, 3)])
def test_a_rare_class_gets_a_twentieth_of_the_landmarks(n_rare, expected, rare_first):
    rare = np.arange(2000) < n_rare
    X = np.random.default_rng(0).normal(size=(2000, 2)) + 5 * rare[:, None]
    fit = ss.ConeNHSVM(rare ^ rare_first, X).fit(kernel="radial", landmarks=100)
    centres = fit.planes.index[1:].astype(int)
    assert (len(centres), rare[centres].sum()) == (100, expected)


def test_landmarks_keep_the_meaning_of_theta():
    model, options = ss.ConeNHSVM(*blobs(sizes=(300, 300))), {"kernel": "radial", "theta": 1e3}
    reduced = model.fit(landmarks=100, **options)
    assert reduced.objective == pytest.approx(model.fit(**options).objective, rel=0.2)


def test_the_plain_solver_refuses_a_system_too_large_for_it():
    with pytest.raises(ValueError, match="at most 2,000"):
        ss.ConeNHSVM(*blobs(sizes=(1500, 1500))).fit(kernel="radial", solver="dnpc-plain")


def test_too_many_classes_are_refused():
    with pytest.raises(ValueError, match="101 classes; the limit is 100"):
        ss.NHSVM(pd.Categorical(np.arange(505) % 101), np.arange(505.0))
