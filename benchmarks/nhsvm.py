"""DNPC beside Clarabel and ECOS on the paper's six sets, and the classifiers at large sizes."""

from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import sparsesvr as ss
from benchmarks._data import two_classes
from benchmarks._measure import peak_bytes, print_machine, print_table, timed, verdict
from sparsesvr._solvers.nhsvm import ChanceProblem, ClassPair, Moments, proximity, solve_chance
from sparsesvr.experiments import classification_options, classification_tasks
from sparsesvr.experiments._classification import class_features
from sparsesvr.experiments._interior_point import interior_point

PEERS = {"Clarabel": "CLARABEL", "ECOS": "ECOS"}


def moments(classes):
    return ClassPair(*(Moments.of([(H, np.ones(len(H)))]) for H in classes))


def solve(pair, eta, theta):
    return solve_chance(ChanceProblem(proximity(pair, theta), eta))


def alternate(ours, peer, rounds, peers=PEERS):
    """Our time, each peer's, and the faster peer's over ours.

    Each side's best round counts, since the peers time themselves by the clock.
    """
    times = []
    for _ in range(rounds):
        found = {name: peer(solver) for name, solver in peers.items()}
        times.append([timed(ours, 0.3 / rounds)[0], *(each.seconds for each in found.values())])
    best = np.min(times, axis=0)
    return best * 1000, best[1:].min() / best[0], found["Clarabel"].objective


def compare(name, model, kernel):
    options = classification_options(name, kernel)
    fit, settings = model.fit(**options), (options["eta"], options["theta"])
    features = class_features(fit)
    peer = partial(interior_point, *features, *settings)
    classes = [np.column_stack([np.ones(len(rows)), rows]) for rows in features]
    if kernel == "linear":
        ours, rounds, target, names = lambda: solve(moments(classes), *settings), 5, 10, PEERS
    else:
        ours, rounds, target, names = partial(model.fit, **options), 1, 50, {"Clarabel": "CLARABEL"}
    (own, *peers), ratio, optimum = alternate(ours, peer, rounds, names)
    plain_seconds, plain = timed(partial(model.fit, **options, solver="dnpc-plain"), 0.2)
    row = {
        "Set": name,
        "DNPC, ms": own,
        "Iterations": fit.n_iter,
        **{f"{solver}, ms": time for solver, time in zip(names, peers, strict=True)},
        "Speed-up": ratio,
        "Target": f"{target}: {verdict(ratio >= target)}",
        "Objective error": f"{abs(fit.objective / optimum - 1):.0e}",
    }
    plain_row = {
        "Set": f"{name}, {kernel}",
        "Plain DNPC, ms": plain_seconds * 1000,
        "Iterations": f"{plain.n_iter:,}",
        "Speed-up": min(peers) / (plain_seconds * 1000),
        "Objective error": f"{abs(plain.objective / optimum - 1):.0e}",
    }
    return row, plain_row


def compare_reduced(name, model):
    options = classification_options(name, "linear")
    features, settings = class_features(model.fit(**options)), (options["eta"], options["theta"])
    first, second = (
        Moments.of([(np.column_stack([np.ones(len(rows)), rows]), np.ones(len(rows)))])
        for rows in features
    )
    peer = partial(interior_point, *features, *settings, reduced=True)
    (own, *peers), ratio, _ = alternate(lambda: solve(ClassPair(first, second), *settings), peer, 3)
    times = {f"{solver}, ms": time for solver, time in zip(PEERS, peers, strict=True)}
    return {"Set": name, "DNPC, ms": own, **times, "Speed-up": ratio}


def at_size(model, n_rows, n_columns, **options):
    y, X = two_classes(n_rows, n_columns)
    seconds, fit = timed(lambda: model(y, X).fit(**options), 0.1)
    peak = peak_bytes(lambda: model(y, X).fit(**options))
    return {
        "Model": ", ".join([model.__name__, *(f"{k}={v}" for k, v in options.items())]),
        "Rows x columns": f"{n_rows:,} x {n_columns:,}",
        "Seconds": seconds,
        "Peak MB": peak / 1e6,
        "Peak / X": peak / X.nbytes,
        "Converged": fit.converged,
    }


def main():
    print_machine("numba", "clarabel", "ecos")
    models = {name: ss.ConeNHSVM(*task) for name, task in classification_tasks().items()}
    models["seeds"].fit(solver="dnpc-plain")  # It may have to compile, which is not to be timed.
    linear, plain_linear = zip(*(compare(*item, "linear") for item in models.items()), strict=True)
    print_table(
        "The linear model (8) under the paper's parameters. Every solver starts from the "
        "standardised rows. DNPC's time includes the class moments; the peers are handed the means "
        "and covariance factors, and only their own solve time counts. The speed-up is over the "
        "faster peer, and the error is relative to Clarabel's objective.",
        linear,
    )
    print_table(
        "The same with the rows already reduced to cross-products, for every solver.",
        [compare_reduced(*item) for item in models.items()],
    )
    radial, plain_radial = zip(*(compare(*item, "radial") for item in models.items()), strict=True)
    print_table(
        "The kernel model (14). DNPC's time is that of `fit`, with the scaling and the kernel "
        "matrix; Clarabel's is again the solver's alone. ECOS is slower, and is left out.",
        radial,
    )
    print_table(
        'The paper\'s Algorithm 1, `solver="dnpc-plain"`, against the faster peer.',
        plain_linear + plain_radial,
    )
    print_table(
        "Building the model and fitting it, on two normal classes. The target for the linear cone "
        "model at a million rows is a peak under 4 times X.",
        [
            at_size(ss.ConeNHSVM, 100_000, 30),
            at_size(ss.ConeNHSVM, 1_000_000, 30),
            at_size(ss.ConeNHSVM, 200, 20_000),
            at_size(ss.ConeNHSVM, 3_000, 30, kernel="radial"),
            at_size(ss.ConeNHSVM, 100_000, 30, kernel="radial", landmarks=500),
            at_size(ss.NHSVM, 1_000_000, 30),
            at_size(ss.NHSVM, 2_000, 30, kernel="radial"),
        ],
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
