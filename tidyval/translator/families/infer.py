"""The results of infer that carry more in R than their signatures say."""

from dataclasses import replace

from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, ungrouped
from tidyval.translator.families.tidyval_calls import leading, library_call
from tidyval.translator.translator import Translator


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
