"""The embedded R process: starting it, and calling the functions of ``solvers.R``.

Only rpy2's low-level interface is used. It has no conversion rules, so there are none to set,
to disturb, or to be missing in a thread.
"""

import os
import shutil
import threading
import warnings
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

# R has one thread, and rpy2's own lock does not cover the release of its objects.
_LOCK = threading.Lock()


class RUnavailableError(ValueError):
    """R, rpy2 or an R package cannot be loaded."""


@dataclass(frozen=True)
class Reply:
    """What an R function returned, or else the message of its error; and its warnings."""

    values: dict[str, np.ndarray[Any, Any]]
    error: str | None
    warnings: tuple[str, ...]


def call(function: str, *arguments: str | ArrayLike) -> Reply:
    """Call a function of ``solvers.R``. A matrix arrives as its columns, end to end."""
    with _LOCK:
        values = _evaluate(function, *arguments)
    error, raised = values.pop("error", None), values.pop("warnings")
    return Reply(values, None if error is None else str(error[0]), tuple(map(str, raised)))


@cache
def version_of(package: str) -> str:
    """Load an R package and give its version with R's, or say how to install what is missing."""
    remedy = (
        f"Install it with `conda install -c conda-forge rpy2 r-{package}` "
        "and activate the environment, or use backend='native'."
    )
    try:
        reply = call("versions", package)
    # A broken R surfaces from rpy2 as almost any kind of error.
    except Exception as error:
        raise RUnavailableError(f"{package} needs R and rpy2: {error}. {remedy}") from error
    if reply.error:
        raise RUnavailableError(f"R cannot load {package}: {reply.error}. {remedy}")
    return f"{reply.values['package'][0]} (R {reply.values['r'][0]})"


def _evaluate(*arguments: str | ArrayLike) -> dict[str, np.ndarray[Any, Any]]:
    """No R object outlives this frame, so all are released while the lock is held."""
    rinterface, dispatch = _start()
    reply = dispatch(
        *(
            rinterface.StrSexpVector([given])
            if isinstance(given, str)
            else rinterface.FloatSexpVector.from_memoryview(np.ravel(given, "F").astype(float).data)
            for given in arguments
        )
    )
    text = rinterface.StrSexpVector
    return {
        name: np.array(list(value) if isinstance(value, text) else value.memoryview())
        for name, value in zip(reply.names, reply, strict=True)
    }


@cache
def _start() -> tuple[Any, Any]:
    # rpy2 would log its own complaint to the console before failing.
    home = os.environ.get("R_HOME")
    if home and not shutil.which("Rscript", path=Path(home, "bin")):
        raise FileNotFoundError(f"R_HOME is {home!r}, where there is no R")
    # On Windows rpy2 can also find R in the registry.
    if not (home or shutil.which("R") or os.name == "nt"):
        raise FileNotFoundError("R is not on the PATH, and R_HOME is not set")
    from rpy2 import rinterface

    with warnings.catch_warnings():
        # It concerns Ctrl-C, which R does not take over: rpy2 starts it without signal handlers.
        warnings.filterwarnings("ignore", "R is not initialized by the main thread")
        rinterface.initr()
    source = (files("sparsesvr._backends") / "solvers.R").read_text(encoding="utf-8")
    private: Any = rinterface.evalr("new.env(parent = baseenv())")
    return rinterface, rinterface.evalr(source, envir=private)
