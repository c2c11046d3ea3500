"""The calls of caret whose R form differs from their signature."""

from tidyval.caret import ConfusionMatrix, Rfe, Train, train
from tidyval.caret.held_out_table import ResampledConfusion
from tidyval.caret.methods import METHODS
from tidyval.rlang.syntax.nodes import Symbol
from tidyval.translator import library
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.chunk_options import known_strings
from tidyval.translator.code import Code, Kind, Untranslatable, as_dict, as_in_r
from tidyval.translator.families.base import correlations_of
from tidyval.translator.families.definitions import stated
from tidyval.translator.families.slips import gathered, unknown_to, without
from tidyval.translator.families.tidyval_calls import leading, library_call
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    flag_of,
    is_call,
    kept_as_frame,
    name_of,
    operands_of,
    string_of,
)

# Each belongs to some methods, or is a slip of the pen. The other methods pass over it.
_STRAY = {
    "verbose", "trace", "verbosity", "prox", "proximity", "do.trace", "allowParallel", "ntree",
    "ntrees", "number", "family", "importance", "fit", "model", "trainControl", "trcontrol",
    "tunelength", "tunegrid", "preprocess", "metrics", "linout", "keep.data", "num.threads",
    "nthread", "minsplit", "minbucket", "maxdepth", "cp", "type", "savePredictions",
}  # fmt: skip
_SET_BY_CARET = ("cp", "xval")


@rule("train", "modelLookup")
def _with_method(t: Translator, call: Call) -> Code:
    given = call.match(("model",) if call.name == "modelLookup" else ("x", "y", "method"))
    node = given.get("method") or given.get("model")
    method = "rf" if node is None and call.name == "train" else string_of(node)
    if method is not None and method not in METHODS:
        raise Untranslatable(f"caret's method {method!r} is not covered")
    if call.name != "train":
        return library_call(t, call)
    x = given.get("x")
    if x is not None and (
        is_call(x, "[") or (t.variable(name_of(x) or "") or Code("")).kind is Kind.FRAME
    ):
        # With `x` and `y`, it falls to the model, which has no missing value to act on or fails.
        call = without(call, ("na.action",))
        call = call.changed([(k, kept_as_frame(v) if v is x else v) for k, v in call.arguments])
    y = given.get("y")
    if (
        y is not None
        and string_of(y) is None
        and not is_call(t.values.get(name_of(x) or "", x), "~")
    ):
        # Beside `x` and `y`, it falls to the model too.
        call = without(call, ("data",))
    named = dict(call.arguments)
    data = named.get("data") or (given.get("y") if is_call(x, "~") else None)
    if (rows := named.get("subset")) and data:
        chosen = stated("data[rows, , drop = FALSE]", call, data=data, rows=rows)
        kept = without(call, ("subset",)).arguments
        call = call.changed([(key, chosen if node is data else node) for key, node in kept])
    if method is None:
        return library_call(t, without(call, ("verbose", "trace", "verbosity")))
    control = as_call(t.values.get(name_of(named.get("trControl")) or "", named.get("trControl")))
    asked = [named.get("prob.model"), dict(control.arguments if control else ()).get("classProbs")]
    if all(map(flag_of, asked)):
        # caret asks the model for probabilities already.
        call = without(call, ("prob.model",))
    own = METHODS[method].options
    call = without(call, {name for name in _STRAY if name.replace(".", "_") not in own})
    call = _with_its_control(call, method)
    parameters = library.signature(train).parameters
    names = [name for name, p in parameters.items() if p.kind is not p.VAR_KEYWORD]
    further = call.match((), names).dots
    if method == "rf":
        idle = unknown_to(call.changed(further), "randomForest")
        call, further = without(call, idle), [a for a in further if a[0] not in idle]
    call.refuse_extra([a for a in further if a[0] and python_spelling(a[0]) not in own])
    return library_call(t, call)


def _with_its_control(call: Call, method: str) -> Call:
    if method == "glm":
        return gathered(call, "control", ("maxit", "epsilon"))
    control = as_call(dict(call.arguments).get("control"))
    if control is None or not method.startswith("rpart") or method == "rpart1SE":
        return call
    rest = without(control, _SET_BY_CARET).node
    return call.changed([(k, rest if k == "control" else v) for k, v in call.arguments])


@rule("rpart.control", "rpart::rpart.control")
def _tree_control(t: Translator, call: Call) -> Code:
    """The rivals of each split, which `maxcompete` counts, only show in `varImp`."""
    call = call if "varImp" in t.called else without(call, ("maxcompete",))
    given = call.bind("minsplit? minbucket? cp? maxsurrogate? usesurrogate? xval? maxdepth?")
    if len(given.by_position) > 3:
        raise Untranslatable("rpart.control() is covered only with its later arguments named")
    return Code(as_dict({name: t.computed(value) for name, value in given.given.items()}))


