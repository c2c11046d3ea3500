"""Calls of tidyval's own functions, and the few whose R form differs from their signature."""

from dataclasses import replace

from tidyval.core.r_packages import install_command
from tidyval.parsnip.engine import ENGINES
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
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
from tidyval.translator.families.selections import column_name
from tidyval.translator.translator import Translator
from tidyval.translator.tree import call_of, is_call, string_of

_TIDIERS = ("tidy", "glance", "augment", "autoplot")


@rule(LIBRARY_CALL)
def library_call(t: Translator, call: Call, subject: Code | None = None) -> Code:
    """`subject` is the first argument, where a rule has translated it already."""
    if call.callee is not None:
        return Binding(t, call, vars(call.callee.cls)["__call__"], call.callee.text, skip=1).code()
    found = library.find(call.name, call.package, t.attached)
    if found is None:
        raise Untranslatable(f"{call.name}() is not covered")
    if found.module != "rbase" and library.is_generic(found.value):
        return _generic(t, call, found, subject)
    if call.name.startswith("step_") and subject is None:
        subject = _settled(t, call)
    code = Binding(t, call, found.value, str(found), subject).code()
    return as_in_r(code) if found.module == "classic" else code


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
    return as_in_r(code) if is_classic and found.name not in _TIDIERS else code


@rule("summary")
def _summary(t: Translator, call: Call) -> Code:
    first = call.bind("object ...")["object"]
    subject = t.whole_object(first)
    if subject.kind is not Kind.OBJECT and len(call.operands) == 1:
        if subject.kind in EXPRESSIONS:
            raise NeedsData
        return Code(f"rbase.summary({stored(subject)})")
    return library_call(t, leading(call, first), subject)


@rule("lm", "glm")
def _linear_model(t: Translator, call: Call) -> Code:
    """With no `data`, R finds the formula's variables among the program's."""
    given = call.match(("formula", "data") if call.name == "lm" else ("formula", "family", "data"))
    if "data" in given.given or not is_call(given.get("formula"), "~"):
        return library_call(t, call)
    columns = [(name, Symbol(name, call.node.span)) for name in symbols(given["formula"])]
    if any(t.variable(name) is None for name, _ in columns):
        raise Untranslatable(f"{call.name}() needs `data` here")
    data = replace(call.changed(columns).node, function=Symbol("data.frame", call.node.span))
    return library_call(t, call.changed([*call.arguments, ("data", data)]))


@rule("knn", "knn.cv")
def _neighbours(t: Translator, call: Call) -> Code:
    """R keeps the shares of the votes in an attribute of the classes."""
    quiet = call.changed([a for a in call.arguments if a[0] != "prob"])
    text = library_call(t, quiet).text.removeprefix("rbase.as_in_r")
    return Code(text, Kind.SERIES)


@rule("confint")
def _confint(t: Translator, call: Call) -> Code:
    """R's row names are a column here, so positions in the table would differ."""
    return Code(library_call(t, call).text, Kind.DISPLAY)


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


@rule("rpart.plot")
def _tree_plot(t: Translator, call: Call) -> Code:
    """These options only change how the tree looks."""
    looks = ("roundint", "cex", "tweak", "box.palette", "shadow.col", "fallen.leaves", "faclen")
    return library_call(t, call.changed([a for a in call.arguments if a[0] not in looks]))


@rule("skewness")
def _skewness(t: Translator, call: Call) -> Code:
    """Several packages have one, each with its own formula."""
    owners = [p for p in (*t.attached, call.package) if p in ("e1071", "moments", "timeDate")]
    if owners[-1:] != ["e1071"]:
        raise Untranslatable("only e1071's skewness() is covered")
    return library_call(t, call)
