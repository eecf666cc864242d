"""``average()`` and ``select()`` against LassoCV and abess."""

import io
import subprocess
import warnings
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from abess import LinearRegression as Abess
from scipy.linalg import toeplitz
from scipy.stats import sem
from sklearn.linear_model import LassoCV
from sklearn.model_selection import KFold
from sklearn.preprocessing import scale

import sparsesvr as ss
from benchmarks._data import real, simulated
from benchmarks._measure import print_machine, print_table, timed, verdict
from benchmarks.release import process_using, released_source

# The prior's constants were chosen on other seeds.
SEEDS, MORE_SEEDS = range(2_027_000, 2_027_030), range(2_026_000, 2_026_050)
MANY_SEEDS = range(2_026_000, 2_027_000)
RESEEDED = SEEDS[:2]
# A quarter of the least default, to keep the benchmark short. It can only add to the errors.
N_DRAWS = 250

NOISES = {
    "normal": lambda rng, X: rng.normal(size=len(X)),
    "t2": lambda rng, X: 0.8 * rng.standard_t(2, len(X)),
    "uneven": lambda rng, X: rng.normal(size=len(X)) * np.exp(X[:, 0] / 2 - 0.25),
}


def design(seed, snr, sizes=(1,) * 8, n=150, p=200, rho=0.35, noise="normal"):
    """Effects of random sign in random places; ``snr`` is the signal's variance."""
    rng, S = np.random.default_rng(seed), toeplitz(rho ** np.arange(p))
    X, beta = rng.normal(size=(n, p)) @ np.linalg.cholesky(S).T, np.zeros(p)
    beta[rng.choice(p, len(sizes), replace=False)] = sizes * rng.choice([-1, 1], len(sizes))
    beta *= np.sqrt(snr / (beta @ S @ beta))
    return X, X @ beta + NOISES[noise](rng, X), beta, S


# The prior was tuned on other draws of all but the last two.
REGIMES = {
    "SNR 0.5": partial(design, snr=0.5),
    "SNR 1.2": partial(design, snr=1.2),
    "SNR 4": partial(design, snr=4),
    "30 effects of size 0.8^j, SNR 2": partial(design, snr=2, sizes=0.8 ** np.arange(30)),
    "40 effects, SNR 4": partial(design, snr=4, sizes=np.ones(40)),
    "Correlation 0.9, SNR 2": partial(design, snr=2, rho=0.9),
    "SNR 1.2, t(2) noise": partial(design, snr=1.2, noise="t2"),
    "100 x 50, 5 large and 2 small effects, SNR 10": partial(
        design, snr=10, sizes=[4] * 5 + [1] * 2, n=100, p=50
    ),
    "100 x 20, all 20 matter, SNR 1": partial(design, snr=1, sizes=np.ones(20), n=100, p=20),
    "60 x 12, all 12 matter, of size 0.85^j, SNR 1.5": partial(
        design, snr=1.5, sizes=0.85 ** np.arange(12), n=60, p=12
    ),
    "200 x 40, 20 matter, SNR 1": partial(design, snr=1, sizes=np.ones(20), n=200, p=40),
    "150 x 25, all 25 matter, of size 1/j, SNR 1": partial(
        design, snr=1, sizes=1 / np.arange(1, 26), n=150, p=25
    ),
    "Noise that grows with x1, SNR 2": partial(design, snr=2, noise="uneven"),
    "70 x 15, 4 matter, SNR 1": partial(design, snr=1, sizes=np.ones(4), n=70, p=15),
    "80 x 30, all 30 matter, correlation 0.6, SNR 2": partial(
        design, snr=2, sizes=np.ones(30), n=80, p=30, rho=0.6
    ),
    "50 x 100, 3 matter, SNR 3": partial(design, snr=3, sizes=np.ones(3), n=50, p=100),
    "300 x 100, 20 matter, of size 1/sqrt(j), correlation 0.5, SNR 1": partial(
        design, snr=1, sizes=np.arange(1, 21) ** -0.5, n=300, p=100, rho=0.5
    ),
}
F1_TARGETS = {"SNR 1.2": 0.78, "SNR 1.2, t(2) noise": 0.6}


def f1(chosen, true):
    return 2 * (chosen & true).sum() / (chosen.sum() + true.sum())


def slopes(fit):
    return fit.params.to_numpy()[1:]