@rule("diff")
def _diff(t: Translator, call: Call) -> Code:
    """Of `resamples`, caret's; of anything else, base R's."""
    subject = t.raw(call.operands[0]) if call.operands else None
    is_carets = subject is not None and subject.kind is Kind.OBJECT
    return library_call(t, Call("diff", "caret" if is_carets else None, call.node), subject)


@rule("varImp")
def _importance(t: Translator, call: Call) -> Code:
    """Of any model but `train`'s, it is a plain table, and never scaled."""
    first = call.bind("object ...")["object"]
    model = t.whole_object(first)
    if model.cls is Rfe:
        raise Untranslatable("varImp() of rfe() is not covered; use predictors()")
    if model.cls is None or model.cls is Train:
        return library_call(t, leading(call, first), model)
    table = f"rbase.column_to_rownames(caret.varImp({model}).importance, 'Variable')"
    return Code(table, Kind.FRAME)


@rule("confusionMatrix")
def _confusion(t: Translator, call: Call) -> Code:
    first = call.bind("data ...")["data"]
    subject = t.whole_object(first) if isinstance(first, Symbol) and t.mask is None else None
    if subject is None or subject.cls is not Train:
        code = library_call(t, call)
        is_sure = len(call.operands) > 1 and "norm" not in dict(call.arguments)
        is_table = is_call(first, "table") or is_call(t.values.get(name_of(first) or ""), "table")
        return Code(code.text, Kind.OBJECT, ConfusionMatrix if is_sure or is_table else None)
    norm = call.bind("data norm? positive?").get("norm")
    arguments = [(None, first), *(("norm", node) for node in filter(None, [norm]))]
    return Code(library_call(t, call.changed(arguments)).text, Kind.OBJECT, ResampledConfusion)


@rule("R2")
def _r_squared(t: Translator, call: Call) -> Code:
    """caret's compares two vectors, and that of pls reads a model."""
    subject = t.whole_object(call.operands[0]) if call.operands else None
    if len(call.operands) == 1 or (subject is not None and subject.kind is Kind.OBJECT):
        return library_call(t, Call("R2", "classic", call.node))
    given = call.bind("pred obs formula? na.rm?")
    if string_of(given.get("formula")) == "traditional" and "na.rm" not in given.given:
        values = f"{t.computed(given['obs'])}, {t.computed(given['pred'])}"
        return Code(f"tv.rsq_trad_vec({values}, na_rm=False)", Kind.NUMBER)
    return library_call(t, Call("R2", "caret", call.node))


@rule("modelCor")
def _correlations(t: Translator, call: Call) -> Code:
    return as_in_r(library_call(t, call))


@rule("filterVarImp")
def _filtered_importance(t: Translator, call: Call) -> Code:
    return Code(f"rbase.column_to_rownames({library_call(t, call)}, 'Variable')", Kind.FRAME)


@rule("compare_models")
def _two_models(t: Translator, call: Call) -> Code:
    """caret's is a paired t test, and tidyval has a function of this name of its own."""
    given = call.bind("a b metric?")
    first, second = t.computed(given["a"]), t.computed(given["b"])
    metric = t.computed(given["metric"]) if "metric" in given.given else f"{first}.metric"
    return Code(f"caret.diff(caret.resamples([{first}, {second}]), metric={metric})", Kind.DISPLAY)


@rule("rfe")
def _elimination(t: Translator, call: Call) -> Code:
    """A formula's factors become dummy columns."""
    given = call.match(("form", "data"), spelling=str, partial=False)
    sides = operands_of(given.get("form"), "~", 2)
    if not sides or "data" not in given.given:
        return library_call(t, call)
    x = stated("as.data.frame(model.matrix(form, data)[, -1, drop = FALSE])", call, **given.given)
    y = stated("with(data, y)", call, data=given["data"], y=sides[0])
    return library_call(t, call.changed([(None, x), (None, y), *given.dots]))


@rule("preProcess")
def _preprocessing(t: Translator, call: Call) -> Code:
    """Only the method "conditionalX" reads the `outcome`."""
    given = call.match(("x", "method"))
    methods = known_strings(given["method"]) if "method" in given.given else []
    is_idle = methods is not None and "conditionalX" not in methods
    call = without(call, ("outcome",) if is_idle else ())
    x = given.get("x")
    return library_call(
        t, call.changed([(k, kept_as_frame(v) if v is x else v) for k, v in call.arguments])
    )


@rule("findCorrelation")
def _correlated(t: Translator, call: Call) -> Code:
    x = call.match(("x",)).get("x")
    found = None if x is None else correlations_of(t, x)
    return library_call(t, call if x is None or found is None else leading(call, x), found)
