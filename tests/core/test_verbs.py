import json
from inspect import signature
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.corrections import note_correction
from tidyval.core.frozen import frozen
from tidyval.random.stream import Position
from tidyval.verbs.decorator import VERBS, verb
from tidyval.verbs.record import Recorded, record_of


@frozen
class Box(Recorded):
    data: pl.DataFrame


@verb
def box(data, shuffle=False) -> Box:
    return Box(data[tv.sample(range(data.height))] if shuffle else data)


@verb
def unbox(x: Box, rows: int = 5) -> pl.DataFrame:
    return x.data.head(rows)


del VERBS[box], VERBS[unbox]


def test_the_method_is_the_function():
    assert Box.unbox is unbox


def test_only_passed_arguments_are_recorded():
    boxed = box(pd.DataFrame({"a": [1, 2]}))
    call = record_of(boxed.unbox())
    assert (call.name, call.args, call.kwargs, call.stream) == ("unbox", (boxed,), {}, None)


def test_a_call_that_draws_records_the_stream():
    tv.set_seed(5)
    tv.runif(3)
    start, end = record_of(box(pl.DataFrame({"a": [1, 2]}), shuffle=True)).stream
    assert (start, end) == (Position(5, 3), Position(5, 5))


def test_changing_a_frame_in_place_reaches_no_object_and_voids_its_record():
    data = pl.DataFrame({"a": [1, 2]})
    boxed = box(data)
    data[0, "a"] = 9
    result = boxed.unbox()
    assert result["a"].to_list() == [1, 2]
    result[0, "a"] = 9
    assert record_of(result) is None


def test_a_wrong_first_argument_is_named():
    with pytest.raises(tv.ArgumentError, match="needs a Box as `x`, not int"):
        unbox(3)


def test_a_correction_is_recorded_on_every_call_that_it_ran_in():
    @verb
    def mend(x: int) -> Box:
        note_correction("mended")
        return box(pl.DataFrame({"a": [x]}))

    @verb
    def outer(x: int) -> Box:
        return Box(mend(x).data)

    del VERBS[mend], VERBS[outer]
    assert record_of(outer(1)).corrections == ("mended",)
    assert record_of(box(pl.DataFrame())).corrections == ()


@pytest.mark.parametrize("name", ["prep", "steps", "is_trained"])
def test_a_users_verb_cannot_replace_what_a_class_has(name):
    def mine(recipe: tv.Recipe): ...

    mine.__name__ = name
    with pytest.raises(tv.ArgumentError, match=f"Recipe already has `{name}`"):
        verb(mine)


def test_a_users_verb_can_be_defined_again():
    for size in (1, 2):

        @verb
        def measure(x: Box, size=size) -> int:
            return size

        del VERBS[measure]
    assert box(pl.DataFrame()).measure() == 2


def test_each_mirrored_verb_declares_a_package_that_has_it():
    exports = json.loads((Path(__file__).parents[2] / "r" / "exports.json").read_text("utf-8"))
    homes = {
        name: package
        for package, names in exports.items()
        if package not in ("caret", "readr", "utils")
        for name in names.split()
    }
    for function, form in VERBS.items():
        if getattr(tv, function.__name__, None) is function and form.name in homes:
            # The list has each name once, so a generic stands under the package that defines it,
            # and a model that needs an add-on under parsnip.
            shared = (
                "generics",
                "hardhat",
                "stats",
                *["parsnip"] * ("engine" in signature(function).parameters),
            )
            assert homes[form.name] in (form.package, *shared), form


def test_a_first_argument_of_the_wrong_kind_is_refused_by_keyword_too():
    with pytest.raises(tv.ArgumentError, match="needs a Recipe as `recipe`, not str"):
        tv.step_center(recipe="x")
