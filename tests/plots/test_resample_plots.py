import polars as pl

import tidyval as tv

ROWS = pl.DataFrame({"x": range(10)})


def test_bands_show_where_each_row_falls():
    plot = tv.autoplot(tv.rolling_origin(ROWS, 6, 2, cumulative=False, skip=1, lag=1))
    assert plot.data.rows() == [
        *[(0, 5, "Analysis", 0), (5, 6, "Both", 0), (6, 8, "Assessment", 0)],
        *[(2, 7, "Analysis", -1), (7, 8, "Both", -1), (8, 10, "Assessment", -1)],
    ]
    assert plot.draw().axes


def test_initial_splits_name_their_parts():
    assert set(tv.initial_split(ROWS).autoplot().data["Part"]) == {"Training", "Testing"}
    three = tv.autoplot(tv.initial_validation_time_split(ROWS))
    assert three.data["Part"].to_list() == ["Training", "Validation", "Testing"]


def test_large_sets_are_thinned_and_say_so():
    plot = tv.autoplot(tv.bootstraps(pl.DataFrame({"x": range(5000)}), 40))
    assert plot.labels.caption == "Showing 30 of 40 resamples. Showing 500 of 5,000 rows."
