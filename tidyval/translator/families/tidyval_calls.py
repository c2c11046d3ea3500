"""Calls of tidyval's own functions, and the few whose R form differs from their signature."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from tidyval.core.r_packages import install_command
from tidyval.parsnip.engine import ENGINES, Takes
from tidyval.parsnip.stats import LinearModel
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split
from tidyval.translator import library
from tidyval.translator.binding import Binding
from tidyval.translator.calls import LIBRARY_CALL, Call, rule
from tidyval.translator.code import (
    EXPRESSIONS,
    SCALARS,
    Code,
    Kind,
    NeedsData,
    Untranslatable,
    as_in_r,
    as_list,
    stored,
)
from tidyval.translator.families.predictions import gives_coefficients, kind_predicted
from tidyval.translator.families.selections import column_name
from tidyval.translator.translator import ATTACHED, Translator, as_call
from tidyval.translator.tree import call_of, is_call, operands_of, string_of

# R lets these arguments fall into `...`, and never looks at them.
_PASSED_OVER = {
    "recipe": ("strata",),
    "prep": ("data", "new_data"),
    "randomForest": ("ntrees",),
}
_TIDIERS = ("tidy", "glance", "augment", "autoplot")


@rule(LIBRARY_CALL)
def library_call(t: Translator, call: Call, subject: Code | None = None) -> Code:
    """`subject` is the first argument, where a rule has translated it already."""
    if call.callee is not None:
        return Binding(t, call, vars(call.callee.cls)["__call__"], call.callee.text, skip=1).code()
    call = call.changed([a for a in call.arguments if a[0] not in _PASSED_OVER.get(call.name, ())])
    found = library.find(call.name, call.package, t.attached)
    if found is None:
        raise Untranslatable(f"{call.name}() is not covered")
    if found.module != "rbase" and library.is_generic(found.value):
        return _generic(t, call, found, subject)
    call = call if found.module == "rbase" else _with_data(t, call, found.value)
    if call.name.startswith("step_") and subject is None:
        subject = _settled(t, call)
    code = Binding(t, call, found.value, str(found), subject).code()
    return _in_rs_form(code, [found.value]) if found.module == "classic" else code


def _in_rs_form(code: Code, functions: Sequence[Callable[..., Any]]) -> Code:
    """Only a table or a dict may be R's matrix or named vector."""
    annotations = " ".join(str(library.signature(f).return_annotation) for f in functions)
    return as_in_r(code) if re.search(r"Any|DataFrame|dict|Mapping", annotations) else code


def _settled(t: Translator, call: Call) -> Code | None:
    """A recipe in a variable keeps its steps' seeds, which a longer chain would draw again."""
    first = call.operands[0] if call.operands and not call.arguments[0][0] else None
    recipe = t.variable(first.name) if isinstance(first, Symbol) else None
    if recipe is None or library.seeded_steps().isdisjoint(t.called):
        return None
    return recipe.written(f"{recipe}.settled()")


def leading(call: Call, first: Node, name: str = "") -> Call:
    """The call with this argument first and without its name."""
    return call.changed([(None, first), *(a for a in call.arguments if a[1] is not first)], name)


