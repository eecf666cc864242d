"""What a release offers: its names, arguments and flags, and a few results.

Run under a release, this prints the record to keep in ``released/``. A record is never made again.
"""

import dataclasses
import importlib
import inspect
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd

import sparsesvr as ss

MODULES = ["", ".datasets", ".experiments", ".metrics", ".plots", ".r", ".sklearn"]
COMMANDS = ["fit", "average", "classify", "predict", "download"]


def parameters(function):
    return [
        [name, given.kind.name, None if given.default is given.empty else repr(given.default)]
        for name, given in inspect.signature(function).parameters.items()
    ]


def members(kind):
    """A class's public attributes, with the parameters of those that are the package's methods."""
    found = (
        {f.name: None for f in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else {}
    )
    for name, member in inspect.getmembers(kind):
        is_method = inspect.isroutine(member) and callable(member)
        ours = is_method and str(getattr(member, "__module__", "")).startswith("spa")
        if ours or isinstance(member, property):
            found[name] = parameters(member) if ours else None
    made_by_users = hasattr(kind, "fit") or issubclass(kind, Exception)
    public = (name for name in found if name[0] != "_" or (name == "__init__" and made_by_users))
    return {name: found[name] for name in public}


def names():
    found = {}
    for module in (importlib.import_module(f"sparsesvr{suffix}") for suffix in MODULES):
        for name in module.__all__:
            path, value = f"{module.__name__}.{name}", getattr(module, name)
            found[path] = parameters(value) if inspect.isfunction(value) else None
            if inspect.isclass(value):
                found |= {f"{path}.{member}": given for member, given in members(value).items()}
    return found


def flags(command):
    """Each flag in a command's help, and each word that it lists as a choice."""
    call = [sys.executable, "-m", "sparsesvr", command, "--help"]
    text = subprocess.run(call, capture_output=True, text=True, check=True).stdout
    usage = " ".join(text.split("\n\n")[0].split())
    choices = re.findall(r"(--[\w-]+) \{(.*?)\}", usage)
    listed = {f"{flag} {word}" for flag, words in choices for word in words.split(",")}
    return sorted(listed.union(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text)))


def results():
    concrete, iris = ss.datasets.load("concrete")[::5], ss.datasets.load("iris")
    weights, folds = np.arange(len(concrete)) % 3, np.arange(len(concrete)) % 4
    formula = "strength ~ . - age + poly(log(age), 2) + I(slag > 0) + water:I(ash > 0)"
    svr = ss.SparseSVR.from_formula(formula, concrete, weights=weights, unpenalized="water")
    ols = ss.SparseOLS(concrete["strength"].to_numpy(), concrete.to_numpy()[:, :-1])
    X, y = iris.iloc[:, :4], iris.iloc[:, 4]
    found = {}
    for name, fit, new in [
        ("al0", svr.fit(0.3), concrete[:5]),
        ("aal0", svr.fit(1, penalty="aal0", c=3, epsilon=0.2, group_factors=True), concrete[:5]),
        ("lasso", svr.fit(0.1, q=1, start="ols", response_scale="mad", tol=1e-9), concrete[:5]),
        ("ols", ols.fit(1.5), concrete.to_numpy()[:5, :-1]),
    ]:
        found[f"{name} predict"] = fit.predict(new)
        for attribute in ["params", "scaled_params", "tube", "objective", "nobs"]:
            found[f"{name} {attribute}"] = getattr(fit, attribute)
    found["path"] = svr.fit_path(cost=[0.05, 0.5]).table
    found["cv"] = svr.cross_validate(folds, cost=[0.05, 0.5]).table
    found["folds"] = ols.cross_validate(3, seed=4, lam=1).folds[:20]
    found["stability"] = ols.stability(5, seed=1, lam=1)
    for name, fit in [
        ("cone", ss.ConeNHSVM(y, X).fit(eta=0.6, theta=2, tol=1e-11)),
        ("landmarks", ss.ConeNHSVM(y, X).fit(kernel="radial", landmarks=6, seed=3, tol=1e-11)),
        ("soft", ss.NHSVM(y[50:], X[50:]).fit(c1=2, c2=3, rule="nearest")),
    ]:
        for attribute in ["planes", "scaled_planes", "worst_case_accuracy", "confusion"]:
            found[f"{name} {attribute}"] = getattr(fit, attribute)
        for method in ["decision_function", "plane_values"]:
            found[f"{name} {method}"] = getattr(fit, method)(X[::30])
    curve = ss.KernelSVR.from_formula("strength ~ .", concrete, weights=weights)
    for kernel in ["radial", "polynomial"]:
        found[f"{kernel} svr predict"] = curve.fit(2, kernel=kernel).predict(concrete[:5])
    grid = {"eta": [0.3, 0.6], "theta": [1, 30]}
    found["classifier cv"] = ss.ConeNHSVM(y, X).cross_validate(**grid).table.iloc[:, :4]
    return {
        name: _plain(pd.DataFrame(np.atleast_1d(v) if np.isscalar(v) else v))
        for name, v in found.items()
    }


def _plain(table):
    rows, columns = ([str(label) for label in axis] for axis in table.axes)
    return {"rows": rows, "columns": columns, "values": table.to_numpy(dtype=float).tolist()}


if __name__ == "__main__":
    commands = {command: flags(command) for command in COMMANDS}
    record = {"names": names(), "flags": commands, "results": results()}
    lines = {
        part: [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in record[part].items()]
        for part in record
    }
    print(
        "{" + ",\n".join(f'"{part}": {{\n' + ",\n".join(lines[part]) + "}" for part in lines) + "}"
    )
