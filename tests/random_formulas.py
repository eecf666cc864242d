"""Random formulas, and the data that they are written for."""

import random

import numpy as np
import pandas as pd

NUMBERS, FACTORS = ["a", "b", "k", "m", "x.1"], ["g", "h", "f", "o", "l", "q"]


def table(n=40):
    """Numbers with ties and gaps, text, logicals, and factors with an unused level."""
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "a": rng.normal(size=n).round(3),
            "g": rng.choice(["u", "v", "W"], n),
            "y": rng.uniform(1, 9, n).round(2),
            "b": rng.uniform(0.5, 20, n).round(1),
            "k": rng.choice([10, 20, 30, 40], n),
            "m": rng.integers(1, 9, n).astype(float),
            "x.1": rng.exponential(size=n).round(4),
            "h": rng.choice(["p", "q"], n).astype(object),
            "f": pd.Categorical(rng.choice(["z", "c", "e"], n), ["z", "none", "c", "e"]),
            "o": pd.Categorical(rng.choice(["lo", "mid", "hi"], n), ["lo", "mid", "hi"], True),
            "l": rng.random(n) < 0.5,
            "q": pd.array(rng.random(n) < 0.5),
        }
    )
    for name, rows in {"m": [2, 11, 30], "h": [5, 11], "q": [7, 20]}.items():
        data.loc[rows, name] = None
    return data


class Writer:
    """Operators are joined without brackets, so that their precedence is on trial."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, depth, *templates):
        """One of the templates, with each <kind> written out."""
        first, *pieces = self.random.choice(templates).split("<<")
        for piece in pieces:
            kind, rest = piece.split(">>", 1)
            first += getattr(self, kind)(depth - 1) + rest
        return first

    def column(self, _):
        return self.random.choice(NUMBERS)

    def constant(self, _):
        return self.random.choice(["2", "3", "0.5", "1.5", "4L", "10", "pi"])

    def number(self, depth):
        if depth <= 0 or self.random.random() < 0.25:
            return self.column(depth)
        return self.fill(
            depth,
            *(f"<<number>> {op} <<number>>" for op in "+-*/"),
            *(f"<<number>> {op} <<constant>>" for op in ["+", "-", "*", "/", "^", "%%", "%/%"]),
            *(f"{f}(<<number>>)" for f in ["abs", "floor", "ceiling", "round", "sign", "tanh", ""]),
            *("-<<number>>", "<<column>>^-2", "2^<<column>>^0.5", "sin(<<column>>)"),
            *("log(b)", "log(k, 10)", "log(base = 2, <<number>>)", "sqrt(<<number>>)"),
            *("pmax(<<number>>, <<number>>, <<constant>>)", "pmin(m, <<number>>, na.rm = TRUE)"),
            *("ifelse(<<logic>>, <<number>>, <<number>>)", "ifelse(<<logic>>, no = 0, <<number>>)"),
            *("ifelse(<<logic>>, <<column>>, NA)", "(<<logic>>) * <<number>>"),
            *("as.numeric(<<logic>>)", "(b - mean(b)) / sd(b)", "m - median(m, na.rm = TRUE)"),
        )

    def logic(self, depth):
        simple = ["l", "q", "g == 'u'", 'h != "p"', "f == 'c'", "k == 20", "m > 4", "is.na(m)"]
        simple += ["g %in% c('u', 'W')", "m %in% 2:5", "log(m - 3) > 0", "k == '30'", "q == l"]
        nested = [f"<<number>> {op} <<constant>>" for op in ["<", "<=", ">", ">="]]
        nested += ["<<logic>> & <<logic>>", "<<logic>> | <<logic>>", "!<<logic>>", "(<<logic>>)"]
        return self.fill(depth, *simple, *(nested * 3 if depth > 0 else []))

    def count(self, _):
        return self.random.choice("2345")

    def variable(self, _):
        if self.random.random() < 0.55:
            return self.random.choice(NUMBERS + FACTORS)
        return self.fill(
            3,
            *["I(<<number>>)", "I(<<logic>>)"] * 5,
            *("(<<column>> > 2)", "log(b)", "scale(<<number>>)", "scale(b, FALSE)"),
            *("scale(m, scale = FALSE)", "scale(poly(a, 2, raw = TRUE))", "scale(a, 1, 2)"),
            *("poly(<<column>>, 2)", "poly(b, degree = <<count>>)", "poly(m, 3, raw = TRUE)"),
            *("I(poly(a, 2) * b)", "poly(a, 1)", "ns(b)", "ns(pmax(a, -0.3), 5)"),
            *("ns(<<column>>, <<count>>)", "ns(b, knots = c(9, 4), intercept = TRUE)"),
            *("ns(b, df = 3, Boundary.knots = c(3, 15))", "ns(a, knots = quantile(a, 1:2/3))"),
            *("bs(<<column>>, <<count>>)", "bs(<<column>>, degree = 1, df = <<count>>)"),
            *(
                "bs(b, knots = 8, degree = 2, Boundary.knots = c(3, 15))",
                "bs(a, 6, intercept = TRUE)",
            ),
            *("cut(<<column>>, <<count>>)", "cut(m, c(1, 3, 8))", "cut(a, c(-Inf, 0, Inf))"),
            *("cut(m, c(8, 1, 3), right = FALSE, include.lowest = TRUE)", "cut(k * 100, 2)"),
            *("cut(b, quantile(b), include.lowest = TRUE, ordered_result = TRUE)",),
            *("cut(b, c(0, 5, Inf), c('few', 'many'))", "cut(x.1, 3, dig.lab = 1)"),
            *(
                "factor(k)",
                "factor(m)",
                "factor(f)",
                "as.factor(f)",
                "factor(o)",
                "factor(g, labels = 'L')",
                "ordered(k)",
            ),
            *("factor(o, ordered = FALSE)", "factor(<<logic>>)", "factor(round(a/3))"),
            *("factor(k, c(40, 30, 20, 10))", "factor(k, labels = c('s', 't', 's', 'r'))"),
            *("relevel(factor(k), ref = 2)", "relevel(f, 'e')", "ifelse(<<logic>>, g, 'no')"),
        )

    def terms(self, depth):
        if depth <= 0 or self.random.random() < 0.15:
            return self.variable(depth)
        return self.fill(
            depth,
            *(f"<<terms>> {op} <<terms>>" for op in ["+", "+", "+", "-", "*", ":", "/", "%in%"]),
            *(f"(<<terms>>) {op} <<variable>>" for op in ["*", ":", "/", "%in%"]),
            *(f"<<variable>> {op} (<<terms>>)" for op in ["-", "*", ":", "/", "%in%"]),
            *("(<<terms>> + <<variable>>)^2", "(<<terms>> + <<column>>:l + h)^<<count>>"),
        )

    def formula(self):
        return self.fill(
            3,
            *["y ~ <<terms>>"] * 8,
            *("log(y) ~ <<terms>> + .", "y ~ . - <<column>> + <<terms>>", "y ~ .:<<variable>>"),
            *("y ~ <<terms>> - 1", "y ~ 0 + <<terms>>", "y ~ -1 + <<terms>> + 1"),
            *("y ~ <<terms>> + offset(<<number>>)", "y ~ offset(m) + <<terms>> + offset(log(b))"),
        )