def _generic(t: Translator, call: Call, found: library.Function, subject: Code | None) -> Code:
    firsts = [a for a in call.arguments if a[0] in ("object", "x")] or call.arguments
    first = call.piped or next((v for name, v in firsts if name in (None, "object", "x")), None)
    if first is None:
        raise Untranslatable(f"{call.name}() needs an object")
    call = leading(call, first)
    subject = subject or t.whole_object(first)
    if found.name == "predict" and subject.cls is LinearModel:
        # A common slip, with which R predicts the rows that it was fitted to.
        call = call.changed([a for a in call.arguments if a[0] not in ("data", "new_data")])
    is_open = subject.kind in (Kind.FRAME, Kind.UNKNOWN) and found.name == "autoplot"
    if is_open:
        return Code(Binding(t, call, found.value, str(found), subject).code().text, Kind.PLOT)
    bindings, problem = [], Untranslatable(f"{call.name}() is not covered for this kind of value")
    is_object = subject.kind in (Kind.OBJECT, Kind.UNKNOWN)
    for method in library.methods(found.name, subject.cls) if is_object else ():
        try:
            bindings.append(Binding(t, call, method, str(found), subject))
        except Untranslatable as refusal:
            problem = refusal
    if not bindings:
        raise problem
    # Where the class is not known, the method that names most of the arguments is the likeliest.
    code = min(bindings, key=lambda binding: len(binding.matched.dots)).code()
    if found.name == "tidy" and subject.cls in (Split, Rset):
        return code.written(f"{code}.with_columns(pl.col('Row') + 1)")
    code = code if len({binding.result("") for binding in bindings}) == 1 else Code(code.text)
    is_classic = found.module == "classic" or library.is_classic(subject.cls)
    if found.name == "predict" and (kind := kind_predicted(subject.cls, call)):
        return Code(code.text, kind)
    if found.name == "predict" and not gives_coefficients(call):
        return code
    methods = [binding.function for binding in bindings]
    return _in_rs_form(code, methods) if is_classic and found.name not in _TIDIERS else code


@rule("summary")
def _summary(t: Translator, call: Call) -> Code:
    first = call.bind("object ...")["object"]
    subject = t.whole_object(first)
    if subject.kind is not Kind.OBJECT and len(call.operands) == 1:
        if subject.kind in EXPRESSIONS:
            raise NeedsData
        return Code(f"rbase.summary({stored(subject)})")
    return library_call(t, leading(call, first), subject)


def _with_data(t: Translator, call: Call, function: Callable[..., Any]) -> Call:
    """With no `data`, R finds a formula's variables among the program's."""
    parameters = library.signature(function).parameters
    formula = call.operands[0] if call.operands else None
    if formula is None or not operands_of(formula, "~", 2) or "data" not in parameters:
        return call
    is_needed = parameters["data"].default is parameters["data"].empty
    if not is_needed or "data" in call.match(list(parameters)).given or "." in symbols(formula):
        return call
    names = [
        name for name in symbols(formula) if (t.variable(name) or Code("")).kind not in SCALARS
    ]
    settings = t.raw(formula).parameters or ()
    names = [name for name in names if name not in settings]
    is_in_reach = t.mask is not None or t.variable(ATTACHED) is not None
    if "$" in deparse(formula) or not (is_in_reach or all(map(t.variable, names))):
        raise Untranslatable(f"{call.name}() needs `data` here")
    columns = tuple(Argument(name, Symbol(name, call.node.span)) for name in names)
    data = Apply(Symbol("data.frame", call.node.span), columns, call.node.span)
    return call.changed([*call.arguments, ("data", data)])


@rule("confint")
def _confint(t: Translator, call: Call) -> Code:
    """R's row names are a column here."""
    return as_in_r(Code(library_call(t, call).text))


@rule("factor", "ordered")
def _factor(t: Translator, call: Call) -> Code:
    first = call.bind("x ...")["x"]
    subject = t.raw(first)
    if subject.kind in SCALARS:
        subject = Code(as_list([subject]), Kind.LITERAL)
    ordered = [("ordered", Constant(True, "logical"))] * (call.name == "ordered")
    call = leading(call.changed([*call.arguments, *ordered]), first, "factor")
    return Code(library_call(t, call, subject).text, Kind.SERIES)


@rule("fct_recode")
def _recode(t: Translator, call: Call) -> Code:
    """R may give one new level several times, which Python's keywords cannot."""
    given = call.bind(".f ...")
    olds: dict[str | None, list[Node]] = {}
    for name, old in given.dots:
        olds.setdefault(name, []).append(old)
    merged = [(name, call_of("c", *nodes, like=call.node)) for name, nodes in olds.items()]
    return library_call(t, call.changed([(None, given[".f"]), *merged]))


