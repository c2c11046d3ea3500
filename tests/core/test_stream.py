import numpy as np
import pytest

import tidyval as tv
from tidyval.random.stream import current_stream
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize("seed", [0, 42, -7, 2**31 - 1])
def test_draws_follow_r_through_mixed_calls(seed):
    tv.set_seed(seed)
    ours = [
        tv.runif(700)[-3:],
        tv.sample(20),
        tv.sample(70_000)[-5:],
        tv.sample(65_536, 5, replace=True),
        tv.sample(20_000_000, 5),
        tv.sample(1),
        tv.sample(["a", "b", "c"], 2),
        tv.runif(2, -1, 5),
    ]
    assert_same_as_r(
        ours,
        """
        set.seed(seed)
        list(tail(runif(700), 3), sample(20), tail(sample(70000), 5), sample(65536, 5, TRUE),
             sample(2e7, 5), sample(1), sample(c("a", "b", "c"), 2), runif(2, -1, 5))
        """,
        seed=seed,
    )


def test_side_streams_are_those_of_tune_and_leave_the_stream_alone():
    tv.set_seed(3)
    streams = current_stream().side_streams(3)
    ours = [tv.runif(2), *(np.append(s.uniforms(2), s.indices(9) + 1) for s in streams)]
    assert_same_as_r(
        ours,
        """
        loadNamespace("tune")
        set.seed(3)
        seeds <- tune:::get_parallel_seeds(3)
        after <- runif(2)
        drawn <- lapply(seeds, function(seed) withr::with_preserve_seed({
          assign(".Random.seed", seed, globalenv())
          c(runif(2), sample(9))
        }))
        c(list(after), drawn)
        """,
    )


def test_impossible_draws_are_refused():
    with pytest.raises(tv.ArgumentError, match="replace=True"):
        tv.sample(3, 4)
    with pytest.raises(tv.ArgumentError, match="`seed` must be a whole number"):
        tv.set_seed(1.5)
