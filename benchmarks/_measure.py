"""Timing, memory and reporting, the same for every benchmark."""

import os
import platform
import re
import time
import tracemalloc
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import TypeVar

from threadpoolctl import threadpool_limits

Result = TypeVar("Result")


def timed(work: Callable[[], Result], budget: float = 1.0) -> tuple[float, Result]:
    """Median CPU seconds on one thread, over as many calls as fit the budget, and the result."""
    seconds: list[float] = []
    with threadpool_limits(1):
        while not seconds or sum(seconds) < budget:
            start = time.process_time()
            result = work()
            seconds.append(time.process_time() - start)
    return median(seconds), result


def peak_bytes(work: Callable[[], object]) -> int:
    """The most memory that Python, NumPy and numba held at once for this call."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def verdict(met: bool) -> str:
    return "met" if met else "**not met**"


def print_machine(*packages: str) -> None:
    """Say what the figures were measured on."""
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", *packages))
    print(
        f"Measured on {model[1] if model else platform.machine()} ({os.cpu_count()} cores, "
        f"one thread used), Python {platform.python_version()}, {versions}.\n"
    )


def print_table(caption: str, rows: Sequence[Mapping[str, object]]) -> None:
    """Print rows as a Markdown table, with floats to three significant digits."""

    def cell(value: object) -> str:
        if not isinstance(value, float):
            return str(value)
        return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"

    lines = [list(rows[0]), ["---"] * len(rows[0]), *([*map(cell, row.values())] for row in rows)]
    print(
        caption, "", *("| " + " | ".join(line) + " |" for line in lines), "", sep="\n", flush=True
    )
