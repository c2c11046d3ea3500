"""What someone who knows pandas and scikit-learn tries first, and the advice that it gets."""

import html

import numpy as np
import pytest

import tidyval as tv
from tidyval import caret

CARS = tv.data("mtcars").with_columns(tv.factor("am", levels=[0, 1]))
PANDAS = tv.to_pandas(CARS)
X, y = PANDAS[["wt", "hp"]], PANDAS["mpg"]
WORKFLOW = tv.workflow("mpg ~ wt", tv.linear_reg())
FIT = WORKFLOW.fit(CARS)
CLASSIFIER = tv.logistic_reg().fit("am ~ wt", CARS)
RECIPE = tv.recipe("mpg ~ .", CARS)
TREE = tv.workflow(
    "mpg ~ wt", tv.decision_tree("regression", min_n=tv.tune(), tree_depth=tv.tune())
)


def folds():
    return tv.vfold_cv(CARS, v=2)


def unpacked():
    train, test = tv.initial_split(CARS)
    return train, test


# Each has the habit, what the advice must say, and the advice followed.
HABITS = [
    (
        lambda: tv.data("faithful"),
        "package='datasets'",
        lambda: tv.data("faithful", package="datasets"),
    ),
    (
        lambda: CLASSIFIER.predict_proba,
        'type="prob"',
        lambda: CLASSIFIER.predict(CARS, type="prob"),
    ),
    (lambda: FIT.coef_, "tidy()", lambda: (FIT.tidy(), FIT.coef())),
    (lambda: FIT.intercept_, "(Intercept)", lambda: FIT.coef()["(Intercept)"]),
    (lambda: FIT.feature_importances_, "tv.vi(fit)", lambda: tv.vi(FIT)),
    (lambda: FIT.score, "augment", lambda: tv.rmse(FIT.augment(CARS), "mpg", ".pred")),
    (lambda: RECIPE.fit_transform, "prep().bake(None)", lambda: RECIPE.prep().bake(None)),
    (lambda: tv.train_test_split, "initial_split", lambda: tv.initial_split(CARS).testing()),
    (
        lambda: tv.initial_split(CARS, test_size=0.2),
        "`prop`",
        lambda: tv.initial_split(CARS, prop=0.8),
    ),
    (lambda: tv.vfold_cv(CARS, random_state=1), "set_seed", lambda: tv.set_seed(1)),
    (
        lambda: tv.vfold_cv(CARS, repeat=2),
        "Did you mean 'repeats'",
        lambda: tv.vfold_cv(CARS, repeats=2),
    ),
    (lambda: tv.rand_forest(n_estimators=9), "`trees`", lambda: tv.rand_forest(trees=9)),
    (
        lambda: tv.rand_forest().set_engine("ranger", n_estimators=9),
        "`trees`",
        lambda: tv.rand_forest(trees=9),
    ),
    (lambda: WORKFLOW.fit(X, y), "fit_xy(X, y)", lambda: tv.linear_reg().fit_xy(X, y)),
    (
        lambda: tv.linear_reg().fit(X.to_numpy(), y),
        "fit_xy",
        lambda: tv.linear_reg().fit_xy(X.to_numpy(), y),
    ),
    (unpacked, "training() and testing()", lambda: tv.initial_split(CARS).training()),
    (
        lambda: tv.linear_reg().set_engine("glment"),
        "Did you mean 'glmnet'",
        lambda: tv.linear_reg().set_engine("glmnet"),
    ),
    (lambda: tv.lm("mpg ~ np.log(wt)", CARS), "write log()", lambda: tv.lm("mpg ~ log(wt)", CARS)),
    (lambda: tv.lm("mpg ~ C(cyl)", CARS), "factor()", lambda: tv.lm("mpg ~ factor(cyl)", CARS)),
    (
        lambda: WORKFLOW.predict(CARS),
        "returns the fitted",
        lambda: WORKFLOW.fit(CARS).predict(CARS),
    ),
    (lambda: tv.linear_reg().predict(CARS), "returns the fitted", lambda: FIT.predict(CARS)),
]


@pytest.mark.parametrize(("habit", "advice", "followed"), HABITS)
def test_the_advice_names_a_way_that_works(habit, advice, followed):
    with pytest.raises((tv.TidyvalError, AttributeError)) as caught:
        habit()
    assert advice in str(caught.value)
    followed()


