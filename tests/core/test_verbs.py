import pandas as pd
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.corrections import note_correction
from tidyval.core.record import Recorded, frozen, record_of
from tidyval.core.verbs import VERBS, verb


@frozen
class Box(Recorded):
    data: pl.DataFrame


@verb
def box(data, shuffle=False) -> Box:
    return Box(data[tv.sample(range(data.height))] if shuffle else data)


@verb
def unbox(x: Box, rows: int = 5) -> pl.DataFrame:
    return x.data.head(rows)


VERBS.remove(box)
VERBS.remove(unbox)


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
    assert (start, end) == ((5, 3), (5, 5))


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

    del VERBS[-2:]
    assert record_of(outer(1)).corrections == ("mended",)
    assert record_of(box(pl.DataFrame())).corrections == ()
