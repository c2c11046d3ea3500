"""A call of one of the program's own functions."""

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import OWN_CALL, Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_arguments
from tidyval.translator.families.selections import column_name, injected
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Translator


def _argument(t: Translator, node: Node, is_quoted: bool) -> Code:
    if is_quoted:
        name = node.name if isinstance(node, Symbol) else injected(node) and column_name(t, node)
        if not name:
            raise Untranslatable("an argument for `{{ }}` is covered only as a column's name", node)
        return Code(repr(name), Kind.STRING)
    known = t.variable(node.name) if isinstance(node, Symbol) else None
    is_as_it_is = known is not None and known.kind in (Kind.FUNCTION, Kind.OBJECT)
    return known if known and (is_as_it_is or node == Symbol("...")) else t.computed(node)


@rule(OWN_CALL)
def _own_call(t: Translator, call: Call) -> Code:
    function = call.callee or Code("{")
    if function.kind not in (Kind.FUNCTION, Kind.UNKNOWN) or function.text.startswith("{"):
        raise Untranslatable("something that is no function is called")
    parameters = function.parameters
    before, has_dots = parameters or (), "..." in (parameters or ())
    before, after = (
        (before[: before.index("...")], before[before.index("...") + 1 :])
        if has_dots
        else (before, ())
    )
    matched = call.match(before, after, spelling=str, partial=not has_dots)
    owners = {id(value): name for name, value in matched.given.items()}
    positional: list[tuple[str | None, Code]] = []
    named: dict[str, Code] = {}
    for name, value in call.arguments:
        owner = owners.get(id(value))
        code = _argument(t, value, owner in function.quoted)
        if name is None:
            positional.append((owner, code))
        elif owner is not None or parameters is None:
            named[t.names.of(owner or name)] = code
        elif has_dots:
            named[python_spelling(name)] = code
        else:
            call.refuse_extra([(name, value)])
    # R fills the named parameters first, and Python those by position.
    if any(owner != own for (owner, _), own in zip(positional, before, strict=False)):
        if any(owner is None or code.text.startswith("*") for owner, code in positional):
            raise Untranslatable(f"{call.name}() is covered only with its named arguments last")
        named, positional = {t.names.of(str(k)): v for k, v in positional} | named, []
    for asked in function.texts:
        call.require(matched, [asked.parameter])
        if (given := matched[asked.parameter]) is call.piped:
            raise Untranslatable(f"{call.name}() reads the code that it is given; use no pipe")
        named[t.names.of(asked.variable)] = Code(repr(asked.text(given)))
    arguments = t.with_options(as_arguments([code for _, code in positional], named), call)
    return (function.inner or Code("")).written(f"{function}({arguments})")
