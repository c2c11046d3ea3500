"""ggplot2 as plotnine, whose own functions and parameters say what is covered."""

import inspect
import re
from dataclasses import replace
from functools import cache
from importlib import import_module

from tidyval.rbase.graphics.device import LINE_TYPES, MARKERS, colour
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import summands
from tidyval.translator.calls import PATTERNS, Call, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_arguments, on_show, stored
from tidyval.translator.families.functions import function_value
from tidyval.translator.families.graphics import as_text, axis_labels
from tidyval.translator.families.selections import injected
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    flag_of,
    is_call,
    name_of,
    number_of,
    operand_of,
    operands_of,
    string_of,
)

_SYNONYMS = {
    "col": "color", "lty": "linetype", "lwd": "size", "linewidth": "size", "pch": "shape",
    "cex": "size", "transform": "trans", "fun": "fun_y", "option": "cmap_name",
}  # fmt: skip
_COLOUR_MAPS = ("magma", "inferno", "plasma", "viridis", "cividis")
_JUSTIFIED = {"hjust": "ha", "vjust": "va"}
_UPRIGHT = tuple(f"p9.geom_{g}(" for g in ("bar", "col", "boxplot", "violin", "histogram"))
_BY_NUMBER = {
    "linetype": LINE_TYPES,
    "shape": MARKERS,
}  # fmt: skip
_DASHES = {"blank": "none", "longdash": "dashed", "dotdash": "dashdot", "twodash": "dashdot"}
_SUMMARIES = ("mean", "median", "min", "max", "sum")
_REPELLING = ("max.overlaps", "seed", "box.padding", "point.padding", "min.segment.length", "force")
# These only nudge a label or trim a palette, which plotnine does not do.
_FINE_TUNING = dict.fromkeys(("geom_text_repel", "geom_label_repel"), _REPELLING) | {
    f"scale_{aesthetic}_viridis_{kind}": ("begin", "end", "alpha")
    for aesthetic in ("color", "colour", "fill")
    for kind in "cd"
}
_STYLE = re.compile(r"theme_(?!set|get|update|replace)\w+|scale_(color|fill)_\w+")
"""Another package's theme or palette, which gives way to plotnine's own."""
_FINISH = """check_overlap parse arrow direction lineend linejoin key_glyph show_guide fontface
family n.breaks sec.axis position na.translate label.size label.padding segment.color
segment.colour segment.size outlier.fill staplewidth strip.position switch clip axes nbin"""
"""These only dress a plot, and are left out where plotnine lacks them."""
_DRESSING = ("labels", "breaks", "minor_breaks", "expand", "oob", "guide", "arrow", "length")
"""A scale has these of its own, where the R for them is not covered."""
_OPERATORS = {"^": "**", "%%": "%", "%/%": "//"} | {
    name: name for name in ("+", "-", "*", "/", "==", "!=", "<", ">", "<=", ">=", "&", "|")
}
_IN_MAPPINGS = {"factor": "factor", "as.factor": "factor", "reorder": "reorder", "abs": "abs"}
_IN_MAPPINGS |= {"fct_reorder": "reorder"} | {f: f"np.{f}" for f in ("log", "log10", "sqrt", "exp")}


def _spelt(name: str) -> str:
    spelt = python_spelling(name).replace("colour", "color")
    return _SYNONYMS.get(spelt, spelt)


def _mapping(t: Translator, node: Node) -> str:
    """The Python that plotnine evaluates among the columns, and then among the variables."""
    call = as_call(node)
    if isinstance(node, Symbol):
        if t.variable(node.name) is not None and t.names.of(node.name) != node.name:
            raise Untranslatable(f"`{node.name}` may be a column or a variable", node)
        is_plain = node.name.isidentifier() and python_spelling(node.name) == node.name
        return node.name if is_plain else f"vars()[{node.name!r}]"
    if call is None:
        return t.raw(node).text
    parts = [_mapping(t, part) for part in call.operands]
    if call.name in ("(", "-") and len(parts) == 1:
        return f"{call.name.strip('(')}({parts[0]})"
    if call.name in _OPERATORS and len(parts) == 2:
        parts = [f"({part})" if call.name in "&|" else part for part in parts]
        return f" {_OPERATORS[call.name]} ".join(parts)
    takes = 2 if _IN_MAPPINGS.get(call.name) == "reorder" else 1
    if call.name in _IN_MAPPINGS and len(parts) == takes:
        return f"{_IN_MAPPINGS[call.name]}({', '.join(parts)})"
    raise Untranslatable(
        f"{call.name}() is not covered inside aes(); mutate() the data first", node
    )


