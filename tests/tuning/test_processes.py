"""Searches move to other processes unasked only where nobody could tell."""

import subprocess
import sys
import time

import joblib
import pytest

import tidyval as tv
from tidyval.tuning import workers
from tidyval.tuning.processes import Offer

CARS = tv.data("mtcars")

SCRIPT = """
import os, time, tidyval as tv
from tidyval.tuning import processes, workers
del os.environ["TIDYVAL_PROCESSES"]
workers._WORTH_THREADS, workers._BUSY_SHARE, processes._LOST_BEFORE_STARTING = 0, 1e9, 0
workers._LONGEST_REHEARSAL, workers.available_threads = 1e9, lambda: 2
run, moved = processes.Offer.run, []
processes.Offer.run = lambda *args: moved.append(1) or run(*args)
cars = tv.data("mtcars")
flow = tv.workflow(tv.recipe("mpg ~ .", cars).step_sample(size=20), tv.linear_reg())
folds = tv.vfold_cv(cars, v=8)
def search():
    tv.set_seed(1)
    return flow.fit_resamples(folds, metrics=tv.metric_set(tv.rmse)).collect_metrics()
first = search()
while not moved:
    assert search().equals(first)
    time.sleep(0.2)
for process in processes._State.pool.executor._processes.values():
    process.terminate()
assert search().equals(first) and search().equals(first)
print("same")
"""


def test_processes_give_the_same_scores_and_may_die():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, timeout=200)
    assert done.stdout.split() == [b"same"], done.stderr


@pytest.fixture
def offers(monkeypatch):
    """Whether each search that was offered to processes could be sent."""
    found = []
    monkeypatch.setattr(workers, "_WORTH_THREADS", 0)
    monkeypatch.setattr(workers, "available_threads", lambda: 2)
    monkeypatch.setattr(Offer, "note", lambda *args: None)
    monkeypatch.setattr(Offer, "is_taken", lambda self: found.append(self._parcel is not None))
    return found


def test_a_users_own_code_and_choice_of_backend_keep_a_search_here(offers):
    flow, folds = tv.workflow("mpg ~ wt", tv.linear_reg()), tv.vfold_cv(CARS, v=4)
    flow.fit_resamples(folds)
    flow.fit_resamples(folds, control=tv.control_resamples(extract=lambda fit: 1))
    with joblib.parallel_config("threading"):
        flow.fit_resamples(folds)
    assert offers == [True, False]


def test_tasks_that_threads_have_not_begun_are_handed_over_once(monkeypatch):
    monkeypatch.setattr(workers, "available_threads", lambda: 2)
    answers = iter([False, True])
    monkeypatch.setattr(Offer, "note", lambda *args: None)
    monkeypatch.setattr(Offer, "is_taken", lambda self: next(answers))
    monkeypatch.setattr(Offer, "run", lambda self, items, is_sound: (-item for item in items))

    def slow(shared, item):
        time.sleep(0.05)
        return item

    done = list(workers.run_tasks(slow, None, range(1, 21), heavy=True, is_sound=bool))
    assert sorted(map(abs, done)) == list(range(1, 21))
    assert min(done) == -20 and 1 in done
