"""Work that is shared among threads, which are kept for later work."""

import signal
import subprocess
import sys
import threading
import time

import pytest

from tidyval.core.context import changed_context, current_context
from tidyval.core.threads import run_parts

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def test_results_come_in_order_from_no_more_threads_than_allowed():
    def work(part):
        time.sleep(0.002 * (part % 3))
        return part, threading.get_ident()

    parts, threads = zip(*run_parts(work, range(20), 2), strict=True)
    assert parts == tuple(range(20))
    assert len(set(threads)) <= 2


def test_threads_are_used_again_under_each_callers_context():
    before = threading.active_count()
    for count in range(1, 100):
        with changed_context(threads=count):
            assert run_parts(lambda _: current_context().threads, [0, 1], 2) == [count] * 2
    assert threading.active_count() < before + 20


def test_the_earliest_parts_error_is_raised_and_stops_the_rest():
    begun, later_failed = [], threading.Event()

    def work(part):
        begun.append(part)
        if part == 1:
            later_failed.wait(10)
            time.sleep(0.05)
            raise ValueError("first")
        if part == 3:
            later_failed.set()
            raise KeyError("second")

    with pytest.raises(ValueError, match="first"):
        run_parts(work, range(50), 2)
    assert sorted(begun) == [0, 1, 2, 3]


def test_parts_may_have_parts():
    together = threading.Barrier(6, timeout=10)
    places = run_parts(lambda _: run_parts(lambda _: together.wait(), range(2), 2), range(3), 3)
    assert sorted(place for some in places for place in some) == list(range(6))


@posix
def test_ctrl_c_drops_the_parts_that_have_not_begun():
    begun, released = [], threading.Event()

    def work(part):
        begun.append(part)
        if part == 1:
            time.sleep(0.05)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.wait(10)

    with pytest.raises(KeyboardInterrupt):
        run_parts(work, range(50), 2)
    assert run_parts(abs, [-1, -2], 2) == [1, 2]
    released.set()
    time.sleep(0.1)
    assert sorted(begun) == [0, 1]


@posix
def test_a_forked_process_has_its_own_threads_and_both_can_end():
    script = """
import os, sys
from tidyval.core.threads import run_parts
run_parts(abs, [-1, -2], 2)
child = os.fork()
assert run_parts(abs, [-3, -4], 2) == [3, 4]
sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) if child else 0)
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True, timeout=60)
