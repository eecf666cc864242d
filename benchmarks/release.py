"""Today's code beside the first release, each in a process of its own. Needs the git history."""

import multiprocessing
import os
import subprocess
import sys
import tarfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import sparsesvr as ss
from benchmarks._data import REGRESSIONS, two_classes
from benchmarks._measure import peak_bytes, print_machine, print_table, timed, verdict
from sparsesvr._solvers.svr import NativeSolver, SVRProblem
from sparsesvr.experiments import classification_options, classification_tasks

RELEASE = "16960fe"
ROOT = Path(__file__).parents[1]
N_HARSH = 4_000
# The solver's rule for its units was chosen on other seeds.
CLASS_SEEDS = range(20_000, 23_000)


def regression(name, **options):
    y, X = REGRESSIONS[name]()
    return lambda: ss.SparseSVR(y, X).fit(**options)


def regression_of_table(name):
    y, X = REGRESSIONS[name]()
    table = pd.DataFrame(X).add_prefix("x")
    return lambda: ss.SparseSVR(y, table).fit()


def paper_task(name, kernel, **options):
    model = ss.ConeNHSVM(*classification_tasks()[name])
    return partial(model.fit, **classification_options(name, kernel), **options)


def classifier(model, n_rows, n_columns, **options):
    y, X = two_classes(n_rows, n_columns)
    return lambda: getattr(ss, model)(y, X).fit(**options)


WORK = {
    **{f"AL0, {name}": partial(regression, name) for name in REGRESSIONS},
    "AL0, 100 x 2,500, cost 10": partial(regression, "100 x 2,500", cost=10),
    "AL0, 100 x 2,500, a DataFrame": partial(regression_of_table, "100 x 2,500"),
    **{
        f"Plain SVR, {name}": partial(regression, name, penalty="none")
        for name in ("White wine", "Power plant", "100,000 x 20")
    },
    "Cone, linear, seeds": partial(paper_task, "seeds", "linear"),
    "Cone, linear, musk": partial(paper_task, "musk", "linear"),
    "Cone, radial, wdbc": partial(paper_task, "wdbc", "radial"),
    "Cone, plain DNPC, heart": partial(paper_task, "heart", "linear", solver="dnpc-plain"),
    "Cone, 1,000,000 x 30": partial(classifier, "ConeNHSVM", 1_000_000, 30),
    "Cone, 200 x 20,000": partial(classifier, "ConeNHSVM", 200, 20_000),
    "Cone, radial, 2,000 rows": partial(classifier, "ConeNHSVM", 2_000, 30, kernel="radial"),
    "Cone, 500 landmarks, 20,000 rows": partial(
        classifier, "ConeNHSVM", 20_000, 30, kernel="radial", landmarks=500
    ),
    "Soft margin, 200,000 x 30": partial(classifier, "NHSVM", 200_000, 30),
    "Soft margin, radial, 1,000 rows": partial(classifier, "NHSVM", 1_000, 30, kernel="radial"),
}
TARGETS = {"AL0, 100 x 20": 4, "AL0, 100 x 2,500": 3}


@contextmanager
def released_source():
    with TemporaryDirectory() as folder:
        archive = Path(folder) / "release.tar"
        subprocess.run(
            ["git", "archive", "-o", archive, RELEASE, "sparsesvr"], cwd=ROOT, check=True
        )
        with tarfile.open(archive) as tar:
            tar.extractall(folder, filter="data")
        yield Path(folder)


@contextmanager
def process_using(source):
    """A process that imports sparsesvr from ``source``, through the path that it inherits."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        sys.path.insert(0, str(source))
        imported = process.submit(imported_from).result()
        del sys.path[0]
        assert imported.samefile(source)
        yield lambda function, *arguments: process.submit(function, *arguments).result()


def imported_from():
    warnings.simplefilter("ignore")
    return Path(ss.__file__).parents[1]


@cache
def prepared(name):
    return WORK[name]()


def seconds(name):
    return timed(prepared(name), 0.05)[0]


def memory(name):
    peak = peak_bytes(prepared(name))
    prepared.cache_clear()
    return peak


def compare(name, then, now):
    """Taking turns cancels the machine's drift. The first round loads what each side needs."""
    rounds = [(then(seconds, name), now(seconds, name))]
    while len(rounds) < 6 or (len(rounds) < 32 and np.sum(rounds[1:]) < 10):
        rounds.append((then(seconds, name), now(seconds, name)))
    old, new = np.transpose(rounds[1:])
    ratio, target = np.median(old / new), TARGETS.get(name, 1)
    return {
        "Work": name,
        "Ours, ms": 1e3 * np.median(new),
        "Times faster": ratio,
        "Target": f"{target}: {verdict(ratio >= target)}",
        "Memory, over the release's": now(memory, name) / then(memory, name),
    }


