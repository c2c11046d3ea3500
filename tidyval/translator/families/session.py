"""Packages, data sets, and the calls that only set up an R session or its report."""

from tidyval.translator.calls import Call, rule
from tidyval.translator.code import NOTHING, Code, Kind, Untranslatable
from tidyval.translator.families.base import shown
from tidyval.translator.translator import Translator
from tidyval.translator.tree import name_of, string_of

# None of these changes a result.
_SET_UP = """install.packages tidymodels_prefer conflicts_prefer conflict_prefer registerDoParallel
registerDoMC stopCluster plan rm gc par sessionInfo conflicted::conflicts_prefer
conflicted::conflict_prefer doParallel::registerDoParallel doMC::registerDoMC future::plan
mirai::daemons"""
_STYLES = ("kable_styling", "kable_classic", "kable_minimal", "kable_paper", "scroll_box")
_OPTIONS_WITH_EFFECT = {"contrasts", "na.action", "stringsAsFactors", "OutDec"}


@rule(*_SET_UP.split())
def _set_up(t: Translator, call: Call) -> Code:
    return NOTHING


@rule("options")
def _options(t: Translator, call: Call) -> Code:
    call.refuse_extra([a for a in call.arguments if a[0] in _OPTIONS_WITH_EFFECT])
    return NOTHING


@rule("library", "require", "pacman::p_load")
def _library(t: Translator, call: Call) -> Code:
    packages = [name_of(value) for name, value in call.arguments if name in (None, "package")]
    t.attached += [package for package in packages if package and package not in t.attached]
    return NOTHING


@rule("suppressPackageStartupMessages", "suppressMessages", "suppressWarnings", "identity")
def _quietly(t: Translator, call: Call) -> Code:
    return t.raw(call.bind("expr")["expr"])


@rule("kable", "kbl", "kableExtra::kbl", "kableExtra::kable", "View", "view")
def _table_for_report(t: Translator, call: Call) -> Code:
    return shown(t.value(call.bind("x ...")["x"]))


@rule(*_STYLES, *(f"kableExtra::{name}" for name in _STYLES))
def _styled_table(t: Translator, call: Call) -> Code:
    """These only dress the table that `kable` shows."""
    table = t.raw(call.bind("kable_input ...")["kable_input"])
    return table if table.kind is Kind.NOTHING else shown(table)


@rule("data")
def _data(t: Translator, call: Call) -> Code:
    given = call.bind("... package?")
    call.refuse_extra([argument for argument in given.dots if argument[0]])
    for _, node in given.dots:
        name = name_of(node)
        if name is None or t.data_set(name, string_of(given.get("package"))) is None:
            raise Untranslatable(
                f"`{name}` is not at hand with R's factors; use a file or tv.r.data()"
            )
    return NOTHING


@rule("here", "here::here", "file.path")
def _path(t: Translator, call: Call) -> Code:
    call.refuse_extra([argument for argument in call.arguments if argument[0]])
    parts = [string_of(part) for part in call.operands]
    if all(parts):
        return Code(repr("/".join(map(str, parts))), Kind.STRING)
    listed = ", ".join(t.computed(part).text for part in call.operands)
    return Code(f"rbase.paste({listed}, sep='/')", Kind.STRING)
