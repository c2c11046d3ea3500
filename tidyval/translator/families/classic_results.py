"""The predictions and pictures of R's modelling packages, whose shapes differ from ours."""

from tidyval.classic import Discriminant
from tidyval.parsnip.stats import LinearModel
from tidyval.rlang.syntax.nodes import Constant, Node, Symbol
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_in_python, stored
from tidyval.translator.families.model_formulas import with_new_data
from tidyval.translator.families.slips import without
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.library import is_classic
from tidyval.translator.translator import Translator
from tidyval.translator.tree import call_of, flag_of, is_call, name_of, string_of

_GIVE_MATRICES = {
    "Discriminant", "Gbm", "Ksvm", "Multinom", "NaiveBayes", "Nnet", "Prcomp", "RandomForest",
    "C5", "IpredBag",
    "Rpart", "Tree", "Booster", "Ctree", "Neuralnet", "KlarBayes", "PackagedBayes",
}  # fmt: skip
_ASK_FOR_ATTRIBUTES = ("probability", "decision.values")
_BY_POSITION = "numbers by position"
_MARK = ("attributes",)
"""What the code of classes that have attributes is known by."""
_LOOKS = {
    "cex", "cex.axis", "col", "lwd", "lty", "main", "pch", "sub", "xlab", "ylab",
    "legendpos", "rugplot",
}  # fmt: skip


def _with_attributes(code: str) -> Code:
    return Code(f"rbase.as_predicted({code})", Kind.SERIES, parameters=_MARK)


@rule("predict")
def _predict(t: Translator, call: Call) -> Code:
    first = call.operands[0] if call.operands else None
    if first is not None and is_call(t.values.get(name_of(first) or "", first), "bs", "ns"):
        # Under any other name the new values fall into `...`, and R gives the basis back.
        basis, values = t.computed(first), call.match(("object", "newx")).get("newx")
        return basis if values is None else Code(f"rbase.basis_at({basis}, {t.computed(values)})")
    is_linear = is_call(t.values.get(name_of(first) or "", first), "lm", "glm")
    if is_linear and name_of(dict(call.arguments).get("na.action")) == "na.omit":
        return t.raw(call_of("na.omit", without(call, ("na.action",)).node, like=call.node))
    code = library_call(t, with_new_data(t, call))
    model = t.variable(first.name) if isinstance(first, Symbol) else None
    if any(key in _ASK_FOR_ATTRIBUTES and flag_of(node) for key, node in call.arguments):
        return _with_attributes(as_in_python(code).text)
    if code.kind is Kind.SERIES or not model or not model.cls:
        return code
    options = {key for key, _ in call.arguments}
    has_bounds = "interval" in options and options.isdisjoint(("se", "se.fit"))
    gives_matrix = model.cls.__name__ in _GIVE_MATRICES or (model.cls is LinearModel and has_bounds)
    fields = (("class", Code("", Kind.SERIES)),) if model.cls is Discriminant else None
    return (
        Code(f"rbase.as_predicted({as_in_python(code)})", fields=fields) if gives_matrix else code
    )


@rule(_BY_POSITION)
def _by_position(t: Translator, call: Call) -> Code:
    return Code(f"rbase.numbers_by_position({stored(t.whole_object(call.operands[0]))})")


@rule("knn", "knn.cv")
def _neighbours(t: Translator, call: Call) -> Code:
    tables = call.match(("train", "test") if call.name == "knn" else ("train",)).given.values()
    made = [t.values.get(name_of(node) or "", node) for node in tables]
    may_have_labels = len(t.factor_counts) > 1 or t.makes_unnamed_factors
    # R matches the columns by position, and a table that is made here has names of its own.
    if may_have_labels or any(is_call(node, "data.frame", "as.data.frame") for node in made):
        plain = {id(node): call_of(_BY_POSITION, node, like=node) for node in tables}
        call = call.changed([(key, plain.get(id(node), node)) for key, node in call.arguments])
    code = as_in_python(library_call(t, call)).text
    is_plain = all(key != "prob" for key, _ in call.arguments)
    return Code(code, Kind.SERIES) if is_plain else _with_attributes(code)


def _attributes(t: Translator, call: Call, node: Node) -> str:
    if (code := t.raw(node)).parameters != _MARK:
        raise Untranslatable(f"{call.name}() is covered only for predicted classes")
    return f"rbase.attributes_of({code})"


@rule("attributes")
def _all_attributes(t: Translator, call: Call) -> Code:
    return Code(_attributes(t, call, call.bind("x")["x"]))


@rule("attr")
def _one_attribute(t: Translator, call: Call) -> Code:
    given = call.bind("x which")
    if (name := string_of(given["which"])) is None:
        raise Untranslatable("attr() is covered only with its name written out")
    if name in ("scaled:center", "scaled:scale"):
        return Code(f"{t.computed(given['x'])}.attributes.get({name!r})")
    if name == "knots" and (basis := as_call(given["x"])) and basis.name in ("bs", "ns"):
        degree = [("degree", Constant(1, "integer"))] if basis.name == "ns" else []
        return library_call(t, basis.changed([*basis.arguments, *degree], "spline_knots"))
    return Code(f"rbase.element({_attributes(t, call, given['x'])}, {name!r})")


@rule("plot.Gam", "plotcp", "validationplot")
def _picture(t: Translator, call: Call) -> Code:
    return library_call(t, call.changed([a for a in call.arguments if a[0] not in _LOOKS]))


def _as_scores(t: Translator, call: Call, node: Node) -> Node:
    """An ordered factor scores by the numbers of its levels."""
    made = as_call(t.values.get(name_of(node) or "", node))
    if made is None or node is not call.match(("response", "predictor")).get("predictor"):
        return node
    is_ordered = made.name in ("ordered", "as.ordered") or flag_of(
        dict(made.arguments).get("ordered")
    )
    return call_of("as.numeric", node, like=node) if is_ordered else node


@rule("roc")
def _curve(t: Translator, call: Call) -> Code:
    drawing = {"plot", "print.auc", "legacy.axes", *_LOOKS}
    kept = [(key, _as_scores(t, call, node)) for key, node in call.arguments if key not in drawing]
    code = library_call(t, call.changed(kept))
    draws = any(key == "plot" and flag_of(node) is not False for key, node in call.arguments)
    return code.written(f"rbase.after_drawing({code})") if draws else code


@rule("silhouette")
def _silhouette(t: Translator, call: Call) -> Code:
    """tidyclust's reads a fitted model, and the cluster package's labels or a `pam`."""
    subject = t.whole_object(call.operands[0]) if call.operands else None
    is_tidy = subject is not None and subject.kind is Kind.OBJECT and not is_classic(subject.cls)
    return library_call(t, call if is_tidy else Call(call.name, "classic", call.node))
