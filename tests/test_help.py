"""What `help` shows: examples, engines and short signatures."""

import inspect
import pydoc
import re

import polars as pl
import pytest

import tidyval as tv
from tidyval import caret
from tools import write_engine_lists

PUBLIC = [
    value
    for module in (tv, caret)
    for name in module.__all__
    if inspect.isfunction(value := getattr(module, name))
]


def help_of(function):
    return pydoc.plain(pydoc.render_doc(function))


def test_most_functions_have_an_example():
    assert sum(">>> " in function.__doc__ for function in PUBLIC) >= 0.6 * len(PUBLIC)


@pytest.mark.parametrize("model", write_engine_lists.models(), ids=lambda model: model.__name__)
def test_a_model_lists_the_engines_that_it_has(model):
    listed = write_engine_lists.engine_list(model.__name__)
    assert f"{listed}\n\n" in inspect.getdoc(model), "Run `make methods`."


def test_no_signature_shows_a_module_path_or_an_address():
    noise = re.compile(r"tidyval\.|polars\.|collections\.|ForwardRef|NoneType| at 0x")
    assert [one.__name__ for one in PUBLIC if noise.search(str(inspect.signature(one)))] == []


def test_help_names_the_aliases_in_functions_and_in_methods():
    assert "data: Data," in help_of(tv.rmse)
    assert "by: Selection | None = None" in help_of(tv.rmse)
    method = help_of(tv.recipe("~ .", pl.DataFrame({"x": [1]})).step_center)
    assert "*terms: Selection," in method
    assert "recipe: Recipe" not in method


def test_a_short_signature_keeps_the_real_annotations():
    assert inspect.signature(tv.step_center) == inspect.signature(inspect.unwrap(tv.step_center))
    assert inspect.signature(tv.rmse).bind(None, "y", "fit").arguments["truth"] == "y"


def test_classes_have_short_signatures_too():
    assert "preprocessor: Recipe | Variables | str | None" in str(inspect.signature(tv.Workflow))
