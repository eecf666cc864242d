"""Ctrl-C ends work that would never end by itself, and leaves no process behind."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="signals a process group")

# Only a guard against hanging: the work below has no end, so any exit is the interrupt's doing.
PATIENCE = 120

ENDLESS_FIT = """
import sys
import sparsesvr as ss
from sparsesvr._cli import main

def announced(model, eta, solver, tol, max_iter, fit=ss.ConeNHSVM.fit):
    print("working", flush=True)
    while True:
        fit(model, eta=eta, solver=solver, tol=tol, max_iter=max_iter)

ss.ConeNHSVM.fit = announced
file = ss.datasets.__path__[0] + "/data/wdbc.csv"
flags = "--eta 0.5 --solver dnpc-plain --tol 1e-300 --max-iter 1000000000".split()
sys.exit(main(["classify", file, "diagnosis ~ .", *flags]))
"""

ENDLESS_REGRESSION = """
import sparsesvr as ss

draw = ss.datasets.simulate("III", n=200, p=500, rho=0.5, seed=0)
model = ss.SparseSVR(draw.y, draw.X)
model.fit(50)
print("working", flush=True)
while True:
    model.fit(50)
"""

ENDLESS_FOLDS = """
import os, time
import sparsesvr as ss

def kernel(X, Z):
    os.write(1, b"working\\n")
    while True:
        time.sleep(1)

ss.ConeNHSVM.from_formula("species ~ .", ss.datasets.load("iris")).select(kernel=kernel, n_jobs=2)
"""

ENDLESS_CHAINS = """
import threading
import sparsesvr as ss

draw = ss.datasets.simulate("I", seed=0)
model = ss.SparseSVR(draw.y, draw.X)
model.average()
threading.Timer(0.3, print, ["working"], {"flush": True}).start()
model.average(n_draws=10**9, n_jobs=N_JOBS)
"""

# A Ctrl-C is raised when Python code next runs, as it does inside numba's conversions.
AT_EVERY_CONVERSION = """
import sys
import sparsesvr as ss
from sparsesvr._solvers.compiled import _Compiled

draw = ss.datasets.simulate("I", seed=0)
(model := ss.SparseSVR(draw.y, draw.X)).select()
tried = set()

def interrupt_once(frame, event, _):
    if event == "call" and frame.f_back and frame.f_back.f_code is _Compiled.__call__.__code__:
        if (site := (frame.f_back.f_locals["self"], frame.f_code)) not in tried:
            tried.add(site)
            raise KeyboardInterrupt

while True:
    sys.setprofile(interrupt_once)
    try:
        print(*model.select().selected)
        break
    except KeyboardInterrupt:
        print("interrupted")
"""


def interrupt(script, n_workers, send):
    """The exit status and stderr, once every process that shares the pipes has ended."""
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts its background jobs with SIGINT ignored, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert [process.stdout.readline() for _ in range(n_workers)] == [
                "working\n"
            ] * n_workers
            send(process.pid, signal.SIGINT)
            errors = process.communicate(timeout=PATIENCE)[1]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
    return process.returncode, errors


def test_ctrl_c_ends_the_command_in_the_middle_of_a_fit():
    assert interrupt(ENDLESS_FIT, 1, os.killpg) == (130, "sparsesvr: interrupted\n")


def test_ctrl_c_gets_out_of_the_compiled_solver():
    status, errors = interrupt(ENDLESS_REGRESSION, 1, os.kill)
    assert status == -signal.SIGINT
    assert errors.endswith("KeyboardInterrupt\n")


def test_an_interrupt_of_the_main_process_alone_also_ends_its_workers():
    status, errors = interrupt(ENDLESS_FOLDS, 2, os.kill)
    assert status == -signal.SIGINT
    assert "KeyboardInterrupt" in errors


@pytest.mark.parametrize("n_jobs", ["1", "2"])
def test_ctrl_c_stops_chains_in_the_main_thread_and_in_others(n_jobs):
    status, errors = interrupt(ENDLESS_CHAINS.replace("N_JOBS", n_jobs), 1, os.kill)
    assert status == -signal.SIGINT
    assert "KeyboardInterrupt" in errors


def test_ctrl_c_on_the_way_into_or_out_of_compiled_code_leaves_python_running():
    printed = subprocess.check_output([sys.executable, "-c", AT_EVERY_CONVERSION], text=True)
    *before, last = printed.splitlines()
    assert (set(before), last) == ({"interrupted"}, "x1 x2")
