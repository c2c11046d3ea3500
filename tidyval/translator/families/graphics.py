"""The quick looks at one variable that base R, lattice and caret give, as plotnine."""

from tidyval.rlang.syntax.deparse import deparse
from tidyval.translator.calls import Call, Matched, rule
from tidyval.translator.code import Code, Kind, Untranslatable, as_arguments
from tidyval.translator.translator import Translator
from tidyval.translator.tree import is_call, number_of, operands_of, string_of

_TITLES = {"xlab": "x", "ylab": "y", "main": "title"}
# None of these changes what a plot says.
_LOOKS = "col? border? las? pch? cex? layout? auto.key? scales? adjust?"
_FEATURES = {
    "density": "p9.geom_density(p9.aes(x='value', color='.outcome'))",
    "box": "p9.geom_boxplot(p9.aes(x='.outcome', y='value'))",
    "strip": "p9.geom_jitter(p9.aes(x='value', y='.outcome'), width=0)",
    "scatter": "p9.geom_point(p9.aes(x='value', y='.outcome'))",
}


def _of_vector(t: Translator, given: Matched, layer: str) -> Code:
    if is_call(given["x"], "~"):
        raise Untranslatable("this plot is covered only for a vector; use ggplot()")
    titles: dict[str, object] = {"x": repr(deparse(given["x"]))}
    titles |= {ours: t.computed(given[r]) for r, ours in _TITLES.items() if r in given.given}
    data = f"rbase.tibble(x={t.computed(given['x'])})"
    return Code(
        f"(p9.ggplot(tv.to_pandas({data})) + {layer} + p9.labs({as_arguments([], titles)}))",
        Kind.PLOT,
    )


def _drawn(plot: Code) -> Code:
    """Base R draws at once, and what it returns is no plot."""
    return Code(f"{plot}.show()", Kind.NOTHING)


@rule("hist", "histogram")
def _histogram(t: Translator, call: Call) -> Code:
    given = call.bind(f"x breaks? main? xlab? ylab? {_LOOKS}")
    bins = number_of(given["breaks"]) if "breaks" in given.given else 10
    if bins is None or not 1 <= bins < 2**31:
        raise Untranslatable("`breaks` is covered only as a number of bins")
    plot = _of_vector(t, given, f"p9.geom_histogram(p9.aes(x='x'), bins={int(bins)})")
    return _drawn(plot) if call.name == "hist" else plot


@rule("qqnorm")
def _normal_quantiles(t: Translator, call: Call) -> Code:
    given = call.bind(f"x main? xlab? ylab? {_LOOKS}")
    plot = _of_vector(t, given, "p9.geom_qq(p9.aes(sample='x'))")
    is_titled = "xlab" in given.given
    return _drawn(plot if is_titled else plot.written(f"({plot} + p9.xlab('Normal quantiles'))"))


@rule("barplot")
def _bars(t: Translator, call: Call) -> Code:
    given = call.bind(f"x main? xlab? ylab? {_LOOKS}")
    counted = operands_of(given["x"], "table", 1)
    if not counted:
        raise Untranslatable("barplot() is covered only for table() of one vector; use ggplot()")
    values = Matched(given.given | {"x": counted[0]}, set(), [])
    return _drawn(_of_vector(t, values, "p9.geom_bar(p9.aes(x='factor(x)'))"))


@rule("featurePlot")
def _feature_plot(t: Translator, call: Call) -> Code:
    given = call.bind(f"x y plot {_LOOKS}")
    layer = _FEATURES.get(string_of(given["plot"]) or "")
    if layer is None:
        raise Untranslatable(f"featurePlot() is covered only for {', '.join(_FEATURES)}")
    outcome = as_arguments([], {".outcome": t.computed(given["y"])})
    data = f"rbase.tibble({t.frame(given['x'])}, {outcome}).unpivot(index='.outcome')"
    panels = "p9.facet_wrap('variable', scales='free')"
    return Code(f"(p9.ggplot(tv.to_pandas({data})) + {layer} + {panels})", Kind.PLOT)
