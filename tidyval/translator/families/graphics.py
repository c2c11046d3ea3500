"""Base R's and lattice's plots, as calls of `rbase.graphics` and as plotnine."""

from dataclasses import replace
from inspect import Parameter

from tidyval.rbase import graphics
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rlang.syntax.walk import summands
from tidyval.translator import library
from tidyval.translator.binding import Binding
from tidyval.translator.calls import Call, rule
from tidyval.translator.code import NOTHING, Code, Kind, Untranslatable, as_arguments, on_show
from tidyval.translator.families.base import correlations_of, shown
from tidyval.translator.families.tidyval_calls import library_call
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Translator, as_call
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_call,
    name_of,
    operand_of,
    operands_of,
    string_of,
)

ADDING = (
    "abline", "grid", "legend", "lines", "points", "qqline", "segments", "text", "title",
    "matlines", "arrows", "axis", "box", "mtext", "polygon", "rect", "rug",
)  # fmt: skip
"""The functions that draw on the current figure."""

# None of these changes what a plot says.
_LOOKS = {
    "las", "bty", "font", "font.lab", "font.main", "cex.lab", "cex.axis", "cex.main", "cex.names",
    "col.main", "col.lab", "col.axis", "frame", "frame.plot", "mar", "bg", "inset", "border", "pch",
    "cex", "lwd", "lty", "layout", "auto.key", "scales", "adjust", "aspect", "between", "col",
    "addrect", "outline", "cl.cex", "tl.pos", "cl.pos", "par.settings", "ref", "plot.points",
    "xaxt", "yaxt", "axes", "asp", "xaxs", "yaxs", "sub", "horiz", "ncol", "box.lty", "text.col",
    "xpd", "notch", "varwidth", "space", "legacy.axes", "print.auc", "uniform", "margin",
    "tl.offset", "highlight", "label", "pretty", "use.n", "all", "adj", "ann", "cex.sub", "col.sub",
    "family", "fg", "font.axis", "font.sub", "lend", "mgp", "srt", "tck", "tcl", "xaxp", "yaxp",
    "line", "outer", "offset", "length", "tick", "lwd.ticks", "padj", "hadj", "pt.cex", "pt.bg",
    "box.col", "box.lwd", "x.intersp", "y.intersp", "xjust", "yjust", "seg.len", "text.font",
    "text.width", "merge", "args.legend", "density", "angle", "width", "boxwex", "outpch", "outcol",
    "medcol", "radius", "init.angle", "shade", "expand", "ticktype", "ltheta", "margins", "cexRow",
    "cexCol", "gap", "cex.labels", "labcex", "addgrid.col", "number.digits", "cl.ratio", "rect.col",
    "number.font", "col.lim", "na.label", "axisnames", "nx", "ny", "useRaster", "method",
    "hclust.method",
}  # fmt: skip
_FEATURES = {
    "density": "p9.geom_density(p9.aes(x='value', color='.outcome'))",
    "box": "p9.geom_boxplot(p9.aes(x='.outcome', y='value'))",
    "strip": "p9.geom_jitter(p9.aes(x='value', y='.outcome'), width=0)",
    "scatter": "p9.geom_point(p9.aes(x='value', y='.outcome'))",
}
_LATTICE = {"xyplot": "point", "dotplot": "point", "bwplot": "boxplot", "densityplot": "density"}
_LATTICE |= {"histogram": "histogram", "stripplot": "point", "barchart": "col"}
_LATTICE_TYPES = {"p": "geom_point", "l": "geom_line", "smooth": "geom_smooth", "g": "geom_blank"}
_LATTICE_TYPES |= {"r": "geom_smooth"}


def as_text(node: Node) -> Node:
    """A formula in a label is shown as R's text for it."""
    inner = operand_of(node, "expression")
    return node if inner is None else Constant(deparse(inner), "character", node.span)


_BY_GROUP = ("boxplot", "stripchart")


