"""Independent tasks through joblib, with a progress bar where someone is watching."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from sparsesvr import _checks

Task = TypeVar("Task")
Result = TypeVar("Result")

_SECONDS_BEFORE_BAR = 1.5
_FIRST_PROCESS = os.getpid()
_limits: list[Any] = []
_limits_lock = threading.Lock()


def run(
    work: Callable[[Task], Result], tasks: Sequence[Task], n_jobs: object, label: str
) -> list[Result]:
    """``work`` on every task, in order.

    ``n_jobs`` is joblib's: None is one worker unless ``joblib.parallel_config`` says otherwise,
    -1 is every core and -2 all but one. Each task gets one BLAS thread wherever it runs, so that
    workers do not compete and their number cannot change a result. A worker's warnings do not
    reach the user, so ``work`` should return whatever went wrong.
    """
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    as_they_end = "generator" if get_active_backend()[0].supports_return_generator else "list"
    prefer = {"prefer": "threads"} if is_fork() else {}
    results = Parallel(_checked(n_jobs), return_as=as_they_end, **prefer)(
        delayed(_on_one_thread)(work, task) for task in tasks
    )
    return list(progress(results, len(tasks), label))


@contextmanager
def threads(n_jobs: object) -> Iterator[Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]]:
    """A ``map`` over threads, for compiled work that returns to the same data again and again."""
    from joblib import Parallel, delayed

    # Without ``prefer``, joblib takes the user's, and refuses "processes" beside shared memory.
    pool = Parallel(_checked(n_jobs), prefer="threads", require="sharedmem")
    with one_blas_thread(), pool:
        yield lambda work, tasks: pool(map(delayed(work), tasks))


def is_fork() -> bool:
    """Whether joblib's worker processes may be a parent's, whose answers would never come here."""
    return os.getpid() != _FIRST_PROCESS


def progress(steps: Iterable[Task], total: int, label: str) -> Iterable[Task]:
    """The steps, behind a bar if they take long on a terminal or in a notebook."""
    from tqdm import tqdm

    watched = "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty())
    return tqdm(steps, label, total, leave=False, delay=_SECONDS_BEFORE_BAR) if watched else steps


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """A context in which linear algebra runs on one thread.

    The limit is the whole process's, and threads leave in any order. So each undoes the latest
    limit, not its own, and only the last to leave gives the threads back.
    """
    with _limits_lock:
        _limits.append(_thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _limits_lock:
            _limits.pop().restore_original_limits()


def _checked(n_jobs: object) -> int | None:
    if n_jobs is None:
        return None
    if not (workers := _checks.number("n_jobs", n_jobs)) or not workers.is_integer():
        raise ValueError(f"n_jobs must be a whole number other than 0, not {n_jobs!r}.")
    return int(workers)


def _on_one_thread(work: Callable[[Task], Result], task: Task) -> Result:
    with one_blas_thread():
        return work(task)


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401  Loads SciPy's own BLAS, so that the controller finds it.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
