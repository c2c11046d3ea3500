"""The calls of tidymodels whose arguments are another package's, or are R's own code."""

from tidyval.core.r_packages import install_command
from tidyval.parsnip.engine import ENGINES, Takes
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.stats_tables import LinearSummary
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import SCALARS, Code, Kind, Untranslatable, as_dict, ungrouped
from tidyval.translator.families.definitions import stated
from tidyval.translator.families.engines import engine_fit
from tidyval.translator.families.formulas import step_expression
from tidyval.translator.families.graphics import made
from tidyval.translator.families.slips import without
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Scope, Translator
from tidyval.translator.tree import call_of, flag_of, is_call, name_of, operand_of, string_of
from tidyval.workflows import Workflow

# Each belongs to some engines, and the others pass over it.
_STRAY = {
    "verbose", "trace", "importance", "num.threads", "nthread", "keepxy", "maxcompete", "model",
    "do.trace", "keep.inbag", "proximity", "family", "x", "y",
}  # fmt: skip
_PARAMETERS = "round((BIC({0}) - AIC({0})) / (log(nobs({0})) - 2))"
"""R's text for how many a model has."""
_FAMILIES = {
    "linear_reg": "gaussian",
    "logistic_reg": "binomial",
    "multinom_reg": "multinomial",
    "poisson_reg": "poisson",
}


def _model_of(t: Translator, node: Node) -> str | None:
    """The function that began a chain of calls."""
    call = as_call(t.values.get(name_of(node) or "", node) if len(t.scopes) == 1 else node)
    while call is not None and call.name.startswith("set_") and call.operands:
        call = as_call(call.operands[0])
    return None if call is None else call.name


@rule("set_engine")
def _set_engine(t: Translator, call: Call) -> Code:
    given = call.bind("object engine ...")
    engine = string_of(given["engine"])
    model = _model_of(t, given["object"])
    native = {name for each, name in ENGINES if each == model} or {name for _, name in ENGINES}
    if engine is not None and engine not in native:
        raise Untranslatable(
            f'the engine {engine!r} runs only in R: use --with-r, or add backend="r"'
            f", after `{install_command(str(engine))}`"
        )
    if engine in ("ranger", "nnet"):
        call = without(call, ("verbose", "trace"))
    if engine == "kernlab":
        call = call.changed([("scaled" if k == "scale" else k, v) for k, v in call.arguments])
    engines = [each for (_, name), each in ENGINES.items() if name == engine]
    if engines and not any(Takes.ANY_ARGUMENT in each.takes for each in engines):
        known = {"backend", *(name for each in engines for name in each.engine_arguments)}
        stray = {name for name in _STRAY if python_spelling(name) not in known}
        family = name_of(dict(call.arguments).get("family"))
        if not _FAMILIES.get(model or "", "").startswith(family or "?"):
            stray.discard("family")
        call = without(call, stray)
        further = call.bind("object engine ...").dots
        call.refuse_extra([a for a in further if a[0] and python_spelling(a[0]) not in known])
    if engine in ("lm", "glm"):
        plain = _without_penalty(given["object"])
        call = call.changed([(k, plain if v is given["object"] else v) for k, v in call.arguments])
    return library_call(t, call)


def _without_penalty(node: Node) -> Node:
    """A chain that begins with a model, whose penalty lm and glm pass over in R."""
    call = as_call(node)
    if call is None or not call.operands:
        return node
    if call.name == "set_mode":
        (key, first), *rest = call.arguments
        return call.changed([(key, _without_penalty(first)), *rest]).node
    idle = {str(key) for key, value in call.arguments if not is_call(value, "tune")}
    return without(call, idle & {"penalty", "mixture"}).node if call.name.endswith("_reg") else node


@rule("extract_fit_engine")
def _engines_own(t: Translator, call: Call) -> Code:
    return engine_fit(t.whole_object(call.bind("x")["x"]))