def is_plain_mapping(t: Translator, node: Node) -> bool:
    """Whether plotnine can compute it itself, as it must for what a statistic gives."""
    if injected(node) is not None or re.search(r"\b(after_)?stat\(|\.\.\w+\.\.", deparse(node)):
        return True
    try:
        _mapping(t, node)
    except Untranslatable:
        return False
    return True


@rule("aes")
def _aes(t: Translator, call: Call) -> Code:
    given = call.match(("x", "y"), spelling=str, partial=False)
    call.refuse_extra([argument for argument in given.dots if not argument[0]])
    mappings = {}
    for name, node in [*given.given.items(), *given.dots]:
        if isinstance(node, Symbol) and (stat := re.fullmatch(r"\.\.(\w+)\.\.", node.name)):
            text = f"p9.after_stat({stat[1]!r})"
        elif inner := operands_of(node, "after_stat", 1) or operands_of(node, "stat", 1):
            text = f"p9.after_stat({_mapping(t, inner[0])!r})"
        elif (held := injected(node)) is not None:
            text = t.computed(held).text
        elif number_of(node) is not None or node == Constant(None, "NULL"):
            text = t.raw(node).text
        else:
            text = repr(node.name if isinstance(node, Symbol) else _mapping(t, node))
        mappings[_spelt(name or "")] = text
    upright = mappings.get("y", "").strip("'").partition("(")[0] not in ("factor", "reorder")
    sideways = "y" in mappings and ("x" not in mappings or not upright)
    return Code(f"p9.aes({as_arguments([], mappings)})", Kind.LAYER, sideways=sideways)


@rule("aes_string")
def _aes_string(t: Translator, call: Call) -> Code:
    given = call.match(("x", "y"), spelling=str, partial=False)
    call.refuse_extra([argument for argument in given.dots if not argument[0]])
    names = {
        _spelt(str(key)): t.computed(node) for key, node in [*given.given.items(), *given.dots]
    }
    return Code(f"p9.aes({as_arguments([], names)})", Kind.LAYER)


def for_plotnine(t: Translator, data: Code) -> str:
    """plotnine's own conversion orders every factor, and shows an ordered one's mark as a level."""
    if data.kind is Kind.NULL:
        return data.text
    return f"tv.to_pandas({t.as_frame(data) if data.kind is Kind.OBJECT else data})"


def plot_start(t: Translator, call: Call) -> Code:
    given = call.bind("data? mapping? ...")
    if is_call(given.get("data"), "aes"):
        raise Untranslatable("ggplot() needs its data first")
    data = t.whole_object(given["data"]) if "data" in given.given else None
    if data is not None and data.kind is Kind.OBJECT and "mapping" not in given.given:
        return library_call(t, call.changed(call.arguments, "autoplot"), on_show(data))
    # ggplot2 passes over any further named argument.
    call.refuse_extra([argument for argument in given.dots if not argument[0]])
    parts = [] if data is None else [for_plotnine(t, data)]
    named = {"mapping": t.raw(given["mapping"])} if "mapping" in given.given else {}
    arguments = as_arguments([*parts, *named.values()]) if parts else as_arguments([], named)
    sideways = any(mapping.sideways for mapping in named.values())
    return Code(f"p9.ggplot({arguments})", Kind.PLOT, sideways=sideways)


