import numpy as np
import polars as pl
import pytest

from tidyval.r.check.measure import is_turned, measure, within_spread

SCORES = pl.DataFrame({"PC1": [1.0, -2], ".pred": [3.0, 4]})


def test_only_a_whole_component_may_change_sign():
    flipped = measure(SCORES.with_columns(-pl.col("PC1")), SCORES, up_to_sign=True)
    assert (flipped.max_diff, flipped.ties) == (0, ["PC1 has the other sign"])
    assert measure(SCORES.with_columns(-pl.col("PC1")), SCORES).max_diff == 2
    for changed in (pl.col("PC1").abs(), -pl.col(".pred")):
        assert measure(SCORES.with_columns(changed), SCORES, up_to_sign=True).max_diff == 2


@pytest.mark.parametrize("size", [1, 50])
def test_one_more_run_is_within_the_spread_and_a_biased_one_is_not(size):
    random = np.random.default_rng(1)
    trials = random.normal(size=(100, 7, size))
    assert sum(within_spread(ours, list(runs), 1e-8) for ours, *runs in trials) >= 99
    bias = 20 if size == 1 else 4
    assert not any(within_spread(ours + bias, list(runs), 1e-8) for ours, *runs in trials)


def test_classes_may_vary_as_much_as_rs_do():
    random = np.random.default_rng(1)

    def classes(noise):
        return pl.DataFrame({".pred_class": np.where(random.random(200) < noise, "b", "a")})

    runs = [classes(0.05) for _ in range(6)]
    assert within_spread(classes(0.05), runs, 1e-8)
    assert not within_spread(classes(0.6), runs, 1e-8)


def test_small_numbers_are_tested_as_strictly_as_large_ones():
    small = pl.DataFrame({".pred": [2e-4, 1e-4, 0]})
    assert measure(small.select(-pl.all()), small).max_diff == 2
    assert measure(small.select(pl.all() + 1e-13), small).is_equal
    assert measure([1e-17], [-3e-17]).is_equal


def test_each_metric_is_a_quantity_of_its_own():
    scores = pl.DataFrame({".metric": ["rmse", "rsq"], ".estimate": [2e-4, 0.9]})
    assert measure(scores.with_columns(pl.col(".estimate") + 1e-4), scores).max_diff > 0.3


def test_a_large_mean_hides_no_shuffled_predictions():
    years = pl.DataFrame({".pred": 2000.0 + np.arange(12)})
    assert measure(years.reverse(), years, 1e-2).max_diff > 0.1


def test_only_a_rotation_is_a_turn():
    scores = np.random.default_rng(1).normal(size=(9, 2))

    def turned(matrix):
        return is_turned(*(pl.DataFrame(m, ["PC1", "PC2"]) for m in (matrix, scores)), 1e-8)

    assert turned(scores @ [[0.6, 0.8], [-0.8, 0.6]])
    assert not turned(scores * 1.01) and not turned(scores[::-1])
