import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars").select("mpg", "hp")
pytestmark = pytest.mark.filterwarnings("ignore:Use at least")


def means(split, scale=1):
    rows = split.analysis()
    return pl.DataFrame(
        {
            "term": ["mpg", "hp", "hp"],
            ".part": ["all", "b", "a"],
            "estimate": [rows["mpg"].mean(), rows["hp"].mean(), scale * rows["hp"].std()],
            "std.error": [rows["mpg"].std(), rows["hp"].std(), rows["hp"].std()],
        }
    )


def mean_mpg(split):
    return split.analysis()["mpg"].mean()


def test_intervals_are_those_of_r():
    tv.set_seed(4)
    boots = tv.bootstraps(CARS, 150, apparent=True)
    stats = boots.map_splits(means, scale=2)
    ours = [tv.int_pctl(boots, stats), boots.int_t(stats, alpha=0.2)]
    ours += [tv.int_bca(boots, stats, 0.1, means, scale=2), tv.runif(1)]
    assert_same_as_r(
        ours,
        """
        library(rsample)
        means <- function(split, scale, ...) with(analysis(split), data.frame(
          term = c("mpg", "hp", "hp"), .part = c("all", "b", "a"),
          estimate = c(mean(mpg), mean(hp), scale * sd(hp)), std.error = c(sd(mpg), sd(hp), sd(hp))
        ))
        set.seed(4)
        boots <- bootstraps(d, 150, apparent = TRUE)
        boots$stats <- lapply(boots$splits, means, scale = 2)
        suppressWarnings(list(int_pctl(boots, stats), int_t(boots, stats, alpha = 0.2),
                              int_bca(boots, stats, 0.1, means, scale = 2), runif(1)))
        """,
        d=CARS,
    )


def test_a_function_its_mapped_results_and_a_list_agree():
    boots = tv.bootstraps(CARS, 50, apparent=True)
    expected = tv.int_pctl(boots, mean_mpg)
    assert tv.int_pctl(boots, boots.map_splits(mean_mpg)).equals(expected)
    assert tv.int_pctl(boots, [{"statistic": mean_mpg(s)} for s in boots]).equals(expected)
    assert boots.int_bca(mean_mpg)[".estimate"].equals(expected[".estimate"])


def test_few_bootstraps_and_undefined_limits_are_announced():
    boots = tv.bootstraps(CARS, 20, apparent=True)
    with pytest.warns(tv.TidyvalWarning) as caught:
        interval = tv.int_bca(boots, lambda split: {"one": 1})
    assert interval.row(0)[:4] == ("one", None, 1, None)
    assert "at least 1000" in str(caught[0].message)
    assert "no BCa interval for 'one'" in str(caught[1].message)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda boots: tv.int_pctl(tv.vfold_cv(CARS), mean_mpg), "need bootstraps"),
        (lambda boots: tv.int_t(tv.bootstraps(CARS), means), "apparent=True"),
        (lambda boots: tv.int_t(boots, mean_mpg), "std.error"),
        (lambda boots: tv.int_bca(boots, boots.map_splits(mean_mpg)), "needs `fn`"),
        (lambda boots: tv.int_pctl(boots, mean_mpg, alpha=5), "`alpha`"),
        (lambda boots: tv.int_pctl(boots, "stats"), "function of one split"),
        (lambda boots: tv.int_pctl(boots, [1, 2]), "6 resamples, but 2"),
        (lambda boots: tv.int_pctl(boots, lambda split: "a"), "must be a number"),
        (lambda boots: tv.int_pctl(boots, lambda split: None), "is missing"),
        (lambda boots: tv.int_pctl(boots, tv.analysis), "lack the columns"),
        (lambda boots: tv.int_pctl(CARS, mean_mpg), "no method"),
    ],
)
def test_unusable_statistics_are_refused(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(tv.bootstraps(CARS, 5, apparent=True))