@cache
def _parameters(name: str) -> tuple[list[str], set[str]]:
    """A plotnine function's positional parameters, and every name that it takes."""
    p9 = import_module("plotnine")
    function = getattr(p9, name, None)
    if function is None:
        raise Untranslatable(f"plotnine has no {name}()")
    parameters = inspect.signature(function).parameters.values()
    positional = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    names = {p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    if name.startswith(("geom_", "stat_")):
        other = "stat" if name.startswith("geom_") else "geom"
        for part in (function, getattr(p9, f"{other}_{function.DEFAULT_PARAMS[other]}", function)):
            names |= {*part.DEFAULT_PARAMS, *part.aesthetics(), "show_legend", "inherit_aes"}
    elif name == "annotate":
        names |= {
            "label",
            "color",
            "fill",
            "size",
            "alpha",
            "linetype",
            "shape",
            "angle",
            "ha",
            "va",
        }
    elif name in ("xlim", "ylim"):
        positional = ["low", "high"]
    elif name == "theme_update":
        return _parameters("theme")
    elif name in ("lims", "expand_limits"):
        names |= {"x", "y"}
    elif name == "element_text":
        names |= {"face", "angle", "hjust", "vjust"}
    return positional, names


def _setting(t: Translator, name: str, node: Node) -> str:
    if name in ("ha", "va") and (at := number_of(node)) is not None:
        sides = ("left", "center", "right") if name == "ha" else ("bottom", "center", "top")
        return repr(sides[(at > 0.25) + (at > 0.75)])
    if name in ("ha", "va") and string_of(node) in ("inward", "outward", "middle"):
        return repr("center")
    if name == "legend_position" and is_call(node, "c"):
        return f"({as_arguments(map(t.computed, operands_of(node, 'c')))},)"
    if name in _BY_NUMBER and (code := number_of(node)) is not None:
        if code not in _BY_NUMBER[name]:
            raise Untranslatable(f"plotnine has no {name} {code:g}", node)
        return repr(_BY_NUMBER[name][int(code)])
    if name == "linetype" and string_of(node) in _DASHES:
        return repr(_DASHES[str(string_of(node))])
    if name == "data" and not is_call(node, "function", "~"):
        return for_plotnine(t, t.whole_object(node))
    if name == "cmap_name" and (option := string_of(node)) is not None:
        return repr(dict(zip("ABCDE", _COLOUR_MAPS, strict=True)).get(option, option))
    if name in ("facets", "rows", "cols"):
        return repr(_facets(node))
    if name == "method" and name_of(node) == "loess":
        return "graphics.loess_smoother"
    if re.fullmatch(r"fun_y(min|max)?", name) and name_of(node) in _SUMMARIES:
        return f"np.{name_of(node)}"
    if (
        name in ("method", "labeller")
        and isinstance(node, Symbol)
        and t.variable(node.name) is None
    ):
        return repr(node.name.replace("label_parsed", "label_value"))
    if name in ("color", "fill", "low", "mid", "high") and (text := string_of(node)) is not None:
        return repr(colour(text))
    if name in ("color", "fill") and (place := number_of(node)) is not None:
        return repr(colour(place))
    if isinstance(node, Constant) and node.value is None:
        return repr("" if name in ("x", "y", "label", "title", "name") else None)
    if name == "trans" and (called := as_call(node)) and not called.arguments:
        return repr(called.name.removesuffix("_trans").removeprefix("transform_"))
    if name == "formula":
        if (formula := _smoother(node)) is None:
            raise Untranslatable(
                "a smoother's `formula` is covered only for lm or powers of x", node
            )
        return repr(formula)
    if name == "labels" and (labeller := axis_labels(node)) is not None:
        return labeller
    texts = list(map(string_of, operands_of(node, "c")))
    if (
        name == "values"
        and texts
        and all(texts)
        and isinstance(node, Apply)
        and not node.arguments[0].name
    ):
        return repr([colour(str(text)) if re.search(r"\d", str(text)) else text for text in texts])
    value = t.raw(as_text(node))
    if value.kind is Kind.FUNCTION:
        raise Untranslatable("a function is not covered as a plot's setting", node)
    if value.kind in (Kind.SERIES, Kind.RANGE, Kind.ARRAY):
        return f"{stored(value)}.to_list()"
    if value.kind is Kind.UNKNOWN and name in ("slope", "intercept", "xintercept", "yintercept"):
        return f"rbase.elements({value})"
    return value.text if value.kind in (Kind.LITERAL, Kind.NAMED) else stored(value).text


def _settings(t: Translator, given: dict[str, Node], is_style: bool) -> dict[str, str]:
    settings = {}
    for key, node in given.items():
        try:
            settings[key] = _setting(t, key, node)
        except Untranslatable:
            if not (key in _DRESSING or is_style):
                raise
    return settings


def _smoother(node: Node) -> str | None:
    """A smoother's formula as statsmodels reads it, if it holds only powers of x."""
    text = deparse(node).replace(" ", "").strip('"')
    if powers := re.fullmatch(r"y~poly\(x,(?:degree=)?(\d)L?(,raw=T(RUE)?)?\)", text):
        return "y ~ " + " + ".join(f"I(x**{power + 1})" for power in range(int(powers[1])))
    if re.fullmatch(r"y~(x|I\(x\^\d\)|[-+]|[01])+", text):
        return text.replace("^", "**")
    return None


def _facets(node: Node) -> list[str]:
    terms = operands_of(node, "vars") or [
        t for side in operands_of(node, "~") for t in summands(side)
    ]
    # Panels are made for each value, whether or not it is a factor's.
    plain = (operand_of(x, "factor") or operand_of(x, "as.factor") or x for x in terms or [node])
    names = list(map(name_of, plain))
    if not all(names):
        raise Untranslatable("facets are covered only as column names", node)
    return [str(name) for name in names if name != "."]


def with_layer(plot: Code, layer: Code) -> Code:
    if layer.kind is Kind.PLOT:
        return Code(f"({plot} | {layer})", Kind.PLOT)
    if plot.sideways and layer.text.startswith(_UPRIGHT):
        raise Untranslatable("plotnine draws this upright only; swap x and y, and add coord_flip()")
    if plot.kind is Kind.LAYER:
        return Code(f"[{plot}, {layer}]", Kind.LAYER)
    return Code(f"({plot} + {layer})", Kind.PLOT, sideways=plot.sideways)


def _curve(t: Translator, call: Call) -> Code:
    given = call.bind("... fun args?")
    listed = as_call(given.get("args"))
    function = function_value(t, given["fun"], 1, listed.arguments if listed else ())
    if "args" in given.given and (listed is None or listed.name != "list"):
        call.refuse_extra([("args", given["args"])])
    call.refuse_extra([argument for argument in given.dots if not argument[0]])
    looks = _settings(t, {_spelt(str(key)): node for key, node in given.dots}, False)
    heights = f"(lambda x: rbase.plain({function}(pl.Series(np.atleast_1d(x)))))"
    return Code(f"p9.stat_function({as_arguments([], {'fun': heights, **looks})})", Kind.LAYER)


def _layer(t: Translator, call: Call) -> Code:
    name = (
        call.name.replace("colour", "color").replace("viridis_c", "cmap").replace("viridis", "cmap")
    )
    name = name.removesuffix("_repel")
    if name in ("scale_x_reordered", "scale_y_reordered"):
        labels = "(lambda names: [name.partition('___')[0] for name in names])"
        return Code(f"p9.{name.replace('reordered', 'discrete')}(labels={labels})", Kind.LAYER)
    if name in ("geom_function", "stat_function"):
        return _curve(t, call)
    if name in ("scale_color_cmap", "scale_fill_cmap"):
        name += "_d" * bool(flag_of(dict(call.arguments).get("discrete")))
        call = call.changed([argument for argument in call.arguments if argument[0] != "discrete"])
    if name == "geom_errorbar" and re.search(r"\bxmin =", deparse(call.node)):
        name = "geom_errorbarh"
        call = call.changed([("height" if k == "width" else k, v) for k, v in call.arguments])
    is_contour = name in ("geom_contour", "stat_contour")
    if _STYLE.fullmatch(name) and not hasattr(import_module("plotnine"), name):
        return Code("p9.theme()", Kind.LAYER)
    call = call.changed([a for a in call.arguments if a[0] not in _FINE_TUNING.get(call.name, ())])
    if name in ("geom_text", "geom_label", "annotate"):
        call = call.changed([(_JUSTIFIED.get(key or "", key), v) for key, v in call.arguments])
    if name == "ggtitle":
        call = call.changed([("title" if k == "label" else k, v) for k, v in call.arguments])
    if name == "facet_grid" and call.operands and (sides := operands_of(call.operands[0], "~")):
        grid = zip(("cols", "rows"), sides[::-1], strict=False)
        formulas = [
            (key, Apply(Symbol("vars"), tuple(Argument(None, s) for s in summands(side))))
            for key, side in grid
            if name_of(side) != "."
        ]
        call = call.changed([*formulas, *call.arguments[1:]])
    positional, names = _parameters("geom_path" if is_contour else name)
    names = names | {"breaks", "bins"} if is_contour else names
    if name.startswith("scale_"):
        positional = ["name"]
    given = call.match(positional, sorted(names - set(positional)), spelling=_spelt)
    is_style = re.match("theme|element|guide_", name) is not None
    extra = (a for a in given.dots if not (a[0] in _FINISH.split() or (is_style and a[0])))
    call.refuse_extra(list(extra))
    if is_style:
        # Sizes in grid's units have no counterpart.
        sized = [key for key, node in given.given.items() if is_call(node, "unit", "margin", "rel")]
        given = replace(given, given={k: v for k, v in given.given.items() if k not in sized})
    method, formula = name_of(given.get("method")), given.get("formula")
    if method == "lm" and formula is not None and _smoother(formula) is None:
        rest = {key: node for key, node in given.given.items() if key not in ("method", "formula")}
        own = f"graphics.lm_smoother({t.computed(formula)})"
        settings = _settings(t, rest, is_style) | {"method": own}
    else:
        settings = _settings(t, given.given, is_style)
    leading = []
    for key in positional:
        if key not in given.by_position & settings.keys() or name.startswith("scale_"):
            break
        leading.append(settings.pop(key))
    function = "graphics.geom_contour" if is_contour else f"p9.{name}"
    if name == "theme_set" and not re.match(r"p9\.theme_\w+\(", "".join(leading)):
        function = "graphics.theme_set"
    text = f"{function}({as_arguments(leading, settings)})"
    return (
        Code(text, Kind.NOTHING)
        if name in ("theme_set", "theme_update")
        else Code(text, Kind.LAYER)
    )


PATTERNS[
    re.compile(
        r"(geom|stat|scale|facet|coord|theme|element|position|guide)_\w+"
        r"|theme|labs|xlab|ylab|ggtitle|xlim|ylim|lims|guides|annotate|expand_limits"
    )
] = _layer
