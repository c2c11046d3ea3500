"""Base R's calls that are another spelling of something which is covered."""

from tidyval.rlang.syntax.nodes import Constant, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import (
    Code,
    Untranslatable,
)
from tidyval.translator.families.graphics import made
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    call_of,
    without_pipes,
)


@rule("kurtosis", "moments::kurtosis", "moments::skewness")
def _shape_of_values(t: Translator, call: Call) -> Code:
    """Each package has its own formula."""
    owner = [
        p for p in (*t.attached, call.package) if p in ("e1071", "moments", "timeDate", "psych")
    ][-1:]
    own = Call(call.name, None, call.node)
    if owner == ["e1071"]:
        return library_call(t, own)
    if owner != ["moments"]:
        raise Untranslatable(f"{call.name}() is covered only for e1071 and moments")
    code = library_call(t, own.changed([*call.arguments, ("type", Constant(1, "integer"))]))
    return code.written(f"({code} + 3)") if call.name == "kurtosis" else code


@rule("%dopar%")
def _in_parallel(t: Translator, call: Call) -> Code:
    """The passes run in turn, as they do in R with no workers."""
    return t.raw(made("%do%", call, *call.operands))


@rule("%T>%")
def _on_the_side(t: Translator, call: Call) -> Code:
    """The step runs for its effect, and the value goes on."""
    value, step = call.bind("lhs rhs").given.values()
    dot = Symbol(".", call.node.span)
    effect = without_pipes(call_of("%>%", Symbol(".value", call.node.span), step, like=call.node))
    block = made("{", call, made("<-", call, Symbol(".value"), dot), effect, Symbol(".value"))
    return t.raw(call_of("%>%", value, dot, block, like=call.node))


@rule("relevel")
def _relevel(t: Translator, call: Call) -> Code:
    """R passes over any further level."""
    given = call.bind("x ref ...")
    return library_call(t, call.changed([(None, given["x"]), (None, given["ref"])]))
