"""The calls of C50, ipred and `nls` whose R form differs from ours."""

from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Constant, Node
from tidyval.rlang.syntax.walk import symbols
from tidyval.translator.calls import Call, as_call, rule
from tidyval.translator.code import SCALARS, Code, Untranslatable
from tidyval.translator.families.definitions import stated
from tidyval.translator.families.slips import without
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.translator import Translator
from tidyval.translator.tree import descendants, flag_of, is_call, name_of, number_of, string_of

_C5_DEFAULTS = {
    "rules": False, "subset": True, "winnow": False, "fuzzyThreshold": False, "sample": 0,
    "bands": 0, "costs": None,
}  # fmt: skip
_NLS = ("formula", "data", "start", "control", "algorithm")


def _is_default(key: str | None, node: Node) -> bool:
    if key not in _C5_DEFAULTS:
        return False
    if key == "costs":
        return isinstance(node, Constant) and node.type == "NULL"
    flag = flag_of(node)
    return (number_of(node) if flag is None else flag) == _C5_DEFAULTS[key]


@rule("C5.0", "C5.0Control", "C50::C5.0", "C50::C5.0Control")
def _c5(t: Translator, call: Call) -> Code:
    """`trials` may come third, and `label` only names the outcome in the report."""
    given = [pair for pair in without(call, ["label"]).arguments if not _is_default(*pair)]
    unnamed = [at for at, (key, _) in enumerate(given) if key is None]
    if call.name == "C5.0" and len(unnamed) == 3 and not is_call(given[unnamed[0]][1], "~"):
        given[unnamed[2]] = ("trials", given[unnamed[2]][1])
    return library_call(t, call.changed(given))


@rule("bagging", "ipred::bagging", "adabag::bagging")
def _bagging(t: Translator, call: Call) -> Code:
    """ipred and adabag each have one. adabag's cannot be in use where it is not attached."""
    owners = [package for package in (*t.attached, call.package) if package in ("ipred", "adabag")]
    if owners[-1:] == ["adabag"]:
        return library_call(t, call)
    control = dict(call.arguments).get("control")
    if control is not None and not is_call(control, "rpart.control", "list"):
        raise Untranslatable("ipred's bagging() is covered only with its `control` written out")
    if (written := as_call(control)) and number_of(dict(written.arguments).get("xval")) != 0:
        raise Untranslatable("ipred's bagging() is covered with a `control` only at xval = 0")
    return library_call(t, Call("ipred_bagging", "classic", without(call, ["keepX"]).node))


@rule("nls")
def _nls(t: Translator, call: Call) -> Code:
    """The formula's names are parameters, columns, or single numbers of the program's."""
    given = call.match(_NLS)
    if (algorithm := given.get("algorithm")) is not None and string_of(algorithm) != "default":
        raise Untranslatable("nls() is covered only with its default algorithm")
    call.require(given, ["formula"])
    parts = {key: given[key] for key in _NLS[:-1] if key in given.given}
    start = as_call(t.values.get(name_of(parts.get("start")) or "", parts.get("start")))
    if start is not None and start.name == "c":
        parts["start"] = stated("as.list(start)", call, start=parts["start"])
    if is_call(formula := parts["formula"], "~"):
        if any(name.startswith("SS") for name in _functions(formula)):
            raise Untranslatable("nls() is not covered with a self-starting model")
        parameters = {key for key, _ in start.arguments} if start else set()
        names = [name for name in dict.fromkeys(symbols(formula)) if name not in parameters]
        known = {name: code for name in names if (code := t.variable(name)) is not None}
        if "data" not in parts:
            columns = ", ".join(f"`{name}` = `{name}`" for name in known if "`" not in name)
            parts["data"] = stated(f"data.frame({columns})", call)
        elif fixed := [name for name, code in known.items() if code.kind in SCALARS]:
            raise Untranslatable(f"nls() is covered only with the value of `{fixed[0]}` written in")
        parts["formula"] = Constant(deparse(formula), "character", formula.span)
    return library_call(t, call.changed([*parts.items(), *given.dots]))


def _functions(node: Node) -> list[str]:
    return [call.name for part in descendants(node) if (call := as_call(part))]
