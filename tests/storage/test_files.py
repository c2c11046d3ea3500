import copy
import datetime as dt
import json
import os
import pickle
import subprocess
import sys
import zipfile
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tidyval as tv
from tidyval.core.polars_trees import to_json
from tidyval.storage.names import TABLE
from tools import write_stored_names

CARS = tv.data("mtcars")
FIT = tv.workflow(tv.recipe("mpg ~ wt", CARS).step_log("wt"), tv.linear_reg()).fit(CARS)


@pytest.fixture
def path(tmp_path):
    tv.save(FIT, tmp_path / "fit.tidyval")
    return tmp_path / "fit.tidyval"


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


def rewrite(path, **changes):
    manifest = manifest_of(path) | changes
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))


def test_the_table_of_names_is_current():
    """A class whose fields changed needs a migration, before the table is written again."""
    assert TABLE.read_text("utf-8") == write_stored_names.table()


def test_the_file_says_what_it_is_and_names_no_module(path):
    manifest = manifest_of(path)
    assert manifest["tidyval_format"] == 1
    assert manifest["versions"]["polars"] == pl.__version__
    assert manifest["schema"] == {"wt": "Float64"}
    tv.save(FIT, path, keep_data=True)
    assert b"tidyval." not in path.read_bytes()


def test_a_fresh_process_predicts_the_same(path):
    code = "import sys, tidyval as tv; print(tv.load(sys.argv[1]).predict({'wt': 3}).item())"
    ran = subprocess.run([sys.executable, "-c", code, path], capture_output=True, check=True)
    assert float(ran.stdout) == FIT.predict({"wt": 3}).item()


def test_a_loaded_workflow_fits_again_as_the_original_does(path):
    workflow = FIT.update_model(tv.rand_forest("regression", trees=3))
    tv.save(workflow.fit(CARS), path)
    made = []
    for each in (workflow, tv.load(path)):
        tv.set_seed(1)
        made.append(each.fit(CARS[:20]).predict(CARS))
    assert made[0].equals(made[1])


def test_a_copy_keeps_rows_and_record():
    for twin in (copy.copy(FIT), copy.deepcopy(FIT)):
        assert twin.extract_recipe().juice().height == 32
        assert "step_log(" in tv.to_r(twin)


def test_plain_values_come_back_as_they_were(path):
    frame = CARS.select(
        "wt",
        ranked=tv.factor(CARS["cyl"], ordered=True),
        weight=tv.frequency_weights("carb"),
        time=pl.datetime(2024, 1, 1, time_zone="Asia/Tokyo"),
    )
    values = [-np.inf, dt.date(2024, 2, 29), dt.timedelta(1, 2), {(1, "a"): {2}}, np.float32(0.1)]
    tv.save([frame, frame.clear(), frame["ranked"], values], path)
    whole, empty, series, loaded = tv.load(path)
    assert whole.equals(frame) and whole.schema == empty.schema == frame.schema
    assert series.equals(frame["ranked"], check_dtypes=True, check_names=True)
    assert loaded == values and list(map(type, loaded)) == list(map(type, values))


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    before = path.read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(tv.ArgumentError, match="No space left"):
        tv.save(tv.initial_split(CARS), path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_damage_is_an_error_or_harmless(tmp_path_factory, share, is_cut):
    path = tmp_path_factory.mktemp("damaged") / "fit"
    tv.save(FIT, path)
    content = bytearray(path.read_bytes())
    place = int(share * len(content))
    content[place] ^= 0x55
    path.write_bytes(content[:place] if is_cut else content)
    try:
        loaded = tv.load(path)
    except tv.DataError as error:
        assert "damaged" in str(error) or "not written by" in str(error)
    else:
        assert loaded.predict(CARS).equals(FIT.predict(CARS))


def test_other_files_are_named_for_what_they_are(path):
    rewrite(path, tidyval_format=2)
    with pytest.raises(tv.DataError, match="newer tidyval"):
        tv.load(path)
    rewrite(path, tidyval_format=1, nodes=[["named", "os:system"]], root=[0])
    with pytest.raises(tv.DataError, match="newer tidyval"):
        tv.load(path)
    CARS.write_csv(path)
    with pytest.raises(tv.DataError, match="not written by"):
        tv.load(path)
    with pytest.raises(tv.ArgumentError, match="There is no file"):
        tv.load(path.with_name("absent"))
    with pytest.raises(tv.ArgumentError, match="object first"):
        tv.save("fit.tidyval", FIT)


def test_what_only_a_pickle_holds_needs_trust(path):
    path.write_bytes(pickle.dumps(FIT))
    with pytest.raises(tv.DataError, match="trusted=True"):
        tv.load(path)
    assert tv.load(path, trusted=True).predict(CARS).equals(FIT.predict(CARS))
    halved = pl.col("wt").map_batches(lambda x: x / 2, pl.Float64, is_elementwise=True)
    for value in (halved, Decimal(1), lambda: 1):
        tv.save(value, path)
        with pytest.raises(tv.DataError, match="only a pickle can store"):
            tv.load(path)
    assert tv.load(path, trusted=True)() == 1
    rewrite(path, nodes=[["expression", json.loads(to_json(halved))]], root=[0])
    with pytest.raises(tv.DataError, match="damaged"):
        tv.load(path)


def test_a_selector_by_pattern_needs_no_trust(tmp_path):
    cars = tv.data("mtcars")
    tv.save(tv.recipe("mpg ~ .", cars).step_center(tv.contains("A")).prep(), tmp_path / "recipe")
    assert tv.load(tmp_path / "recipe").prep(cars, fresh=True).bake(cars)["gear"].sum() == 0