def one_draw(regime, seed):
    X, y, beta, S = regime(seed)
    model, true = ss.SparseSVR(y, X), beta != 0
    average = model.average(n_draws=N_DRAWS)
    estimates = {
        "average()": slopes(average),
        "select()": slopes(model.select()),
        "LassoCV": LassoCV(cv=5).fit(X, y).coef_,
        "abess": Abess(cv=5).fit(X, y).coef_,
    }
    found, (lower, upper) = average.discoveries(0.1), average.conf_int().to_numpy()[1:].T
    selected = average.inclusion.to_numpy() > 0.5
    gap = np.nan
    if seed in RESEEDED:
        gap = (model.average(seed=1).inclusion - model.average(seed=2).inclusion).abs().max()
    return (
        {name: (b - beta) @ S @ (b - beta) / (beta @ S @ beta) for name, b in estimates.items()}
        | {f"F1 {name}": f1(b != 0, true) for name, b in estimates.items()}
        | {
            "false": np.sum(average.inclusion.index.isin(found) & ~true) / max(len(found), 1),
            "covered": np.sum(selected & (lower <= beta) & (beta <= upper)),
            "selected": selected.sum(),
            "gap": gap,
        }
    )


def judged(value, met, digits=3):
    return f"{value:.{digits}f}" + ("" if met else f", {verdict(met)}")


def regimes():
    risks, selection = [], []
    for name, regime in REGIMES.items():
        draws = pd.DataFrame([one_draw(regime, seed) for seed in SEEDS])
        mean, cell = draws.mean(), {"Regime": name}
        best = min(mean["LassoCV"], mean["abess"])
        limit = {"SNR 4": best + 0.01, "SNR 1.2, t(2) noise": 0.7 * best}.get(name, 1.05 * best)
        risks.append(
            cell
            | {m: f"{mean[m]:.3f}" for m in ("average()", "select()", "LassoCV", "abess")}
            | {"Target": f"{limit:.3f}: {verdict(mean['average()'] <= limit)}"}
        )
        coverage, gap = mean["covered"] / mean["selected"], draws["gap"].max()
        error = (draws["covered"] - coverage * draws["selected"]).sem() / mean["selected"]
        selection.append(
            cell
            | {"F1": judged(mean["F1 select()"], mean["F1 select()"] >= F1_TARGETS.get(name, 0), 2)}
            | {"F1, abess": f"{mean['F1 abess']:.2f}"}
            | {"False share": judged(mean["false"], mean["false"] <= 0.12)}
            | {"Coverage": judged(coverage, coverage >= 0.92), "Its s.e.": f"{error:.3f}"}
            | {"Seeds differ by": judged(gap, gap <= 0.06)}
        )
    print_table(
        f"Mean relative risk over {len(SEEDS)} draws: the variance of the error in the fitted "
        "signal over that of the signal, so the empty model scores 1. Unless a row says otherwise "
        "there are 150 rows, 200 columns with Toeplitz correlation 0.35, normal noise, and 8 equal "
        "effects of random sign and place. SNR is the signal's variance over the noise's; t(2) "
        "noise is scaled by 0.8. The peers use 5-fold cross-validation. The target for `average()` "
        "is 1.05 times the better peer, but 0.01 more than it at SNR 4 and 0.7 times it under t(2) "
        "noise. The prior was tuned on other draws of all but the last two regimes, of the third "
        "table's designs, and of tables with 10 to 300 rows and 1 to 60 columns. For speed, "
        f"`average()` has `n_draws={N_DRAWS}` here and on the real data.",
        risks,
    )
    print_table(
        "On the same draws: the F1 of `select()` (targets: 0.78 at SNR 1.2, 0.6 under t(2) noise) "
        "and of abess. Then for `average()`: the false share of `discoveries(0.1)` (at most 0.12), "
        "the coverage of selected slopes by 95% intervals (at least 0.92), and the most that a new "
        f"seed moved any inclusion probability at the defaults, in {len(RESEEDED)} draws (at most "
        "0.06).",
        selection,
    )


def heavy_tails():
    rows = []
    for label, (name, n) in {"200 x 500": ("spaced", 200), "100 x 24": ("II", 100)}.items():
        for noise in ("normal", "t2", "contaminated", "cauchy"):
            scores = []
            for seed in MORE_SEEDS:
                draw = ss.datasets.simulate(name, n=n, rho=0.5, noise=noise, seed=seed)
                X, y, beta = draw.X.to_numpy(), draw.y.to_numpy(), draw.params.to_numpy()
                fits = slopes(ss.SparseSVR(y, X).select()), Abess(ic_type="ebic").fit(X, y).coef_
                empty = not ss.SparseSVR(y - X @ beta, X).select().selected
                scores.append([*(f1(b != 0, beta != 0) for b in fits), empty])
            ours, theirs, empty = np.mean(scores, axis=0)
            rows.append(
                {"Design": label, "Noise": noise, "select()": judged(ours, ours >= 0.97)}
                | {"abess": f"{theirs:.3f}", "Empty on pure noise": f"{empty:.0%}"}
            )
    print_table(
        f"Large effects under heavy tails: mean F1 over {len(MORE_SEEDS)} draws (target 0.97), "
        "with Toeplitz correlation 0.5. There are ten slopes of 1 at 200 x 500, and 100 x 24 is "
        "Model II. Contaminated noise has a tenth of its rows scaled by 20. abess uses EBIC. The "
        "last column is how often `select()` picks nothing from the noise alone.",
        rows,
    )


