"""The one way in which a hot loop is compiled. Nothing loads numba until such a loop is called."""

import gc
import hashlib
import inspect
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

from sparsesvr._solvers.foreign import Intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
_OURS: set[Callable[..., Any]] = set()


def compiled(function: Function) -> Function:
    """Machine code that is kept on disk, runs beside other threads, and divides as NumPy does.

    Ctrl-C waits for it to return, so a call should do about a second's work at most. Each kind of
    argument (C or Fortran order, read-only or not) is compiled anew, so always pass the same kind.
    Between compiled functions a literal counts as a kind of its own, unless it is ``np.intp(0)``.
    numba crashes if it meets a Ctrl-C while it builds a named tuple or unpacks a random generator,
    so return no named tuple to Python, and pass a generator as ``foreign.addresses_of`` gives it.
    """
    return cast(Function, update_wrapper(_Compiled(function), function))


def compiled_sum(function: Function) -> Function:
    """The same for a loop that may add its terms in any order, and so several at a time."""
    return cast(Function, update_wrapper(_Compiled(function, "reassoc", "contract"), function))


class _Compiled:
    def __init__(self, function: Callable[..., Any], *fastmath: str) -> None:
        self._function, self._fastmath = function, set(fastmath) or False
        _OURS.add(function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return self._dispatcher(*arguments, **keywords)
        except SystemError as error:
            # A Ctrl-C that is noticed while numba hands back an array comes wrapped in these.
            cause: BaseException = error
            while isinstance(cause, SystemError) and cause.__cause__:
                cause = cause.__cause__
            raise cause from None
        except (EOFError, UnpicklingError) as error:
            raise OSError(
                f"A file of compiled code in {self._dispatcher.stats.cache_path} is damaged. "
                "Delete that folder, and the code will be compiled again."
            ) from error

    def __reduce__(self) -> str:
        return self._function.__name__

    @property
    def _numba_type_(self) -> Any:
        """How numba sees this function when another compiled one calls it."""
        return _numba().typeof(self._callee)

    @cached_property
    def _callee(self) -> Any:
        """Without the wrapper that Python calls, which is much of the time to compile."""
        return self._jit(no_cpython_wrapper=True)

    @cached_property
    def _dispatcher(self) -> Any:
        # numba names its cache after the function, and notices changes to that file alone.
        self._function.__qualname__ = f"{self._function.__name__}_{self.fingerprint}"
        dispatcher = self._jit()
        # If neither the package's folder nor the user's cache is writable, each session compiles.
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        return dispatcher

    def _jit(self, **options: bool) -> Any:
        shared = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        return _numba().njit(self._function, fastmath=self._fastmath, **shared, **options)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of all that the machine code holds: its source, callees and constants."""
        digest = hashlib.sha256(Path(inspect.getfile(self._function)).read_bytes())
        for used in map(self._function.__globals__.get, self._function.__code__.co_names):
            if isinstance(used, _Compiled) and used is not self:
                digest.update(used.fingerprint.encode())
            elif isinstance(used, Intrinsic):
                # Asking for its symbol links it, which code loaded from the cache needs too.
                digest.update(used.symbol.encode() + Path(inspect.getfile(Intrinsic)).read_bytes())
            elif isinstance(used, int | float):
                digest.update(repr(used).encode())
        return digest.hexdigest()[:12]


@cache
def _numba() -> Any:
    import numba
    from numba.core import event

    collecting: list[bool] = []

    class Listener(event.Listener):
        """Says that compiling has begun, and pauses the collector, which takes a fifth of it."""

        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func in _OURS:
                _announce()
                collecting.append(gc.isenabled())
                gc.disable()

        def on_end(self, ended: Any) -> None:
            if ended.data["dispatcher"].py_func in _OURS and collecting.pop():
                gc.enable()

    event.register("numba:compile", Listener())
    return numba


@cache
def _announce() -> None:
    """Shown where a progress bar would be, and turned off by the same variable."""
    watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
    if watched and not os.environ.get("TQDM_DISABLE"):
        print("sparsesvr: compiling a solver, once for this installation...", file=sys.stderr)
