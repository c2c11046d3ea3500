"""Calls that are another spelling of something which is covered."""

from dataclasses import replace

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import NOTHING, Code, Kind, Untranslatable
from tidyval.translator.families.graphics import made
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.masks import ROWWISE
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    assigned_names,
    operands_of,
    string_of,
)

_SAME = {
    "extract2": "[[",
    "use_series": "$",
    "set_colnames": "setNames",
    "colnames<-": "setNames",
    "names<-": "setNames",
    "is.element": "%in%",
    "noquote": "(",
    "as.ordered": "ordered",
    "list_c": "unlist",
    **{f"flatten_{kind}": "unlist" for kind in ("dbl", "chr", "int", "lgl")},
}


@rule(*_SAME)
def _same(t: Translator, call: Call) -> Code:
    call.refuse_extra([argument for argument in call.arguments if argument[0]])
    return t.raw(made(_SAME[call.name], call, *call.operands))


@rule("%$%")
def _exposing(t: Translator, call: Call) -> Code:
    return t.raw(made("with", call, *call.operands))


@rule("Filter")
def _filter(t: Translator, call: Call) -> Code:
    given = call.bind("f x")
    return t.raw(made("keep", call, given["x"], given["f"]))


@rule("%do%")
def _for_each(t: Translator, call: Call) -> Code:
    """foreach's loop is a list of its passes' values, which `.combine` joins."""
    given = call.bind("obj ex")
    loop = as_call(given["obj"])
    if loop is None or loop.name != "foreach":
        raise Untranslatable("`%do%` is covered only after foreach()")
    options = loop.bind("... .combine? .packages?")
    if len(options.dots) != 1 or not options.dots[0][0]:
        raise Untranslatable("foreach() is covered only for one variable")
    if any(t.variable(name) for name in assigned_names(given["ex"])):
        raise Untranslatable("`%do%` is not covered where it changes the program's variables")
    (name, values), span = options.dots[0], call.node.span
    function = Apply(
        Symbol("function", span), (Argument(name, None), Argument(None, given["ex"])), span
    )
    passes = made("unname", call, made("lapply", call, values, function))
    joiner = options.get(".combine")
    return t.raw(passes if joiner is None else made("do.call", call, joiner, passes))


@rule("do")
def _do(t: Translator, call: Call) -> Code:
    """In dplyr's older verb, `.` is each group's rows, with its keys."""
    given = call.bind(".data ...")
    if given.dots and all(name for name, _ in given.dots):
        cells = {str(name): made("list", call, node) for name, node in given.dots}
        table = _do(
            t, call.changed([(None, given[".data"]), (None, made("tibble", call, **cells))])
        )
        return replace(table, groups=(ROWWISE,))
    if len(given.dots) != 1:
        raise Untranslatable("do() is covered for one frame, or for values that have names")
    return t.raw(
        made(
            "group_modify",
            call,
            given[".data"],
            made("~", call, given.dots[0][1]),
            keep=Constant(True, "logical"),
        )
    )


@rule("case_match")
def _case_match(t: Translator, call: Call) -> Code:
    given = call.bind(".x ... .default?")
    cases = []
    for _, case in given.dots:
        if not (sides := operands_of(case, "~", 2)):
            raise Untranslatable("each case of case_match() must be a formula", case)
        cases.append(made("~", call, made("%in%", call, given[".x"], sides[0]), sides[1]))
    return t.raw(made("case_when", call, *cases, **{".default": given.get(".default")}))


@rule("if_any", "if_all")
def _any_or_all(t: Translator, call: Call) -> Code:
    tests = t.raw(Apply(Symbol("across", call.node.span), call.node.arguments, call.node.span))
    joined = f"pl.{call.name.removeprefix('if_')}_horizontal(pl.all())"
    return Code(f"{tests}.select({joined}).to_series()", Kind.SERIES, logical=True)


@rule("pick")
def _pick(t: Translator, call: Call) -> Code:
    columns = made("c", call, *call.operands)
    return t.raw(made("across", call, columns, made("~", call, Symbol(".x", call.node.span))))


@rule("RNGkind", "RNGversion")
def _generator(t: Translator, call: Call) -> Code:
    """R before 3.6 sampled by rounding. That takes effect here from the next `set.seed`."""
    given = call.bind("vstr" if call.name == "RNGversion" else "... sample.kind")
    call.refuse_extra(given.dots)
    text = string_of(next(iter(given.given.values())))
    if call.name == "RNGversion" and text is not None:
        text = "Rounding" if "1.7" <= text < "3.6" else "Rejection" if text >= "3.6" else None
    if text is None or "set.seed" not in t.called:
        raise Untranslatable(f"{call.name}() is covered only in quotes, and before a set.seed()")
    t.sample_kind = "Rejection" if text == "default" else text
    return NOTHING


@rule("set.seed")
def _set_seed(t: Translator, call: Call) -> Code:
    if "sample.kind" in dict(call.arguments):
        t.sample_kind = None
    kind: list[tuple[str | None, Node]] = []
    if t.sample_kind is not None:
        kind = [("sample.kind", Constant(t.sample_kind, "character"))]
    return library_call(t, call.changed([*call.arguments, *kind]))


@rule("levels")
def _levels(t: Translator, call: Call) -> Code:
    """Inside a function that is mapped over columns, not each is a factor."""
    x = t.raw(call.bind("x")["x"])
    if x.kind is Kind.UNKNOWN and t.scopes[-1].kind == "lambda":
        return Code(f"rbase.levels_if_any({x})")
    return library_call(t, call, x)
