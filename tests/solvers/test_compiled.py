"""Machine code is kept between sessions, is never stale, and is explained at a terminal."""

import os
import re
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from sparsesvr._solvers.compiled import compiled
from sparsesvr._solvers.dense import times
from sparsesvr._solvers.foreign import addresses_of, generator_at

HEADER = "from sparsesvr._solvers.compiled import compiled\n"
CALLEE = HEADER + "@compiled\ndef callee():\n    return {}\n"
CALLER = HEADER + "from inner import callee\n@compiled\ndef caller():\n    return callee() + 1\n"
SESSION = """
import sys, outer
sys.stderr.isatty = lambda: {terminal}
print(outer.caller())
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inner.py").write_text(CALLEE.format(1))
    (tmp_path / "outer.py").write_text(CALLER)
    return tmp_path


def start(folder, terminal=True, **environment):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.Popen(
        [sys.executable, "-B", "-c", SESSION.format(terminal=terminal)],
        cwd=folder,
        env=inherited | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def test_sessions_that_start_together_fill_the_cache_until_a_callee_changes(folder):
    together = [start(folder, terminal=False) for _ in range(2)]
    assert [session.communicate() for session in together] == [("2\n", "")] * 2
    assert start(folder).communicate() == ("2\n", "")
    (folder / "inner.py").write_text(CALLEE.format(5))
    printed, said = start(folder).communicate()
    assert printed == "6\n"
    assert said.count("compiling") == 1


@pytest.mark.parametrize(("kind", "size"), [("nbi", 0), ("nbc", 100)])
def test_a_damaged_cache_is_named_and_deleting_it_mends_it(folder, kind, size):
    start(folder).communicate()
    os.truncate(next(folder.rglob(f"*.{kind}")), size)
    named = re.search("code in (.*) is damaged. Delete that folder", start(folder).communicate()[1])
    shutil.rmtree(named[1])
    assert start(folder).communicate()[0] == "2\n"


@pytest.mark.parametrize("collecting", [True, False])
def test_compiling_leaves_the_garbage_collector_as_it_was(folder, collecting):
    code = f"import gc, outer; {collecting} or gc.disable(); outer.caller(); print(gc.isenabled())"
    printed = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=folder, text=True)
    assert printed == f"{collecting}\n"


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache as Linux does")
def test_a_session_runs_where_nothing_can_be_written(folder):
    # A file in a folder's place stops even the superuser.
    (blocked := folder / "__pycache__").touch()
    assert start(folder, False, XDG_CACHE_HOME=str(blocked)).communicate() == ("2\n", "")


@pytest.mark.skipif(os.name != "posix", reason="interrupts itself with a timer")
def test_ctrl_c_in_compiled_code_is_always_a_keyboard_interrupt():
    def interrupted():
        signal.setitimer(signal.ITIMER_REAL, 1e-3)
        while True:
            times(A, x)

    times(A := np.ones((300, 300)), x := np.ones(300))
    usual = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        for _ in range(50):
            with pytest.raises(KeyboardInterrupt):
                interrupted()
    finally:
        signal.signal(signal.SIGALRM, usual)


@compiled
def some_draws(generator):
    rng = generator_at(generator)
    return rng.random(), rng.standard_normal(), rng.standard_gamma(2.5), rng.integers(0, 1000)


def test_a_generator_passed_by_address_goes_on_with_numpys_own_numbers():
    ours, numpys = np.random.default_rng(3), np.random.default_rng(3)
    for _ in range(3):
        expected = numpys.random(), numpys.standard_normal(), numpys.standard_gamma(2.5)
        assert some_draws(addresses_of(ours)) == pytest.approx((*expected, numpys.integers(1000)))
        assert ours.random() == numpys.random()
