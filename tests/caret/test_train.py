import pickle
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_r_parity, assert_same_as_r, r_answer

CV = caret.trainControl("cv", 3)
WITH_PROBABILITIES = caret.trainControl("cv", 3, classProbs=True, summaryFunction=caret.mnLogLoss)
quiet = pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")


def verdicts(obj):
    return {finding.verdict for finding in assert_r_parity(obj).findings}


def train(rows, outcome, method, trControl=CV, terms="a + b + c + group", **arguments):
    formula = f"{outcome} ~ {terms}"
    return caret.train(formula, rows, method, trControl=trControl, **arguments)


@quiet
@pytest.mark.parametrize(
    ("method", "outcome", "control", "arguments", "verdict"),
    [
        ("knn", "three", CV, {"tuneGrid": {"k": [2, 4]}}, "equal"),
        ("knn", "y", CV, {"tuneLength": 2, "preProc": "range"}, "equal"),
        ("lm", "y", CV, {"tuneGrid": {"intercept": [True, False]}}, "equal"),
        ("glm", "two", WITH_PROBABILITIES, {"family": "binomial"}, "equal"),
        ("glm", "y", CV, {"weights": np.arange(72) + 1.0}, "equal"),
        ("glmnet", "y", CV, {"tuneLength": 2, "preProcess": "scale"}, "close"),
        ("glmnet", "three", CV, {"tuneLength": 2}, "close"),
        ("rpart", "two", CV, {}, "equal"),
        ("rpart", "y", CV, {"control": {"minsplit": 25}}, "equal"),
        ("rf", "y", CV, {"ntree": 40}, "equal"),
        ("rf", "three", CV, {"ntree": 10}, "equal"),
        ("ranger", "three", CV, {"num_trees": 10}, "equal"),
        ("ranger", "y", CV, {"num_trees": 10}, "equal"),
        ("ranger", "two", WITH_PROBABILITIES, {"num_trees": 40, "tuneLength": 2}, "equal"),
        ("treebag", "two", CV, {"nbagg": 10}, "equal"),
        ("treebag", "three", CV, {"nbagg": 10}, "equal"),
        ("treebag", "y", CV, {}, "equal"),
        ("lda", "three", CV, {}, "equal"),
        ("qda", "two", WITH_PROBABILITIES, {}, "equal"),
        ("nb", "two", CV, {}, "equal"),
        ("multinom", "three", CV, {"trace": False, "tuneLength": 2}, "close"),
        ("svmLinear", "two", WITH_PROBABILITIES, {}, "close"),
        ("svmRadial", "y", CV, {"tuneLength": 2}, "close"),
    ],
)
def test_each_method_reaches_its_verdict(rows, method, outcome, control, arguments, verdict):
    fit = train(rows, outcome, method, control, **arguments)
    assert verdicts(fit) <= {"equal", verdict}
    assert pickle.loads(pickle.dumps(fit)).results.equals(fit.results)


def test_boosting_is_carets_once_its_fit_is_boxed(rows):
    """caret 7.0.1 writes into the booster, which xgboost 3 forbids."""
    pytest.importorskip("xgboost")
    grid = {"nrounds": [3, 6], "max_depth": 2, "eta": 0.3, "gamma": 0, "colsample_bytree": 1}
    grid = pl.DataFrame(grid | {"min_child_weight": 1, "subsample": 1})
    tv.set_seed(1)
    fit = train(rows, "y", "xgbTree", tuneGrid=grid)
    code = """
    library(caret); boxed <- own <- getModelInfo("xgbTree")$xgbTree
    boxed$fit <- function(...) list(booster = own$fit(...)); boxed$loop <- NULL
    boxed$predict <- function(modelFit, newdata, ...) predict(modelFit$booster, as.matrix(newdata))
    set.seed(1)
    suppressWarnings(train(y ~ a + b + c + group, as.data.frame(rows), method = boxed,
      tuneGrid = as.data.frame(grid), trControl = trainControl("cv", 3)))$results$RMSE
    """
    assert_same_as_r(fit.results["RMSE"], code, tolerance="xgboost", rows=rows, grid=grid)


