"""Other packages' pictures of a whole frame, each as the nearest one that `graphics` has."""

from tidyval.translator.calls import Call, rule
from tidyval.translator.code import Code, Kind, as_arguments
from tidyval.translator.families.base import shown
from tidyval.translator.families.graphics import made
from tidyval.translator.translator import Translator

_PICTURES = {
    "missing_map": "naniar::vis_miss visdat::vis_miss Amelia::missmap finalfit::missing_plot",
    "missing_counts": "naniar::gg_miss_var DataExplorer::plot_missing",
    "histograms": "DataExplorer::plot_histogram funModeling::plot_num psych::multi.hist",
    "densities": "DataExplorer::plot_density",
    "bars": "DataExplorer::plot_bar",
    "boxes": "DataExplorer::plot_boxplot",
    "correlation_tiles": """ggcorrplot::ggcorrplot GGally::ggcorr corrr::rplot corrgram::corrgram
        DataExplorer::plot_correlation corrplot::corrplot.mixed psych::cor.plot psych::corPlot""",
    "whiskers": "dotwhisker::dwplot",
    "scree": "stats::screeplot factoextra::fviz_eig factoextra::fviz_screeplot",
}
_HELPERS = {
    spelling: helper
    for helper, names in _PICTURES.items()
    for name in names.split()
    for spelling in (name, name.partition("::")[2])
}
_OPTIONS = {("correlation_tiles", key): "lab" for key in ("lab", "label", "print_cor")}
_DRAW_AT_ONCE = ("missmap", "multi.hist", "corrgram", "corrplot.mixed", "cor.plot", "screeplot")
_OF_COMPONENTS = ("fviz_pca", "fviz_pca_biplot", "fviz_pca_ind", "fviz_pca_var")
_SCATTERS = ("psych::pairs.panels", "PerformanceAnalytics::chart.Correlation")


@rule(*_HELPERS)
def _picture(t: Translator, call: Call) -> Code:
    """Any further option only dresses it."""
    helper = _HELPERS[call.name]
    subject = call.changed([(None, node) for node in call.operands]).bind("x ...")["x"]
    value = t.computed(subject)
    if helper == "whiskers" and value.kind is not Kind.FRAME:
        value = t.computed(made("tidy", call, subject))
    given = {_OPTIONS.get((helper, key or "")): node for key, node in call.arguments}
    options = {key: t.computed(node) for key, node in given.items() if key}
    if helper == "boxes":
        options = {"by": t.computed(call.bind("data by ...")["by"])}
    plot = Code(f"graphics.{helper}({as_arguments([value], options)})", Kind.PLOT)
    return shown(t, plot) if call.name in _DRAW_AT_ONCE else plot


@rule(*_SCATTERS, *(name.partition("::")[2] for name in _SCATTERS))
def _scatters(t: Translator, call: Call) -> Code:
    return t.raw(made("pairs", call, *call.operands[:1]))


@rule("fviz_cluster", "factoextra::fviz_cluster")
def _clusters(t: Translator, call: Call) -> Code:
    """Any further option only dresses it."""
    given = call.match(("object", "data"))
    call.require(given, ("object", "data"))
    values = [t.computed(given["object"]), t.computed(given["data"])]
    return Code(f"graphics.cluster_map({as_arguments(values)})", Kind.PLOT)


@rule(*_OF_COMPONENTS, *(f"factoextra::{name}" for name in _OF_COMPONENTS))
def _components(t: Translator, call: Call) -> Code:
    """Each shows both the rows and the columns."""
    given = call.match(("X", "axes"), spelling=str)
    call.require(given, ("X",))
    return t.raw(made("biplot", call, given["X"], choices=given.get("axes")))
