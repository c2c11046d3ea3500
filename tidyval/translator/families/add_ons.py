"""The calls of infer and stacks that say more in R than their signatures do."""

from dataclasses import replace

from tidyval.rlang.syntax.nodes import Constant, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, ungrouped
from tidyval.translator.families import definitions, learners, model_calls  # noqa: F401
from tidyval.translator.families.tidyval_calls import leading, library_call
from tidyval.translator.translator import Translator
from tidyval.tuning.results import TuneResults


@rule("rep_sample_n", "rep_slice_sample")
def _samples(t: Translator, call: Call) -> Code:
    """R groups the samples by their replicate."""
    name = "tbl" if call.name == "rep_sample_n" else ".data"
    first = call.bind(f"{name} ...")[name]
    code = library_call(t, leading(call, first), ungrouped(t.frame(first)))
    return replace(code, groups=("replicate",))


@rule("shade_p_value", "shade_pvalue", "shade_confidence_interval", "shade_ci")
def _shading(t: Translator, call: Call) -> Code:
    return Code(library_call(t, call).text, Kind.LAYER)


@rule("add_candidates")
def _candidates(t: Translator, call: Call) -> Code:
    """R names a search's candidates after its variable, and a workflow set's by its ids."""
    given = call.bind("data_stack candidates name?")
    results = given["candidates"]
    if given.get("name") is not None or not isinstance(results, Symbol):
        return library_call(t, call)
    kind = t.whole_object(results).cls
    if kind is None or not issubclass(kind, TuneResults):
        return library_call(t, call)
    name = Constant(results.name, "character", results.span)
    return library_call(t, call.changed([*call.arguments, ("name", name)]))