def crowded():
    rows = []
    for n, p, k in [(40, 300, 6), (60, 400, 12), (100, 1000, 18)]:
        scores = []
        for seed in SEEDS:
            X, y, beta, _ = design(seed, snr=50, sizes=np.ones(k), n=n, p=p)
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                ours = f1(slopes(ss.SparseSVR(y, X).select()) != 0, beta != 0)
            warned = any(warning.category is ss.ConvergenceWarning for warning in caught)
            theirs = f1(Abess(cv=5).fit(X, y).coef_ != 0, beta != 0)
            scores.append([ours, theirs, warned, ours < 0.5 and not warned])
        ours, theirs, warned, unwarned = np.mean(scores, axis=0)
        rows.append(
            {"Design": f"{n} x {p:,}, {k} matter", "F1": f"{ours:.2f}"}
            | {"F1, abess": f"{theirs:.2f}", "Chains disagree": f"{warned:.0%}"}
            | {"They agree, but F1 is below 0.5": f"{unwarned:.0%}"}
        )
    print_table(
        f"Many clear effects for the number of rows, at SNR 50: `select()` over {len(SEEDS)} "
        "draws. The true set is then hard to find, and every chain can miss it.",
        rows,
    )


def cancelling():
    rows = []
    for (n, p, noise), t in product([(60, 5, "normal"), (200, 400, "t2")], (0, 4, 8, 16)):
        found = []
        for seed in SEEDS:
            X, y, _, _ = design(seed, snr=1, sizes=np.ones(3), n=n, p=p, noise=noise)
            year = np.random.default_rng([seed, 1]).integers(1980, 2025, n)
            raw, centred = (np.column_stack([x**2, x, X]) for x in (year, year - year.mean()))
            y = y + t / np.sqrt(n) * scale(centred[:, 0])
            ours, easy = (slopes(ss.SparseSVR(y, table).select()) for table in (raw, centred))
            found.append([ours[:2].all(), easy[0] != 0, Abess(cv=5).fit(raw, y).coef_[:2].all()])
        shares = [f"{share:.0%}" for share in np.mean(found, axis=0)]
        rows.append(
            {"Design": f"{n} x {p + 2}, {noise}", "t": t}
            | dict(zip(["select()", "select(), centred", "abess"], shares, strict=True))
        )
    print_table(
        "A curve in a year and its square, beside three ordinary effects: how often in "
        f"{len(SEEDS)} draws it is chosen, with the year as it is or centred. Its standard "
        "deviation is t over the root of n, so t is about its t statistic under normal noise.",
        rows,
    )


def under_cauchy_noise():
    scores = []
    for seed in MANY_SEEDS:
        draw = ss.datasets.simulate("II", rho=0.5, noise="cauchy", seed=seed)
        scores.append(f1(slopes(ss.SparseSVR(draw.y, draw.X).select()) != 0, draw.params != 0))
    return np.array(scores)


def hardest_cell():
    with released_source() as release, process_using(release) as then:
        old, new = then(under_cauchy_noise), under_cauchy_noise()
    columns = {"select()": new, "The released select()": old, "Difference": new - old}
    print_table(
        "The last of those rows again, beside the first release: the mean F1 and its standard "
        "error, on the same draws and on many more that include them.",
        [
            {"Draws": f"{n:,}"}
            | {name: f"{f[:n].mean():.4f} ({sem(f[:n]):.4f})" for name, f in columns.items()}
            for n in (len(MORE_SEEDS), len(MANY_SEEDS))
        ],
    )


def from_r(table, formula):
    """The response and R's model matrix."""
    code = (
        f"frame <- model.frame({formula}, droplevels(as.data.frame({table})));"
        "write.csv(cbind(frame[[1]], model.matrix(terms(frame), frame)[, -1]), row.names = FALSE)"
    )
    data = pd.read_csv(io.BytesIO(subprocess.check_output(["Rscript", "-e", code]))).to_numpy(float)
    return data[:, 0], data[:, 1:]


