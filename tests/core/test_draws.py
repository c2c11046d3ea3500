import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tidyval as tv
from tidyval.random.stream import Stream, current_stream, use_stream
from tidyval.testing import assert_r_parity, assert_same_as_r

N = 100_000
TIED = [1, 2, 2, 0, 1, 3, 2, 1, 3, 3, 1]
MANY = np.arange(1, 1001) % 7
SHAPES = [0, 0.01, 0.7, 1, 2, 5, 40]
DRAWS = {
    "rnorm(N)": lambda: tv.rnorm(N),
    "rnorm(N, 1:3, c(2, 0))": lambda: tv.rnorm(N, [1, 2, 3], [2, 0]),
    "rnorm(5, 3, 0)": lambda: tv.rnorm(5, 3, 0),
    "runif(N, 1:3, c(3, 5))": lambda: tv.runif(N, [1, 2, 3], [3, 5]),
    "rexp(N, c(0.5, 3))": lambda: tv.rexp(N, [0.5, 3]),
    "rbinom(N, 1, 0:10 / 10)": lambda: tv.rbinom(N, 1, np.arange(11) / 10),
    "rbinom(N, c(0, 9, 59), c(0.5, 0.8))": lambda: tv.rbinom(N, [0, 9, 59], [0.5, 0.8]),
    "rbinom(N, c(60, 400, 5e3), c(0.5, 0.9))": lambda: tv.rbinom(N, [60, 400, 5000], [0.5, 0.9]),
    "rbinom(N, 1e7, 0.3)": lambda: tv.rbinom(N, 10**7, 0.3),
    "rpois(N, c(0, 0.1, 3, 9.9))": lambda: tv.rpois(N, [0, 0.1, 3, 9.9]),
    "rpois(N, 10)": lambda: tv.rpois(N, 10),
    "rpois(N, c(12.5, 80, 1e6))": lambda: tv.rpois(N, [12.5, 80, 1e6]),
    "sample(11, N, TRUE, tied)": lambda: tv.sample(11, N, True, TIED),
    "sample(11, 10, prob = tied)": lambda: tv.sample(11, 10, prob=TIED),
    "sample(1000, N, TRUE, many)": lambda: tv.sample(1000, N, True, MANY),
    "sample(1000, 500, prob = many)": lambda: tv.sample(1000, 500, prob=MANY),
    "sample(1000, 1, prob = many)": lambda: tv.sample(1000, 1, prob=MANY),
    "sample(300, 50, TRUE, rep(1, 300))": lambda: tv.sample(300, 50, True, np.ones(300)),
    "sample(200, 50, TRUE, rep(1, 200))": lambda: tv.sample(200, 50, True, np.ones(200)),
    "rgamma(N, c(0, 0.01, 0.7, 1, 2, 5, 40), 3)": lambda: tv.rgamma(N, SHAPES, 3),
    "rgamma(N, 2, scale = 0:2)": lambda: tv.rgamma(N, 2, scale=[0, 1, 2]),
    "rchisq(N, 1:4)": lambda: tv.rchisq(N, [1, 2, 3, 4]),
    "rt(N, c(1, 2.5, 30))": lambda: tv.rt(N, [1, 2.5, 30]),
    "rbeta(N, c(0.5, 1, 3), c(0.01, 0.5, 1, 3, 20))": lambda: tv.rbeta(
        N, [0.5, 1, 3], [0.01, 0.5, 1, 3, 20]
    ),
    "sample.int(2^40, 50)": lambda: tv.sample_int(2**40, 50),
    "sample.int(2^32 + 1, 50, TRUE)": lambda: tv.sample_int(2**32 + 1, 50, True),
    "sample.int(1e7 + 1, N)": lambda: tv.sample_int(10**7 + 1, N),
    "sample.int(65537)": lambda: tv.sample_int(65537),
    "sample.int(5, 0)": lambda: tv.sample_int(5, 0),
}