@rule("add_recipe")
def _add_recipe(t: Translator, call: Call) -> Code:
    """tidyval chooses for itself whether predictors are held as a sparse matrix."""
    blueprint = as_call(dict(call.arguments).get("blueprint"))
    is_plain = blueprint is not None and blueprint.name == "default_recipe_blueprint"
    if blueprint is not None and is_plain and not without(blueprint, ("composition",)).arguments:
        call = without(call, ("blueprint",))
    return library_call(t, call)


@rule("add_formula")
def _add_formula(t: Translator, call: Call) -> Code:
    """A blueprint may ask for no indicators."""
    given = call.match(("x", "formula"), ("blueprint",))
    blueprint = as_call(given.get("blueprint"))
    if blueprint is None or blueprint.name != "default_formula_blueprint":
        return library_call(t, call)
    kind = blueprint.bind("... indicators").given["indicators"]
    if len(blueprint.operands) > 1 or not (flag_of(kind) is False or string_of(kind) == "none"):
        return library_call(t, call)
    call.require(given, ["x", "formula"])
    flow = t.whole_object(given["x"])
    text = f"rbase.add_columns({flow}, {t.computed(given['formula'])})"
    return Code(text, Kind.OBJECT, Workflow, inner=flow.inner)


def _function_text(t: Translator, node: Node) -> Code:
    """A function of one column as R's text, in which `.` stands for the column."""
    dot = Symbol(".", node.span)
    if isinstance(node, Apply) and node.name == "function" and len(node.arguments) == 2:
        column = str(node.arguments[0].name)
        like = Call("", None, node)
        body = stated(deparse(node.operands[-1]), like, **{column: dot})
    else:
        body = operand_of(node, "~") or Apply(node, call_of("", dot, like=node).arguments)
    return step_expression(t, call_of("~", body, like=node))


@rule("step_mutate_at")
def _step_mutate_at(t: Translator, call: Call) -> Code:
    given = call.bind("recipe ... fn")
    several = as_call(given["fn"]) if is_call(given["fn"], "list", "c") else None
    if several is None:
        text = _function_text(t, given["fn"])
    elif all(key for key, _ in several.arguments):
        text = Code(as_dict({str(k): _function_text(t, v) for k, v in several.arguments}))
    else:
        raise Untranslatable("step_mutate_at() is covered only with a name for each function")
    held = Symbol(".fn", call.node.span)
    with t.scoped(Scope("lambda", {held.name: text})):
        return library_call(t, call.changed([*without(call, ("fn",)).arguments, ("fn", held)]))


@rule("step_mutate")
def _step_mutate(t: Translator, call: Call) -> Code:
    """One `across()` is what `step_mutate_at` does."""
    given = call.bind("recipe ...")
    across = as_call(given.dots[0][1]) if len(given.dots) == 1 else None
    if across is None or across.name != "across":
        return library_call(t, call)
    parts = across.bind(".cols .fns")
    arguments = [(None, given["recipe"]), (None, parts[".cols"]), ("fn", parts[".fns"])]
    return _step_mutate_at(t, call.changed(arguments, "step_mutate_at"))


@rule("step_nzv")
def _step_nzv(t: Translator, call: Call) -> Code:
    """Its cuts were once `options`."""
    options = as_call(dict(call.arguments).get("options"))
    if options is not None and options.name == "list":
        call = call.changed([*without(call, ("options",)).arguments, *options.arguments])
    return library_call(t, call)


@rule("AIC", "BIC")
def _criterion(t: Translator, call: Call) -> Code:
    """Of several models, R gives a table."""
    if call.name == "AIC" and "k" in dict(call.arguments):
        text = f"AIC(object) + (k - 2) * {_PARAMETERS.format('object')}"
        return t.raw(stated(text, call, **call.bind("object k").given))
    if len(call.operands) < 2 or any(key for key, _ in call.arguments):
        return library_call(t, call)
    models = {f"m{at}": node for at, node in enumerate(call.operands)}
    counts = map(_PARAMETERS.format, models)
    values = ", ".join(f"{call.name}({m})" for m in models)
    table = f"data.frame(df = c({', '.join(counts)}), {call.name} = c({values}))"
    return t.raw(stated(table, call, **models))


