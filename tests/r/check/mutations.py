"""Pipelines that meet every engine, switchable correction and tie, and faults to plant in them.

A pipeline is a function of `spoil`, through which it passes some results on their way.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

import tidyval as tv
from tests.differential.frames import Shape, frames
from tidyval import caret
from tidyval.parsnip.engine import EngineFit
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.stream import Stream
from tidyval.recipes.steps.scale import Normalize
from tidyval.tuning import selection
from tidyval.verbs.record import record_of, with_record
from tidyval.yardstick.metric import METRICS


def rows(outcome="numeric", *columns, size=41, seed=3):
    return frames(Shape(seed, size, ("normal", "skewed", *columns), outcome))[0]


NUMBERS, TWO, THREE = rows(), rows("two"), rows("three")
FOUR = NUMBERS.with_columns(y=tv.factor(NUMBERS["y"].rank("ordinal") // 11))
GAPS = NUMBERS.with_columns(NUMBERS["skewed"].clone().scatter([1, 6, 11, 20, 33, 38], None))
RARE = TWO.with_columns(y=tv.factor(["b" if at % 14 == 2 else "a" for at in range(41)]))
ZEROS = rows(size=97).with_columns(y=(pl.col("y") - pl.col("y").quantile(0.8)).clip(0))
EXACT = NUMBERS.with_columns(y=3 * pl.col("normal") + pl.col("skewed"))
TINY = NUMBERS.with_columns(pl.col("skewed") * 1e-20, pl.col("y") * 1e-5)
SQUARE = pl.DataFrame({"normal": [-1.0, 1, -1, 1] * 6, "skewed": [-1.0, -1, 1, 1] * 6})
EVEN = SQUARE.with_columns(y=tv.factor(list("aaaabbbb" * 3)))


HALVES = partial(tv.vfold_cv, v=2)


class Pipeline(NamedTuple):
    """`faults` maps each one to the stage that must be named. `wrong` are other arguments."""

    make: Callable
    faults: dict[str, str]
    wrong: dict | None = None
    is_provable: bool = True


def normalized(data):
    return tv.recipe("y ~ .", data).step_normalize("normal")


def scores(data):
    return tv.metric_set(tv.rmse if data["y"].dtype.is_numeric() else tv.accuracy)


def fitted(spec, data=NUMBERS, steps=lambda recipe: recipe, **wrong):
    def make(spoil):
        split = tv.initial_split(data, prop=0.7)
        train = tv.training(split)
        model = tv.workflow(steps(normalized(train)), spec).fit(train)
        made = spoil("predictions", model.augment(tv.testing(split)))
        estimate = ".pred" if ".pred" in made else ".pred_class"
        return spoil("metrics", scores(data)(made, "y", estimate=estimate))

    faults = {"rows": "split", "scale": "step_normalize", "shuffled": "fit", "shifted": "fit"}
    faults |= {"spoilt predictions": "predictions", "metric": "metrics", "spoilt metric": "metrics"}
    return Pipeline(make, faults | {"argument": "fit"} if wrong else faults, wrong)


def without(pipeline, *faults):
    return pipeline._replace(faults={k: v for k, v in pipeline.faults.items() if k not in faults})


def searched(spec, grid, data=NUMBERS, folds=HALVES, **wrong):
    def make(spoil):
        resamples = folds(data)
        flow = tv.workflow(normalized(data), spec)
        results = flow.tune_grid(resamples, grid=pl.DataFrame(grid), metrics=scores(data))
        return results.select_best()

    faults = {"rows": "resamples", "scale": "step_normalize", "metric": "metrics"}
    faults |= dict.fromkeys(("shuffled", "shifted", "argument"), "predictions")
    return Pipeline(make, faults | {"selection": "selection"}, wrong)


def nested(spoil):
    folds = tv.nested_cv(NUMBERS, tv.vfold_cv(v=2), tv.vfold_cv(v=2))
    flow = tv.workflow("y ~ .", LASSO)
    grid = pl.DataFrame({"penalty": [0.01, 1]})
    return flow.nested_tune_grid(folds, grid=grid, metrics=scores(NUMBERS)).collect_metrics()


def trained(method, grid, data=NUMBERS, **wrong):
    def make(spoil):
        control = caret.trainControl("cv", number=2)
        return caret.train("y ~ .", data, method, trControl=control, tuneGrid=grid)

    faults = dict.fromkeys(("shuffled", "shifted", "argument"), "predictions")
    return Pipeline(make, faults | {"rows": "resamples"}, wrong)


def baked(steps, data=NUMBERS, is_provable=True):
    def make(spoil):
        return spoil("predictions", steps(normalized(data)).prep().bake(data))

    faults = {"scale": "step_normalize", "spoilt predictions": "recipe"}
    return Pipeline(make, faults if is_provable else {"scale": "step_normalize"}, None, is_provable)


def sparse(spoil):
    groups = tv.factor([f"g{at % 41}" for at in range(82)])
    data = pl.concat([NUMBERS.with_columns(pl.col("skewed").floor() - 2)] * 2).with_columns(
        g=groups
    )
    recipe = tv.recipe("y ~ skewed + g", data).step_dummy("g")
    model = tv.workflow(recipe, tv.boost_tree("regression", trees=2, tree_depth=1))
    return spoil("predictions", model.fit(data).predict(data.head(9)))


def null_model(spoil):
    model = tv.null_model("regression").fit("y ~ .", NUMBERS)
    return spoil("predictions", model.predict(NUMBERS.head(9)))


def by_formula(spec, data=NUMBERS, formula="y ~ ."):
    """For the engines that need a package beyond the pinned R's, to record their answers."""

    def make(spoil):
        return spoil("predictions", spec.fit(formula, data).predict(data.head(9)))

    return Pipeline(make, {"shifted": "fit"})


