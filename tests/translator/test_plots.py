import matplotlib.pyplot as plt
import pytest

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


def test_base_plot_of_two_vectors(run):
    plot = run("p <- plot(1:3, c(2, 4, 8), type = 'l', xlab = 'Step')")["p"]
    assert drawn(plot)["y"].tolist() == [2, 4, 8]
    assert (plot.labels.x, plot.labels.y) == ("Step", "c(2, 4, 8)")


@pytest.mark.parametrize(
    ("call", "column", "total"),
    [
        ("hist(cars$mpg, main = 'Use')", "count", 32),
        ("barplot(table(cars$am))", "count", 32),
        ("qqnorm(cars$am)", "sample", 13),
        ("featurePlot(cars['am'], factor(cars$am), 'strip')", "x", 13),
    ],
)
def test_quick_looks_draw_every_value(call, column, total, run, monkeypatch):
    shown = []
    monkeypatch.setattr("plotnine.ggplot.show", lambda plot: shown.append(plot))
    run(DATA + call)
    assert drawn(shown[0])[column].sum() == total
