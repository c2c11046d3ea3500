"""Packages, data sets, and the calls that only set up an R session or its report."""

from dataclasses import replace

from tidyval.rlang.syntax.nodes import Node, Symbol
from tidyval.translator.calls import Call, rule
from tidyval.translator.chunk_options import known_strings
from tidyval.translator.code import NOTHING, Code, Kind, Untranslatable, ungrouped
from tidyval.translator.data import data_topic, may_hide
from tidyval.translator.families.base import shown
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import descendants, flag_of, is_call, name_of, operands_of

# None of these changes a result.
_SET_UP = """install.packages tidymodels_prefer conflicts_prefer conflict_prefer registerDoParallel
registerDoMC registerDoSEQ registerDoFuture registerDoSNOW stopCluster stopImplicitCluster plan rm
remove gc par sessionInfo session_info p_unload mypar ds_theme_set Sys.setenv conflict_scout
showtext_auto loadfonts font_add_google font_import
flush.console install_github update.packages
layout layout.show memory.limit
trellis.par.set Sys.setlocale daemons"""
_SET_UP_PACKAGES = """conflicted doParallel doMC doFuture doSNOW future mirai parallel foreach
sessioninfo devtools remotes lattice grDevices pacman rafalib dslabs extrafont showtext sysfonts"""
_CLUSTERS = ("makeCluster", "makePSOCKcluster", "makeForkCluster")
_ANSWERS = {"interactive": False, "is_latex_output": False, "is_html_output": True}
_ATTACHING = {"library", "require", "p_load", "install.packages", "install_github"}
_CHECKING_PACKAGES = {
    "if", "for", "{", "(", "!", "[", "c", "::", "%in%", "function", "lapply", "sapply", "walk",
    "map", "invisible", "print", "cat", "message", "paste", "paste0", "stop", "is.element", "all",
    "!=", "&&", "||", "%>%",
    "installed.packages", "requireNamespace", "rownames", "length", "setdiff",
    "suppressMessages", "suppressWarnings", "suppressPackageStartupMessages", ">", "==", "any",
}  # fmt: skip
_SETTING_OPTIONS = {
    *_CHECKING_PACKAGES, "local", "options", "getOption", "<-", "=", "identical", "unname",
    "is.null",
}  # fmt: skip
_STYLES = (
    "kable_styling", "kable_classic", "kable_minimal", "kable_paper", "kable_material",
    "scroll_box", "column_spec", "row_spec",
)  # fmt: skip
_OPTIONS_WITH_EFFECT = {
    "contrasts": ["contr.treatment", "contr.poly"],
    "na.action": ["na.omit"],
    "OutDec": ["."],
}
"""Each with R's default."""


def _anywhere(*names: str) -> list[str]:
    return [*names, *(f"{p}::{name}" for p in _SET_UP_PACKAGES.split() for name in names)]


def _only_chooses_mirror(node: Node, called: set[str]) -> bool:
    """Whether it is a block that does no more than say where packages are installed from."""
    if not is_call(node, "local"):
        return False
    settings = (as_call(part) for part in descendants(node) if is_call(part, "options"))
    keys = {key for call in settings if call for key, _ in call.arguments}
    return keys == {"repos"} and called <= _SETTING_OPTIONS


def attach_in_bulk(t: Translator, node: Node) -> bool:
    """Take note of a condition or a loop that only installs and attaches packages, if it is one."""
    parts = list(descendants(node))
    called = {call.name for call in map(as_call, parts) if call is not None}
    named = {part.name for part in parts if isinstance(part, Symbol)}
    is_bulk = is_call(
        node, "if", "for", "lapply", "sapply", "walk", "invisible", "suppressMessages"
    )
    if _only_chooses_mirror(node, called):
        return True
    if not (is_bulk and named & _ATTACHING and called <= _ATTACHING | _CHECKING_PACKAGES):
        return False
    parts += [
        part for name in named & t.constants.keys() for part in descendants(t.constants[name])
    ]
    names = (name_of(part) for part in parts)
    t.attached += [name for name in dict.fromkeys(names) if name and name not in t.attached]
    return True


