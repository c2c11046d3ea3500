"""The public functions against R's: their signatures, their tests, and the page that lists them."""

import re

import pytest

from tidyval.testing import r_answer
from tools.parity import page
from tools.parity.evidence import compared
from tools.parity.signatures import deviations
from tools.parity.surface import REASONS, ROOT, functions


@pytest.fixture(scope="module")
def every():
    return functions(r_answer)


def listed(key):
    return [name for entry in REASONS[key] for name in entry["functions"]]


def covers(entry, deviation):
    return (
        deviation.kind == entry["kind"]
        and deviation.argument in entry["arguments"]
        and deviation.function in entry.get("functions", [deviation.function])
    )


def test_signatures_are_those_of_r_but_for_deviations_that_are_listed_once(every):
    found = sorted(deviation for function in every for deviation in deviations(function))
    entries = REASONS["deviations"]
    assert [d for d in found if sum(covers(entry, d) for entry in entries) != 1] == []
    for entry in entries:
        covered = [deviation for deviation in found if covers(entry, deviation)]
        assert {deviation.argument for deviation in covered} == set(entry["arguments"])
        assert {deviation.function for deviation in covered} >= set(entry.get("functions", []))


def test_every_function_is_mirrored_or_said_to_be_our_own(every):
    assert sorted(each.name for each in every if not each.origin) == sorted(REASONS["own"])
    assert set(listed("absent")) <= {function.name for function in every}


def test_every_mirrored_function_is_compared_with_r(every):
    mirrored = {function.name for function in every if function.origin}
    excused = [
        name for entry in REASONS["absent"] if "check" in entry for name in entry["functions"]
    ]
    unseen = mirrored - {*compared(), *excused, *listed("uncompared")}
    assert sorted(unseen) == [], "Run `make parity-page`."
    assert set(listed("uncompared")) <= mirrored


def test_what_r_cannot_judge_has_tests_all_the_same():
    # The tests run the step that docs/recipes.md shows how to write.
    paths = [*(ROOT / "tests").rglob("*.py"), ROOT / "docs" / "recipes.md"]
    sources = "".join(path.read_text("utf-8") for path in paths)
    used = set(re.findall(r"\w+", sources))
    names = (*listed("absent"), *listed("uncompared"), *REASONS["own"])
    assert [name for name in names if name.rpartition(".")[2] not in used] == []


def test_the_functions_in_common_use_exist_or_have_a_reason(every):
    common = (ROOT / "tools" / "parity" / "in_common_use.txt").read_text("utf-8").split()
    ours = {function.name for function in every}
    assert sorted(set(common) - ours - set(listed("missing"))) == []
    assert not ours.intersection(listed("missing"))


def test_the_page_is_current(every):
    assert page.PAGE.read_text("utf-8") == page.text(every), "Run `make parity-page`."
