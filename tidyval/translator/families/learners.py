"""The calls of neuralnet, party, randomForest and xgboost whose R form differs from ours."""

from tidyval.classic import RandomForest
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_in_python
from tidyval.translator.families.definitions import stated
from tidyval.translator.families.slips import without
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import flag_of, is_call, name_of, operands_of, string_of


def _of_classic(call: Call, name: str = "") -> Call:
    return Call(name or call.name, "classic", call.node)


@rule("compute", "neuralnet::compute")
def _compute(t: Translator, call: Call) -> Code:
    """neuralnet's older `predict`. dplyr's function of this name takes one table."""
    if call.package is None and "neuralnet" not in t.attached:
        raise call.not_covered()
    given = call.bind("x covariate rep?")
    values = {"rep": Constant(1.0, "double", call.node.span)} | given.given
    made = t.computed(stated("predict(x, covariate, rep)", call, **values))
    outputs = made.text if "as_predicted" in made.text else f"rbase.as_predicted({made})"
    return Code(f"{{'net.result': {outputs}}}", fields=(("net.result", Code("")),))


@rule("ctree", "party::ctree")
def _ctree(t: Translator, call: Call) -> Code:
    """party chooses a cut by the one class that it sets apart best, and partykit by all."""
    owners = [
        package for package in (*t.attached, call.package) if package in ("party", "partykit")
    ]
    if owners[-1:] != ["party"]:
        return library_call(t, _of_classic(call))
    given = dict(call.arguments)
    control = given.get("controls") or given.get("control") or stated("ctree_control()", call)
    written = as_call(t.values.get(name_of(control) or "", control))
    if written is None or written.name != "ctree_control":
        raise Untranslatable("party's ctree() is covered only with ctree_control() written out")
    own = written.changed([*written.arguments, ("splitstat", Constant("maximum", "character"))])
    rest = without(call, ("control", "controls")).arguments
    return library_call(t, _of_classic(call.changed([*rest, ("control", own.node)])))


@rule("ctree_control", "party::ctree_control")
def _ctree_control(t: Translator, call: Call) -> Code:
    return as_in_python(library_call(t, _of_classic(call)))


@rule("na.roughfix")
def _filled(t: Translator, call: Call) -> Code:
    return Code(as_in_python(library_call(t, call)).text, Kind.FRAME)


@rule("randomForest")
def _random_forest(t: Translator, call: Call) -> Code:
    call.refuse_extra(
        [a for a in call.arguments if a[0] == "sampsize" and is_call(a[1], "c", "rep")]
    )
    given = call.match(("x", "data"), ("na.action",), spelling=str)
    if given.get("na.action") != Symbol("na.roughfix") or not is_call(given.get("x"), "~"):
        return library_call(t, call)
    call.require(given, ["data"])
    filled = stated("na.roughfix(data)", call, data=given["data"])
    rest = without(call, ("na.action",)).arguments
    return library_call(
        t, call.changed([(k, filled if v is given["data"] else v) for k, v in rest])
    )


@rule("xgboost", "xgboost::xgboost")
def _xgboost(t: Translator, call: Call) -> Code:
    """Before xgboost 3, this was `xgb.train` with its matrix made on the way."""
    given = call.bind("data ... label? weight? params?")
    if not {"x", "y"}.isdisjoint(dict(call.arguments)):
        raise Untranslatable("xgboost() is covered with `data` and `label`; or use xgb.train()")
    data = _with_label(call, given.given)
    rest = [(key, given[key]) for key in ("params",) if key in given.given]
    call.refuse_extra([argument for argument in given.dots if not argument[0]])
    trained = call.changed([*rest, ("data", data), *given.dots])
    return library_call(t, _of_classic(trained, "xgb.train"))


@rule("xgb.cv")
def _cross_validated(t: Translator, call: Call) -> Code:
    given = call.match(("params", "data"), ("label",), spelling=str)
    if "label" not in given.given or "data" not in given.given:
        return library_call(t, call)
    data = _with_label(call, given.given)
    rest = without(call, ("label",)).arguments
    return library_call(t, call.changed([(k, data if v is given["data"] else v) for k, v in rest]))


def _with_label(call: Call, given: dict[str, Node]) -> Node:
    parts = {key: given[key] for key in ("data", "label", "weight") if key in given}
    if len(parts) == 1:
        return parts["data"]
    return stated(f"xgb.DMatrix({', '.join(f'{key} = {key}' for key in parts)})", call, **parts)


@rule("xgb.importance")
def _importance(t: Translator, call: Call) -> Code:
    """The features' names once came first. The model has them."""
    model = dict(call.arguments).get("model") or next(iter(call.operands[-1:]), None)
    table = library_call(t, call.changed([(None, model)] if model else []))
    return Code(as_in_python(table).text, Kind.FRAME)


@rule("tuneRF")
def _tuned_forest(t: Translator, call: Call) -> Code:
    code = as_in_python(library_call(t, call))
    if flag_of(dict(call.arguments).get("doBest")):
        return Code(code.text, Kind.OBJECT, RandomForest)
    return Code(f"rbase.as_predicted({code})")


@rule("rpart")
def _rpart(t: Translator, call: Call) -> Code:
    parms = as_call(dict(call.arguments).get("parms"))
    if parms is not None and parms.name == "list":
        call.refuse_extra([a for a in parms.arguments if a[0] != "split"])
    given = call.match(("formula", "data"), ("na.action",), spelling=str)
    if name_of(given.get("na.action")) == "na.omit" and {"formula", "data"} <= given.given.keys():
        if operands_of(given["formula"], "~", 2)[1:] != [Symbol(".")]:
            raise Untranslatable("rpart() is covered with na.omit only for a formula with a dot")
        whole = stated("na.omit(data)", call, data=given["data"])
        rest = without(call, ("na.action",)).arguments
        call = call.changed([(k, whole if v is given["data"] else v) for k, v in rest])
    return library_call(t, call)


@rule("CrossTable", "gmodels::CrossTable")
def _cross_table(t: Translator, call: Call) -> Code:
    """The counts are shown, without their shares and tests."""
    given = call.match(("x", "y"), spelling=str, partial=False)
    call.require(given, ["x", "y"])
    if any(flag_of(node) for key, node in given.dots if key in ("chisq", "fisher", "mcnemar")):
        raise Untranslatable("CrossTable() is not covered with its tests")
    return Code(t.computed(stated("table(x, y)", call, **given.given)).text, Kind.DISPLAY)


@rule("svm")
def _machine(t: Translator, call: Call) -> Code:
    """A choice that is written out and not covered is marked now, and not met in the run."""
    node = dict(call.arguments).get("type")
    if (choice := string_of(node) or "").startswith(("nu", "one")):
        raise Untranslatable(f"svm() is not covered with the type {choice!r}", node)
    return library_call(t, call)
