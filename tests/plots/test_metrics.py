import io

import numpy as np
import polars as pl
import pytest

import tidyval as tv

CURVES = [tv.roc_curve, tv.pr_curve, tv.gain_curve, tv.lift_curve]


@pytest.fixture(scope="module")
def folds():
    return tv.data("hpc_cv").filter(pl.col("Resample").is_in(["Fold01", "Fold02"])).gather_every(5)


@pytest.mark.parametrize("curve", CURVES)
def test_a_panel_for_each_level_and_a_line_for_each_group(folds, curve):
    figure = tv.autoplot(curve(folds, "obs", "VF", "F", "M", "L", by="Resample")).draw()
    assert len(figure.axes) == 4
    assert all(len(axes.lines) >= 2 for axes in figure.axes)


def test_a_roc_plot_traces_the_curve():
    curve = tv.roc_curve(tv.data("two_class_example").head(30), "truth", "Class1")
    x, y = tv.autoplot(curve).draw().axes[0].lines[-1].get_data()
    np.testing.assert_allclose(x, 1 - curve["specificity"].to_numpy())
    np.testing.assert_allclose(y, curve["sensitivity"].to_numpy())


def test_stacked_curves_are_coloured_by_the_added_column():
    curve = tv.gain_curve(tv.data("two_class_example").head(30), "truth", "Class1")
    both = pl.concat(curve.with_columns(pl.lit(name).alias("my model")) for name in "ab")
    lines = tv.autoplot(both).draw().axes[0].lines
    assert len({line.get_color() for line in lines}) == 2


def test_a_heatmap_shows_every_count(folds):
    matrix = tv.conf_mat(folds, "obs", "pred")
    texts = matrix.autoplot(type="heatmap").draw().axes[0].texts
    texts = sorted(texts, key=lambda text: (-text.get_position()[1], text.get_position()[0]))
    assert [float(text.get_text()) for text in texts] == matrix.table.ravel().tolist()


def test_mosaic_areas_are_shares_of_the_rows(folds):
    matrix = tv.conf_mat(folds.filter(pl.col("obs") != "M"), "obs", "pred")
    plot = tv.autoplot(matrix)
    tiles = plot.data
    areas = (tiles["right"] - tiles["left"]) * (tiles["top"] - tiles["bottom"])
    np.testing.assert_allclose(areas, matrix.table[:, [0, 1, 3]].ravel() / matrix.table.sum())
    assert [label.get_text() for label in plot.draw().axes[0].get_xticklabels()] == ["VF", "F", "L"]
    with pytest.raises(tv.ArgumentError, match="`type`"):
        tv.autoplot(matrix, type="pie")


def test_dollar_signs_in_labels_stay_text():
    data = pl.DataFrame({"y": ["$5^$", "b"] * 2, "p": [0.9, 0.1] * 2, "$^$": ["$0^$"] * 4})
    for shown in (tv.conf_mat(data, "y", "y"), tv.roc_curve(data, "y", "p", by="$^$")):
        image = io.BytesIO()
        tv.autoplot(shown).save(image, format="png", dpi=20, verbose=False)
        assert image.getvalue().startswith(b"\x89PNG")
