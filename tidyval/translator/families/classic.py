"""The calls of R's modelling packages whose R form differs from `tidyval.classic`'s."""

from tidyval.classic import Discriminant, Ksvm
from tidyval.classic.additive import Gam
from tidyval.classic.networks import Multinom
from tidyval.classic.nonlinear import Nls, NlsSummary
from tidyval.classic.ordinal import Polr
from tidyval.classic.penalised_smooths import PenalisedGam
from tidyval.classic.trees import Tree
from tidyval.parsnip.stats import LinearModel
from tidyval.parsnip.stats_tables import LinearSummary
from tidyval.rlang.syntax.nodes import Symbol
from tidyval.translator import library
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import Code, Kind, Untranslatable
from tidyval.translator.families.definitions import stated
from tidyval.translator.families.indexing import member
from tidyval.translator.families.slips import without
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import call_of, is_call, name_of, operands_of


def _of_classic(call: Call, name: str = "") -> Call:
    return Call(name or call.name, "classic", call.node)


@rule("coef", "coefficients", "fitted", "fitted.values")
def _of_any_model(t: Translator, call: Call) -> Code:
    subject = t.whole_object(call.operands[0]) if call.operands else None
    name = "coef" if call.name.startswith("coef") else "fitted"
    made = t.values.get(name_of(call.operands[0]) or "", call.operands[0]) if subject else None
    is_summary = subject is not None and (
        subject.cls in (LinearSummary, NlsSummary)
        or (subject.cls is None and is_call(made, "summary"))
    )
    if subject is not None and is_summary and name == "coef":
        return member(subject, "coefficients")
    if subject is not None and subject.cls is Ksvm:
        return member(subject, name)
    if subject is not None and subject.cls is not None and not library.methods(name, subject.cls):
        # R's default methods take the part of that name.
        is_lda = subject.cls is Discriminant and name == "coef"
        return member(subject, "scaling" if is_lda else "coefficients" if name == "coef" else name)
    if subject is not None and subject.cls is LinearModel:
        return library_call(t, call.changed(call.arguments, name), subject)
    return library_call(t, _of_classic(call, name), subject)


@rule("residuals", "resid", "sigma")
def _held_or_computed(t: Translator, call: Call) -> Code:
    """R's default methods take the part of that name."""
    subject = t.whole_object(call.operands[0]) if len(call.operands) == 1 else None
    name = "residuals" if call.name == "resid" else call.name
    if subject is not None and library.attribute(subject, name) is not None:
        return member(subject, name)
    return library_call(t, call, subject)


@rule("deviance", "nobs", "df.residual")
def _glanced(t: Translator, call: Call) -> Code:
    subject = t.whole_object(call.operands[0]) if len(call.operands) == 1 else None
    cls = subject.cls if subject else None
    if cls is Tree and call.name == "deviance":
        return Code(f"{subject}.summary().dev", Kind.NUMBER)
    is_glanced = cls is not None and issubclass(cls, (LinearModel, Nls, Gam, PenalisedGam, Polr))
    if is_glanced or (cls is Multinom and call.name == "deviance"):
        return Code(f"{subject}.glance()[{call.name!r}].item()", Kind.NUMBER)
    if subject is not None and subject.kind is Kind.UNKNOWN:
        return Code(f"tv.glance({subject})[{call.name!r}].item()", Kind.NUMBER)
    return library_call(t, call, subject)


@rule("logLik")
def _likelihood(t: Translator, call: Call) -> Code:
    model = call.bind("object")["object"]
    if library.methods("logLik", t.whole_object(model).cls or object):
        return library_call(t, call)
    return t.raw(stated("broom::glance(model)$logLik", call, model=model))


@rule("t.test", "chisq.test")
def _of_stats(t: Translator, call: Call) -> Code:
    """infer has functions whose names Python spells alike."""
    return library_call(t, _of_classic(call))


@rule("TukeyHSD")
def _tukey(t: Translator, call: Call) -> Code:
    """R has a list of tables, one for each factor."""
    given = call.match(("x", "which"))
    model = t.computed(given["x"]) if "x" in given.given else None
    if model is None or not isinstance(given["x"], Symbol):
        return library_call(t, call)
    which = given.get("which")
    name = f"{model}.formula.partition('~ ')[2]" if which is None else t.computed(which)
    return Code(f"{{{name}: {library_call(t, call)}}}")


