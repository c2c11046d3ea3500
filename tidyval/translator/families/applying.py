"""The apply family, whose functions may be given by name and take further arguments."""

from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.translator import library
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_arguments
from tidyval.translator.families.functions import function_value
from tidyval.translator.families.graphics import made
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import descendants, flag_of, is_call, name_of, qualified, string_of

_FUNCTION_AT = {
    "lapply": "X FUN", "sapply": "X FUN", "apply": "X MARGIN FUN", "tapply": "X INDEX FUN",
    "by": "data INDICES FUN", "Reduce": "f x", "outer": "X Y FUN", "aggregate": "x by FUN",
}  # fmt: skip
_ALSO = {"mclapply": "lapply", "pblapply": "lapply", "pbsapply": "sapply", "vapply": "sapply"}
_SPREAD = {
    "rbind", "cbind", "c", "paste", "paste0", "data.frame", "expand.grid", "order", "table",
    "bind_rows", "bind_cols", "cbind.data.frame", "rbind.data.frame",
}  # fmt: skip


def _as_function(node: Node) -> Node:
    """Base R takes a string for the function of that name."""
    return Symbol(text, node.span) if (text := string_of(node)) else node


@rule(*_FUNCTION_AT)
def _applied(t: Translator, call: Call) -> Code:
    given = call.match(_FUNCTION_AT[call.name].split(), spelling=str, partial=False)
    function = given.get("FUN") or given.get("f")
    is_formula = bool(call.operands) and any(is_call(node, "~") for node in call.operands[:2])
    if call.name == "aggregate" and is_formula:
        function = dict(call.arguments).get("FUN") or next(
            reversed([v for k, v in call.arguments if not k]), None
        )
        call = _aggregating(call, function)
    call = call.changed([(k, _as_function(v) if v is function else v) for k, v in call.arguments])
    if call.name == "sapply":
        return _sapply(t, call)
    code = library_call(t, call)
    if call.name == "apply" and function is not None and _reads_names(t, function):
        return (
            code.written(f"{code.text[:-1]}, _named=True)")
            if code.text.startswith("rbase.apply(")
            else code
        )
    return code


def _aggregating(call: Call, function: Node | None) -> Call:
    """The formula first, and the rest by name."""
    formula = next(node for node in call.operands if is_call(node, "~"))
    rest = [
        (k or ("FUN" if v is function else "data"), v)
        for k, v in call.arguments
        if v is not formula
    ]
    return call.changed([(None, formula), *rest])


def _reads_names(t: Translator, function: Node) -> bool:
    parts = descendants(t.values.get(name_of(function) or "", function))
    return any(
        is_call(part, "names")
        or (
            is_call(part, "[", "[[")
            and isinstance(part, Apply)
            and any(map(string_of, descendants(part)))
        )
        for part in parts
    )


def _sapply(t: Translator, call: Call) -> Code:
    options = {
        key: flag_of(node) for key, node in call.arguments if key in ("simplify", "USE.NAMES")
    }
    if None in options.values():
        raise Untranslatable("sapply() is covered only with TRUE or FALSE written out")
    rest = [argument for argument in call.arguments if argument[0] not in options]
    if options.get("simplify") is False:
        if options.get("USE.NAMES") is not False and rest:
            rest[0] = (rest[0][0], made("named_by_itself", call, rest[0][1]))
        return library_call(t, call.changed(rest, "lapply"))
    code = library_call(t, call.changed(rest))
    return Code(f"rbase.unname({code})") if options.get("USE.NAMES") is False else code


@rule(*_ALSO, "parallel::mclapply", "pbapply::pblapply", "pbapply::pbsapply")
def _in_turn(t: Translator, call: Call) -> Code:
    template = call.bind("X FUN FUN.VALUE ...")["FUN.VALUE"] if call.name == "vapply" else None
    kept = [a for a in call.arguments if a[1] is not template and a[0] != "mc.cores"]
    return _applied(t, Call(_ALSO[call.name], None, call.changed(kept).node))


@rule("mapply", "Map")
def _side_by_side(t: Translator, call: Call) -> Code:
    key = "f" if call.name == "Map" else "FUN"
    given = call.bind(f"{key} ... MoreArgs? SIMPLIFY? USE.NAMES?")
    function, more = _as_function(given[key]), as_call(given.get("MoreArgs"))
    if "MoreArgs" in given.given and (more is None or more.name != "list"):
        raise Untranslatable("`MoreArgs` is covered only with its list() written out")
    if more is not None or any(name for name, _ in given.dots):
        held = [f".x{at}" for at in range(len(given.dots))]
        passed = [Argument(k, Symbol(each)) for (k, _), each in zip(given.dots, held, strict=True)]
        body = Apply(function, (*passed, *(more.node.arguments if more else ())), call.node.span)
        parameters = (*(Argument(each, None) for each in held), Argument(None, body))
        function = Apply(Symbol("function"), parameters, call.node.span)
    parts = [function_value(t, function, len(given.dots)), *(t.computed(v) for _, v in given.dots)]
    is_listed = call.name == "Map" or flag_of(given.get("SIMPLIFY")) is False
    text = f"rbase.mapply({as_arguments(parts, {'SIMPLIFY': False} if is_listed else {})})"
    return Code(f"rbase.unname({text})" if flag_of(given.get("USE.NAMES")) is False else text)


@rule("do.call")
def _do_call(t: Translator, call: Call) -> Code:
    given = call.bind("what args")
    what, listed = _as_function(given["what"]), as_call(given["args"])
    if listed is not None and listed.name == "list":
        return t.raw(Apply(what, listed.node.arguments, call.node.span))
    name = name_of((qualified(what) or [what])[-1])
    if name is None or t.variable(name):
        return Code(f"rbase.do_call({t.computed(what)}, {t.computed(given['args'])})")
    if name in ("sum", "max", "min", "range"):
        return t.raw(made(name, call, made("unlist", call, given["args"])))
    if name in ("grid.arrange", "plot_grid", "ggarrange", "wrap_plots"):
        joined = (
            listed.arguments
            if listed is not None and listed.name == "c"
            else [(None, given["args"])]
        )
        return t.raw(Apply(what, tuple(Argument(*a) for a in joined), call.node.span))
    if name not in _SPREAD:
        raise Untranslatable(f"do.call() is covered for {name}() only with its list() written out")
    function = library.find(name.removesuffix(".data.frame"), None, ())
    text = f"rbase.do_call({function}, {t.computed(given['args'])}, _spelt=False)"
    if name.endswith(".data.frame"):
        text = f"rbase.as_dot_data_dot_frame({text})"
    return Code(text, Kind.FRAME if "frame" in name or name.startswith("bind_") else Kind.UNKNOWN)


@rule("pmin", "pmax")
def _each_extreme(t: Translator, call: Call) -> Code:
    vectors = [node for name, node in call.arguments if not name]
    if len(vectors) < 3:
        return library_call(t, call)
    options = [a for a in call.arguments if a[0]]
    first = call.changed([(None, vectors[0]), (None, vectors[1]), *options]).node
    return _each_extreme(
        t, call.changed([(None, first), *((None, v) for v in vectors[2:]), *options])
    )
