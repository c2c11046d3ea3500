"""purrr's and magrittr's calls that take functions, or make them."""

from dataclasses import replace

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import RULES, Call, as_call, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_arguments
from tidyval.translator.families.functions import function_value
from tidyval.translator.families.graphics import made
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import is_call, name_of, operand_of

_TYPES = ("", "_dbl", "_int", "_chr", "_lgl", "_dfr", "_dfc")
_MAPS = [f"{kind}{ending}" for kind in ("map", "map2", "imap", "pmap") for ending in _TYPES]
_OPERATORS = {
    "add": "+", "subtract": "-", "multiply_by": "*", "divide_by": "/", "raise_to_power": "^",
    "mod": "%%", "equals": "==", "is_greater_than": ">", "is_less_than": "<", "is_in": "%in%",
    "is_weakly_greater_than": ">=", "is_weakly_less_than": "<=", "not": "!", "and": "&", "or": "|",
}  # fmt: skip
_MOST_PLACES = 9


@rule(*(f"{prefix}future_{name}" for prefix in ("", "furrr::") for name in (*_MAPS, "walk")))
def _in_parallel(t: Translator, call: Call) -> Code:
    """furrr gives each element a random stream of its own only if it is asked to."""
    options = as_call(dict(call.arguments).get(".options"))
    if options is not None and "seed" in dict(options.arguments):
        raise Untranslatable("furrr's random streams are not covered", options.node)
    kept = tuple(Argument(*a) for a in call.arguments if a[0] not in (".options", ".progress"))
    return t.raw(
        Apply(Symbol(call.name.partition("future_")[2], call.node.span), kept, call.node.span)
    )


@rule(*(f"map{ending}" for ending in _TYPES))
def _map(t: Translator, call: Call) -> Code:
    """A name or a position in place of the function takes that element, or else `.default`."""
    call = call.changed([argument for argument in call.arguments if argument[0] != ".progress"])
    if ".default" not in dict(call.arguments):
        return library_call(t, call)
    given = call.bind(".x .f .default")
    item = made("pluck", call, Symbol(".x"), given[".f"], **{".default": given[".default"]})
    return library_call(t, call.changed([(None, given[".x"]), (None, made("~", call, item))]))


@rule("pluck", "chuck")
def _pluck(t: Translator, call: Call) -> Code:
    if ".default" in dict(call.arguments):
        return library_call(t, call)
    return RULES["[["](t, replace(call, name="pluck"))


@rule(*(f"pmap{ending}" for ending in _TYPES[:-1]), "pwalk")
def _parallel_map(t: Translator, call: Call) -> Code:
    """A formula takes the vectors by position, and a function by their names."""
    given = call.bind(".l .f ... .progress?")
    lists, function = t.computed(given[".l"]), given[".f"]
    options: dict[str, object] = {}
    is_foreign = isinstance(function, Symbol) and t.variable(function.name) is None
    if (body := operand_of(function, "~")) is not None:
        options["by_name"] = False
        code = _of_places(t, call, body)
    elif is_foreign and isinstance(given[".l"], Apply) and given[".l"].name == "list":
        options["by_name"] = False
        names = enumerate((name for name, _ in given[".l"].arguments), 1)
        places = tuple(Argument(name, Symbol(f"..{at}", function.span)) for at, name in names)
        code = _of_places(t, call, Apply(function, places, function.span))
    else:
        code = function_value(t, function, 2)
        if code.parameters is None or code.parameters == (".x", ".y"):
            raise Untranslatable(f"{call.name}() is covered only with a function of your own")
    if given.dots:
        call.refuse_extra([argument for argument in given.dots if not argument[0]])
        fixed = {t.names.of(str(name)): t.computed(node) for name, node in given.dots}
        code = Code(f"functools.partial({as_arguments([code], fixed)})")
    name = {"pmap": "pmap", "pwalk": "pmap", "pmap_dfr": "pmap_dfr"}.get(call.name, "pmap_dbl")
    kind = {"pmap_dfr": Kind.FRAME, "pwalk": Kind.NOTHING}.get(call.name, Kind.UNKNOWN)
    return Code(f"rbase.{name}({as_arguments([lists, code], options)})", kind)


def _of_places(t: Translator, call: Call, body: Node) -> Code:
    """`~ ..1 + ..3`, as a function of as many values as it uses, and any more."""
    spellings = {".x": "..1", ".": "..1", ".y": "..2"}

    def respelt(node: Node) -> Node:
        if isinstance(node, Apply) and node.name != "~":
            arguments = (Argument(key, value and respelt(value)) for key, value in node.arguments)
            return Apply(node.function, tuple(arguments), node.span)
        place = spellings.get(node.name, node.name) if isinstance(node, Symbol) else ""
        return (
            Symbol(f".place{place[2:]}", node.span)
            if place[:2] == ".." and place[2:].isdigit()
            else node
        )

    body = respelt(body)
    count = max(
        (at for at in range(1, _MOST_PLACES + 1) if f".place{at}" in symbols(body)), default=0
    )
    places = [Argument(f".place{at}", None) for at in range(1, count + 1)]
    function = t.raw(
        Apply(Symbol("function", call.node.span), (*places, Argument(None, body)), call.node.span)
    )
    return Code(f"(lambda *values: {function}(*values[:{count}]))", Kind.FUNCTION)


@rule("possibly", "safely")
def _guarded(t: Translator, call: Call) -> Code:
    given = call.bind(".f otherwise? quiet?")
    function = function_value(t, given[".f"])
    otherwise = [t.computed(given["otherwise"])] if "otherwise" in given.given else []
    text = f"rbase.{call.name}({as_arguments([function, *otherwise])})"
    return Code(text, Kind.FUNCTION, parameters=function.parameters)


@rule("partial")
def _partial(t: Translator, call: Call) -> Code:
    """As a function of one more argument, or of any number if it is the program's own."""
    given = call.bind(".f ...")
    own = t.variable(name_of(given[".f"]) or "")
    rest = Argument(None, Symbol("..." if own else ".x", call.node.span))
    body = Apply(given[".f"], (*(Argument(*a) for a in given.dots), rest), call.node.span)
    parameter = Argument("..." if own else ".x", None)
    return t.raw(
        Apply(Symbol("function", call.node.span), (parameter, Argument(None, body)), call.node.span)
    )


@rule("negate", "Negate")
def _negated(t: Translator, call: Call) -> Code:
    function = call.operands[0] if len(call.operands) == 1 else None
    if function is None or is_call(function, "~"):
        raise Untranslatable(f"{call.name}() is covered only for one function, by its name")
    names = (".x", ".y") if (name_of(function) or "").startswith("%") else (".x",)
    callee = (
        Symbol(name_of(function) or "", function.span)
        if isinstance(function, Constant)
        else function
    )
    test = Apply(
        callee,
        tuple(Argument(None, Symbol(name, call.node.span)) for name in names),
        call.node.span,
    )
    parameters = (Argument(name, None) for name in names)
    return t.raw(
        Apply(
            Symbol("function", call.node.span),
            (*parameters, Argument(None, made("!", call, test))),
            call.node.span,
        )
    )


@rule("%||%")
def _or_else(t: Translator, call: Call) -> Code:
    given = call.bind("x y")
    return t.raw(made("if", call, made("is.null", call, given["x"]), given["y"], given["x"]))


@rule(*_OPERATORS)
def _operator(t: Translator, call: Call) -> Code:
    if not ({"magrittr"} & {call.package, *t.attached}):
        return library_call(t, call)
    return t.raw(made(_OPERATORS[call.name], call, *call.operands))
