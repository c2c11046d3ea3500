import numpy as np
import polars as pl
import pytest

from tidyval.r.check.measure import measure, unsettled_in_r, within_spread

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


def test_a_tie_needs_r_to_waver_in_the_same_rows():
    assert unsettled_in_r([1.0, 5, 3], [1.0, 2, 3], [[1.0, 4, 3]], 1e-8)
    assert not unsettled_in_r([1.0, 0.9, 3], [1.0, 0.5, 3], [[1.0, 0.6, 3]], 1e-8)
    assert not unsettled_in_r([9.0, 5, 3], [1.0, 2, 3], [[1.0, 4, 3]], 1e-8)