def contrast_noise(spoil):
    data = frames(Shape(60130, 25, ("tied", "constant", "binary", "ordered"), "numeric"))[0]
    return tv.boost_tree("regression", trees=12).fit("y ~ (tied + constant + ordered)^2", data)


def pruned_at_a_split(spoil):
    data = frames(Shape(576251, 97, ("constant", "tied", "share", "skewed"), "numeric"))[0]
    tv.set_seed(576251)
    options = {"trControl": caret.trainControl("boot", number=2), "preProcess": ("zv", "range")}
    return caret.train("y ~ .", data, "rpart", tuneLength=2, **options)


def unswapped(spoil):
    cars, control = tv.data("mtcars"), caret.trainControl("cv", number=2)
    return caret.train("mpg ~ .", cars, "leapSeq", trControl=control, tuneLength=2)


def unpaired(spoil):
    """With its correction on, this is refused, so only the other setting has a result."""
    control = caret.trainControl("cv", number=3)
    fits = [caret.train(f"y ~ {x}", NUMBERS, "lm", trControl=control) for x in ("normal", "skewed")]
    with tv.set_corrections(False):
        return caret.diff(caret.resamples(fits))


def pruned_by_folds(spoil):
    return spoil("predictions", tv.classic.tree("y ~ .", NUMBERS, minsize=4).cv_tree(K=3))


def lightly_weighted(spoil):
    weights = tv.importance_weights(0.01 + 0.01 * (THREE["y"] == THREE["y"][0]))
    model = tv.decision_tree("classification").fit("y ~ .", THREE, case_weights=weights)
    return spoil("predictions", model.predict(THREE, type="prob"))


OF_A_FIT = {"shuffled": "fit", "shifted": "fit", "spoilt predictions": "predictions"}
ALL = tv.all_numeric_predictors()
LASSO = tv.linear_reg(penalty=tv.tune(), engine="glmnet")
BOOSTED = tv.boost_tree("regression", trees=4)
RANGER = tv.rand_forest("regression", trees=8)
NEIGHBOURS = tv.nearest_neighbor("regression", neighbors=tv.tune())
TREE = tv.decision_tree("classification", min_n=tv.tune())
XGB_GRID = {"nrounds": [2, 4], "max_depth": [2, 2], "eta": [0.3, 0.3], "gamma": [0, 0]}
XGB_GRID |= dict.fromkeys(("colsample_bytree", "min_child_weight", "subsample"), (1, 1))
COUNTS = NUMBERS.with_columns(pl.col("y").abs().round())
STOPPING = tv.boost_tree("regression", trees=tv.tune(), min_n=2, learn_rate=1, stop_iter=2)
CONSTANT = NUMBERS.with_columns(flat=pl.Series([2.5] * 40 + [None]))

