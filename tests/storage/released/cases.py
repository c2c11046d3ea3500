"""Every kind of fitted object and result, and what a user can read from each.

`a42d292.zip` holds the pickles that the release at that commit made of these, each with what it
showed then. To write it, run this file with that commit's tidyval and tests on the import path.
"""

import json
import pickle
import sys
import warnings
import zipfile
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl

import tidyval as tv
from tidyval import caret

CARS = tv.data("mtcars").select("mpg", "wt", "hp", "carb", tv.factor("am", levels=[1, 0]))
IRIS = tv.data("iris")[::3]
ARGUMENTS = {"glmnet": {"penalty": 0.01}, "ranger": {"trees": 10}, "randomForest": {"trees": 10}}
MODELS = """bag_tree boost_tree decision_tree discrim_linear discrim_quad discrim_regularized
linear_reg logistic_reg mlp multinom_reg naive_Bayes nearest_neighbor null_model poisson_reg
rand_forest svm_linear svm_poly svm_rbf"""
SCALED = CARS.with_columns(pl.col("wt", "hp") / pl.col("wt", "hp").max())


def _model_fits():
    for model in MODELS.split():
        for engine, mode in tv.show_engines(model).rows():
            spec = getattr(tv, model)().set_engine(engine).set_mode(mode)
            outcome = "carb" if mode == "regression" else "am"
            fit = spec.update(ARGUMENTS.get(engine)).fit(f"{outcome} ~ wt + hp", SCALED)
            yield f"fit-{model}-{engine}-{mode}", fit
            yield f"engine-{model}-{engine}-{mode}", fit.extract_fit_engine()


def _recipes():
    steps = Path(import_module("tests.recipes.data").__file__).with_name("steps")
    seen = set()
    for path in sorted(steps.glob("test_*.py")):
        for example in getattr(import_module(f"tests.recipes.steps.{path.stem}"), "EXAMPLES", ()):
            if (name := example.step.function) not in seen:
                seen.add(name)
                yield f"recipe-{name}", example.recipe().prep()


def _workflows_and_results():
    from sklearn.linear_model import LogisticRegression

    formula = "log(mpg) ~ poly(wt, 2) + splines::ns(hp, df = 2) + cut(carb, 2) + scale(hp^2)"
    recipe = tv.recipe("mpg ~ .", CARS).step_log("mpg").step_dummy("am")
    recipe = recipe.step_mutate(far="wt - mean(wt)", near=pl.col("hp") - pl.col("hp").mean())
    lasso = tv.workflow(recipe, tv.linear_reg(penalty=tv.tune()).set_engine("glmnet"))
    plain = tv.workflow("am ~ wt", tv.logistic_reg())
    post = tv.tailor().adjust_probability_calibration(smooth=False)
    split, folds = tv.initial_split(CARS), tv.vfold_cv(CARS, v=4)
    saving = tv.control_grid(save_pred=True)
    weighted = CARS.with_columns(w=tv.frequency_weights("carb"))
    flagged = CARS.with_columns(pl.col("am") == "1")
    yield "workflow-formula", tv.workflow(formula, tv.linear_reg()).fit(CARS)
    yield "workflow-recipe", lasso.finalize_workflow({"penalty": 0.01}).fit(CARS)
    yield "workflow-boolean", plain.fit(flagged)
    yield "workflow-weights", plain.add_case_weights("w").fit(weighted)
    yield (
        "workflow-variables",
        tv.workflow(spec=tv.linear_reg()).add_variables("mpg", ["wt", "hp"]).fit(CARS),
    )
    yield (
        "workflow-tailor",
        plain.add_tailor(post.adjust_probability_threshold(0.4)).fit(CARS, data_calibration=CARS),
    )
    yield (
        "workflow-sklearn",
        tv.workflow("am ~ wt", tv.sklearn_model(LogisticRegression())).fit(CARS),
    )
    yield "estimator-classifier", plain.to_sklearn().fit(CARS.drop("am"), CARS["am"])
    yield "estimator-transformer", recipe.to_sklearn().fit(CARS.drop("mpg"), CARS["mpg"])
    yield "lm", tv.lm(formula, CARS)
    yield "glm", tv.glm("am ~ wt", tv.binomial, CARS)
    yield "split", split
    yield "three-way-split", tv.initial_validation_split(CARS)
    yield "folds", folds
    yield "bootstraps", tv.bootstraps(CARS, times=3)
    nested = tv.nested_cv(CARS, outside=tv.vfold_cv(v=2), inside=tv.vfold_cv(v=2))
    yield "nested-folds", nested
    yield "results-grid", lasso.tune_grid(folds, grid=3, control=saving)
    yield "results-resamples", plain.fit_resamples(folds, control=saving)
    yield "results-loo", tv.linear_reg().fit_resamples("log(mpg) ~ wt", tv.loo_cv(CARS))
    yield "results-race", lasso.tune_race_anova(folds, grid=4)
    yield "results-bayes", lasso.tune_bayes(folds, iter=1, initial=3)
    quiet = tv.control_sim_anneal(verbose_iter=False)
    yield "results-anneal", lasso.tune_sim_anneal(folds, iter=2, control=quiet)
    yield "results-nested", lasso.nested_tune_grid(nested, grid=2)
    yield "results-last-fit", plain.last_fit(split)
    both = tv.workflow_set({"a": "mpg ~ wt", "b": "mpg ~ hp"}, {"lm": tv.linear_reg()})
    yield "results-set", both.workflow_map("fit_resamples", resamples=folds)
    scored = plain.fit(CARS).augment(CARS)
    yield "conf-mat", tv.conf_mat(scored, "am", ".pred_class")
    yield "calibration", tv.cal_estimate_isotonic(scored, "am")
    yield "metric-set", tv.metric_set(tv.accuracy, tv.roc_auc)


