import matplotlib.pyplot as plt
import pytest

from tidyval.rbase import graphics
from tidyval.testing import assert_same_as_r

DATA = "library(ggplot2); cars <- data.frame(.wt = mtcars$wt, mpg = mtcars$mpg, am = mtcars$am)\n"


def drawn(plot):
    plt.close(plot.draw())
    return plot.layers[0].data


@pytest.mark.parametrize(
    "mapping", ["aes(.wt, mpg)", "aes(y = log(mpg) - .wt^2, x = -(mpg + 1) / 2, col = factor(am))"]
)
def test_points_land_where_ggplot2_puts_them(mapping, run):
    source = f"{DATA}p <- ggplot(cars, {mapping}) + geom_point()\n"
    ours = drawn(run(source)["p"])
    assert_same_as_r(ours[["x", "y"]], source + "layer_data(p)[c('x', 'y')]")


def test_ggplot2s_spellings_reach_plotnine(run):
    source = """
    p <- cars |> ggplot(aes(.wt, mpg, colour = factor(am))) +
      geom_line(lty = 2, linewidth = 2, colour = "grey50") +
      geom_point(pch = 17) + geom_smooth(method = lm, se = FALSE) +
      facet_grid(am ~ .) + lims(y = c(0, 40)) + labs(x = NULL) +
      geom_text(aes(label = am), hjust = 0, vjust = -1) +
      scale_x_continuous("Weight", breaks = seq(1, 5, 2)) +
      scale_colour_manual(values = c("red", "blue")) +
      theme_bw() + theme(legend.position = c(0, 1), axis.text.x = element_text(angle = 45))
    """
    line = drawn(run(DATA + source)["p"])
    settings = [line[name].unique().tolist() for name in ("linetype", "size", "color")]
    assert settings == [["dashed"], [2], ["#7f7f7f"]]
    assert line["PANEL"].nunique() == 2


@pytest.mark.parametrize(
    "plot",
    [
        "ggplot(cars, aes(as.numeric(am > 0) + pmin(mpg, 20), cumsum(.wt))) + geom_point()",
        "ggplot(cars, aes(scale(mpg)[, 1], mpg)) + geom_point(aes(y = rank(.wt)), data = cars)",
        "qplot(cars$mpg, sqrt(cars$.wt))",
    ],
)
def test_what_aes_computes_is_what_r_computes(plot, run):
    source = f"{DATA}p <- {plot}\n"
    ours = drawn(run(source)["p"])
    assert_same_as_r(
        ours[["x", "y"]], source + "lapply(layer_data(p)[c('x', 'y')], c) |> list2DF()"
    )


def test_sideways_bars_have_the_lengths_and_the_labels_of_rs(run):
    source = f"{DATA}p <- ggplot(cars, aes(y = factor(am))) + geom_bar() + labs(y = 'Gears')\n"
    plot = run(source)["p"]
    assert (type(plot.coordinates).__name__, plot.labels.x) == ("coord_flip", "Gears")
    assert_same_as_r(drawn(plot)["y"].tolist(), source + "layer_data(p)$x")


@pytest.fixture
def axes(run):
    """Run R that draws a base plot, and give the figure's first axes."""

    def of(source):
        run(DATA + source)
        return plt.gcf().axes[0]

    yield of
    graphics.show()


def test_lines_and_points_are_added_to_a_base_plot(axes):
    found = axes("""
    plot(mpg ~ .wt, data = cars, col = am + 1, pch = 19, xlab = "Weight")
    abline(lm(mpg ~ .wt, cars), col = "red", lty = 2)
    lines(1:3, c(2, 4, 8)); text(2, 20, "here"); grid()
    legend("topright", c("a", "b"), col = 1:2, lty = 1)
    """)
    assert (found.get_xlabel(), found.get_ylabel()) == ("Weight", "mpg")
    assert len(found.collections[0].get_offsets()) == 32
    assert found.lines[1].get_ydata().tolist() == [2, 4, 8]
    assert_same_as_r(found.lines[0].get_slope(), DATA + "coef(lm(mpg ~ .wt, cars))[[2]]")