@rule("pcr", "plsr")
def _on_components(t: Translator, call: Call) -> Code:
    """With no `data`, the predictors may be one matrix."""
    sides = operands_of(call.operands[0], "~", 2) if call.operands else None
    lacks_data = all(key not in (None, "data") for key, _ in call.arguments[1:])
    if sides and lacks_data and all(isinstance(s, Symbol) and s.name != "." for s in sides):
        formula = call_of("~", sides[0], Symbol(".", call.node.span), like=call.node)
        columns = [(name_of(sides[0]), sides[0]), (None, sides[1])]
        data = Call("", None, call_of("data.frame", like=call.node)).changed(columns).node
        call = call.changed([(None, formula), *call.arguments[1:], ("data", data)])
    return library_call(t, call)


@rule("tune")
def _tune(t: Translator, call: Call) -> Code:
    """With a method and data it is e1071's, and otherwise tidymodels' placeholder."""
    return library_call(t, _of_classic(call) if len(call.operands) > 1 else call)


@rule("tune.svm")
def _tune_svm(t: Translator, call: Call) -> Code:
    tuned = [a for a in call.arguments if a[0] in ("cost", "gamma", "degree", "coef0", "epsilon")]
    ranges = Call("list", None, call_of("list", like=call.node)).changed(tuned).node
    rest = [argument for argument in call.arguments if argument not in tuned]
    arguments = [(None, Symbol("svm", call.node.span)), *rest, ("ranges", ranges)]
    return library_call(t, _of_classic(call.changed(arguments), "tune"))


@rule("boot")
def _boot(t: Translator, call: Call) -> Code:
    """The statistic counts rows from one, as it does in R."""
    given = call.bind("data statistic R")
    data, statistic, count = (t.computed(given[key]) for key in ("data", "statistic", "R"))
    rows, sample = t.names.of(".rows"), t.names.of(".sample")
    counting = f"lambda {sample}, {rows}: {statistic}({sample}, rbase.one_based({rows}))"
    return Code(f"classic.boot({data}, {counting}, {count})")


@rule("gam", "mgcv::gam")
def _gam(t: Translator, call: Call) -> Code:
    """mgcv has another function of this name, which chooses its own smoothness."""
    owners = [package for package in (*t.attached, call.package) if package in ("gam", "mgcv")]
    if not owners:
        raise Untranslatable("gam() needs library(gam) or library(mgcv), whose functions differ")
    return library_call(t, _of_classic(call, "mgcv_gam" if owners[-1] == "mgcv" else "gam"))


@rule("MASS::ginv", "car::ncvTest", "car::durbinWatsonTest", "maxDissim")
def _of_rbase(t: Translator, call: Call) -> Code:
    return library_call(t, Call(call.name, None, call.node))


@rule("update")
def _update(t: Translator, call: Call) -> Code:
    """R makes a model's call again, with some arguments changed."""
    name = name_of(call.operands[0]) if call.operands else None
    model, made = t.variable(name or ""), as_call(t.values.get(name or ""))
    changes = call.arguments[1:]
    is_plain = model is not None and library.is_classic(model.cls) and all(k for k, _ in changes)
    if not is_plain or made is None or t.assignments[name or ""] != 1:
        return library_call(t, call)
    if any(key is None for key, _ in made.arguments[1:]) or "formula" in dict(changes):
        raise Untranslatable("update() is covered only for a model whose arguments have names")
    return t.raw(
        made.changed([*without(made, {str(k) for k, _ in changes}).arguments, *changes]).node
    )


@rule("loess")
def _loess(t: Translator, call: Call) -> Code:
    control = as_call(dict(call.arguments).get("control"))
    if control is not None and control.name == "loess.control":
        call = call.changed([*without(call, ("control",)).arguments, *control.arguments])
    return library_call(t, call)


@rule("mvrnorm")
def _correlated_draws(t: Translator, call: Call) -> Code:
    """Its array is a matrix, where those of other functions are vectors."""
    return Code(library_call(t, call).text)
