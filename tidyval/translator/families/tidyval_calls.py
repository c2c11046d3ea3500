"""Calls of tidyval's own functions, and the few whose R form differs from their signature."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from tidyval.caret import Train
from tidyval.classic import Gbm
from tidyval.parsnip.spec import ModelSpec
from tidyval.parsnip.training import ModelFit
from tidyval.recipes import Recipe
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
    as_in_python,
    as_in_r,
    as_list,
    stored,
)
from tidyval.translator.families.definitions import stated
from tidyval.translator.families.engines import as_wanted_by, with_engine
from tidyval.translator.families.model_formulas import with_data
from tidyval.translator.families.predictions import gives_coefficients, kind_predicted
from tidyval.translator.families.selections import column_name
from tidyval.translator.families.slips import (
    mended,
    mended_prediction,
    with_columns_computed,
    with_family_named,
    without,
)
from tidyval.translator.translator import Translator
from tidyval.translator.tree import call_of, descendants, is_call, name_of
from tidyval.tuning.sets import WorkflowSet
from tidyval.verbs.r_form import MODELLING_PACKAGES
from tidyval.workflows import Workflow
from tidyval.yardstick.sets import MetricSet

_FROM_TIBBLES = {"Rset": ("as_rset", Rset), "WorkflowSet": ("as_workflows", WorkflowSet)}
_TAKE_RECIPES = (
    "add_recipe",
    "update_recipe",
    "workflow",
    "tune_grid",
    "fit_resamples",
    "last_fit",
)
_COUNTS = ("mtry", "k", "neighbors")
_SET_ARGUMENTS = ("update", "set_args")
_TAKE_CELLS = ("[", "[[", "as.numeric", "as.integer", "unlist")
_TAKEN = re.compile(r"rbase\.(index|element|as_numeric|as_integer|pluck)\b")
"""Such a value may be a vector or a frame of one cell, which R takes for a number."""
_IS_ONE = re.compile(r"^rbase\.(plain|zero_based)\(|\.(item|to_list)\(\)$")
_TIDIERS = ("tidy", "glance", "augment", "autoplot")


class _ModelBinding(Binding):
    """It follows each model's engine, and takes back what R's tibbles stand for."""

    def code(self) -> Code:
        self.codes: list[Code] = []
        return with_engine(super().code(), self.call, self.function, self.codes)

    def _argument(self, parameter: str, node: Node) -> Code:
        code = as_wanted_by(self.call, super()._argument(parameter, node))
        self.codes.append(code)
        accepts = library.accepted(self.function, parameter)
        wanted = next((name for name in _FROM_TIBBLES if name in accepts), None)
        made = self.t.values.get(name_of(node) or "", node)
        is_frame = code.kind is Kind.FRAME or (code.cls is None and is_call(made, "["))
        may_be_matrix = self.name == "neuralnet" and code.kind is Kind.UNKNOWN
        may_be_split = "Split" not in accepts and self._may_be_split(node, code)
        if parameter == "data" and (may_be_matrix or may_be_split):
            return Code(f"rbase.as_tibble({code})", Kind.FRAME)
        if self.name in _TAKE_RECIPES and code.cls is Recipe and is_call(made, "prep"):
            # Workflows once took a prepared recipe, and prepared it afresh.
            return code.written(f"rbase.unprepared({code})")
        if is_frame and wanted and accepts.isdisjoint(("DataFrame", "Any")):
            function, cls = _FROM_TIBBLES[wanted]
            return Code(f"rbase.{function}({code})", Kind.OBJECT, cls)
        if code.kind is Kind.NUMBER and parameter in _COUNTS and not code.text.endswith(".item()"):
            # R takes `sqrt(n)` for a count. randomForest rounds it, and the others cut it.
            whole = "round" if self.name == "randomForest" else "int"
            is_count = "int" in accepts and "float" not in accepts
            return Code(f"{whole}({code})", Kind.WHOLE) if is_count else code
        is_set = self.name in _SET_ARGUMENTS and "Any" in accepts
        if code.kind is Kind.SERIES and is_set:
            return Code(f"rbase.plain({code})")
        takes_number = accepts & {"int", "float"} and accepts.isdisjoint(("Series", "DataFrame"))
        if takes_number and code.kind is Kind.FRAME:
            return Code(f"rbase.one_value({code})")
        is_taken = is_call(made, *_TAKE_CELLS) or bool(_TAKEN.search(code.text))
        is_taken |= any(is_call(part, "which.min", "which.max") for part in descendants(made))
        if (takes_number or is_set) and code.kind is Kind.UNKNOWN and is_taken:
            return Code(f"rbase.one_value({code})") if not _IS_ONE.search(code.text) else code
        if code.cls is ModelSpec and self.name.startswith("grid_"):
            return Code(f"tv.extract_parameter_set_dials({code})")
        if code.kind is Kind.ARRAY and accepts <= {"int", "float", "None", "Tune"}:
            return Code(f"{code}.item()")
        return code

    def _may_be_split(self, node: Node, code: Code) -> bool:
        """R's older models read a split as its analysis rows."""
        is_passed = isinstance(node, Symbol) and node.name in self.t.scopes[-1].variables
        is_mapped = is_passed and len(self.t.scopes) > 1 and "splits" in self.t.spelt
        is_older = self.form.package not in MODELLING_PACKAGES
        return is_older and (code.cls is Split or (is_mapped and code.kind is Kind.UNKNOWN))