@rule("step_slice")
def _step_slice(t: Translator, call: Call) -> Code:
    """As R's text, positions count from one."""
    given = call.bind("recipe ...")
    if any(t.variable(name) for key, node in given.dots if not key for name in symbols(node)):
        raise Untranslatable("step_slice() is not covered with variables")
    rest = [
        (key, node if key else Constant(deparse(node), "character", node.span))
        for key, node in given.dots
    ]
    return library_call(t, call.changed([(None, given["recipe"]), *rest]))


@rule("get_rsplit")
def _get_rsplit(t: Translator, call: Call) -> Code:
    given = call.bind("x index")
    splits = call_of("$", given["x"], Symbol("splits"), like=call.node)
    return t.raw(call_of("[[", splits, given["index"], like=call.node))


@rule("set_engine")
def _set_engine(t: Translator, call: Call) -> Code:
    engine = string_of(call.bind("object engine ...")["engine"])
    if engine is not None and engine not in {name for _, name in ENGINES}:
        raise Untranslatable(
            f'the engine {engine!r} runs only in R: use --with-r, or add backend="r"'
            f", after `{install_command(str(engine))}`"
        )
    if engine in ("ranger", "nnet"):
        call = call.changed([a for a in call.arguments if a[0] not in ("verbose", "trace")])
    engines = [each for (_, name), each in ENGINES.items() if name == engine]
    if engines and not any(Takes.ANY_ARGUMENT in each.takes for each in engines):
        known = {"backend", *(name for each in engines for name in each.engine_arguments)}
        further = call.bind("object engine ...").dots
        call.refuse_extra([a for a in further if a[0] and a[0].replace(".", "_") not in known])
    model = as_call(call.bind("object engine ...")["object"])
    if engine in ("lm", "glm") and model is not None and model.name.endswith("_reg"):
        # These engines pass over a penalty in R.
        kept = [
            a
            for a in model.arguments
            if a[0] not in ("penalty", "mixture") or is_call(a[1], "tune")
        ]
        call = call.changed(
            [(k, model.changed(kept).node if v is model.node else v) for k, v in call.arguments]
        )
    return library_call(t, call)


@rule("int_pctl", "int_t", "int_bca")
def _intervals(t: Translator, call: Call) -> Code:
    """R keeps the statistics in a column beside the splits."""
    given = call.bind(".data ...")
    subject = t.whole_object(given[".data"])
    if subject.kind is Kind.OBJECT:
        return library_call(t, leading(call, given[".data"]), subject)
    given = call.bind(".data statistics alpha?")
    name = column_name(t, given["statistics"])
    alpha = "".join(f", alpha={t.computed(node)}" for node in filter(None, [given.get("alpha")]))
    if name is None:
        raise Untranslatable("`statistics` is covered only as a column's name")
    return Code(f"tv.{call.name}(*rbase.resamples_and({subject}, {name!r}){alpha})", Kind.FRAME)


@rule("rpart.plot", "prp", "fancyRpartPlot", "rattle::fancyRpartPlot")
def _tree_plot(t: Translator, call: Call) -> Code:
    """These options only change how the tree looks."""
    looks: tuple[str, ...] = (
        "roundint",
        "cex",
        "tweak",
        "box.palette",
        "shadow.col",
        "fallen.leaves",
        "faclen",
    )
    looks += (
        "type",
        "extra",
        "under",
        "main",
        "nn",
        "branch",
        "varlen",
        "split.font",
        "yesno",
        "sub",
        "caption",
    )
    return library_call(
        t,
        Call(
            "rpart.plot", None, call.changed([a for a in call.arguments if a[0] not in looks]).node
        ),
    )


@rule("vip")
def _importance_plot(t: Translator, call: Call) -> Code:
    return library_call(t, call.changed([a for a in call.arguments if a[0] != "aesthetics"]))


@rule("skewness")
def _skewness(t: Translator, call: Call) -> Code:
    """Several packages have one, each with its own formula."""
    owners = [p for p in (*t.attached, call.package) if p in ("e1071", "moments", "timeDate")]
    if owners[-1:] != ["e1071"]:
        raise Untranslatable("only e1071's skewness() is covered")
    return library_call(t, call)
