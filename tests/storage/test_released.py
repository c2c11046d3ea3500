"""What a42d292 pickled opens, shows what it showed, and can be stored again."""

import json
import pickle
import zipfile
from pathlib import Path

import pytest

import tidyval as tv
from tests.storage.released.cases import shown

ARCHIVE = zipfile.ZipFile(Path(__file__).parent / "released" / "a42d292.zip")
SHOWN = json.loads(ARCHIVE.read("shown.json"))

pytestmark = pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")


def assert_same(value, expected):
    if isinstance(expected, dict):
        assert list(value) == list(expected)
        for name in expected:
            assert_same(value[name], expected[name])
    elif isinstance(expected, list):
        assert_same(dict(enumerate(value)), dict(enumerate(expected)))
    elif isinstance(expected, float):
        assert value == pytest.approx(expected, rel=1e-10, nan_ok=True)
    elif isinstance(expected, str) and "\n" in expected:
        # A printout may be spaced anew.
        assert value.split() == expected.split()
    else:
        assert value == expected


@pytest.mark.parametrize("name", SHOWN)
def test_a_released_pickle_opens_whole(name, tmp_path):
    path = tmp_path / "old.pickle"
    path.write_bytes(ARCHIVE.read(f"{name}.pickle"))
    value = tv.load(path, trusted=True)
    assert_same(shown(name, value), SHOWN[name])
    assert_same(shown(name, pickle.loads(pickle.dumps(value))), SHOWN[name])
    for keep_data in (False, True):
        tv.save(value, path, keep_data=keep_data)
        assert_same(shown(name, tv.load(path, trusted="sklearn" in name)), SHOWN[name])


@pytest.mark.parametrize("name", ["workflow-recipe", "results-grid", "caret-train-knn", "glm"])
def test_its_record_still_gives_r_code(name, tmp_path):
    path = tmp_path / "old.pickle"
    path.write_bytes(ARCHIVE.read(f"{name}.pickle"))
    value = tv.load(path, trusted=True)
    tv.save(value, path, keep_data=True)
    assert str(tv.to_r(tv.load(path))) == str(tv.to_r(value))