@rule(*_anywhere(*_CLUSTERS))
def _cluster(t: Translator, call: Call) -> Code:
    """Searches use every core without one."""
    return Code("None", Kind.NULL)


@rule("availableCores", "parallelly::availableCores", *_anywhere("getDoParWorkers", "detectCores"))
def _cores(t: Translator, call: Call) -> Code:
    is_physical = flag_of(dict(call.arguments).get("logical")) is False
    return Code("rbase.detectCores(logical=False)" if is_physical else "os.cpu_count()", Kind.WHOLE)


@rule(*_ANSWERS)
def _how_it_is_run(t: Translator, call: Call) -> Code:
    """As for a document that is knitted to HTML."""
    return Code(repr(_ANSWERS[call.name]), Kind.FLAG)


@rule("skim", "skimr::skim", "skim_without_charts", "skimr::skim_without_charts")
def _skim(t: Translator, call: Call) -> Code:
    return Code(f"{ungrouped(t.frame(call.bind('data')['data']))}.describe()", Kind.DISPLAY)


@rule(*_anywhere(*_SET_UP.split()))
def _set_up(t: Translator, call: Call) -> Code:
    return NOTHING


@rule("options")
def _options(t: Translator, call: Call) -> Code:
    effective = (a for a in call.arguments if a[0] in _OPTIONS_WITH_EFFECT)
    call.refuse_extra(
        [a for a in effective if known_strings(a[1]) != _OPTIONS_WITH_EFFECT[str(a[0])]]
    )
    call.refuse_extra(
        [a for a in call.arguments if a[0] == "stringsAsFactors" and flag_of(a[1]) is not False]
    )
    return NOTHING


@rule("library", "require", "p_load", "pacman::p_load")
def _library(t: Translator, call: Call) -> Code:
    given = (value for name, value in call.arguments if name in (None, "package", "char"))
    held = (t.constants.get(name_of(value) or "", value) for value in given)
    packages = [name_of(part) for value in held for part in operands_of(value, "c") or [value]]
    t.attached += [package for package in packages if package and package not in t.attached]
    return replace(NOTHING, inner=Code("True", Kind.FLAG)) if call.name == "require" else NOTHING


@rule("suppressPackageStartupMessages", "suppressMessages", "suppressWarnings", "identity")
def _quietly(t: Translator, call: Call) -> Code:
    return t.raw(call.bind("expr")["expr"])


@rule("View", "view")
def _view(t: Translator, call: Call) -> Code:
    return shown(t, t.value(call.bind("x ...")["x"]))


@rule(
    "kable",
    "kbl",
    "kableExtra::kbl",
    "kableExtra::kable",
    "gt",
    "gt::gt",
    "DT::datatable",
    "datatable",
    "paged_table",
    "pander",
    "pander::pander",
)
def _table_for_report(t: Translator, call: Call) -> Code:
    """The table is shown as any other value is."""
    table = t.raw(call.bind("x ...")["x"])
    return replace(table, groups=())


@rule(*_STYLES, *(f"kableExtra::{name}" for name in _STYLES))
def _styled_table(t: Translator, call: Call) -> Code:
    """These only dress the table that `kable` shows."""
    return t.raw(call.bind("kable_input ...")["kable_input"])


@rule("data")
def _data(t: Translator, call: Call) -> Code:
    given = call.bind("... package? envir?")
    call.refuse_extra([argument for argument in given.dots if argument[0]])
    package = name_of(given.get("package"))
    for _, node in given.dots:
        name = name_of(node)
        if name is None or ("package" in given.given and package is None):
            raise Untranslatable("data() is covered only with its names written out")
        is_hidden = package is None and may_hide(name, t.attached)
        if not is_hidden and t.data_set(name, package) is not None:
            continue
        objects = data_topic(name, t.attached[::-1], package)
        if not objects:
            raise Untranslatable(f"the data set `{name}` was not found; name its `package`")
        for each, loader in objects.items():
            t.load(each, loader)
    return NOTHING