@quiet
@pytest.mark.parametrize(
    "options",
    [
        {"number": 3, "selectionFunction": "oneSE"},
        {"method": "boot632", "number": 2},
        {"method": "repeatedcv", "number": 2, "repeats": 2, "selectionFunction": "tolerance"},
        {"method": "LOOCV"},
        {"method": "LGOCV", "number": 2, "p": 0.6, "sampling": "down"},
        {"method": "cv", "number": 2, "sampling": "up", "seeds": [[1, 2], [3, 4], 5]},
        {"method": "timeslice", "initialWindow": 15, "horizon": 5, "skip": 4},
        {"index": [range(20), range(10, 30)], "indexOut": [range(22, 30), range(8)]},
    ],
    ids=lambda options: "-".join(options) + options.get("method", ""),
)
def test_each_way_of_resampling(rows, options):
    control = caret.trainControl(**options)
    assert verdicts(train(rows.head(30), "two", "knn", control, tuneGrid={"k": [2, 5]})) == {
        "equal"
    }


@quiet
def test_no_resampling_leaves_the_stream_where_r_does(rows):
    fit = train(rows, "two", "knn", caret.trainControl("none", classProbs=True, sampling="down"))
    assert verdicts(fit) == {"equal"}
    assert fit.results.is_empty()


@quiet
@pytest.mark.parametrize("search", ["grid", "random"])
def test_default_grids(rows, search):
    names = [name for name in caret.getModelInfo() if name != "lm"]
    x, tables = rows.select("a", "b", "c"), []
    for name in names:
        tv.set_seed(1)
        request = caret.grids.Request(x, rows["two"], 2, search == "random")
        grid = caret.getModelInfo()[name].grid(request).unique(maintain_order=True)
        tables.append(grid.with_columns(pl.selectors.enum().cast(pl.String)))
    code = """
    library(caret)
    lapply(names, function(name) {
      set.seed(1)
      grid <- getModelInfo(name, regex = FALSE)[[1]]$grid(as.data.frame(x), y, 2, search)
      data.frame(lapply(unique(grid), as.vector))
    })
    """
    assert_same_as_r(tables, code, names=names, x=x, y=rows["two"], search=search)


def test_predictors_or_a_recipe_in_place_of_a_formula(rows):
    text = rows.with_columns(pl.col("two", "group").cast(pl.String))
    fit = caret.train(text.select("a", "group"), text["two"], "glm", "center", trControl=CV)
    assert verdicts(fit) == {"equal"}
    assert verdicts(train(text, "two", "lda").predict(text.head(3), type="prob")) == {"equal"}
    recipe = tv.recipe("y ~ a + b + group", rows).step_dummy("group").step_normalize("a", "b")
    assert verdicts(caret.train(recipe, data=rows, method="knn", trControl=CV)) == {"equal"}


def test_saved_tables_and_a_summary_of_ones_own(rows):
    def worst(data, lev, model):
        return {"worst": (data["pred"] - data["obs"]).abs().max()}

    control = caret.trainControl("cv", 3, summaryFunction=worst, savePredictions="final")
    tv.set_seed(1)
    fit = train(rows, "y", "knn", control, maximize=False)
    code = """
    library(caret); set.seed(1)
    worst <- function(data, lev, model) c(worst = max(abs(data$pred - data$obs)))
    x <- train(y ~ a + b + c + group, rows, method = "knn", metric = "worst", maximize = FALSE,
      trControl = trainControl("cv", 3, summaryFunction = worst, savePredictions = "final"))
    list(x$results, x$resample[order(x$resample$Resample), ], getTrainPerf(x),
         within(x$pred[order(x$pred$Resample, x$pred$rowIndex), ], rowIndex <- rowIndex - 1L))
    """
    ours = [fit.results, fit.resample, caret.getTrainPerf(fit), fit.pred]
    assert_same_as_r(ours, code, rows=rows)


