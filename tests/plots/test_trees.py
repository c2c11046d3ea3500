from itertools import combinations

import polars as pl
import pytest

import tidyval as tv
from tidyval.core.errors import ArgumentError


def test_boxes_and_questions():
    fit = tv.decision_tree("classification").fit("Species ~ .", tv.data("iris"))
    nodes = tv.autoplot(fit).data
    assert nodes["question"].dropna().tolist() == ["Petal.Length < 2.45", "Petal.Width < 1.75"]
    assert nodes["label"][1] == "setosa\n1.00 .00 .00\n33%"
    assert nodes["x"].tolist() == [0.75, 0, 1.5, 1, 2]


def test_leaves_stand_in_line_and_a_purer_node_is_darker():
    plot = tv.decision_tree("classification").fit("Species ~ .", tv.data("iris")).autoplot()
    leaves = plot.data[plot.data["question"].isna()]
    assert set(leaves["y"]) == {plot.data["y"].min()}
    root, setosa = (sum(bytes.fromhex(shade[1:])) for shade in plot.data["shade"][:2])
    assert setosa < root


def test_no_text_overlaps_in_a_tree_that_fills_the_page():
    spec = tv.decision_tree("classification", cost_complexity=0, min_n=8)
    figure = spec.fit("species ~ .", tv.data("penguins").drop_nulls()).autoplot().draw()
    figure.canvas.draw()
    boxes = [text.get_window_extent() for text in figure.axes[0].texts]
    assert figure.get_figwidth() == pytest.approx(6.4)
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_large_tree_is_cut_short():
    spec = tv.decision_tree("regression", cost_complexity=0)
    plot = tv.rpart_plot(tv.workflow("price ~ .", spec).fit(tv.data("Sacramento")))
    assert plot.data["question"].isna().sum() <= 32
    assert "levels of splits are shown" in plot.labels.caption


@pytest.mark.parametrize("min_n", [2, 4])
def test_it_draws_odd_names_and_a_lone_root(min_n):
    data = pl.DataFrame({"x": ["$_$", "$_$", "b", "b"], "y": ["$^$", "$^$", "n", "n"]})
    fit = tv.decision_tree("classification", min_n=min_n, cost_complexity=min_n / 2.5).fit(
        "y ~ x", data
    )
    assert tv.rpart_plot(fit).draw().axes[0].texts


def test_other_models_are_refused():
    with pytest.raises(ArgumentError, match="needs a fitted decision_tree"):
        tv.rpart_plot(tv.linear_reg().fit("mpg ~ wt", tv.data("mtcars")))
