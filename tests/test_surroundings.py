"""Threads, forks, Ctrl-C, consoles, caches and failing disks."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tidyval as tv
from tidyval import caret
from tidyval.core.files import write_whole
from tidyval.numerics.sums import precise_mean, precise_sum

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and signals")


def output_of(script, folder=None, **variables):
    command = [sys.executable, "-c", script]
    options = {"cwd": folder, "env": os.environ | variables, "stdout": subprocess.PIPE}
    return subprocess.run(command, check=True, **options).stdout.decode("latin1")


def test_threads_without_a_seed_share_out_the_seeded_stream():
    tv.set_seed(1)
    expected = tv.runif(400_000)
    tv.set_seed(1)
    with ThreadPoolExecutor(4) as pool:
        drawn = np.concatenate(list(pool.map(tv.runif, [10_000] * 40)))
    np.testing.assert_array_equal(np.sort(drawn), np.sort(expected))


def test_a_thread_with_a_seed_leaves_the_others_alone():
    def seeded(seed):
        tv.set_seed(seed)
        return tv.runif(1)[0]

    first, second = seeded(1), seeded(2)
    tv.set_seed(1)
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(seeded, 2).result() == second
    assert tv.runif(1)[0] == first


FORKS = """
import os, tidyval as tv
{}
for _ in range(3):
    if os.fork() == 0:
        print(tv.runif(1)[0], flush=True)
        os._exit(0)
    os.wait()
print(tv.runif(1)[0])
"""


@posix_only
def test_forked_workers_draw_other_numbers_that_follow_from_the_seed():
    unseeded, seeded, again = (output_of(FORKS.format(s)) for s in ("", *["tv.set_seed(1)"] * 2))
    assert len(set(unseeded.split())) == len(set(seeded.split())) == 4
    assert seeded == again


LONG_PREDICTION = """
import os, signal, threading, time
import numpy as np, tidyval as tv
x = np.random.default_rng(1).normal(size=(200_000, 40))
spec = tv.nearest_neighbor("regression", dist_power=1.5)
fit = spec.fit_xy(x, x[:, 0])
fit.predict(x[:1])
threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
try:
    fit.predict(x)
except KeyboardInterrupt:
    print("stopped")
"""


@posix_only
def test_ctrl_c_stops_hours_of_looking_for_neighbours(run_interruptible):
    assert run_interruptible(LONG_PREDICTION) == "stopped\n"


def test_an_interrupted_train_keeps_its_finished_resamples():
    seen = []

    def interrupting(data, lev, model):
        if len(seen) == 2:
            raise KeyboardInterrupt
        seen.append(caret.defaultSummary(data))
        return seen[-1]

    control = caret.trainControl("cv", 5, summaryFunction=interrupting, allowParallel=False)
    with pytest.warns(tv.TidyvalWarning, match="2 of 5"):
        fit = caret.train("mpg ~ wt", tv.data("mtcars"), "lm", trControl=control)
    assert fit.results["RMSE"][0] == pytest.approx(np.mean([each["RMSE"] for each in seen]))
    assert len(fit.predict()) == 32


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_objects_and_frames_print_on_any_console(encoding):
    script = """import tidyval as tv
cars = tv.data("mtcars").rename({"wt": "\\u91cd"})
print(tv.workflow(tv.recipe("mpg ~ .", cars).step_log("hp"), tv.linear_reg()), cars[:1, 5])"""
    printed = output_of(script, PYTHONIOENCODING=encoding)
    assert "== Workflow ==" in printed and "\\u91cd" in printed


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    write_whole(tmp_path / "answers", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        write_whole(tmp_path / "answers", b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_compiled_code_follows_an_edit_elsewhere_and_outlives_a_damaged_cache(tmp_path):
    package = tmp_path / "tidyval"
    shutil.copytree(Path(tv.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    head = "from tidyval.core.compiling import kernel\n"
    (package / "outer.py").write_text(
        f"{head}from tidyval.inner import base\n@kernel\ndef twice():\n    return 2 * base()\n"
    )
    for base in (1, 20):
        (package / "inner.py").write_text(f"{head}@kernel\ndef base():\n    return {base}\n")
        script = "from tidyval.outer import twice; print(twice())"
        assert int(output_of(script, tmp_path, NUMBA_CACHE_DIR="")) == 2 * base
    indexes = list(package.rglob("*.nbc"))
    for index in indexes:
        index.write_bytes(b"")
    assert indexes and int(output_of(script, tmp_path, NUMBA_CACHE_DIR="")) == 40


@given(st.lists(st.integers(0, 15).map(lambda n: n / 15), min_size=1, max_size=30))
def test_sums_and_means_of_scores_are_rounded_once(scores):
    exact = sum(map(Fraction, scores))
    assert precise_sum(np.array(scores)) == float(exact)
    assert precise_mean(np.array(scores), len(scores)) == float(exact / len(scores))


def test_a_mean_of_infinite_scores_is_infinite():
    assert precise_mean(np.array([[1, np.inf], [2, 3]]), 2).tolist() == [1.5, np.inf]
