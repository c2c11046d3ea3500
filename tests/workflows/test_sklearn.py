import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import tidyval as tv
from tidyval.core.intake import as_frame
from tidyval.core.pandas_frames import to_pandas


@pytest.fixture(scope="module")
def birds():
    return tv.data("penguins").drop_nulls()


def prepared(data, formula="sex ~ ."):
    recipe = tv.recipe(formula, data).step_dummy(tv.all_nominal_predictors())
    return recipe.step_normalize(tv.all_predictors())


def test_a_search_over_an_estimator_gives_grid_search_cvs_scores(birds):
    data, costs = birds.select(pl.selectors.numeric(), "sex"), [0.01, 1.0]
    folds = tv.vfold_cv(data, v=3)
    spec = tv.sklearn_model(make_pipeline(StandardScaler(), SVC(C=tv.tune())))
    results = tv.workflow("sex ~ .", spec).tune_grid(folds, grid=pl.DataFrame({"C": costs}))
    peer = GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": costs}, cv=folds.split())
    peer.fit(data.drop("sex"), data["sex"].to_numpy())
    assert results.collect_metrics()["mean"].to_list() == pytest.approx(
        peer.cv_results_["mean_test_score"]
    )
    final = tv.workflow("sex ~ .", spec).finalize_workflow(results.select_best(metric="accuracy"))
    assert final.fit(data).extract_fit_engine().estimator[-1].C == 1
    with pytest.raises(tv.TidyvalError, match="no 'prob' predictions"):
        tv.workflow("sex ~ .", final.model).fit_resamples(folds, metrics=tv.metric_set(tv.roc_auc))


def test_ids_are_own_names_unless_those_clash():
    steps = PCA(n_components=tv.tune("k"), tol=tv.tune()), SVC(C=tv.tune(), tol=tv.tune())
    ids = {tunable.id for tunable in tv.sklearn_model(make_pipeline(*steps)).tunables()}
    assert ids == {"k", "pca__tol", "svc__tol", "C"}


def test_results_follow_the_seed_and_not_the_workers(birds):
    spec = tv.sklearn_model(ExtraTreesRegressor(3, max_depth=tv.tune()))

    def search(seed, allow_par):
        folds = tv.manual_rset([tv.make_splits(birds[::2], birds[1::2])] * 2, ["a", "b"])
        tv.set_seed(seed)
        control = tv.control_grid(allow_par=allow_par)
        workflow = tv.workflow("body_mass_g ~ .", spec)
        return workflow.tune_grid(folds, grid=3, control=control).collect_metrics()

    assert_frame_equal(search(1, True), search(1, False))
    assert not search(1, False).equals(search(2, False))


def test_a_pipeline_may_encode_and_impute_for_itself(birds):
    columns = make_column_transformer(
        (OneHotEncoder(drop="first"), ["species"]), (SimpleImputer(), ["bill_depth_mm"])
    )
    formula, weights = "body_mass_g ~ species + bill_depth_mm", tv.balanced_weights(birds["island"])
    fit = tv.sklearn_model(make_pipeline(columns, LinearRegression())).fit(formula, birds, weights)
    native = tv.linear_reg().fit(formula, birds, weights)
    assert_frame_equal(fit.predict(birds), native.predict(birds))
    assert fit.predict(tv.data("penguins")).to_series().null_count() == 0


def test_class_weights_and_probabilities_go_by_level(birds):
    data = birds.cast({"sex": pl.Enum(["male", "female"])})
    tree = DecisionTreeClassifier(min_samples_split=999, class_weight={"male": 9, "female": 1})
    fit = tv.sklearn_model(tree).fit("sex ~ year", data)
    assert fit.predict(data, "prob")[".pred_male"][0] == pytest.approx(9 * 168 / (9 * 168 + 165))
    assert tv.vi(fit)["Variable"].to_list() == ["year"]


def test_unusable_estimators_are_refused(birds):
    for estimator in (SVC, StandardScaler(), "svc"):
        with pytest.raises(tv.ArgumentError, match="classifier or regressor"):
            tv.sklearn_model(estimator)
    with pytest.raises(tv.FitError, match="'alpha'"):
        tv.sklearn_model(Ridge(alpha=-1)).fit("year ~ .", birds)


