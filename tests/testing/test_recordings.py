"""What a user's recordings hold, with the default settings."""

import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import pytest_tidyval
import tidyval as tv
from tests.testing.released import port
from tidyval.r import session
from tidyval.r.wire import to_wire
from tidyval.testing import assert_r_parity, assert_same_as_r
from tidyval.testing.read_files import answer_with_files
from tidyval.testing.recordings import Recording
from tidyval.testing.sketches import sketch_of


@pytest.fixture
def recording(tmp_path, monkeypatch):
    """Start a run in this mode, after saving the one before. A replay cannot reach R."""
    runs, real = [], session.answer

    def start(mode):
        for earlier in runs[-1:]:
            earlier.save(prune=False)
        runs.append(Recording(tmp_path / "test_port.py", mode))
        monkeypatch.setattr(pytest_tidyval, "active_recording", lambda: runs[-1])
        monkeypatch.setattr(session, "answer", None if mode == "replay" else real)
        return runs[-1]

    return start


def patients(rows):
    x, noise = np.random.default_rng(1).normal(size=(2, rows))
    names = [f"secret-{row}" for row in range(rows)]
    return pl.DataFrame({"name": names, "unused": 7654321.125, "x": x, "y": x + noise})


@pytest.mark.parametrize("rows", [3, 200_000])
@pytest.mark.parametrize("size", [1e-6, 1, 1e9])
@pytest.mark.parametrize("tolerance", [1e-10, 1e-3])
def test_a_sketch_shows_the_tolerance_in_one_row_and_not_rounding(rows, size, tolerance):
    values = size * np.random.default_rng(1).uniform(0.5, 1, rows)
    sketch = sketch_of(values, tolerance)
    rounded = values * (1 + np.random.default_rng(2).normal(0, 2e-16, rows))
    assert sketch.vouches_for(sketch_of(rounded, tolerance))
    for row in (0, rows // 2, values.argmax()):
        moved = values.copy()
        moved[row] += 1.01 * tolerance * max(min(values.max(), 1), values[row])
        assert not sketch.vouches_for(sketch_of(moved, tolerance))
    for other in (values[::-1], -values, values * 2, np.append(values[1:], np.nan)):
        assert not sketch.vouches_for(sketch_of(other, tolerance))
    assert not sketch.vouches_for(sketch_of(values, tolerance / 10))


@pytest.mark.requires_r
def test_a_recording_holds_no_values_and_does_not_grow(recording):
    def run(data):
        tv.set_seed(1)
        recipe = tv.recipe("y ~ x + name", data).update_role("name", new_role="id")
        last = tv.workflow(recipe.step_center("x"), tv.linear_reg()).last_fit(
            tv.initial_split(data)
        )
        assert_same_as_r(data, "d", d=data)
        assert_same_as_r(data[:2], "head(d, 2)", d=data)
        assert_same_as_r(data["x"].mean(), "mean(d$x)", d=data)
        return assert_r_parity(last)

    sizes = []
    for data in map(patients, (60, 3000)):
        recording("missing").entries.clear()
        live = run(data)
        path = recording("replay").path
        assert run(data).table.equals(live.table)
        text = path.read_text("utf-8")
        copied = ["secret", "7654321", *(f"{value:.12f}"[:10] for value in data["x"][:60])]
        assert not [each for each in copied if each in text]
        sizes.append(len(text))
        with pytest.raises(AssertionError, match="agreed with other values"):
            assert_same_as_r(data.with_columns(data["y"].clone().scatter(7, 0.0)), "d", d=data)
        with pytest.raises(AssertionError, match="Different from R"):
            assert_same_as_r(1.0, "mean(d$x)", d=data)
        path.unlink()
    assert sizes[1] < 1.2 * sizes[0]


@pytest.mark.requires_r
def test_a_wrong_value_is_not_recorded_as_agreed(recording):
    data = patients(200)
    for mode, problem in (("missing", "Different from R"), ("replay", "has no answer")):
        recording(mode)
        with pytest.raises(AssertionError, match=problem):
            assert_same_as_r(data["x"], "d$y", d=data)


@pytest.mark.requires_r
@pytest.mark.parametrize("changed", ["inner.R", "rate.rds"])
def test_an_answer_lasts_as_long_as_the_files_that_it_read(
    recording, tmp_path, monkeypatch, changed
):
    monkeypatch.chdir(tmp_path)
    Path("outer.R").write_text('source(paste0("inner", ".R"))\n')
    Path("inner.R").write_text('rate <- readRDS(file.path(".", "rate.rds"))\n')
    tv.r.eval('saveRDS(2.5, "rate.rds")')
    for mode in ("missing", "replay"):
        recording(mode)
        assert_same_as_r(5.0, 'source("outer.R"); 2 * rate')
    Path(changed).write_text("rate <- 3\n")
    with pytest.raises(AssertionError, match=f"{changed} has changed"):
        assert_same_as_r(5.0, 'source("outer.R"); 2 * rate')


@pytest.mark.requires_r
@pytest.mark.skipif(sys.platform == "win32", reason="links need privileges")
def test_a_package_that_is_linked_into_a_library_is_no_part_of_a_recording(tmp_path):
    for folder in ("cache/linked", "library"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "library/linked").symlink_to(tmp_path / "cache/linked")
    for file in ("cache/linked/notes", "notes"):
        (tmp_path / file).write_text("text\n")
    code = """
    .libPaths(c(file.path(folder, "library"), .libPaths()))
    lapply(file.path(folder, c("library/linked/notes", "notes")), readLines)
    """
    try:
        _, files = answer_with_files(code, to_wire({"folder": str(tmp_path)}, "data"), tmp_path)
    finally:
        tv.r.eval(".libPaths(.libPaths()[-1]); NULL")
    assert list(files) == ["notes"]


@pytest.mark.parametrize("name", [name for name in vars(port) if name.startswith("test_")])
def test_a_recording_of_format_1_replays_without_r(recording, tmp_path, monkeypatch, name):
    (tmp_path / "recordings").mkdir()
    shutil.copy(Path(port.__file__).with_suffix(".jsonl"), tmp_path / "recordings/test_port.jsonl")
    recording("replay")
    getattr(port, name)()
    if name in ("test_split", "test_workflow", "test_search", "test_caret"):
        monkeypatch.setattr(tv, "set_seed", lambda seed, real=tv.set_seed: real(seed + 10))
        with pytest.raises(AssertionError, match="Record it"):
            getattr(port, name)()