@rule("confint.default")
def _normal_intervals(t: Translator, call: Call) -> Code:
    given = call.bind("object level?")
    level = given.get("level") or Constant(0.95, "double")
    return Code(f"rbase.normal_intervals({t.computed(given['object'])}, {t.computed(level)})")


@rule("model.frame")
def _model_frame(t: Translator, call: Call) -> Code:
    model = t.whole_object(call.bind("formula")["formula"])
    if model.cls is not LinearModel:
        raise Untranslatable("model.frame() is covered only for a model from lm() or glm()")
    return Code(f"rbase.element({model}, 'model')", Kind.FRAME)


@rule("slot")
def _slot(t: Translator, call: Call) -> Code:
    given = call.bind("object name")
    if string_of(given["name"]) is None:
        raise Untranslatable("slot() is covered only with its name written out")
    return t.raw(call_of("@", given["object"], given["name"], like=call.node))


@rule("workflow_map")
def _workflow_map(t: Translator, call: Call) -> Code:
    """R draws its seed before it makes the resamples, if those are made in the call."""
    options = dict(call.arguments)
    if "seed" in options or as_call(options.get("resamples")) is None:
        return library_call(t, call)
    return library_call(
        t, call.changed([*call.arguments, ("seed", stated("sample.int(10000, 1)", call))])
    )


@rule("tidy")
def _tidy(t: Translator, call: Call) -> Code:
    """A summary holds the table of its model."""
    subject = t.whole_object(call.operands[0]) if len(call.operands) == 1 else None
    if subject is not None and subject.cls is LinearSummary:
        return Code(f"{subject}.coefficients", Kind.FRAME)
    return library_call(t, call, subject)


@rule("model.matrix")
def _model_matrix(t: Translator, call: Call) -> Code:
    """R leaves out the rows in which any of the formula's variables is missing."""
    given = call.match(("object", "data"))
    if len(call.operands) == 1 and (model := t.whole_object(call.operands[0])).cls is LinearModel:
        return Code(f"rbase.design_of({model})")
    if len(given.given) < 2:
        return library_call(t, call)
    formula, data = given["object"], given["data"]
    names = symbols(t.values.get(name_of(formula) or "", formula))
    is_written = is_call(t.values.get(name_of(formula) or "", formula), "~")
    call = call.changed([(None, formula), (None, data), *given.dots])
    if not is_written:
        code = library_call(t, call)
        return code.written(f"{code}.drop_nulls()")
    columns = [name for name in names if (t.variable(name) or Code("")).kind not in SCALARS]
    rows = ungrouped(t.frame(data))
    whole = rows.written(f"{rows}.drop_nulls({'' if '.' in names else columns})")
    held = Symbol(".rows", data.span)
    with t.scoped(Scope("lambda", {held.name: whole})):
        return library_call(t, call.changed([(None, formula), (None, held), *given.dots]))


@rule("boxcox", "MASS::boxcox")
def _power_profile(t: Translator, call: Call) -> Code:
    """R shows the profile as a picture, and not as numbers."""
    given = call.bind("object lambda? plotit? interp? data?")
    model = given["object"]
    if "data" in given.given or is_call(model, "~"):
        model = made("lm", call, model, data=given.get("data"))
    options = [(key, given[key]) for key in ("lambda", "plotit", "interp") if key in given.given]
    code = library_call(t, Call("boxcox", None, call.node).changed([(None, model), *options]))
    is_drawn = flag_of(given.get("plotit")) is not False
    return Code(code.text, Kind.NOTHING, inner=code) if is_drawn else code