@pytest.mark.parametrize(
    ("call", "heights"),
    [
        ("hist(cars$mpg)", "hist(cars$mpg, plot = FALSE)$counts"),
        (
            "hist(cars$mpg, c(10, 21, 40), FALSE)",
            "hist(cars$mpg, c(10, 21, 40), plot = FALSE)$density",
        ),
        ("barplot(table(cars$am))", "as.vector(table(cars$am))"),
    ],
)
def test_bars_are_as_high_as_rs(call, heights, axes):
    assert_same_as_r([bar.get_height() for bar in axes(call).patches], DATA + heights)


def test_normal_quantiles_are_rs(axes):
    found = axes("qqnorm(cars$mpg); qqline(cars$mpg)").collections[0].get_offsets()[:, 0]
    assert_same_as_r(found.tolist(), DATA + "sort(qqnorm(cars$mpg, plot.it = FALSE)$x)")


@pytest.mark.parametrize(
    ("call", "panels"),
    [
        ("pairs(cars)", 9),
        ("boxplot(mpg ~ am, cars)", 1),
        ("corrplot(cor(cars), type = 'lower', order = 'hclust', method = 'number')", 2),
    ],
)
def test_other_base_plots_are_drawn(call, panels, axes):
    assert len(axes(call).figure.axes) == panels


@pytest.mark.filterwarnings("ignore:.*bins")
@pytest.mark.parametrize(
    ("call", "column", "total"),
    [
        ("featurePlot(cars['am'], factor(cars$am), 'strip')", "x", 13),
        ("xyplot(am ~ mpg | factor(am), cars)", "y", 13),
        ("histogram(~mpg, cars)", "count", 32),
    ],
)
def test_lattice_plots_draw_every_value(call, column, total, run, monkeypatch):
    shown = []
    monkeypatch.setattr("plotnine.ggplot.show", lambda plot: shown.append(plot))
    run(DATA + call)
    assert drawn(shown[0])[column].sum() == total


@pytest.mark.parametrize("together", ["(a + a) / a", "gridExtra::arrangeGrob(a, a, a, ncol = 3)"])
def test_plots_can_be_arranged(together, run):
    plot = run(f"{DATA}a <- ggplot(cars, aes(mpg, am)) + geom_point()\np <- {together}")["p"]
    assert len(plot.draw().axes) == 3


def test_a_density_is_nearly_rs(axes):
    heights = axes("plot(density(cars$mpg))").lines[0].get_ydata()
    assert_same_as_r(
        heights.round(2)[::64].tolist(), DATA + "round(density(cars$mpg)$y, 2)[seq(1, 512, 64)]"
    )


def test_a_curve_and_a_matrix_give_their_lines(axes):
    found = axes("matplot(1:2, cbind(3:4, 5:6), type = 'l'); curve(x^2, 0, 2, n = 3, add = TRUE)")
    assert [line.get_ydata().tolist() for line in found.lines] == [[3, 4], [5, 6], [0, 1, 4]]


def test_a_contour_passes_through_rs_points(run):
    source = """library(ggplot2); grid <- expand.grid(a = 1:4, b = 1:3)
    p <- ggplot(grid, aes(a, b, z = a * b)) + geom_contour(breaks = 3.5, colour = "black")
    """
    ours = drawn(run(source)["p"])
    assert_same_as_r(sorted(ours["x"] + ours["y"]), source + "with(layer_data(p), sort(x + y))")


def test_a_picture_that_fails_does_not_stop_a_statement_that_computes(run):
    with pytest.warns(UserWarning, match="not drawn.*absent"):
        found = run("{ print(ggplot(iris, aes(absent, 1)) + geom_point()); y <- length(runif(2)) }")
    assert found["y"] == 2


@pytest.mark.parametrize(
    "layer",
    [
        "geom_smooth(method = 'lm', formula = y ~ poly(x, 2), se = FALSE, n = 5)",
        "stat_function(fun = dnorm, args = list(mean = 20, sd = 4), n = 5)",
        "geom_function(fun = function(x) x / 30, n = 5)",
    ],
)
@pytest.mark.filterwarnings("ignore:EvalEnvironment is deprecated")  # statsmodels, to plotnine
def test_a_curve_has_rs_heights(layer, run):
    source = f"""{DATA}library(ggplot2)
    p <- ggplot(cars, aes(mpg, am)) + {layer} +
      scale_x_continuous(n.breaks = 4, labels = scales::label_number(suffix = "k"))
    """
    assert_same_as_r(drawn(run(source)["p"])["y"].tolist(), source + "layer_data(p)$y")