def _without_formula(call: Call) -> tuple[Call, dict[str, str]]:
    """`f(y ~ x, data = d)` as `f(x, y)`, and the axes' default labels."""
    formula = next((node for _, node in call.arguments if is_call(node, "~")), None)
    if formula is None:
        vectors = [node for name, node in call.arguments if name in (None, "x", "y")]
        is_pair = call.name == "plot" and len(vectors) > 1
        keys = ("xlab", "ylab") if is_pair else ("xlab",) if call.name == "hist" else ()
        return call, {key: deparse(node) for key, node in zip(keys, vectors, strict=False)}
    *left, x = operands_of(formula, "~")
    given = call.changed([a for a in call.arguments if a[1] is not formula]).bind("data? ...")
    data, terms = given.get("data"), summands(x)

    def among(node: Node) -> Node:
        return call_of("with", data, node, like=node) if data else node

    rest = [(name, among(node) if name in ("col", "pch") else node) for name, node in given.dots]
    if call.name in ("pairs", "mosaicplot") or (call.name == "plot" and not left):
        columns = {deparse(term): term for term in (*left, *terms)}
        joined = made("table" if call.name == "mosaicplot" else "tibble", call, **columns)
        return call.changed(
            [(None, data if data and x == Symbol(".") else among(joined)), *rest]
        ), {}
    if not left or x == Symbol(".") or (len(terms) > 1 and call.name not in _BY_GROUP):
        raise Untranslatable(f"{call.name}() is covered only for a formula of two variables", x)
    factors = [part for term in terms for part in operands_of(term, "*", 2) or [term]]
    up, labels = among(left[0]), {"xlab": deparse(x), "ylab": deparse(left[0])}
    if call.name in _BY_GROUP:
        by = among(made("list", call, *factors) if len(factors) > 1 else x)
        return call.changed([(None, up), ("by", by), *rest]), labels
    if call.name == "barplot":
        return call.changed([(None, up), ("names.arg", among(x)), *rest]), labels
    return call.changed(
        [(None, among(x)), (None, up), *rest]
    ), {} if call.name in ADDING else labels


_WITH_VALUES = ("hist", "boxplot", "barplot")
_FIGURES = (
    "matplot", "qqnorm", "pairs", "corrplot", "corrplot::corrplot", "pie", "dotchart", "stripchart",
    "mosaicplot", "image", "contour", "persp", "heatmap",
)  # fmt: skip


@rule(*ADDING, *_WITH_VALUES, *_FIGURES)
def _base_plot(t: Translator, call: Call) -> Code:
    labelled = t.variable(name_of(call.operands[0]) or "") if call.operands else None
    if call.name == "text" and labelled is not None and labelled.kind is Kind.OBJECT:
        # The picture of a tree has its labels already.
        return NOTHING
    call = replace(call, name=call.name.rpartition("::")[2])
    function = getattr(graphics, call.name)
    parameters = library.signature(function).parameters.values()
    positional = [p.name for p in parameters if p.kind is Parameter.POSITIONAL_OR_KEYWORD]
    keywords = [p.name for p in parameters if p.kind is Parameter.KEYWORD_ONLY]
    call = call.changed([(k, v) for k, v in call.arguments if not (k == "is.corr" and flag_of(v))])
    call, labels = _without_formula(call)
    given = call.match(positional, keywords)
    spread = [node for name, node in given.dots if not name and call.name in _BY_GROUP]
    call.refuse_extra([a for a in given.dots if a[0] not in _LOOKS and a[1] not in spread])
    required = (p.name for p in parameters if p.default is p.empty and p.name in positional)
    call.require(given, list(required))

    def setting(node: Node) -> Code:
        if (estimate := as_call(node)) is not None and estimate.name == "density":
            return Code(Binding(t, estimate, graphics.density, "graphics.density").code().text)
        if call.name == "corrplot" and (correlations := correlations_of(t, node)):
            return correlations
        code = t.raw(as_text(node))
        if code.kind in (Kind.OBJECT, Kind.FUNCTION) and call.name not in (
            "plot",
            "abline",
            "text",
            "lines",
        ):
            raise Untranslatable(f"{call.name}() is not covered for a model or a function", node)
        return code if code.kind in (Kind.LITERAL, Kind.RANGE) else t.computed(as_text(node))

    named: dict[str, object] = {name: setting(node) for name, node in given.given.items()}
    leading: list[object] = list(map(setting, spread))
    for name in positional:
        if name not in given.by_position:
            break
        leading.append(named.pop(name))
    named = {key: repr(text) for key, text in labels.items()} | named
    text = f"graphics.{call.name}({as_arguments(leading, named)})"
    return Code(text, Kind.NOTHING, inner=Code(text) if call.name in _WITH_VALUES else None)


@rule("curve")
def _curve(t: Translator, call: Call) -> Code:
    """The expression is a function of `x`."""
    given = call.bind("expr from? to? n? add? ...")
    call.refuse_extra(
        [a for a in given.dots if a[0] not in (*_LOOKS, "main", "xlab", "ylab", "ylim")]
    )
    node = given["expr"]
    body = call_of(node.name, Symbol("x"), like=node) if isinstance(node, Symbol) else node
    function = t.raw(
        Apply(Symbol("function"), (Argument("x", None), Argument(None, body)), node.span)
    )
    kept = [
        (k, v) for k, v in given.dots if k in ("col", "lty", "lwd", "main", "xlab", "ylab", "ylim")
    ]
    named = {
        python_spelling(str(k)): t.computed(v)
        for k, v in [*given.given.items(), *kept]
        if v is not node
    }
    return Code(f"graphics.curve({as_arguments([function], named)})", Kind.NOTHING)