PIPELINES = {
    "lm": fitted(tv.linear_reg()),
    "lm on tiny values": fitted(tv.linear_reg(), TINY),
    "linear glm": fitted(tv.linear_reg(engine="glm")),
    "logistic glm": fitted(tv.logistic_reg(), TWO),
    "lasso past its path": fitted(LASSO.set_args(penalty=1e-6), EXACT, penalty=0.3),
    "ridge past its path": fitted(LASSO.set_args(penalty=1e-3, mixture=0), mixture=1),
    "logistic glmnet": fitted(tv.logistic_reg(penalty=0.02, engine="glmnet"), TWO, penalty=0.03),
    "multinomial glmnet": fitted(
        tv.multinom_reg(penalty=0.02, engine="glmnet"), THREE, mixture=0.5
    ),
    "multinom": fitted(tv.multinom_reg(penalty=0.1), THREE, penalty=0.2),
    "network": fitted(tv.mlp("regression", hidden_units=2, epochs=8), epochs=4),
    "network of classes": fitted(
        tv.mlp("classification", hidden_units=2, epochs=8), TWO, penalty=1
    ),
    "tree": fitted(tv.decision_tree("regression", min_n=12), tree_depth=1),
    "neighbours": fitted(NEIGHBOURS.set_args(neighbors=4), neighbors=5),
    "ranger": fitted(RANGER, mtry=2),
    "ranger with missing values": fitted(RANGER, GAPS, mtry=2),
    "randomForest": fitted(RANGER.set_engine("randomForest"), mtry=2),
    "xgboost after PCA": fitted(BOOSTED, steps=lambda r: r.step_pca(ALL, num_comp=2), trees=5),
    "xgboost after ICA": fitted(BOOSTED, steps=lambda r: r.step_ica(ALL, num_comp=2), trees=5),
    "radial machine": fitted(tv.svm_rbf("regression", rbf_sigma=0.5), cost=2),
    "polynomial machine": fitted(tv.svm_poly("regression", degree=2), degree=1),
    "linear machine": fitted(tv.svm_linear("regression", engine="kernlab"), cost=0.02),
    "LiblineaR": fitted(tv.svm_linear("regression", "LiblineaR", cost=0.1), cost=0.01),
    "machines for four classes": without(
        fitted(tv.svm_linear("classification", "kernlab"), FOUR), "shifted"
    ),
    "null model": without(Pipeline(null_model, OF_A_FIT), "shuffled"),
    "mars with equal hinges": by_formula(
        tv.mars("regression"), NUMBERS.with_columns(twice=2 * pl.col("normal"))
    ),
    "bagged mars": by_formula(tv.bag_mars("regression").set_engine("earth", times=2)),
    "C5.0 tree": by_formula(tv.decision_tree("classification", "C5.0"), THREE),
    "C5.0 boosting": by_formula(tv.boost_tree("classification", "C5.0", trees=3), THREE),
    "conditional tree": by_formula(tv.decision_tree("regression", "partykit")),
    "naivebayes": by_formula(tv.naive_Bayes("classification").set_engine("naivebayes"), THREE),
    "bagged trees": by_formula(tv.bag_tree("regression").set_engine("rpart", times=2)),
    "additive model": by_formula(tv.gen_additive_mod("regression"), formula="y ~ s(normal, k = 4)"),
    "additive model with a straight term": by_formula(
        tv.gen_additive_mod("regression"),
        rows(size=70).with_columns(pl.col("y") + 3 * pl.col("normal").sin()),
        "y ~ s(normal) + s(skewed)",
    ),
    "poisson glm": by_formula(tv.poisson_reg(), COUNTS),
    "poisson glmnet": by_formula(tv.poisson_reg(penalty=0.02, engine="glmnet"), COUNTS),
    "linear discriminant": by_formula(tv.discrim_linear(), TWO),
    "quadratic discriminant": by_formula(tv.discrim_quad(), TWO),
    "regularised discriminant": by_formula(
        tv.discrim_regularized(frac_common_cov=0.5, frac_identity=0.2), TWO
    ),
    "naive Bayes": by_formula(tv.naive_Bayes().set_engine("klaR", usekernel=False), TWO),
    "lightgbm that stops early": without(
        searched(STOPPING.set_engine("lightgbm", validation=0.3), {"trees": [10, 30]}),
        *("rows", "scale", "metric", "shuffled", "argument", "selection"),
    ),
    "a tree with small weights": Pipeline(lightly_weighted, OF_A_FIT),
    "sparse zeros": Pipeline(sparse, OF_A_FIT),
    "boosted submodels": searched(
        BOOSTED.set_args(trees=tv.tune()), {"trees": [1, 6]}, learn_rate=0.4
    ),
    "ridge search": searched(LASSO.set_args(mixture=0), {"penalty": [1e-3, 9]}, mixture=1),
    "a rare class": without(
        searched(TREE, {"min_n": [2, 30]}, RARE, partial(tv.vfold_cv, v=3, strata="y")),
        "argument",
    ),
    "tied strata": searched(
        LASSO, {"penalty": [0.01, 1]}, ZEROS, partial(tv.vfold_cv, v=2, strata="y"), mixture=0.2
    ),
    "leave one out": without(
        searched(NEIGHBOURS, {"neighbors": [1, 3]}, NUMBERS.head(9), tv.loo_cv, dist_power=1),
        "shuffled",
    ),
    "nested": Pipeline(
        nested, {"shuffled": "selection", "shifted": "selection", "metric": "metrics"}
    ),
    "caret glmnet": trained("glmnet", {"alpha": [0, 0], "lambda": [1e-3, 2]}, mixture=1),
    "caret on different rows": Pipeline(unpaired, {"shifted": "predictions"}),
    "caret leapSeq": Pipeline(unswapped, {"shuffled": "predictions", "shifted": "predictions"}),
    "cv_tree": Pipeline(pruned_by_folds, {"spoilt predictions": "tree"}),
    "caret xgbTree": trained("xgbTree", XGB_GRID, learn_rate=0.4),
    "caret rpart": Pipeline(
        pruned_at_a_split, {"shuffled": "predictions", "shifted": "predictions"}
    ),
    "a network that does not settle": fitted(
        tv.mlp("regression", penalty=1), rows("numeric", "large")
    )._replace(is_provable=False),
    "equally probable classes": without(fitted(tv.logistic_reg(), EVEN), "shuffled", "shifted"),
    "components of one variance": baked(
        lambda r: r.step_normalize("skewed").step_pca(ALL), SQUARE.with_columns(y=1.0)
    ),
    "components of components": baked(lambda r: r.step_pca(ALL).step_ica(ALL, num_comp=2)),
    "an unrelated column": baked(
        lambda r: r.step_ica(ALL, num_comp=2), NUMBERS.with_columns(flat=2.5)
    ),
    "a search that does not settle": baked(
        lambda r: r.step_ica(ALL, num_comp=2, options={"maxit": 1})
    ),
    "a component without variance": baked(
        lambda r: r.step_kpca_rbf(ALL, num_comp=2, sigma=1e-10), is_provable=False
    ),
    "an imputed constant": baked(
        lambda r: r.step_impute_linear("flat", impute_with="normal"), CONSTANT
    ),
    "noise in a contrast": Pipeline(contrast_noise, {"shifted": "fit"}, None, False),
}


