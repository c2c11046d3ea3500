import pickle

import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st

import tidyval as tv
from tidyval.core.errors import collect_warnings

seeds = st.integers(-(2**31) + 1, 2**31 - 1)
strata = st.sampled_from([None, "y", "x", ["y", "x"]])


@st.composite
def frames(draw):
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    n = draw(st.integers(60, 200))
    g = rng.permutation(n) % 30 if draw(st.booleans()) else rng.integers(0, 30, n)
    y = np.array(["a"] * 15 + ["b"] * 13 + ["c"] * 2)[g]
    return pl.DataFrame({"x": rng.poisson(3, n), "g": g, "y": y, "t": rng.poisson(1, n).cumsum()})


def three_parts(split):
    return [split.train_id, split.val_id, split.test_id]


@given(frames(), seeds, strata, st.integers(2, 5))
def test_analysis_and_assessment_share_no_row_and_miss_none(data, seed, strata, v):
    tv.set_seed(seed)
    with collect_warnings():
        folds = tv.vfold_cv(data, v, strata=strata)
        splits = [*folds, tv.initial_split(data, strata=strata), *tv.loo_cv(data).splits[:3]]
        splits += [*tv.mc_cv(data, times=2, strata=strata), *tv.bootstraps(data, 2, strata=strata)]
        three = tv.initial_validation_split(data, strata=strata)
    every_row = list(range(data.height))
    for split in splits:
        assert sorted([*set(split.in_id), *split.out_id]) == every_row
    assert sorted(np.concatenate([fold.out_id for fold in folds])) == every_row
    assert sorted(np.concatenate(three_parts(three))) == every_row


@given(frames(), seeds, st.sampled_from([None, "y"]), st.sampled_from(["groups", "observations"]))
def test_groups_are_never_split(data, seed, strata, balance):
    tv.set_seed(seed)
    with collect_warnings():
        splits = [
            tv.group_initial_split(data, "g", strata=strata),
            *tv.group_vfold_cv(data, "g", 3, balance=balance, strata=strata),
            *tv.group_mc_cv(data, "g", times=2, strata=strata),
            *tv.group_bootstraps(data, "g", times=2, strata=strata),
        ]
        three = tv.group_initial_validation_split(data, "g", strata=strata)
    for parts in [three_parts(three), *([split.in_id, split.out_id] for split in splits)]:
        assert sum(data["g"][rows].n_unique() for rows in parts) == data["g"].n_unique()


@given(frames(), st.integers(0, 9), st.integers(1, 3), st.integers(0, 3), st.booleans())
def test_time_never_runs_backwards(data, lookback, start, more, complete):
    window = {"lookback": lookback, "assess_start": start, "assess_stop": start + more}
    dated = data.cast({"t": pl.Date})
    with collect_warnings():
        by_time = [
            *tv.sliding_index(data, "t", complete=complete, **window),
            *tv.sliding_period(dated, "t", "day", complete=complete, **window),
        ]
    by_row = [*tv.sliding_window(data, **window), *tv.rolling_origin(data, lookback + 1, start)]
    times = data["t"].to_numpy()
    assert all((times[split.in_id].max() < times[split.out_id]).all() for split in by_time)
    assert all(split.in_id.max() < split.out_id.min() for split in by_row)


def test_resamples_hold_row_numbers_and_one_frame():
    data = tv.data("cells")
    size = len(pickle.dumps(data))
    nested = tv.nested_cv(data, tv.vfold_cv(v=5), tv.vfold_cv(v=2))
    for made in (tv.vfold_cv(data), tv.loo_cv(data), tv.rolling_origin(data), nested):
        assert len(pickle.dumps(made)) < 1.5 * size
        assert all(split.data is made.data for split in made)
