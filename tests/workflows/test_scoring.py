import datetime as dt

import polars as pl
import pytest

import tidyval as tv
from tidyval.parsnip import batches

CARS = tv.data("mtcars").select("mpg", "wt", gears=pl.format("g{}", pl.col("gear").cast(int)))
RECIPE = tv.recipe("mpg ~ .", CARS).step_impute_mean("wt").step_dummy("gears")
FITS = [tv.workflow(RECIPE, tv.linear_reg()).fit(CARS), tv.linear_reg().fit("mpg ~ .", CARS)]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "_BATCH_CELLS", 1)
    monkeypatch.setattr(batches, "_FEWEST_ROWS", 5)


@pytest.mark.parametrize("fit", FITS)
def test_records_and_columns_are_rows(fit):
    expected = fit.augment(CARS[:3])
    assert fit.augment(CARS[:3].to_dicts()).equals(expected)
    assert fit.augment(CARS[:3].to_dict(as_series=False)).equals(expected)
    assert fit.augment(CARS.row(0, named=True)).equals(expected[:1])
    gappy = fit.predict([{"gears": "g3"}, {"wt": 3, "gears": "g4"}])
    assert gappy.equals(fit.predict(pl.DataFrame({"wt": [None, 3.0], "gears": ["g3", "g4"]})))
    with pytest.raises(tv.DataError, match="lists of one length"):
        fit.predict({"wt": [1, 2], "gears": "g3"})


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
def test_iso_strings_stand_for_the_dates_and_times_of_training(zone):
    days = pl.date_range(dt.date(2024, 1, 1), dt.date(2024, 2, 1), eager=True)
    times = days.cast(pl.Datetime).reverse().dt.offset_by("90m").dt.replace_time_zone(zone)
    data = CARS.select("mpg", day=days, time=times.shuffle(seed=1))
    recipe = tv.recipe("mpg ~ .", data).step_date("day", features="doy").step_rm("day")
    text = [{"day": str(day), "time": time.isoformat()} for _, day, time in data.rows()]
    for preprocessor in ("mpg ~ .", recipe):
        fit = tv.workflow(preprocessor, tv.linear_reg()).fit(data)
        assert fit.predict(text).equals(fit.predict(data))
        assert fit.predict([{**text[0], "time": text[0]["time"][:16]}]).equals(
            fit.predict(data[:1])
        )
        with pytest.raises(tv.DataError, match=r"'day'.*'01/02/2024'"):
            fit.predict({**text[0], "day": "01/02/2024"})


@pytest.mark.parametrize("fit", FITS)
def test_batches_and_streams_give_the_same_rows(fit, tmp_path, request):
    whole = fit.augment(CARS)
    request.getfixturevalue("small_batches")
    assert fit.augment(CARS).drop(".pred", ".resid").equals(CARS)
    assert fit.augment(CARS)[".pred"].to_list() == pytest.approx(whole[".pred"].to_list())
    CARS.write_parquet(tmp_path / "in.parquet", row_group_size=7)
    query = fit.augment(pl.scan_parquet(tmp_path / "in.parquet"), lazy=True)
    query.filter(pl.col("wt") > 3).select(".pred").sink_parquet(tmp_path / "out.parquet")
    written = pl.read_parquet(tmp_path / "out.parquet")[".pred"].to_list()
    assert written == pytest.approx(whole.filter(pl.col("wt") > 3)[".pred"].to_list())
    assert fit.predict(CARS[:0], lazy=True).collect().shape == (0, 1)
    with pytest.raises(tv.DataError, match="'wt'"):
        fit.predict(CARS.lazy().drop("wt"), lazy=True)


def test_a_step_that_looks_across_rows_gets_them_all(request):
    fit = tv.workflow(RECIPE.step_lag("wt", default=0), tv.linear_reg()).fit(CARS)
    whole = fit.predict(CARS)
    request.getfixturevalue("small_batches")
    assert fit.predict(CARS).equals(whole)
    assert (
        fit.predict(pl.concat([CARS[:9].lazy(), CARS[9:].lazy()]), lazy=True)
        .collect()
        .equals(whole)
    )


@pytest.mark.usefixtures("small_batches")
def test_batches_do_not_repeat_a_warning():
    with pytest.warns(tv.TidyvalWarning, match="g9") as caught:
        FITS[0].predict(CARS.with_columns(gears=pl.lit("g9")))
    assert len(caught) == 1