@quiet
@pytest.mark.parametrize(
    ("method", "outcome"), [("lm", "y"), ("lda", "three"), ("glmnet", "two"), ("nb", "two")]
)
def test_printouts(rows, method, outcome):
    grids = {"glmnet": {"alpha": [0.5, 1], "lambda": 0.125}}
    fit = train(rows, outcome, method, tuneGrid=grids.get(method))
    code = f"{tv.to_r(fit, data=False)}\ncapture.output(model_fit)"
    printed = " ".join(r_answer(code, df=rows)).replace("predictor ", "predictors ")
    assert repr(fit).split() == printed.split()


@quiet
@pytest.mark.parametrize(
    ("method", "outcome", "options"),
    [
        ("lm", "y", {}),
        ("glmnet", "two", {"scale": False}),
        ("multinom", "three", {"scale": False}),
        ("rpart", "three", {"scale": False}),
        ("rpart", "y", {}),
        ("treebag", "y", {}),
        ("lda", "three", {}),
        ("knn", "y", {"nonpara": False}),
    ],
)
def test_importance(rows, method, outcome, options):
    control, grid = caret.trainControl("none"), {"cp": 0.02} if method == "rpart" else None
    terms = "a + b + c" if method in ("lda", "knn") else "a + b + c + group"
    found = caret.varImp(train(rows, outcome, method, control, terms, tuneGrid=grid), **options)
    assert verdicts(found) <= {"equal", "close"}


def test_models_side_by_side(rows):
    fits = {}
    for method in ("lm", "knn", "glm"):
        tv.set_seed(1)
        fits[method] = train(
            rows, "y", method, **{"weights": rows["c"].abs()} if method == "glm" else {}
        )
    compared = caret.resamples(fits)
    assert verdicts(compared.summary()) == verdicts(caret.diff(compared)) == {"equal"}
    assert "Upper diagonal" in repr(caret.diff(compared).summary("MAE"))
    with pytest.raises(tv.ArgumentError, match="different rows"):
        caret.diff(caret.resamples([fits["lm"], train(rows, "y", "lm")]))


def test_neighbours_on_their_own(rows):
    fit = caret.knn3("three ~ a + group", data=rows, k=4)
    assert verdicts(fit) == verdicts(caret.knnreg(rows.select("a", "b"), rows["y"])) == {"equal"}
    tv.set_seed(1)
    code = (
        "f <- caret::knn3(three ~ a + group, d, k = 4); set.seed(1); predict(f, d, type = 'class')"
    )
    assert_same_as_r(fit.predict(rows, type="class"), code, d=rows)


def test_the_list_of_methods():
    ours = caret.modelLookup()
    code = (
        "x <- do.call(rbind, lapply(names, caret::modelLookup)); data.frame(lapply(x, as.vector))"
    )
    assert_same_as_r(ours, code, names=list(caret.getModelInfo()))
    assert list(caret.getModelInfo("^svmL")) == ["svmLinear", "svmLinear2"]


def test_missing_values(rows):
    gappy = rows.with_columns(a=pl.when(pl.int_range(72) > 2).then("a"))
    with pytest.raises(tv.DataError, match="3 of 72 rows have missing values in 'a'"):
        train(gappy, "y", "lm")
    with pytest.warns(tv.TidyvalWarning, match="3 of 72 rows are left out"):
        fit = train(gappy, "y", "lm", na_action="na.omit")
    assert verdicts(fit) == {"equal"}
    assert fit.predict(gappy).is_null().to_list() == gappy["a"].is_null().to_list()
    assert len(fit.predict(gappy, na_action="na.omit")) == 69
    fit = train(gappy, "y", "lm", na_action="na.pass", preProcess="medianImpute")
    assert verdicts(fit) == {"equal"}
    assert not fit.predict(gappy).has_nulls()


def test_a_candidate_with_a_missing_score_is_not_chosen(rows):
    calls = iter(range(6))

    def flattering(data, lev, model):
        return {"score": [1.0, None, 1.0, 9.0, 1.0, 9.0][next(calls)]}

    control = caret.trainControl("cv", 3, summaryFunction=flattering, allowParallel=False)
    with pytest.warns(tv.TidyvalWarning, match="passed over"):
        assert train(rows, "y", "knn", control, tuneGrid={"k": [1, 2]}).bestTune.item() == 1


