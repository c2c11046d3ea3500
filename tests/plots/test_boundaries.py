import polars as pl
import pytest

import tidyval as tv

IRIS = tv.data("iris")
PENGUINS = tv.data("penguins")


def test_the_regions_are_the_predictions_with_other_predictors_at_typical_values():
    recipe = tv.recipe("species ~ sex + bill_length_mm + body_mass_g", PENGUINS)
    recipe = recipe.step_impute_mode("sex").step_dummy("sex").step_log("body_mass_g")
    fit = tv.workflow(recipe, tv.discrim_linear()).fit(PENGUINS.drop_nulls())
    plot = fit.plot_boundary(PENGUINS, resolution=12)
    grid = pl.DataFrame({"bill_length_mm": plot.data["x"], "body_mass_g": plot.data["y"]})
    expected = fit.predict(grid.with_columns(sex=pl.lit("male")))[".pred_class"]
    assert plot.data["fill"].tolist() == expected.to_list()
    assert expected.n_unique() == 3
    assert plot.labels.caption == "At sex = male."
    plot.draw()


def test_the_support_vectors_are_ringed_in_any_order_of_rows():
    data = tv.data("two_class_dat").head(60)
    fit = tv.svm_rbf("classification").fit("Class ~ .", data)
    ringed = tv.autoplot(fit, tv.to_pandas(data.reverse()), resolution=5).layers[-1].geom.data
    assert sorted(ringed["x"]) == sorted(data["A"][fit.fit.machines[0].support])


@pytest.mark.parametrize(
    "fit",
    [
        lambda: tv.k_means(num_clusters=3).fit("~ .", IRIS.drop("Species")),
        lambda: tv.discrim_quad().fit_xy(IRIS.drop("Species"), IRIS["Species"]),
        lambda: (
            tv.workflow("Species ~ .")
            .add_model(tv.discrim_linear(), formula="Species ~ Petal.Width + Sepal.Width")
            .fit(IRIS)
        ),
    ],
)
def test_the_rows_need_no_outcome(fit):
    plot = tv.plot_boundary(fit(), IRIS.drop("Species"), y="Sepal.Length", resolution=5)
    assert (plot.labels.x, plot.labels.y) == ("Sepal.Width", "Sepal.Length")
    plot.draw()


def test_axes_must_be_two_numeric_predictors():
    fit = tv.linear_reg().fit("Sepal.Length ~ .", IRIS)
    with pytest.raises(tv.ArgumentError, match="`x` must be one of the numeric predictors"):
        fit.plot_boundary(IRIS, "Species")
    with pytest.raises(tv.ArgumentError, match="two different predictors"):
        fit.plot_boundary(IRIS, "Petal.Width", "Petal.Width")
    with pytest.raises(tv.DataError, match="two different values"):
        fit.plot_boundary(IRIS.head(1))
    with pytest.raises(tv.ArgumentError, match="needs two numeric predictors"):
        tv.linear_reg().fit("Sepal.Length ~ Petal.Width", IRIS).plot_boundary(IRIS)