def harsh_problem(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([2, 5, 12, 40, 90, 300]), rng.choice([1, 3, 10, 60, 200])
    X = rng.normal(size=(n, p))
    y = X[:, 0] + rng.standard_t(2, n)
    cost, ridge = np.full(n, 10.0 ** rng.integers(-6, 7)), np.append(0.0, np.ones(p))
    ties, twin_rows, twin_columns, scales, weights, outlier, stiff, free, hinge = (
        rng.random(9) < 0.3
    )
    if ties:
        X, y = X.round(), y.round()
    if twin_rows:
        rows = rng.integers(0, n // 2 + 1, n)
        X, y = X[rows], y[rows]
    if twin_columns:
        X[:, -1] = X[:, 0]
    X *= 10 ** (scales * rng.uniform(-4, 4, p))
    cost *= 10 ** (weights * rng.uniform(-3, 3, n))
    y[0] *= 10 ** (outlier * rng.uniform(2, 10))
    ridge[1:] *= 10 ** (stiff * rng.uniform(-1, 10, p))
    ridge[[1, -1]] *= not free
    X, epsilon = np.column_stack([np.ones(n), X - X.mean(axis=0)]), rng.choice([0, 0.1, 1, 50])
    return SVRProblem(X, y, cost, epsilon, np.maximum(ridge, hinge), bool(hinge))


def solve_harsh():
    """Whether each solve was certified, its objective, and the loss that rounding can cause."""
    found = []
    for problem in map(harsh_problem, range(N_HARSH)):
        rounding = problem.cost.sum() * (1e-11 + 1e-14 * np.abs(problem.y).max())
        cold = NativeSolver().solve(problem)
        moved = replace(problem, ridge=problem.ridge * np.logspace(0, 2, len(problem.ridge)))
        for solution in (cold, NativeSolver().solve(moved, cold)):
            found.append((solution.converged, solution.objective, rounding))
    return np.transpose(found)


def harsh_classifier(seed):
    rng = np.random.default_rng(seed)
    n, p = rng.choice([6, 12, 40, 90, 300]), rng.choice([1, 3, 10, 60, 200])
    y = np.arange(n) < max(2, n * rng.choice([0.05, 0.5]))
    X = rng.standard_t(rng.choice([2, 30]), (n, p))
    X[:, 0] += y * rng.choice([1, 4, 100])
    ties, twin_columns, scales, weights, outlier, unscaled, radial = rng.random(7) < 0.3
    if ties:
        X = X.round()
    if twin_columns:
        X[:, -1] = X[:, 0]
    X *= 10 ** (scales * rng.uniform(-4, 4, p))
    X[-1] *= 10 ** (outlier * rng.uniform(2, 6))
    model = ss.ConeNHSVM(y, X, weights=10 ** (weights * rng.uniform(0, 4, n)), scale=not unscaled)
    eta, theta = rng.choice([0.05, 0.3, 0.6, 0.9, 0.99]), 10.0 ** rng.integers(-6, 7)
    return model.fit(eta=eta, theta=theta, kernel="radial" if radial else "linear")


def classify_harsh():
    """The same for each feasible problem, with the tolerance in place of rounding."""
    found = []
    for seed in CLASS_SEEDS:
        with suppress(ss.InfeasibleError):
            fit = harsh_classifier(seed)
            found.append((fit.converged, fit.objective, 1e-6 * fit.objective))
    return np.transpose(found)


def compare_harsh(name, solve, then, now):
    (was, old, _), (is_now, new, rounding) = then(solve), now(solve)
    failed_then, failed_now = int(np.sum(was == 0)), int(np.sum(is_now == 0))
    return {
        "Model": name,
        "Solves": f"{len(new):,}",
        "Uncertified in the release": failed_then,
        "Uncertified here": failed_now,
        "No more": verdict(failed_now <= failed_then),
        "Certified, but worse": int(np.sum((is_now == 1) & (new > old * (1 + 1e-7) + rounding))),
    }


def command_seconds(source, verb, cache_folder):
    """The CPU time of a whole command on a small file."""
    name, *flags = verb.split()
    file, formula = ("concrete", "strength ~ .") if name == "fit" else ("wdbc", "diagnosis ~ .")
    arguments = [name, ROOT / f"sparsesvr/datasets/data/{file}.csv", formula, *flags]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache_folder, "OPENBLAS_NUM_THREADS": "1"}
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "sparsesvr", *arguments]
    subprocess.run(command, cwd=source, env=environment, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def start_up(verb, release):
    with TemporaryDirectory() as folder:
        first = command_seconds(ROOT, verb, folder)
        runs = [[command_seconds(side, verb, folder) for side in (release, ROOT)] for _ in range(3)]
    then, now = np.median(runs, axis=0)
    return {
        "Command": f"`sparsesvr {verb}`",
        "Compiling, s": first - now,
        "At most 20": verdict(first - now <= 20),
        "Afterwards, s": now,
        "Later than the release, s": now - then,
        "At most 1": verdict(now - then <= 1),
    }


def main():
    print_machine("numba")
    with released_source() as release, process_using(release) as then, process_using(ROOT) as now:
        print_table(
            "Whole calls against the first release. Memory is the peak that the call allocates, "
            "and leaves out the libraries' own.",
            [compare(name, then, now) for name in WORK],
        )
        print_table(
            "Harsh random problems: ties, repeated columns, outliers, and weights, column scales "
            "and parameters that span 4 to 12 orders of magnitude. Each SVR is solved cold and "
            "then warm with another ridge. An uncertified solve makes a fit warn. Worse is a "
            "higher objective than the release's, beyond rounding in the largest y or the cone "
            "model's tolerance.",
            [
                compare_harsh("SVR", solve_harsh, then, now),
                compare_harsh("Cone", classify_harsh, then, now),
            ],
        )
        print_table(
            "The command line in CPU seconds: its first run, which compiles, and later ones. "
            "Without a cost, `fit` runs `select()`, which compiles the sampler too.",
            [start_up(verb, release) for verb in ("fit --cost 1", "fit", "classify")],
        )


if __name__ == "__main__":
    main()