def _carets():
    train = partial(caret.train, trControl=caret.trainControl("cv", 3), tuneLength=2)
    fits = {}
    for method in caret.modelLookup()["model"].unique().sort():
        outcome = "log(carb)" if method == "lm" else "am"
        options = {"rf": {"ntree": 10}, "ranger": {"num_trees": 10}}.get(method, {})
        tv.set_seed(1)
        fits[method] = train(f"{outcome} ~ wt + hp", SCALED, method, **options)
        yield f"caret-train-{method}", fits[method]
    yield "caret-train-preprocessed", train("am ~ wt + hp", SCALED, "knn", ["center", "scale"])
    compared = caret.resamples({name: fits[name] for name in ("knn", "lda")})
    yield "caret-resamples", compared
    yield "caret-differences", caret.diff(compared)
    yield "caret-preprocess", caret.preProcess(SCALED.select("wt", "hp"), ["center", "pca"])
    yield "caret-dummies", caret.dummyVars("~ am + wt", SCALED)
    yield "caret-knn3", caret.knn3("am ~ wt", SCALED)
    yield "caret-importance", caret.varImp(fits["rpart"])
    yield "caret-confusion", caret.confusionMatrix(fits["lda"].predict(SCALED), SCALED["am"])


def _plain(value):
    if isinstance(value, pl.DataFrame):
        return {column.name: _plain(column) for column in value}
    if isinstance(value, pl.Series):
        is_plain = value.dtype.is_numeric() and not value.dtype.is_decimal()
        return value.to_list() if is_plain else [str(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray) else value


def shown(name, value):
    """What the object gives its user, as plain values."""
    tv.set_seed(1)
    kind = name.split("-")[0]
    if kind == "recipe":
        return _plain(value.bake(import_module("tests.recipes.data").DATA["clean"].new))
    if kind in ("fit", "workflow", "lm", "glm") or name.startswith("caret-train"):
        return _plain(value.predict(CARS if kind in ("workflow", "lm", "glm") else SCALED))
    if kind == "estimator":
        use = value.transform if name.endswith("transformer") else value.predict_proba
        return _plain(use(CARS))
    if kind == "results":
        return _plain(value.collect_metrics())
    if name in ("split", "three-way-split"):
        return _plain(value.training())
    if name in ("folds", "bootstraps", "nested-folds"):
        return _plain(value.tidy())
    if name in ("caret-preprocess", "caret-dummies", "caret-knn3"):
        return _plain(value.predict(SCALED))
    return repr(value)


def write(path):
    tv.set_seed(1)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_LZMA) as archive:
        expected = {}
        for cases in (_model_fits, _recipes, _workflows_and_results, _carets):
            for name, value in cases():
                archive.writestr(f"{name}.pickle", pickle.dumps(value))
                expected[name] = shown(name, value)
        archive.writestr("shown.json", json.dumps(expected))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    write(sys.argv[1])