@rule("plot", "dotPlot")
def _plot(t: Translator, call: Call) -> Code:
    """An object's own plot, or base R's."""
    is_formula = any(is_call(node, "~") for node in call.operands)
    is_own = not call.operands or is_formula or is_call(call.operands[0], "density")
    first = Code("") if is_own else t.whole_object(call.operands[0])
    if first.kind is Kind.PLOT:
        return shown(t, first)
    if first.kind is Kind.FUNCTION and len(call.operands) > 1 and not call.arguments[1][0]:
        return _curve(t, call)
    if first.cls is None:
        return _base_plot(t, replace(call, name="plot"))
    titles = [a for a in call.arguments if a[0] in ("main", "xlab", "ylab")]
    kept = [a for a in call.arguments if a[0] not in _LOOKS and a not in titles]
    plot = library_call(t, call.changed(kept, "autoplot"), on_show(first))
    return plot.written(f"({plot} + {t.raw(titled(call, titles))})") if titles else plot


def titled(call: Call, arguments: list[tuple[str | None, Node]]) -> Node:
    """ggplot2's `labs()` for base R's `main`, `xlab` and `ylab`."""
    names = {"main": "title", "xlab": "x", "ylab": "y"}
    given = tuple(Argument(names[key], node) for key, node in arguments if key in names)
    return Apply(Symbol("labs", call.node.span), given, call.node.span)


def made(name: str, like: Call, *operands: Node, **named: Node | None) -> Node:
    """A call that stands where another did."""
    given = [(None, node) for node in operands] + [(k, v) for k, v in named.items() if v]
    return Apply(Symbol(name, like.node.span), tuple(Argument(*a) for a in given), like.node.span)


@rule(*_LATTICE, *(f"lattice::{name}" for name in _LATTICE))
def _lattice(t: Translator, call: Call) -> Code:
    """A formula's sides are the axes, `|` gives panels, and `groups` colours."""
    given = call.bind("x data? ... groups? type? main? xlab? ylab?")
    if not is_call(given["x"], "~") and t.whole_object(given["x"]).cls is not None:
        return _plot(t, call)
    limits = {str(key): node for key, node in given.dots if key in ("xlim", "ylim")}
    call.refuse_extra([a for a in given.dots if a[0] not in _LOOKS and a[0] not in limits])
    *y, right = operands_of(given["x"], "~") or [given["x"]]
    x, *panels = operands_of(right, "|", 2) or [right]
    panels = [operand_of(p, "factor") or operand_of(p, "as.factor") or p for p in panels]
    axes = {"x": x, "y": y[0] if y else None, "color": given.get("groups")}
    data, labels = given.get("data"), {"xlab": x, "ylab": axes["y"]}
    if data is None:
        axes["panel"] = panels[0] if panels else None
        data, panels = made("tibble", call, **axes), [Symbol("panel")] * len(panels)
        axes = {key: node and Symbol(key) for key, node in axes.items() if key != "panel"}
    kinds = given.get("type") if call.name == "xyplot" else None
    asked = [string_of(kind) or "" for kind in operands_of(kinds, "c") or filter(None, [kinds])]
    if not set(asked) <= _LATTICE_TYPES.keys():
        raise Untranslatable(f"`type` is covered only as {', '.join(_LATTICE_TYPES)}", kinds)
    geoms = [_LATTICE_TYPES[kind] for kind in asked] or [
        f"geom_{_LATTICE[call.name.removeprefix('lattice::')]}"
    ]
    layers = [made(geom, call) for geom in geoms]
    if "r" in asked:
        straight = {"method": Constant("lm", "character"), "se": Constant(False, "logical")}
        layers[asked.index("r")] = made("geom_smooth", call, **straight)
    layers += [made("facet_wrap", call, made("~", call, panel)) for panel in panels]
    layers += [made("coord_cartesian", call, **limits)] if limits else []
    titles = {key: Constant(deparse(node), "character") for key, node in labels.items() if node}
    layers.append(titled(call, list((titles | given.given).items())))
    plot = made("ggplot", call, data, made("aes", call, **axes))
    for layer in layers:
        plot = made("+", call, plot, layer)
    return _with_points(call, t.raw(plot)) if geoms == ["geom_density"] else t.raw(plot)


