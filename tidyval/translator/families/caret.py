"""The calls of caret whose R form differs from their signature."""

from tidyval.caret import train
from tidyval.caret.methods import METHODS
from tidyval.translator import library
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_dict
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import string_of

_PROXIMITIES = ("prox", "proximity")
_IDLE_IN_FORESTS = (
    *_PROXIMITIES, "do.trace", "allowParallel", "ntrees", "number", "family",
)  # fmt: skip


@rule("train", "modelLookup")
def _with_method(t: Translator, call: Call) -> Code:
    given = call.match(("model",) if call.name == "modelLookup" else ("x", "y", "method"))
    method = string_of(given.get("method") or given.get("model"))
    if method is not None and method not in METHODS:
        raise Untranslatable(f"caret's method {method!r} is not covered")
    if call.name == "train" and (method or "rf") == "rf":
        call = _forest_options(t, call)
    if call.name == "train":
        call = call.changed(
            [a for a in call.arguments if a[0] not in ("verbose", "trace", "verbosity")]
        )
    if call.name == "train" and method is not None:
        parameters = library.signature(train).parameters
        further = call.match(
            (), [name for name, p in parameters.items() if p.kind is not p.VAR_KEYWORD]
        ).dots
        own = METHODS[method].options
        call.refuse_extra([a for a in further if a[0] and a[0].replace(".", "_") not in own])
    return library_call(t, call)


def _forest_options(t: Translator, call: Call) -> Call:
    """Without what changes no tree: reports, proximities, and slips that R passes over."""
    if not t.spelt.isdisjoint(_PROXIMITIES):
        call.refuse_extra([a for a in call.arguments if a[0] in _PROXIMITIES])
    return call.changed([a for a in call.arguments if a[0] not in _IDLE_IN_FORESTS])


@rule("rpart.control", "rpart::rpart.control")
def _tree_control(t: Translator, call: Call) -> Code:
    call.refuse_extra([argument for argument in call.arguments if not argument[0]])
    return Code(as_dict({str(name): t.computed(value) for name, value in call.arguments}))


@rule("diff")
def _diff(t: Translator, call: Call) -> Code:
    """Of `resamples`, caret's; of anything else, base R's."""
    subject = t.raw(call.operands[0]) if call.operands else None
    is_carets = subject is not None and subject.kind is Kind.OBJECT
    return library_call(t, Call("diff", "caret" if is_carets else None, call.node), subject)