@pytest.mark.parametrize(
    ("mistake", "advice", "followed"),
    [
        (
            lambda: tv.lm("mpg ~ wt + wt**2", CARS),
            "I(x^2)",
            lambda: tv.lm("mpg ~ wt + I(wt^2)", CARS),
        ),
        (lambda: tv.penalty(range=(0.001, 10)), "range=(-3, 1)", lambda: tv.penalty(range=(-3, 1))),
        (RECIPE.step_normalize, "names no columns", lambda: RECIPE.step_normalize("wt")),
    ],
)
def test_an_easy_mistake_is_not_passed_in_silence(mistake, advice, followed):
    with pytest.warns(tv.TidyvalWarning) as caught:
        mistake()
    assert advice in str(caught[0].message)
    followed()


def test_a_dict_is_a_grid_of_all_its_combinations():
    crossed = TREE.tune_grid(folds(), grid={"min_n": np.array([2, 9]), "tree_depth": [1, 2]})
    assert sorted(crossed.collect_metrics().select("min_n", "tree_depth").unique().rows()) == [
        (2, 1), (2, 2), (9, 1), (9, 2)
    ]  # fmt: skip
    listed = TREE.tune_grid(folds(), grid=[{"min_n": 2, "tree_depth": 1}])
    assert listed.candidates.height == 1
    fit = caret.train("mpg ~ wt", CARS, "knn", tuneGrid={"k": range(3, 6)})
    assert fit.results["k"].to_list() == [3, 4, 5]
    with pytest.raises(tv.ArgumentError, match="1,000,000 combinations"):
        TREE.tune_grid(folds(), grid={"min_n": range(10**5), "tree_depth": range(30)})


def test_a_pandas_index_selects_columns():
    expected = RECIPE.step_center("wt", "hp").prep().bake(None)
    for selection in (X.columns, [X.columns]):
        assert RECIPE.step_center(selection).prep().bake(None).equals(expected)


def test_grids_are_methods_of_parameters():
    both = tv.parameters(tv.penalty(), tv.mixture())
    assert both.grid_regular(levels=2).equals(tv.grid_regular(both, levels=2))
    assert tv.penalty().grid_random(size=4).height == 4


def test_a_notebook_shows_the_printout_as_text():
    odd = CARS.rename({"wt": "<b>"})
    recipe = tv.recipe("mpg ~ .", odd).step_center("<b>")
    workflow = tv.workflow(recipe, tv.linear_reg())
    results = workflow.fit_resamples(tv.vfold_cv(odd, v=2))
    for each in (recipe, workflow, workflow.fit(odd), folds(), results):
        page = each._repr_html_()
        assert "<strong>" in page and "<b>" not in page
        assert html.escape(repr(each).splitlines()[-1]) in page or "Fold2" in page
    assert "<table" in results._repr_html_()


def test_naive_bayes_prints_its_classes_and_moments():
    iris = tv.data("iris")
    shown = repr(tv.naive_Bayes().fit("Species ~ Sepal.Length", iris))
    setosa = iris["Sepal.Length"][:50]
    assert f"Sepal.Length  setosa      {setosa.mean():.3f}  {setosa.std():.4f}" in shown


@pytest.mark.parametrize("fit", [FIT, FIT.extract_fit_parsnip()])
def test_base_rs_readers_work_on_a_fit(fit):
    plain, larger = tv.lm("mpg ~ wt", CARS), tv.linear_reg().fit("mpg ~ wt + hp", CARS)
    for read in (tv.summary, tv.coef, tv.confint, tv.AIC, tv.BIC, tv.anova):
        assert repr(read(fit)) == repr(read(plain))
    assert tv.anova(fit, larger).equals(tv.anova(plain, tv.lm("mpg ~ wt + hp", CARS)))


def test_other_engines_give_their_coefficients_or_say_why_not():
    lasso = tv.linear_reg(penalty=1).set_engine("glmnet").fit("mpg ~ wt + hp", CARS)
    assert list(tv.coef(lasso).values()) == lasso.tidy()["estimate"].to_list()
    with pytest.raises(tv.ArgumentError, match="for the lm and glm engines"):
        tv.summary(lasso)
