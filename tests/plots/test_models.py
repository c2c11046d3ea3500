import polars as pl
import pytest

import tidyval as tv


def test_vip_puts_the_most_important_on_top():
    model = tv.lm("mpg ~ .", tv.data("mtcars"))
    plot = tv.vip(model, num_features=3)
    assert (
        list(plot.data["Variable"].cat.categories) == tv.vi(model)["Variable"][:3][::-1].to_list()
    )
    assert len(tv.autoplot(tv.vi(model), geom="point").data) == 10
    plot.draw()


def test_the_path_has_a_line_for_each_predictor_and_class():
    fit = tv.multinom_reg(penalty=0.01, engine="glmnet").fit("Species ~ .", tv.data("iris"))
    plot = tv.autoplot(fit, min_penalty=0.001, best_penalty=0.01)
    assert len(plot.data.groupby(["class", "term"])) == 12
    assert plot.data["penalty"].min() >= 0.001
    plot.draw()


def test_a_descent_shows_its_loss():
    points = pl.DataFrame({"x": [1, 2, 3], "y": [2, 3, 7]})
    fit = tv.linear_reg().set_engine("gradient_descent", epochs=20).fit("y ~ x - 1", points)
    assert list(fit.autoplot().data["Loss"]) == fit.fit.trace[".loss"].to_list()


def test_the_advice_for_a_fit_with_no_picture_works():
    cars = tv.data("mtcars")
    for spec in (tv.linear_reg(), tv.svm_rbf("regression")):
        fit = spec.fit("mpg ~ wt + hp", cars)
        with pytest.raises(tv.ArgumentError, match=r"autoplot\(fitted, data\)"):
            tv.autoplot(fit)
        assert len(tv.autoplot(fit, cars, resolution=5).data) == 25


@pytest.mark.parametrize("which", [(1, 2, 3, 5), 4])
def test_diagnostics_number_the_most_extreme_rows(which):
    plot = tv.lm("mpg ~ wt + hp", tv.data("mtcars")).autoplot(which)
    numbers = {text.get_text() for panel in plot.draw().axes for text in panel.texts}
    assert {"16", "19"} <= numbers