REAL = {
    **{name: partial(real, name) for name in ("concrete", "wine_red", "wine_white", "power_plant")},
    "MASS::Boston": partial(from_r, "MASS::Boston", "medv ~ ."),
    "MASS::UScrime": partial(from_r, "MASS::UScrime", "y ~ ."),
    "modeldata::meats": partial(from_r, "modeldata::meats", "fat ~ . - water - protein"),
    "modeldata::permeability_qsar": partial(
        from_r, "modeldata::permeability_qsar", "permeability ~ ."
    ),
}


def held_out(name):
    y, X = REAL[name]()
    X, folds = scale(X), []
    for train, test in KFold(5, shuffle=True, random_state=1).split(X):
        model = ss.SparseSVR(y[train], X[train])
        average, lasso = model.average(n_draws=N_DRAWS), LassoCV(cv=5).fit(X[train], y[train])
        fold = average.predict_interval(X[test], level=0.9).assign(y=y[test])
        folds.append(fold.assign(one=model.select().predict(X[test]), lasso=lasso.predict(X[test])))
    rows = pd.concat(folds)
    errors = rows[["fit", "one", "lasso"]].sub(rows["y"], axis="index").abs().mean()
    inside = rows["y"].between(rows["lower"], rows["upper"]).to_numpy()
    coverage, thirds = inside.mean(), np.array_split(inside[rows["fit"].to_numpy().argsort()], 3)
    return {
        "Data": f"{name}, {X.shape[0]:,} x {X.shape[1]:,}",
        "average()": errors["fit"] / errors["lasso"],
        "select()": errors["one"] / errors["lasso"],
        "Coverage": judged(coverage, 0.86 <= coverage <= 0.94),
        "At low, middle and high fits": ", ".join(f"{third.mean():.2f}" for third in thirds),
    }


def real_data():
    rows = [held_out(name) for name in REAL]
    means = pd.DataFrame(rows)[["average()", "select()"]].mean()
    print_table(
        "Real data, over 5 folds: held-out mean absolute error over LassoCV's (target: at most 1 "
        "for `average()` in the mean), and the coverage of 90% prediction intervals (0.86 to "
        "0.94), in all rows and in each third. One threshold of the test for cancelling slopes was "
        "set after seeing UScrime. Intervals were made to follow a varying spread after seeing "
        "permeability_qsar, and one constant of that rule was raised after seeing wine_red.",
        [*rows, dict.fromkeys(rows[0], "") | {"Data": "Mean", **means}],
    )


def against_the_lasso(label, tables, limits):
    seconds = dict.fromkeys(["lasso", *limits], 0.0)
    for y, X in tables:
        seconds["lasso"] += timed(partial(LassoCV(cv=5).fit, X, y), 0)[0]
        for verb in limits:
            seconds[verb] += whole_call(verb, y, X)
    return timings(label, "LassoCV", {v: seconds[v] / seconds["lasso"] for v in limits}, limits)


def whole_call(verb, y, X):
    return timed(lambda: getattr(ss.SparseSVR(y, X), verb)(), 0)[0]


def on_a_million_rows(verb):
    return whole_call(verb, *simulated(1_000_000, 20))


def timings(label, peer, ratios, limits):
    cells = {
        f"{v}()": f"{r:.2g} (at most {limits[v]}: {verdict(r <= limits[v])})"
        for v, r in ratios.items()
    }
    return {"Data": label, "Over": peer, "select()": "", "average()": ""} | cells


def speed():
    whole_call("select", *simulated(100, 20))
    limits, wide = {"select": 1.5, "average": 6}, partial(design, n=200, p=500)
    rows = [
        against_the_lasso(f"200 x 500, SNR {snr}", [wide(s, snr)[1::-1] for s in SEEDS[:4]], limits)
        for snr in (1.2, 10)
    ]
    y, X = from_r("modeldata::ames", "log(Sale_Price) ~ .")
    rows.append(against_the_lasso("modeldata::ames, 2,930 x 274", [(y, scale(X))], {"select": 5}))
    with released_source() as release, process_using(release) as then:
        released = then(on_a_million_rows, "select")
    ratios = {verb: on_a_million_rows(verb) / released for verb in limits}
    rows.append(
        timings("1,000,000 x 20", "The released select()", ratios, dict.fromkeys(limits, 2))
    )
    print_table(
        "CPU time, once compiled, as a ratio. LassoCV has 5 folds, its default grid and "
        "standardised columns.",
        rows,
    )


def main():
    warnings.simplefilter("ignore")
    print_machine("numba", "abess", "scikit-learn")
    for part in (regimes, heavy_tails, hardest_cell, crowded, cancelling, real_data, speed):
        part()


if __name__ == "__main__":
    main()
