"""Selection rules, on results into which chosen scores are written."""

from dataclasses import replace

import numpy as np
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r
from tidyval.tuning.execute import Batch
from tidyval.yardstick.metric import Score

NAN = np.nan
CARS = tv.data("mtcars")


def results_with(scores, metric="rmse", rows=None):
    """`scores` has a row for each candidate, whose penalties are 1, 2, 3 and so on."""
    scores = np.array(scores, dtype=float)
    count, resamples = scores.shape
    rows = np.full(scores.shape, 8) if rows is None else np.array(rows)
    real = tv.linear_reg(penalty=tv.tune(), engine="glmnet").tune_grid(
        "mpg ~ .",
        tv.mc_cv(CARS, times=resamples),
        grid=tv.crossing(penalty=range(1, count + 1)),
        metrics=tv.metric_set(getattr(tv, metric)),
    )
    batches = (
        Batch(at, np.arange(count), [Score(metric, "standard", scores[:, at], rows[:, at])], None)
        for at in range(resamples)
    )
    return replace(real, batches=tuple(batches))


def penalty(chosen):
    return chosen["penalty"].item()


@pytest.mark.parametrize(
    ("scores", "metric"),
    [
        ([[2, 4], [2, 4], [2, 4]], "rmse"),
        ([[1, 3], [3, 3], [3.1, 3.1]], "rmse"),
        ([[2, 2], [0, 4], [3, 3]], "rmse"),
        ([[100, 100], [101, 101], [102, 102]], "rmse"),
        ([[1, 3], [NAN, NAN], [2, 3]], "rmse"),
        ([[0.8, 0.9], [0.84, 0.84], [0.7, 0.7]], "rsq_trad"),
        ([[-3, -3], [-1, 3], [2, 2]], "msd"),
    ],
    ids=["tie", "inclusive", "first-tie", "at-limit", "never-scored", "maximize", "zero"],
)
def test_rules_choose_as_in_r(scores, metric):
    results, simplest = results_with(scores, metric), tv.desc("penalty")
    ours = [
        results.show_best(metric=metric),
        results.select_best(metric=metric),
        results.select_by_one_std_err(simplest, metric=metric),
        results.select_by_pct_loss(simplest, metric=metric),
    ]
    assert_same_as_r(
        ours,
        """
        library(tidymodels)
        set.seed(1)
        x <- tune_grid(linear_reg(penalty = tune(), engine = "glmnet"), mpg ~ .,
                       mc_cv(mtcars, times = 2), grid = tibble(penalty = 1:3),
                       metrics = do.call(metric_set, list(as.name(metric))))
        for (i in 1:2) x$.metrics[[i]]$.estimate <- scores[, i]
        list(show_best(x, metric = metric), select_best(x, metric = metric),
             select_by_one_std_err(x, desc(penalty), metric = metric),
             select_by_pct_loss(x, desc(penalty), metric = metric))
        """,
        scores=np.array(scores, dtype=float),
        metric=metric,
    )


def test_a_candidate_with_fewer_resamples_is_not_chosen():
    results = results_with([[2, 2.5, 2, 2.5], [1.9, NAN, NAN, NAN]])
    assert penalty(results.select_best()) == penalty(results.select_by_one_std_err()) == 1
    assert results.show_best()["n"].to_list() == [4, 1]


def test_a_candidate_with_fewer_rows_is_not_chosen():
    results = results_with([[2, 2], [1, 1]], rows=[[8, 8], [8, 4]])
    assert penalty(results.select_best()) == 1


def test_with_none_complete_the_shared_resamples_decide():
    results = results_with([[2, NAN, 0.1], [1, 9, NAN]])
    with pytest.warns(tv.TidyvalWarning, match="the 1 of 3 that they share"):
        assert penalty(results.select_best()) == 2


def test_candidates_that_share_no_resample_are_not_compared():
    with pytest.raises(tv.DataError, match="cannot be compared"):
        results_with([[1, NAN], [NAN, 2]]).select_best()


def test_a_single_resample_still_gives_a_choice():
    with pytest.warns(tv.TidyvalWarning, match="no standard error"):
        assert penalty(results_with([[2], [1], [3]]).select_by_one_std_err()) == 2


def test_the_simpler_direction_is_known_and_going_against_it_is_warned_of():
    results = results_with([[2.5, 2.5], [1, 3], [2.5, 2.5]])
    assert penalty(results.select_by_one_std_err()) == 3
    with pytest.warns(tv.TidyvalWarning, match=r"desc\('penalty'\) is simplest"):
        assert penalty(results.select_by_one_std_err("penalty")) == 1


def test_percent_loss_never_chooses_nothing_and_minds_the_sign():
    assert penalty(results_with([[1, 1], [2, 2]]).select_by_pct_loss(limit=0)) == 1
    assert penalty(results_with([[0, 0], [2, 2]]).select_by_pct_loss()) == 1
    signed = results_with([[0.5, 0.5], [0.1, 0.1], [-0.5, -0.5]], "rsq_trad")
    assert penalty(signed.select_by_pct_loss()) == 1


def test_the_first_metric_is_used_with_a_warning():
    results = tv.fit_resamples(tv.linear_reg(), "mpg ~ wt", tv.vfold_cv(CARS, 3))
    with pytest.warns(tv.TidyvalWarning, match="'rmse' is used"):
        assert results.show_best()[".metric"].to_list() == ["rmse"]
