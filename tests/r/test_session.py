import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

import tidyval as tv
from tidyval import r
from tidyval.r import session

pytestmark = pytest.mark.requires_r
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture
def own_worker(monkeypatch):
    """Spare the shared worker, which has R's packages loaded."""
    monkeypatch.setattr(session, "_worker", None)
    yield
    session.stop()


def test_warnings_and_errors_carry_rs_message():
    with pytest.warns(tv.TidyvalWarning, match="NaNs produced"):
        r.eval("sqrt(-1)")
    with pytest.raises(r.RError, match="héllo"):
        r.eval('cat("noise"); message("more"); stop("héllo")')
    with pytest.raises(r.RError, match=r"no package called .absent."):
        r.eval("library(absent)")
    with pytest.raises(r.RError, match="unexpected"):
        r.eval("1 +* 2")


def test_calls_leave_nothing_behind():
    state = 'list(exists("x"), search(), RNGkind(), getOption("digits"))'
    before = r.eval(state)
    r.eval('x <<- 1; library(splines); RNGkind("Wich"); options(digits = 3); NULL')
    assert r.eval(state) == before


def test_r_follows_pythons_working_directory(tmp_path, monkeypatch):
    r.eval("1")
    monkeypatch.chdir(tmp_path)
    assert Path(r.eval("getwd()")).samefile(tmp_path)


def test_data_sets_of_packages():
    cars = r.data("mtcars", rownames="car")
    assert (cars.shape, cars["car"][0]) == ((32, 12), "Mazda RX4")
    assert r.data("penguins_raw", "palmerpenguins").height == 344
    with pytest.raises(r.RError, match="no data set"):
        r.data('iris"); stop("no')


def test_eight_threads_each_get_their_own_answer():
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda n: r.eval("sum(seq_len(n))", n=n), range(64)))
    assert answers == [n * (n + 1) // 2 for n in range(64)]


@pytest.mark.parametrize(
    ("code", "problem"),
    [
        ("base::quit()", "R ended"),
        ("tools::pskill(Sys.getpid(), tools::SIGKILL); Sys.sleep(9)", "R ended"),
        ("repeat {}", "did not finish within 2 s"),
    ],
)
def test_the_next_call_works_after_r_ends(own_worker, code, problem):
    with pytest.raises(r.RError, match=problem):
        r.eval(code, timeout=2)
    assert r.eval("1 + 1") == 2


INTERRUPTED = """
import os, signal, threading
from tidyval import r
busy = r.eval("Sys.getpid()")
threading.Timer(0.2, signal.pthread_kill, [threading.get_ident(), signal.SIGINT]).start()
try:
    r.eval("repeat {}")
except KeyboardInterrupt:
    print(busy, r.eval("Sys.getpid()"))
"""


@posix_only
def test_ctrl_c_ends_a_busy_r(run_interruptible):
    busy, fresh = map(int, run_interruptible(INTERRUPTED).split())
    assert fresh != busy and not psutil.pid_exists(busy)


FORK_THEN_HANG = """
import os, sys
from tidyval import r
worker = r.eval("Sys.getpid()")
if os.fork() == 0:
    sys.exit(r.eval("Sys.getpid()") == worker)
assert os.wait()[1] == 0 and r.eval("Sys.getpid()") == worker
r.eval("writeLines(c(Sys.getpid(), tempdir()), path); repeat {}", path=sys.argv[1])
"""


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@posix_only
def test_a_fork_has_its_own_r_and_no_r_outlives_python(tmp_path):
    pipe = tmp_path / "worker"
    with subprocess.Popen([sys.executable, "-c", FORK_THEN_HANG, pipe]) as python:
        while python.poll() is None and not (pipe.exists() and pipe.read_text()):
            time.sleep(0.05)
        python.kill()
    pid, folder = pipe.read_text().splitlines()
    deadline = time.monotonic() + 30
    while is_running(pid) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not is_running(pid)
    assert not Path(folder).exists()