@pytest.mark.parametrize("convert", [pl.DataFrame.clone, pl.DataFrame.to_pandas])
def test_grid_search_cv_over_a_workflow_gives_tune_grids_scores(birds, convert):
    data = birds.cast({"sex": pl.Enum(["male", "female"])})
    workflow = tv.workflow(prepared(data), tv.logistic_reg(engine="glmnet", penalty=tv.tune("p")))
    folds, grid, given = tv.vfold_cv(data, v=3), {"p": [0.01, 0.1]}, convert(data)
    scoring = {"accuracy": "accuracy", "roc_auc": "roc_auc"}
    peer = GridSearchCV(workflow.to_sklearn(), grid, scoring=scoring, refit=False, cv=folds.split())
    peer.fit(convert(data.drop("sex")), given["sex"])
    ours = workflow.tune_grid(folds, grid=pl.DataFrame(grid)).collect_metrics()
    for name in scoring:
        means = ours.filter(pl.col(".metric") == name)["mean"].to_list()
        assert peer.cv_results_[f"mean_test_{name}"] == pytest.approx(means)


@pytest.mark.parametrize("kind", [int, bool, float])
def test_classes_come_back_as_they_were_given(birds, kind):
    x, y = birds.select(pl.selectors.float()).to_numpy(), (birds["sex"] == "male").to_numpy()
    model = tv.workflow("y ~ .", tv.nearest_neighbor("classification")).to_sklearn()
    with pytest.raises(NotFittedError):
        model.predict(x)
    model = clone(model.set_params(neighbors=1)).fit(x, y.astype(kind))
    predicted = pickle.loads(pickle.dumps(model)).predict(x)
    assert predicted.dtype == kind
    assert (predicted == y).mean() > 0.98
    with pytest.raises(tv.ArgumentError, match="Did you mean 'neighbors'"):
        model.set_params(n_neighbors=3)


def test_a_fitted_workflow_is_scored_on_the_original_scale(birds):
    recipe = tv.recipe("body_mass_g ~ species + year", birds).step_log("body_mass_g")
    model = tv.workflow(recipe, tv.linear_reg()).fit(birds).to_sklearn()
    x, y = birds.select("species", "year").to_pandas(), birds["body_mass_g"]
    assert model.score(x, y) > 0.6
    drops = permutation_importance(model, x, y, n_repeats=2, random_state=0).importances_mean
    assert drops[0] > 1 > 0.01 > drops[1]


def test_each_fit_uses_the_adapters_seed(birds):
    workflow = tv.workflow("year ~ .", tv.rand_forest("regression", trees=3))
    adapted = workflow.to_sklearn(random_state=7).fit(birds.drop("year"), birds["year"])
    tv.set_seed(7)
    assert np.array_equal(adapted.predict(birds), workflow.fit(birds).predict(birds)[".pred"])


def test_a_recipe_is_tuned_inside_a_pipeline(birds):
    recipe = tv.recipe("sex ~ bill_depth_mm + body_mass_g", birds)
    recipe = recipe.step_poly("body_mass_g", degree=tv.tune()).step_normalize(tv.all_predictors())
    pipeline = make_pipeline(recipe.to_sklearn(), LogisticRegression())
    search = GridSearchCV(pipeline, {"recipetransformer__degree": [3]}, cv=2)
    best = search.fit(birds.drop("sex").to_pandas(), birds["sex"].to_numpy()).best_estimator_
    assert list(best[-1].feature_names_in_) == list(best[0].get_feature_names_out())
    assert best[-1].n_features_in_ == 4
    assert "degree=3" in repr(best) + best._repr_html_()


@pytest.mark.parametrize("convert", [pl.DataFrame.clone, pl.DataFrame.to_pandas, to_pandas])
def test_factors_survive_as_they_were(convert):
    data = tv.data("attrition").select("Education", "MaritalStatus", "Age")[:50]
    recipe, x = tv.recipe("Age ~ .", data), data.drop("Age")
    assert_frame_equal(as_frame(recipe.to_sklearn().fit_transform(convert(x))), x)
    dummies = recipe.step_dummy(tv.all_predictors())
    assert_frame_equal(
        as_frame(dummies.to_sklearn().fit_transform(convert(x), data["Age"])),
        dummies.prep().bake(x),
    )