def _subclasses(kind):
    return {kind}.union(*map(_subclasses, kind.__subclasses__()))


def _in_predictions(change):
    def plant(patch, pipeline):
        def faulty(predict):
            return lambda *given: tv.Predictions(**change(dict(predict(*given))))

        for kind in _subclasses(EngineFit):
            if "predict" in vars(kind):
                patch.setattr(kind, "predict", faulty(kind.predict))

    return plant


def _shuffled(made):
    return {kind: np.roll(values, 1, axis=1) for kind, values in made.items()}


def _shifted(made):
    if "numeric" in made:
        return {"numeric": made["numeric"] * 1.02}
    others = made["probabilities"].shape[2]
    return {"classes": (made["classes"] + 1) % others, "probabilities": made["probabilities"]}


def _in_rows(patch, pipeline):
    indices = Stream.indices
    patch.setattr(Stream, "indices", lambda *given, **named: np.roll(indices(*given, **named), 1))


def _in_scale(patch, pipeline):
    learn = Normalize._learned
    patch.setattr(
        Normalize, "_learned", lambda self, names, moments: learn(self, names, moments * 1.01)
    )


def _in_argument(patch, pipeline):
    arguments = ModelSpec.arguments
    patch.setattr(ModelSpec, "arguments", lambda *given: {**arguments(*given), **pipeline.wrong})


def _in_metric(patch, pipeline):
    def flattering(metric):
        return replace(metric, arithmetic=lambda cases: metric.arithmetic(cases) * 1.0005)

    for function in (tv.rmse, tv.accuracy):
        patch.setitem(METRICS, function, flattering(METRICS[function]))


def _in_selection(patch, pipeline):
    ranked = selection._ranked
    patch.setattr(selection, "_ranked", lambda *given: (ranked(*given)[0][::-1], ranked(*given)[1]))


def _moved(frame):
    return frame.with_columns(
        next(column for column in frame if column.dtype.is_float()) * 1.05 + 0.05
    )


IN_CODE = {
    "shuffled": _in_predictions(_shuffled),
    "shifted": _in_predictions(_shifted),
    "rows": _in_rows,
    "scale": _in_scale,
    "argument": _in_argument,
    "metric": _in_metric,
    "selection": _in_selection,
}
# These change a result after the call that made it, and leave its record as it was.
IN_RESULTS = {
    "spoilt predictions": ("predictions", _moved),
    "spoilt metric": ("metrics", lambda f: f.with_columns(pl.lit(1.05).alias(".estimate"))),
}


def result_of(pipeline, fault=None, patch=None):
    def spoil(what, frame):
        where, change = IN_RESULTS.get(fault, (None, None))
        return with_record(change(frame), record_of(frame)) if what == where else frame

    if fault in IN_CODE:
        IN_CODE[fault](patch, pipeline)
    tv.set_seed(5)
    return pipeline.make(spoil)
