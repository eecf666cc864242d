"""The native SVR solver against LinearSVR, ReHLine and the same loop over e1071. Needs R."""

import math
import time
import warnings
from functools import partial

import numpy as np
from rehline import plq_Ridge_Regressor
from sklearn.svm import LinearSVR

import sparsesvr as ss
from benchmarks._data import REGRESSIONS
from benchmarks._measure import peak_bytes, print_machine, print_table, timed, verdict
from sparsesvr._backends.solvers import RSolver
from sparsesvr._design import Design
from sparsesvr._fitting.regression.losses import EpsilonInsensitive
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import numeric_sample
from sparsesvr._solvers.svr import SVRProblem

EPSILON = 0.1
# At its default tolerance, and with every answer taken.
E1071 = RSolver("e1071", tolerance=1e-3, max_gap=math.inf)


LARGE = ["White wine", "Power plant", "100,000 x 20"]


def fit(y, X, **options):
    """Everything that a user waits for: checks, scaling and the fit."""
    return ss.SparseSVR(y, X).fit(**options)


def race(ours, theirs, budget=2):
    """Our seconds, theirs over ours, and their result. Taking turns cancels the machine's drift."""
    rounds, end = [], time.process_time() + budget
    while time.process_time() < end:
        own, (other, result) = timed(ours, 0.15)[0], timed(theirs, 0.15)
        rounds.append((own, other))
    own, other = np.transpose(rounds)
    return np.median(own), np.median(other / own), result


def plain_solve(name):
    y, X = REGRESSIONS[name]()
    plain = partial(fit, y, X, penalty="none")
    seconds, ours = timed(plain)
    y, X = ((part - part.mean(axis=0)) / part.std(axis=0, ddof=1) for part in (y, X))

    def excess(peer):
        loss = np.maximum(np.abs(y - peer.predict(X)) - EPSILON, 0).sum()
        return f"{(peer.coef_ @ peer.coef_ / 2 + loss) / ours.objective - 1:.0e}"

    row = {"Data": name, "Ours (ms)": 1e3 * seconds, "Gap": f"{ours.history.duality_gap[1]:.0e}"}
    peers = {
        "LinearSVR": LinearSVR(epsilon=EPSILON, random_state=0),
        "ReHLine": plq_Ridge_Regressor(loss={"name": "svr", "epsilon": EPSILON}),
    }
    for label, peer in peers.items():
        row[label] = race(plain, partial(peer.fit, X, y))[1]
        row[f"{label} gap"] = excess(peer)
    return row | {"5 times": verdict(min(row[label] for label in peers) >= 5)}


class OverE1071(EpsilonInsensitive):
    def solver(self, data, native):
        return E1071


def standardised(y, X):
    design, every = Design.from_arrays(y, X), np.ones(X.shape[1], dtype=bool)
    return Standardised.of(numeric_sample(design, design.weights, every, every), None)


def our_loop_over_e1071(y, X, cost, n_steps):
    """As ``backend="e1071"``; the steps are capped because its noise can keep the loop going."""
    data = standardised(y, X)
    return RegressionSpec.of(OverE1071, cost=cost, max_iter=n_steps).fit_to(data, None).loop.gaps


def papers_loop_over_e1071(y, X, cost, n_steps):
    """The paper's procedure, which passes every column to R at every step."""
    data = standardised(y, X)
    ridge, costs, gaps = data.penalised * 1.0, cost * data.weights, []
    for _ in range(n_steps):
        solution = E1071.solve(SVRProblem(data.X, data.y, costs, EPSILON, ridge))
        ridge = data.penalised / (solution.coef**2 + 1e-10)
        gaps.append(solution.gap)
    return gaps


def whole_fit(name, target, loop=our_loop_over_e1071, cost=1):
    y, X = REGRESSIONS[name]()
    ours = fit(y, X, cost=cost)
    seconds, ratio, gaps = race(
        partial(fit, y, X, cost=cost), partial(loop, y, X, cost, ours.n_iter)
    )
    return {
        "Data": name if cost == 1 else f"{name}, cost {cost}",
        "Selected": len(ours.selected),
        "Ours (ms)": 1e3 * seconds,
        "Steps": ours.n_iter,
        "Gap": f"{ours.history.duality_gap.max():.0e}",
        "e1071 steps": len(gaps),
        "e1071 gap": f"{max(gaps):.0e}",
        "Times faster": ratio,
        "Target": f"{target}: {verdict(ratio >= target)}" if target else "none",
    }


def warm_start(name):
    y, X = REGRESSIONS[name]()
    _, ratio, whole = race(partial(fit, y, X, penalty="none"), partial(fit, y, X))
    return {
        "Data": name,
        "Steps": whole.n_iter,
        "Plain solves": ratio,
        "At most 3": verdict(ratio <= 3),
    }


def growth(label, work):
    small, large = REGRESSIONS["100,000 x 20"](), REGRESSIONS["1,000,000 x 20"]()
    seconds = timed(partial(work, *large), budget=2)[0]
    ratio = seconds / timed(partial(work, *small), budget=1)[0]
    memory = peak_bytes(partial(work, *large)) / large[1].nbytes
    return {
        "Fit": label,
        "Seconds": seconds,
        "Time ratio": ratio,
        "At most 14": verdict(ratio <= 14),
        "Peak memory / X": memory,
        "Under 6": verdict(memory < 6),
    }


def main():
    warnings.simplefilter("ignore")
    print_machine("numba", "scikit-learn", "rehline", "rpy2")
    print_table(
        "One plain solve (cost 1, epsilon 0.1): how many times as long each peer takes at its "
        "defaults, on data standardised for it. Our gap is the certified relative duality gap; a "
        "peer's is its objective's relative excess over ours.",
        [plain_solve(name) for name in LARGE],
    )
    targets = {
        "Concrete": 30,
        "White wine": 200,
        "Power plant": 200,
        "100 x 20": 3,
        "100 x 2,500": 20,
    }
    print_table(
        "A whole AL0 fit at cost 1 against the same loop over e1071 at its default tolerance, for "
        "at most as many steps. Gaps are the largest relative duality gap of an inner fit.",
        [whole_fit(name, target) for name, target in targets.items()]
        + [whole_fit("100 x 2,500", None, cost=10)],
    )
    print_table(
        "That loop spares e1071 the columns that have collapsed, which is most of the work when "
        "p > n. Against the loop as the paper gives it, with every column at every step:",
        [whole_fit("100 x 2,500", 20, papers_loop_over_e1071)],
    )
    print_table(
        "A whole AL0 fit, in units of one plain solve.", [warm_start(name) for name in LARGE]
    )
    fits = {"Plain": partial(fit, penalty="none"), "AL0": fit}
    print_table(
        "1,000,000 x 20 against 100,000 x 20. Memory is what the fit allocates, beyond X.",
        [growth(label, work) for label, work in fits.items()],
    )


if __name__ == "__main__":
    main()