@rule(LIBRARY_CALL)
def library_call(t: Translator, call: Call, subject: Code | None = None) -> Code:
    """`subject` is the first argument, where a rule has translated it already."""
    if call.callee is not None:
        callee = call.callee
        if callee.cls is MetricSet:
            call = replace(with_columns_computed(call), callee=callee)
        return Binding(t, call, vars(callee.cls)["__call__"], callee.text, skip=1).code()
    found = library.find(call.name, call.package, t.attached)
    if found is None:
        raise Untranslatable(f"{call.name}() is not covered")
    call = mended(call, package := library.package_of(found))
    if found.module == "rbase":
        return Binding(t, call, found.value, str(found), subject).code()
    if call.name.startswith("tune_"):
        call = _without_dots(t, call)
    if library.is_generic(found.value):
        return _generic(t, call, found, subject)
    parameters = library.signature(found.value).parameters
    if package == "yardstick" and {"data", "truth"} <= parameters.keys():
        call = with_columns_computed(call)
        is_counted = "truth" not in call.match(("data", "truth")).given and bool(call.operands)
        if is_counted and subject is None:
            subject = t.whole_object(call.operands[0])
            subject = subject if subject.cls else Code(f"rbase.as_conf_mat({subject})")
    if "family" in parameters and t.mask is not None:
        call = with_family_named(call)
    call = with_data(t, call, found.value)
    if call.name.startswith("step_") and subject is None:
        subject = _settled(t, call)
    code = _ModelBinding(t, call, found.value, str(found), subject).code()
    return _in_rs_form(code, [found.value]) if found.module == "classic" else code


def _in_rs_form(code: Code, functions: Sequence[Callable[..., Any]]) -> Code:
    """Only a table or a dict may be R's matrix or named vector."""
    annotations = " ".join(str(library.signature(f).return_annotation) for f in functions)
    return as_in_r(code) if re.search(r"Any|DataFrame|dict|Mapping", annotations) else code


