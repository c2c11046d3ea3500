import plotnine as p9
import polars as pl
import pytest

import tidyval as tv

CARS = tv.data("mtcars")


def search(grid, **arguments):
    spec = tv.linear_reg(penalty=tv.tune(), engine="glmnet", **arguments)
    return spec.tune_grid("mpg ~ .", tv.vfold_cv(CARS, 4), grid=grid)


def test_one_parameter_is_a_line_with_the_one_standard_error_rule():
    results = search(tv.grid_regular(tv.penalty((-2, 0.5)), levels=12))
    plot = results.autoplot(metric="rmse", one_std_err=True)
    assert plot.labels.x == "Amount of Regularization"
    assert plot.data["mean"].equals(results.collect_metrics().filter(**{".metric": "rmse"})["mean"])
    chosen = results.select_by_one_std_err(metric="rmse")["penalty"]
    assert plot.layers[-1].geom.data["x"].to_list() == chosen.to_list()
    assert len(plot.draw().axes) == 1


def test_a_regular_grid_has_a_line_for_each_value_of_the_second_parameter():
    results = search(tv.crossing(penalty=[0.1, 1, 2], mixture=[0.5, 1]), mixture=tv.tune())
    assert [len(axes.lines) for axes in tv.autoplot(results).draw().axes] == [2, 2]


def test_an_irregular_grid_has_a_panel_for_each_parameter_and_metric():
    assert len(search(6, mixture=tv.tune()).autoplot().draw().axes) == 4


def test_only_an_iterative_search_has_iterations():
    with pytest.raises(tv.ArgumentError, match="iterative"):
        search(2).autoplot("performance")


def test_observed_and_predicted_share_one_range():
    plot = p9.ggplot(CARS, p9.aes("mpg", "qsec")) + p9.geom_point() + tv.coord_obs_pred()
    axes = plot.draw().axes[0]
    assert axes.get_xlim() == axes.get_ylim()


def test_iterations_races_and_sets_are_drawn():
    folds, metrics = tv.vfold_cv(CARS, 5), tv.metric_set(tv.rmse)
    lasso = tv.workflow("mpg ~ .", tv.linear_reg(penalty=tv.tune(), engine="glmnet"))
    bayes = lasso.tune_bayes(folds, iter=2, metrics=metrics)
    race = lasso.tune_race_anova(folds, grid=tv.crossing(penalty=[0.5, 0.6, 50]), metrics=metrics)
    both = tv.as_workflow_set(bayes=bayes, race=race)
    plots = [
        bayes.autoplot("performance"),
        bayes.autoplot("parameters"),
        tv.plot_race(race),
        both.autoplot(select_best=True),
        both.autoplot(id="bayes"),
    ]
    assert [plot.data.height for plot in plots] == [7, 7, race.table.scored.sum(), 2, 7]
    assert all(len(plot.draw().axes) == 1 for plot in plots)


def test_a_third_parameter_makes_panels_and_a_label_makes_colours():
    spec = tv.nearest_neighbor(
        "regression", neighbors=tv.tune(), weight_func=tv.tune(), dist_power=tv.tune()
    )
    regular = tv.crossing(neighbors=[1, 3, 5], weight_func=["cos", "inv"], dist_power=[1, 2])
    for grid in (regular, 5):
        results = spec.tune_grid("mpg ~ .", tv.vfold_cv(CARS, 3), grid=grid)
        assert len(results.autoplot(metric="rmse").draw().axes) == 2


def test_four_parameters_make_a_table_of_panels_for_one_metric():
    recipe = tv.recipe("mpg ~ wt + hp", CARS).step_poly("hp", degree=tv.tune())
    spec = tv.nearest_neighbor(
        "regression", neighbors=tv.tune(), weight_func=tv.tune(), dist_power=tv.tune()
    )
    grid = tv.crossing(
        neighbors=[1, 2, 3, 4], weight_func=["cos", "inv"], dist_power=[1, 2, 3], degree=[1, 2, 3]
    )
    plot = spec.tune_grid(recipe, tv.vfold_cv(CARS, 2), grid=grid).autoplot()
    assert (plot.labels.y, plot.labels.caption) == ("Mean rmse", "Not shown: rsq.")
    axes = plot.draw().axes
    assert len(axes) == 6
    assert axes[-1].get_xticks().tolist() == [1, 2, 3, 4]


def test_only_the_panels_of_whole_numbers_keep_to_whole_ticks():
    spec = tv.nearest_neighbor("regression", neighbors=tv.tune(), dist_power=tv.tune())
    grid = pl.DataFrame({"neighbors": [2, 3, 4], "dist_power": [1.2, 1.8, 1.5]})
    results = spec.tune_grid("mpg ~ .", tv.vfold_cv(CARS, 2), grid=grid)
    neighbours, power = (axes.get_xticks() for axes in results.autoplot(metric="rmse").draw().axes)
    assert neighbours.tolist() == [2, 3, 4]
    assert len(power) > 1


def test_a_set_names_its_workflows_from_the_best():
    lasso = tv.linear_reg(penalty=tv.tune(), engine="glmnet")
    results = tv.workflow_set({"gears": "mpg ~ gear + am", "size": "mpg ~ wt + hp"}, {"l1": lasso})
    results = results.workflow_map(resamples=tv.vfold_cv(CARS, 3), grid=2)
    axes = results.autoplot(select_best=True).draw().axes[-1]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["size_l1", "gears_l1"]
    assert results.autoplot().mapping["color"] == "wflow_id"
