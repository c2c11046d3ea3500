import os
import signal
import sys
import threading
import time
import tracemalloc

import joblib
import polars as pl
import pytest

import tidyval as tv
from tidyval.tuning import progress, workers

CARS = tv.data("mtcars")
LM = tv.workflow("mpg ~ wt", tv.linear_reg())
FOREST = tv.workflow("mpg ~ .", tv.rand_forest("regression", trees=10, min_n=tv.tune()))
GRID = tv.crossing(min_n=[2, 5, 9])


def forest_search(**options):
    tv.set_seed(1)
    control = tv.control_grid(save_pred=True, **options)
    results = FOREST.tune_grid(tv.vfold_cv(CARS, 6), grid=GRID, control=control)
    return results.collect_predictions()


@pytest.mark.parametrize("over", ["resamples", "everything"])
def test_threads_and_processes_give_the_results_of_one_worker(over, monkeypatch):
    alone = forest_search(allow_par=False, parallel_over=over)
    monkeypatch.setattr(workers, "_WORTH_THREADS", 0)
    for backend, jobs in [("threading", 3), ("loky", 2)]:
        with joblib.parallel_config(backend, n_jobs=jobs):
            assert forest_search(parallel_over=over).equals(alone)


@pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)
def test_a_dask_cluster_that_loses_a_worker_gives_the_same_results(tmp_path):
    from distributed import Client, LocalCluster

    caller, marker = os.getpid(), tmp_path / "killed"

    def die_once(_):
        time.sleep(0.05)
        if os.getpid() != caller and not marker.exists():
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)

    alone = forest_search(allow_par=False)
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs="CRITICAL",
    )
    with cluster, Client(cluster), joblib.parallel_config("dask"):
        assert forest_search(extract=die_once).equals(alone)
    assert marker.exists()


def test_a_failed_fit_is_a_note_and_the_rest_go_on():
    grid = tv.crossing(penalty=0.1, mixture=[0.5, 7])
    spec = tv.linear_reg(penalty=tv.tune(), mixture=tv.tune(), engine="glmnet")
    with pytest.warns(tv.TidyvalWarning, match=r"error in model \(x3\).*mixture"):
        results = spec.tune_grid("mpg ~ .", tv.vfold_cv(CARS, 3), grid=grid)
    notes = results.collect_notes()
    assert notes.drop("note").rows() == [
        (f"Fold{fold}", "model (pre0_mod2_post0)", "error") for fold in (1, 2, 3)
    ]
    assert results.collect_metrics()["mixture"].to_list() == [0.5, 0.5]
    assert "3 errors" in repr(results)


def test_a_failed_resample_is_left_out_of_the_mean():
    data = CARS.with_columns(pl.when(pl.int_range(32) > 0).then("wt").otherwise(float("inf")))
    rows = [(range(20), [30, 31]), (range(1, 20), range(20, 25)), (range(5, 25), range(25, 30))]
    splits = [tv.make_splits({"analysis": a, "assessment": b}, data) for a, b in rows]
    with pytest.warns(tv.TidyvalWarning, match="infinite"):
        results = LM.fit_resamples(tv.manual_rset(splits, ["a", "b", "c"]))
    assert results.collect_metrics()["n"].to_list() == [2, 2]
    assert results.collect_notes()["id"].to_list() == ["a"]


def test_ctrl_c_keeps_the_finished_resamples():
    calls = []

    def interrupt_the_third(_):
        calls.append(None)
        if len(calls) == 3:
            raise KeyboardInterrupt

    control = tv.control_resamples(extract=interrupt_the_third, allow_par=False)
    with pytest.warns(tv.TidyvalWarning, match="interrupted after 2 of 5"):
        results = LM.fit_resamples(tv.vfold_cv(CARS, 5), control=control)
    assert not results.complete
    assert "INCOMPLETE" in repr(results)
    assert results.collect_metrics()["n"].to_list() == [2, 2]


def test_ctrl_c_does_not_wait_for_the_threads():
    release, calls = threading.Event(), []

    def hang_after_the_first(_):
        calls.append(None)
        time.sleep(0.02)
        if threading.current_thread() is not threading.main_thread():
            if not release.is_set() and calls.count(None) >= 2 and "sent" not in calls:
                calls.append("sent")
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            release.wait(5)
            calls.append("returned")

    control = tv.control_resamples(extract=hang_after_the_first)
    with joblib.parallel_config("threading", n_jobs=2), pytest.warns(match="after 1 of 6"):
        LM.fit_resamples(tv.bootstraps(CARS, 6), control=control)
    assert "returned" not in calls
    release.set()


def test_long_work_shows_a_bar_only_to_someone_watching(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    folds = tv.vfold_cv(CARS, 4)
    LM.fit_resamples(folds)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    LM.fit_resamples(folds, control=tv.control_resamples(verbose=True))
    shown = capsys.readouterr()
    assert "1/4" in shown.err
    assert "Fold4: 1 predicted" in shown.out


def test_memory_does_not_grow_with_the_resamples():
    data = pl.DataFrame({"wt": tv.runif(40_000), "mpg": tv.runif(40_000)})

    def peak(times):
        resamples = tv.bootstraps(data, times)
        tracemalloc.start()
        LM.fit_resamples(resamples, control=tv.control_resamples(allow_par=False))
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    peak(2)
    assert peak(40) < 1.2 * peak(4)