def test_any_level_name_and_made_up_rows(rows):
    data = rows.with_columns(
        two=pl.when(pl.col("y") > 1).then(pl.lit(">50K")).otherwise(pl.lit("<=50K"))
    )
    fit = train(data, "two", "lda", caret.trainControl("cv", 3, classProbs=True, sampling="smote"))
    assert fit.predict(type="prob").columns == list(fit.levels)
    assert (
        fit.workflow.fitted.mold.recipe.training[".outcome"].value_counts()["count"].n_unique() == 1
    )


def test_workers_do_not_change_the_results(rows):
    from joblib import parallel_config

    control = caret.trainControl(number=2, sampling="down")
    tv.set_seed(1)
    alone = train(rows, "two", "rf", control, ntree=10)
    tv.set_seed(1)
    with parallel_config("threading", n_jobs=3):
        assert train(rows, "two", "rf", control, ntree=10).results.equals(alone.results)


@pytest.mark.parametrize(
    ("outcome", "method", "arguments", "message"),
    [
        ("y", None, {}, "'glm', 'glmnet', .* 'xgbTree', not None"),
        ("y", "glmnet", {"tuneGrid": {"lambda_": 1}}, "needs the columns 'alpha', 'lambda'"),
        ("y", "knn", {"tuneGrid": {"k": [0]}}, "`k` must be"),
        ("y", "knn", {"ntree": 3}, "takes 'ntree'"),
        ("y", "knn", {"weights": np.ones(72)}, "cannot use case weights"),
        ("y", "lm", {"terms": "1"}, "no predictor"),
        ("y", "lda", {}, "does no regression"),
        ("y", "lm", {"metric": "Accuracy"}, "`metric` cannot be"),
        ("two", "glm", {"metric": "ROC"}, "classProbs=True"),
        ("y", "knn", {"trControl": caret.trainControl(index=[[0, 72]])}, "from 0 to 71"),
        ("y", "knn", {"trControl": caret.trainControl("none"), "tuneLength": 2}, "one row"),
        ("y", "xgbTree", {"tuneLength": 500}, "Lower `tuneLength`"),
    ],
)
def test_bad_input(rows, outcome, method, arguments, message):
    with pytest.raises(tv.TidyvalError, match=message):
        train(rows, outcome, method, **arguments)


def test_plots(rows):
    fits = [train(rows, "y", "glmnet"), train(rows, "y", "lm")]
    profile = caret.plot(fits[0], highlight=True)
    assert profile.data["y"].to_list() == fits[0].results["RMSE"].to_list()
    for plot in (profile, caret.varImp(fits[1]).autoplot(top=3), caret.resamples(fits).autoplot()):
        assert plot.draw().axes


def test_caret_loads_on_first_use():
    code = "import sys, tidyval as tv; assert 'tidyval.caret' not in sys.modules; tv.caret.train"
    subprocess.run([sys.executable, "-c", code], check=True)


@quiet
def test_equal_splits_are_settled_as_in_r():
    cars = tv.data("mtcars").select(pl.selectors.numeric())
    tv.set_seed(1)
    control = caret.trainControl(number=5)
    fit = caret.train("mpg ~ .", cars, "rpart", trControl=control, tuneGrid={"cp": 0.01})
    assert verdicts(fit) == {"equal"}


def test_yeo_johnson_works_with_a_formula_as_it_does_with_predictors(rows):
    data = rows.with_columns(pl.col("a").exp())
    tv.set_seed(1)
    by_formula = train(data, "y", "lm", terms="a + b", preProcess="YeoJohnson")
    tv.set_seed(1)
    by_columns = caret.train(data.select("a", "b"), data["y"], "lm", "YeoJohnson", trControl=CV)
    assert by_formula.results.equals(by_columns.results)
    assert verdicts(by_columns) <= {"equal", "close"}
    assert "known difference" in verdicts(by_formula)
    code = """x <- caret::train(y ~ a + b, data, method = "lm", preProcess = "YeoJohnson")
    length(x$preProcess$yj)"""
    assert_same_as_r(0, code, data=data)