def test_rounding_samples_as_before_r_3_6_and_lasts():
    cars = tv.data("mtcars")
    with use_stream(Stream.seeded(1)):
        tv.set_seed(5, sample_kind="Rounding")
        tv.set_seed(1)
        drawn = [tv.sample(10), tv.sample(99, 9, True), tv.sample(1000, 9, True, MANY)]
        drawn += [tv.sample_int(2**40, 5), tv.sample_int(10**7 + 1, 5), tv.sample(9, 1)]
        spec = tv.rand_forest("regression", trees=5)
        results = spec.fit_resamples("mpg ~ .", tv.vfold_cv(cars, 3)).collect_metrics()
    assert_same_as_r(
        [np.concatenate(drawn) * 1.0, results["mean"]],
        """library(tune); suppressWarnings(set.seed(1, sample.kind = "Rounding"))
        drawn <- c(sample(10), sample(99, 9, TRUE), sample(1000, 9, TRUE, 1:1000 %% 7),
                   sample.int(2^40, 5), sample.int(1e7 + 1, 5), sample(9, 1))
        folds <- rsample::vfold_cv(mtcars, 3); spec <- parsnip::rand_forest("regression", trees = 5)
        list(drawn, collect_metrics(suppressWarnings(fit_resamples(spec, mpg ~ ., folds)))$mean)""",
    )


def test_cross_check_follows_rounding():
    with use_stream(Stream.seeded(1)):
        tv.set_seed(1, sample_kind="Rounding")
        split = tv.initial_split(tv.data("mtcars"))
    assert_r_parity(split)


@pytest.mark.parametrize("code", DRAWS)
def test_draws_and_the_stream_after_them_are_those_of_r(code):
    ours = []
    for seed in (1, -20):
        tv.set_seed(seed)
        x = DRAWS[code]()
        # Relative to the first values, so that one wrong draw in many still shows.
        checksum = np.sum((x - np.resize(x[:6], x.size)) * np.sin(np.arange(x.size)))
        ours.append([*x[:3].astype(float), checksum, *tv.runif(1)])
    assert_same_as_r(
        ours,
        f"""
        lapply(c(1, -20), function(seed) {{
          set.seed(seed)
          x <- as.numeric({code})
          c(head(x, 3), sum((x - rep_len(head(x, 6), length(x))) * sin(seq_along(x) - 1)), runif(1))
        }})
        """,
        N=N,
        tied=TIED,
        many=MANY,
    )


@given(st.integers(-(2**31) + 1, 2**31 - 1), st.integers(0, 300), st.integers(0, 1500))
def test_a_position_is_a_seed_and_a_number_of_uniform_draws(seed, n, count):
    tv.set_seed(seed)
    assert sorted(tv.sample(range(n))) == list(range(n))
    tv.rnorm(count), tv.rpois(n, 20), tv.rbinom(n, 100, 0.4)
    replayed = Stream.seeded(current_stream().position.seed)
    replayed.uniforms(current_stream().position.draws)
    assert replayed.uniforms(2).tolist() == tv.runif(2).tolist()


def test_another_stream_leaves_the_main_one_alone():
    before = current_stream().position
    side = current_stream().side_streams(1)[0]
    twin = side.copy()
    with use_stream(side):
        assert tv.runif(3).tolist() == twin.uniforms(3).tolist()
    assert current_stream().position == before
    assert side.position is None


def test_sampling_a_series_keeps_its_name_and_type():
    species = tv.data("iris")["Species"]
    drawn = tv.sample(species, 5, prob=[1e308] * 50 + [0] * 100)
    assert (drawn.name, drawn.dtype, set(drawn)) == ("Species", species.dtype, {"setosa"})


def test_parameters_are_not_changed():
    sd = np.array([1.0, 2.0])
    tv.rnorm(2, pl.Series([1, 2]), sd)
    assert sd.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.rnorm(3, sd=-1), "`sd`"),
        (lambda: tv.rnorm(3, mean=[1, None]), "`mean`"),
        (lambda: tv.rnorm(10**12), "`n`"),
        (lambda: tv.runif(3, 2, 1), "`max`"),
        (lambda: tv.rexp(3, 0), "`rate`"),
        (lambda: tv.rbinom(3, 1.5, 0.5), "`size`"),
        (lambda: tv.rbinom(3, 1, 1.5), "`prob`"),
        (lambda: tv.rpois(3, []), "`lambda_`"),
        (lambda: tv.sample(3, prob=[1, 1]), "3 weights"),
        (lambda: tv.sample(3, prob=[1, 1, 0]), "enough above 0"),
        (lambda: tv.sample(3, 2, replace="no"), "`replace`"),
    ],
)
def test_impossible_draws_are_refused(call, message):
    with pytest.raises(tv.ArgumentError, match=message):
        call()