def _with_points(call: Call, density: Code) -> Code:
    points = dict(call.arguments).get("plot.points")
    is_jittered = points is None or string_of(points) == "jitter"
    return density.written(f"graphics.with_jitter_drawn({density})") if is_jittered else density


@rule("featurePlot")
def _feature_plot(t: Translator, call: Call) -> Code:
    given = call.bind("x y plot? ...")
    call.refuse_extra(
        [a for a in given.dots if a[0] not in (*_LOOKS, "labels", "type", "span", "scale")]
    )
    kind, y, x = string_of(given.get("plot")), t.computed(given["y"]), t.frame(given["x"])
    if kind == "pairs":
        return Code(f"graphics.pairs(rbase.tibble({x}, y={y}))", Kind.NOTHING)
    layer = _FEATURES.get(kind or ("" if "plot" in given.given else "scatter"))
    if layer is None:
        raise Untranslatable(f"featurePlot() is covered only for pairs, {', '.join(_FEATURES)}")
    data = f"rbase.tibble({x}, {as_arguments([], {'.outcome': y})}).unpivot(index='.outcome')"
    panels = "p9.facet_wrap('variable', scales='free')"
    plot = Code(f"(p9.ggplot(tv.to_pandas({data})) + {layer} + {panels})", Kind.PLOT)
    return _with_points(call, plot) if kind == "density" else plot


@rule("fviz_dend", "factoextra::fviz_dend")
def _dendrogram(t: Translator, call: Call) -> Code:
    """The branches are not coloured by their clusters."""
    given = call.bind("x ... main?")
    tree = t.whole_object(given["x"])
    plot = f"tv.autoplot({tree})"
    title = f" + p9.ggtitle({t.computed(given['main'])})" if "main" in given.given else ""
    return Code(f"({plot}{title})", Kind.PLOT)


@rule("varImpPlot", "biplot")
def _titled_plot(t: Translator, call: Call) -> Code:
    titles = [a for a in call.arguments if a[0] in ("main", "xlab", "ylab")]
    plot = library_call(
        t, call.changed([a for a in call.arguments if a[0] not in _LOOKS and a not in titles])
    )
    return plot.written(f"({plot} + {t.raw(titled(call, titles))})") if titles else plot


@rule("ggpairs", "GGally::ggpairs", "splom")
def _pairs(t: Translator, call: Call) -> Code:
    given = call.bind("data ...")
    call.refuse_extra([a for a in given.dots if a[0] not in (*_LOOKS, "progress", "columns")])
    data = given["data"]
    if (columns := dict(given.dots).get("columns")) is not None:
        data = made("[", call, data, columns)
    return Code(f"graphics.pairs({t.frame(data)})", Kind.NOTHING)


_GRID_LOOKS = {
    "widths", "heights", "rel_widths", "rel_heights", "align", "axis", "labels", "label.x", "top",
    "bottom", "common.legend", "legend",
}  # fmt: skip
_GRIDS = {"grid.arrange": "gridExtra", "plot_grid": "cowplot", "ggarrange": "ggpubr"}
_GRIDS |= {"wrap_plots": "patchwork", "arrangeGrob": "gridExtra"}


@rule(*_GRIDS, *(f"{package}::{name}" for name, package in _GRIDS.items()))
def _arranged(t: Translator, call: Call) -> Code:
    given = call.bind("... ncol? nrow? grobs? plotlist?")
    call.refuse_extra([a for a in given.dots if a[0] and a[0] not in _GRID_LOOKS])
    listed = [given[key] for key in ("grobs", "plotlist") if key in given.given]
    plots = [t.computed(node) for node in [*(node for key, node in given.dots if not key), *listed]]
    shape: dict[str, Code] = {
        key: t.computed(given[key]) for key in ("ncol", "nrow") if key in given.given
    }
    text = f"graphics.arranged({as_arguments(plots, shape)})"
    is_drawn = call.name == "grid.arrange"
    return shown(t, Code(text, Kind.PLOT)) if is_drawn else Code(text, Kind.PLOT)


def axis_labels(node: Node) -> str | None:
    """The Python for one of the scales package's ways to write an axis's numbers."""
    call = as_call(node)
    is_made = call is not None and call.name != "::"
    name = call.name if call and is_made else name_of((operands_of(node, "::") or [node])[-1])
    kind = (name or "").removeprefix("label_").removesuffix("_format")
    has_options = call is not None and is_made and bool(call.operands)
    is_covered = kind in ("percent", "comma", "dollar") and not has_options
    return f"graphics.label_{kind}()" if is_covered else None