def _without_dots(t: Translator, call: Call) -> Call:
    """After a workflow and its resamples, R passes over whatever has no name, even a grid."""
    unnamed = [node for key, node in call.arguments if key is None]
    first = t.variable(unnamed[0].name) if unnamed and isinstance(unnamed[0], Symbol) else None
    if first is None or first.cls is not Workflow:
        return call
    rest = unnamed[1 if "resamples" in dict(call.arguments) else 2 :]
    return call.changed([a for a in call.arguments if all(a[1] is not node for node in rest)])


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
    first = next((v for name, v in firsts if name in (None, "object", "x")), call.piped)
    if first is None:
        raise Untranslatable(f"{call.name}() needs an object")
    call = leading(call, first)
    subject = subject or t.whole_object(first)
    subject = as_wanted_by(call, subject)
    if (
        (
            subject.kind is Kind.FRAME
            or (subject.kind is Kind.UNKNOWN and "wflow_id" in t.introduced)
        )
        and not t.called.isdisjoint(("workflow_set", "as_workflow_set"))
        and library.methods(found.name, WorkflowSet)
        and (found.name not in _TIDIERS)
    ):
        text, is_sure = f"rbase.as_workflows({subject})", subject.kind is Kind.FRAME
        subject = Code(text, Kind.OBJECT, WorkflowSet) if is_sure else Code(text)
    if found.name == "predict" and subject.cls not in (ModelFit, Workflow):
        own = library.methods("predict", subject.cls) if subject.cls else [found.value]
        call = mended_prediction(call, subject.cls, own[0]) if own else call
    if found.name == "autoplot" and (library.is_classic(subject.cls) or subject.cls is Train):
        # Whatever else their `plot` takes in R only dresses the picture.
        own = library.methods("autoplot", subject.cls)
        known = {name for each in own for name in library.signature(each).parameters}
        call = without(call, {key for key, _ in call.arguments if key and key not in known})
    is_open = subject.kind in (Kind.FRAME, Kind.UNKNOWN) and found.name == "autoplot"
    if is_open:
        return Code(Binding(t, call, found.value, str(found), subject).code().text, Kind.PLOT)
    bindings, problem = [], Untranslatable(f"{call.name}() is not covered for this kind of value")
    is_object = subject.kind in (Kind.OBJECT, Kind.UNKNOWN)
    for method in library.methods(found.name, subject.cls) if is_object else ():
        try:
            bindings.append(_ModelBinding(t, call, method, str(found), subject))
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
    if subject.cls is not None and not library.methods("summary", subject.cls):
        # R lists the object's parts, or prints it at greater length.
        return Code(subject.text, Kind.DISPLAY)
    call = without(call, ("cBars", "las"))
    code = library_call(t, leading(call, first), subject)
    if subject.cls is not Gbm:
        return code
    # R keeps the variables both as a column and as the rows' names.
    table = as_in_python(code).text
    named = f"{table}.pipe(lambda d: rbase.with_rownames(d, d['var']))"
    return Code(named if t.reads_row_names else table, Kind.FRAME)


@rule("confint")
def _confint(t: Translator, call: Call) -> Code:
    """R's row names are a column here."""
    given = call.bind("object parm? level?")
    kept = [
        (None, given["object"]),
        *(("level", v) for k, v in given.given.items() if k == "level"),
    ]
    code = as_in_r(Code(library_call(t, call.changed(kept)).text))
    if (terms := given.get("parm")) is None:
        return code
    return Code(f"rbase.index({code}, {t.computed(terms)}, ..., drop=False)")


def _with_missing_level(call: Call) -> Node:
    """`factor(exclude = NULL)`: the last level, or the one that `levels` gives as `NA`."""
    given = call.match(("x", "levels"))
    if "levels" not in given.given:
        call.refuse_extra(given.dots)
        return stated("addNA(x, ifany = TRUE)", call, x=call.node)
    text = "replace_na(as.character(values), 'NA')"
    spelt = [(key, stated(text, call, values=node)) for key, node in given.given.items()]
    return call.changed([*spelt, *given.dots]).node


@rule("factor", "ordered")
def _factor(t: Translator, call: Call) -> Code:
    first = call.bind("x ...")["x"]
    if isinstance(kept := dict(call.arguments).get("exclude"), Constant) and kept.type == "NULL":
        return t.raw(_with_missing_level(without(call, ("exclude",))))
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


@rule("rpart.plot", "prp", "fancyRpartPlot", "rattle::fancyRpartPlot", "rpart.plot::prp")
def _tree_plot(t: Translator, call: Call) -> Code:
    """Every other option only changes how the tree looks."""
    kept = [a for at, a in enumerate(call.arguments) if at == 0 or a[0] in ("x", "model", "digits")]
    tree = [("x" if key == "model" else key, node) for key, node in kept]
    return library_call(t, Call("rpart.plot", None, call.changed(tree).node))


@rule("skewness")
def _skewness(t: Translator, call: Call) -> Code:
    """Several packages have one, each with its own formula."""
    owners = [p for p in (*t.attached, call.package) if p in ("e1071", "moments", "timeDate")]
    if owners[-1:] != ["e1071"]:
        raise Untranslatable("only e1071's skewness() is covered")
    return library_call(t, call)