@pytest.mark.parametrize(
    ("plot", "column", "in_r"),
    [
        ("gg_miss_var(airquality)", "y", "sort(unname(colSums(is.na(airquality))))"),
        ("ggcorrplot(cor(cars), lab = TRUE, hc.order = FALSE)", "x", "rep(1:3, each = 3)"),
        ("dwplot(lm(mpg ~ .wt + am, cars))", "y", "unname(coef(lm(mpg ~ .wt + am, cars))[-1])"),
        ("fviz_eig(prcomp(cars))", "y", "prop.table(prcomp(cars)$sdev^2)"),
        ("plot_bar(iris)", "y", "as.vector(table(iris$Species))"),
        (
            "plot_boxplot(cars[2:3], by = 'am')",
            "middle",
            "c(tapply(cars$mpg, cars$am, median), use.names = FALSE)",
        ),
    ],
)
def test_a_first_look_shows_rs_numbers(plot, column, in_r, run):
    assert_same_as_r(drawn(run(f"{DATA}p <- {plot}")["p"])[column].tolist(), DATA + in_r)


@pytest.mark.parametrize(
    ("plot", "rows"),
    [
        ("vis_miss(airquality)", 153 * 6),
        ("plot_histogram(cars)", 90),
        ("rplot(correlate(cars))", 6),
    ],
)
def test_a_first_look_has_a_mark_for_each_cell_or_bin(plot, rows, run):
    assert len(drawn(run(f"{DATA}p <- {plot}")["p"])) == rows


def test_one_sideways_box_has_rs_quartiles(run):
    source = f"{DATA}p <- ggplot(cars, aes(mpg)) + geom_boxplot(linetype = 'longdash')\n"
    ours = drawn(run(source)["p"])[["lower", "middle", "upper"]].to_numpy()[0]
    assert_same_as_r(ours, source + "with(layer_data(p), c(xlower, xmiddle, xupper))")


@pytest.mark.parametrize(
    "shown", ["a / a", "both <- a + a; both", "gridExtra::grid.arrange(a, a)", "print(a | a)"]
)
def test_several_plots_are_shown_as_one_figure(shown, run, monkeypatch):
    panels = []
    monkeypatch.setattr(plt, "show", lambda: panels.append(len(plt.gcf().axes)))
    run(f"{DATA}library(patchwork); a <- ggplot(cars, aes(am, mpg)) + geom_point()\n{shown}")
    assert panels == [2]


@pytest.mark.parametrize(
    ("layers", "columns"),
    [
        ("geom_errorbar(aes(xmin = mpg - 1, xmax = mpg + 2), width = 0.1)", ["xmin", "xmax"]),
        ("geom_smooth(aes(y = .wt), method = 'loess', span = 0.9)", ["x", "y", "ymin", "ymax"]),
        ("stat_summary(aes(am, mpg), fun = 'median', geom = 'point')", ["x", "y"]),
        ("geom_abline(intercept = lm(am ~ mpg, cars)$coef[1], slope = 1)", ["intercept"]),
        ("geom_point() + scale_x_continuous(trans = scales::log_trans())", ["x", "y"]),
    ],
)
def test_a_layer_has_rs_numbers(layers, columns, run):
    source = f"{DATA}p <- ggplot(cars, aes(mpg, am)) + {layers}\n"
    ours = drawn(run(source)["p"])[columns]
    assert_same_as_r(
        ours, source + "list2DF(lapply(layer_data(p)[columns], unname))", columns=columns
    )


def test_a_regression_forest_is_drawn_by_its_errors(run):
    found = run("m <- randomForest::randomForest(mpg ~ ., mtcars, ntree = 6); last <- m$mse[6]")
    assert drawn(found["m"].autoplot())["y"].iloc[-1] == found["last"]


@pytest.mark.parametrize(
    ("setting", "name"),
    [
        ("theme_set(theme_of_the_course())", "theme_gray"),
        ("own <- theme_bw() + theme(legend.position = 'top'); theme_set(own)", "theme_bw"),
    ],
)
def test_plots_are_drawn_after_a_theme_is_set(setting, name, run, monkeypatch):
    monkeypatch.setattr("plotnine.options.current_theme", None)
    plot = run(f"{DATA}{setting}\np <- ggplot(cars, aes(am, mpg)) + geom_point()")["p"]
    assert len(drawn(plot)) == 32 and type(plot.theme).__name__ == name
