"""What course documents do with models, each against R.

Recording needs Metrics, MLmetrics, adabag, bonsai, caTools, discrim, fastDummies, forecast, leaps, naivebayes, neuralnet, party and ROSE, besides the usual packages.
"""

# ruff: noqa: E501

import pickle

import pytest

import tidyval as tv

DATA = """
set.seed(3)
cars <- mtcars[c("mpg", "wt", "disp", "qsec", "am")]
two <- droplevels(iris[c(51:75, 121:145), c(1, 2, 5)])
"""

TIDYMODELS = r"""
f <- fit(linear_reg(), mpg ~ wt, cars); unname(c(summary(f$fit)$r.squared, coef(f$fit), nobs(extract_fit_engine(f))))
f <- decision_tree("classification") |> fit(Species ~ ., two); list(as.vector(f$fit$variable.importance), unname(predict(f$fit, two, type = "class")))
f <- linear_reg(penalty = 1) |> set_engine("glmnet", family = "gaussian") |> fit(mpg ~ ., cars); c(f$fit$lambda[1:3], as.vector(coef(f$fit, s = 1)))
f <- logistic_reg() |> fit(Species ~ ., two, family = "binomial"); tidy(f)
folds <- vfold_cv(cars, 4); folds$n <- map_dbl(folds$splits, function(s) nrow(analysis(s))); collect_metrics(fit_resamples(linear_reg(), mpg ~ wt, folds))
b <- bootstraps(two, 3) |> mutate(m = map(splits, ~ glm(Species ~ ., binomial, analysis(.x)))); map_dbl(b$m, AIC)
s <- workflow_set(list(a = mpg ~ wt, b = mpg ~ disp), list(lm = linear_reg())) |> mutate(wflow_id = gsub("_lm", "", wflow_id)); r <- workflow_map(s, "fit_resamples", resamples = vfold_cv(cars, 3)); list(nrow(r), r |> filter(wflow_id == "b") |> collect_metrics() |> pull(mean), collect_metrics(r$result[[1]]))
r <- recipe(mpg ~ ., cars) |> step_mutate_at(am, fn = as.factor) |> step_mutate_at(wt, fn = function(x) x * 2) |> step_mutate(across(c(disp, qsec), log)); bake(prep(r), NULL)
r <- recipe(mpg ~ ., cars) |> step_mutate_at(wt, fn = list(a = sqrt, b = ~ .x^2)) |> prep(); coef(lm(formula(r), juice(r)))
b <- bootstraps(cars, 3) |> mutate(m = map(splits, ~ lm(mpg ~ wt, data = .x)), k = map(m, tidy)); unnest(b, k)$estimate
k <- table(rev(two$Species)[c(1:9, 30:50, 10:29)], two$Species); list(accuracy(k), sens(k), as.vector(conf_mat(k)$table))
s <- workflow_set(leave_var_out_formulas(mpg ~ wt * disp + qsec, cars), list(lm = linear_reg())); list(s$wflow_id, tidy(fit(extract_workflow(s, "wt_lm"), cars)))
m <- lm(mpg ~ wt, as_tibble(cars)); list(augment(m, newdata = tibble(wt = 1:2), interval = "prediction", se_fit = TRUE), augment(m, interval = "confidence", conf.level = 0.8), tidy(summary(m)))
f <- rand_forest("regression", mtry = sqrt(7), trees = 9) |> fit(mpg ~ ., cars); f$fit$mtry
penalty <- c(0.1, 1); mixture <- seq(0, 1, 0.5); crossing(penalty, mixture)
nrow(extract_parameter_set_dials(rand_forest(mtry = tune(), min_n = tune())))
f <- naive_Bayes() |> set_engine("naivebayes") |> fit(Species ~ ., two); predict(f, two, type = "prob")
"""

CARET = r"""
f <- train(mpg ~ wt, cars, method = "lm", trControl = cv); unname(c(residuals(f)[1:3], fitted(f)[1:3], predict(f, new_data = cars[1:2, ], interval = "confidence")[1:3]))
f <- train(mpg ~ ., cars, method = "glmnet", trControl = cv, tuneLength = 2); as.vector(coef(f$finalModel, f$bestTune$lambda))
f <- train(mpg ~ ., cars, method = "leapForward", trControl = cv); coef(f$finalModel, f$bestTune$nvmax)
f <- train(Species ~ ., two, method = "rpart", trControl = cv, control = rpart::rpart.control(minsplit = 4, cp = 0)); f$results$Accuracy
f <- train(Species ~ ., iris, method = "lda", trControl = cv); c(as.vector(confusionMatrix(f)$table), as.vector(confusionMatrix(f, "none")$table), as.vector(f$finalModel$means))
f <- train(Species ~ ., iris, method = "lda", trControl = trainControl("cv", 3, summaryFunction = multiClassSummary, classProbs = TRUE, returnData = FALSE)); f$results[c(2:3, 5:15)]
f <- train(Species ~ ., two, method = "lda", trControl = trainControl("cv", 3, summaryFunction = multiClassSummary)); f$results[-1]
f <- train(Species ~ ., two, ntree = 10, importance = TRUE, trControl = cv, tuneLength = 1); list(varImp(f)$importance$virginica, varImp(f$finalModel)$virginica)
f <- train(mpg ~ ., cars, method = "pls", trControl = cv); varImp(f, scale = FALSE)$importance$Overall
f <- train(Species ~ ., two, method = "nnet", trControl = trainControl("none"), tuneGrid = data.frame(size = 3, decay = 0.1), maxit = 5, trace = FALSE); varImp(f, scale = FALSE)$importance$Overall
list(varImp(lm(mpg ~ ., cars))$Overall, varImp(randomForest::randomForest(mpg ~ ., cars, ntree = 5))$Overall)
list(filterVarImp(two[1:2], two$Species)$virginica, filterVarImp(cars[2:3], cars$mpg)$Overall)
b <- BoxCoxTrans(cars$disp); c(b$lambda, predict(b, cars$disp[1:3]), predict(BoxCoxTrans(cars$am), 0:1))
r <- resamples(list(a = train(mpg ~ wt, cars, method = "lm", trControl = cv), b = train(mpg ~ disp, cars, method = "lm", trControl = cv))); as.vector(modelCor(r))
f <- train(Species ~ ., two, method = "lda", trControl = trainControl("cv", 3, classProbs = TRUE, savePredictions = TRUE)); thresholder(f, c(0.3, 0.6))[-1]
p <- factor(ifelse(two[[1]] > 6.2, "virginica", "versicolor")); list(broom::tidy(confusionMatrix(p, two$Species)), posPredValue(p, two$Species), negPredValue(p, two$Species))
m <- confusionMatrix(rev(two$Species)[c(1:9, 30:50, 10:29)], two$Species); list(as.data.frame(m$table), as.vector(m$table / sum(m$table)), m[[3]][1], m$byClass[1:2], m$table[1, 2], confusionMatrix(rev(iris$Species), iris$Species)$byClass[, "Sensitivity"])
f <- train(mpg ~ ., cars, method = "glmnet", trControl = cv, tuneLength = 2); list(f$finalModel$tuneValue$alpha, f$finalModel$xNames, f$coefnames, as.vector(preProcess(cars, "pca")$rotation[, "PC1"]^2))
f <- train(mpg ~ wt, data = cars, subset = 1:20, method = "lm", trControl = cv); g <- train(cars[2:3], cars$mpg, method = "knn", trControl = cv, na.action = na.omit); c(f$results$RMSE, g$results$RMSE)
r <- rfe(mpg ~ ., data = cars, sizes = 1:2, rfeControl = rfeControl(lmFuncs, method = "cv", number = 3, verbose = FALSE)); list(r$optsize, r$results$RMSE)
f <- train(mpg ~ ., cars, ntree = 9, tuneGrid = expand.grid(.mtry = sqrt(7)), trControl = cv); list(f[[4]]$RMSE, f["bestTune"][[1]]$mtry, varImp(f)[[1]]$Overall, with(f, results$MAE))
c(R2(cars$wt, cars$qsec, form = "traditional"), as.vector(spatialSign(as.matrix(cars[1:2, ]))))
"""

OTHERS = r"""
unname(c(coef(lm(cars$mpg ~ cars$wt + log(cars[, 3]))), coef(lm(cars$mpg ~ ., data = cars)), coef(glm(two[, 3] ~ two$Sepal.Width, family = binomial))))
g <- glm(am ~ wt, binomial, cars, maxit = 50, na.action = na.omit); unname(c(predict(g, cars[1:2, ], "response"), predict.glm(g, cars[1:2, ], type = "resp"), logLik(g), as.vector(confint.default(g))))
a <- lm(mpg ~ wt, cars); w <- lm(mpg ~ ., cars); b <- lm(formula(a), cars[1:20, ]); unname(c(AIC(a, w)$df, BIC(a, w)$BIC, coef(b), as.vector(confint(a, "wt", 0.9)), predict(a, cars[1:2, ], interval = "pred")[, "lwr"]))
f <- randomForest::randomForest(Species ~ ., two, ntree = 9, proximity = TRUE, method = "class"); list(unname(predict(f, two, type = "class")), as.vector(predict(f, two, type = "vote")))
g <- glm(am ~ wt, binomial, cars); s <- summary(lm(mpg ~ wt, cars)); unname(c(g$y, g$linear.predictors, g$rank, g$df.null, summary(g)$aic, s$fstatistic, s$residuals, s$df, g$model$wt, model.frame(g)$am))
f <- randomForest::randomForest(Species ~ ., two, ntree = 30, importance = TRUE); list(as.vector(f$importance), as.vector(f$votes), f$classes, f$type)
p <- prcomp(cars, scale = TRUE); a <- p$x[, 1] * p$rotation[1, 1]; p$rotation <- -p$rotation; p$x <- -p$x; unname(c(a, p$x[, 1] * p$rotation[1, 1]))
library(rpart); r <- rpart(Ozone ~ ., airquality, na.action = na.omit, model = TRUE); list(unname(predict(r, type = "vector")), abs(as.vector(coef(MASS::lda(Species ~ ., two)))), round(as.vector(fitted(nnet::multinom(Species ~ ., iris[-(3:4)], trace = FALSE))), 1)[1:5])
g <- glm(am ~ wt, binomial, cars); list(with(g, null.deviance - deviance), class::knn(two[1:2], two[1:9, 1:2], two$Species, k = sqrt(50)), randomForest::randomForest(mpg ~ ., cars, mtry = sqrt(7), ntree = 3)$mtry)
c(as.vector(caTools::colAUC(iris[1:2], iris$Species)), caTools::colAUC(cars$wt, cars$am))
d <- airquality; f <- Temp ~ Wind + Ozone; list(dim(model.matrix(Ozone ~ ., d)), sum(model.matrix(Ozone ~ log(Wind), data = d)), dim(model.matrix(f, d)[, -1]), dim(model.matrix(as.formula("~ Ozone"), d)))
library(MASS); m <- lda(Species ~ ., data = two); l <- loess(mpg ~ wt, cars, control = loess.control(surface = "direct")); unname(c(update(m, data = two[-1, ])$prior, predict(l, data.frame(wt = 9)), prcomp(cars)$sd))
library(mgcv); a <- gam(mpg ~ s(wt, k = 4) + am, data = cars); b <- gam(Species ~ s(Sepal.Width, k = 4), binomial, two, method = "REML"); round(c(summary(a)$r.sq, as.vector(predict(a, cars[1:3, ])), as.vector(predict(b, two[1:3, ], type = "response")), fitted(a)[1]), 2)
library(mlbench); a <- mlbench.friedman1(3); b <- mlbench.circle(9, 3); list(as.vector(a$x), a$y, as.data.frame(b))
library(mlbench); a <- mlbench.2dnormals(8, 3); b <- mlbench::mlbench.spirals(9, 1.5, 0.1); list(as.vector(a$x), a$classes, as.vector(b$x), b$classes)
r <- rpart::rpart(am ~ wt, cars, method = "class"); p <- predict(r, cars, type = "class"); c(sum(p == 1), sum(predict(r, cars, type = "class") != 0), mean(p == cars$am))
library(Metrics); a <- cars$mpg; p <- 37 - 5 * cars$wt; c(rmse(a, p), mae(a, p), mse(a, p), mape(a, p), mdae(a, p), msle(a, p), rmsle(a, p), rae(a, p), rse(a, p), smape(a, p), sse(a, p), bias(a, p), ae(a, p)[1])
a <- cars$am; p <- 1 / cars$wt; k <- as.numeric(p > 0.3); c(Metrics::auc(a, p), Metrics::logLoss(a, p), Metrics::accuracy(a, k), Metrics::ce(a, k), Metrics::precision(a, k), Metrics::recall(a, k), ModelMetrics::auc(a, p), ModelMetrics::rmse(a, p), ModelMetrics::mae(a, p), ModelMetrics::mse(a, p))
library(MLmetrics); a <- cars$mpg; p <- 37 - 5 * cars$wt; c(RMSE(p, a), MSE(p, a), MAE(p, a), MAPE(p, a), MedianAE(p, a), R2_Score(p, a), RMSLE(p, a))
library(MLmetrics); a <- cars$am; p <- 1 / cars$wt; k <- as.numeric(p > 0.3); c(AUC(p, a), LogLoss(p, a), Accuracy(k, a), ZeroOneLoss(k, a), F1_Score(a, k), Precision(a, k, "1"), Recall(a, k), Sensitivity(a, k, positive = "1"), Specificity(a, k), as.vector(ConfusionMatrix(k, a)))
m <- lm(mpg ~ wt, cars); unname(c(modelr::rmse(m, cars), modelr::mae(m, cars), modelr::mse(m, cars), modelr::add_residuals(cars, m)$resid))
"""

# ROSE looks for its `data` among R's global variables only.
LEARNERS = r"""
library(neuralnet); d <- as.data.frame(scale(cars)); n <- neuralnet(mpg ~ wt + disp, d, hidden = c(3, 2), threshold = 0.1); c(as.vector(n$result.matrix), compute(n, d[1:3, 2:3])$net.result, n$net.result[[1]][1:2], runif(1))
n <- neuralnet::neuralnet(Species ~ ., two, 2, 0.3, rep = 2, err.fct = "ce", linear.output = FALSE); c(n$result.matrix[1:3, 2], as.vector(predict(n, two[1:2, ], rep = 2)), n$weights[[1]][[2]][, 1]) |> unname()
library(neuralnet); a <- neuralnet(am + qsec ~ wt, cars, 0, 1, algorithm = "rprop-"); b <- neuralnet(am ~ wt, cars, 2, 0.2, act.fct = "tanh", algorithm = "backprop", learningrate = 0.002); c(as.vector(a$result.matrix), as.vector(b$result.matrix))
library(partykit); a <- ctree(Species ~ ., iris); b <- ctree(breaks ~ ., warpbreaks, control = ctree_control(mincriterion = 0.3, minbucket = 5)); list(unname(predict(a, iris)), as.vector(predict(a, iris, type = "prob")), unname(predict(b)), unname(predict(b, type = "node")))
library(party); a <- ctree(Species ~ ., iris[-(3:4)], controls = ctree_control(mincriterion = 0.5, maxdepth = 4)); unname(predict(a, newdata = iris))
library(tidymodels); library(bonsai); f <- decision_tree("regression", "partykit", min_n = 10) |> fit(mpg ~ ., mtcars); predict(f, mtcars)
library(adabag); b <- boosting(Species ~ ., iris, mfinal = 4); p <- predict.boosting(b, iris[70:80, ]); list(b$weights, b$importance, p$class, as.vector(p$prob), p$error, as.vector(p$confusion), b$class[71], runif(1))
library(adabag); b <- boosting(Species ~ ., iris, FALSE, 3, "Zhu", rpart.control(maxdepth = 1)); list(b$weights, as.vector(b$votes), runif(1))
library(adabag); b <- bagging(Species ~ ., two, mfinal = 5, control = rpart.control(minsplit = 5, xval = 0)); list(b$importance, predict(b, two)$class, runif(1))
library(xgboost); x <- as.matrix(cars[-1]); d <- xgb.DMatrix(x, label = cars$mpg); m <- xgb.train(list(max_depth = 2, eta = 0.5), d, 4, evals = list(train = d), verbose = 0); i <- xgb.importance(model = m); list(unname(predict(m, x)), i$Feature, signif(i$Gain, 4), i$Frequency, runif(1))
library(xgboost); x <- as.matrix(iris[-5]); m <- xgb.train(list(objective = "multi:softprob", num_class = 3), xgb.DMatrix(x, label = as.integer(iris$Species) - 1), 2); round(as.vector(predict(m, x[c(1, 99), ])), 5)
library(xgboost); d <- xgb.DMatrix(as.matrix(cars[1:4]), label = cars$am); a <- xgb.cv(list(objective = "binary:logistic"), d, 3, nfold = 3, verbose = FALSE); set.seed(1); b <- xgb.cv(list(subsample = 0.7), d, 3, nfold = 3, verbose = FALSE); round(c(a$evaluation_log$test_logloss_mean, b$evaluation_log$test_rmse_std, runif(1)), 5)
library(randomForest); a <- tuneRF(mtcars[-1], mtcars$mpg, ntreeTry = 30, stepFactor = 1.5, improve = 0.01, plot = FALSE); c(as.vector(a), tuneRF(iris[-5], iris[[5]], doBest = TRUE, plot = FALSE)$mtry)
library(randomForest); list(na.roughfix(airquality)$Ozone, unname(randomForest(Temp ~ ., airquality, na.action = na.roughfix, ntree = 30)$predicted))
m <- klaR::NaiveBayes(Species ~ ., two, usekernel = TRUE); p <- predict(m, two); list(unname(p$class), as.vector(p$posterior))
library(naivebayes); m <- naive_bayes(two[1:2], two$Species, laplace = 1); list(predict(m, two[1:2]), as.vector(predict(m, two[1:2], type = "prob")))
d <- tibble::tibble(a = c("y", "x", NA, "x"), f = factor(c("b", "a", "b", "b"), c("b", "c", "a")), n = c(2, 1, 2, 10)); list(fastDummies::dummy_cols(d), fastDummies::dummy_cols(d, c("n", "a"), TRUE, ignore_na = TRUE, remove_selected_columns = TRUE), as.vector(nnet::class.ind(d$f)), as.vector(caret::class2ind(d$f)))
library(caret); library(forecast); a <- accuracy(37 - 5 * cars$wt, cars$mpg); c(a[1, "RMSE"], as.vector(a))
library(ROSE); d <- iris[c(51:70, 101:107), ]; d$Species <- factor(d$Species, c("virginica", "versicolor")); uneven <<- d; s <- function(x) list(x$Sepal.Length, x$Species, names(x)); list(s(ovun.sample(Species ~ ., uneven, method = "over", p = 0.4)$data), s(ovun.sample(Species ~ ., data = uneven, method = "under", p = 0.4)$data), s(ovun.sample(Species ~ Sepal.Length, uneven, method = "both", N = 30, seed = 2)$data), s(ovun.sample(Species ~ ., uneven, method = "over", N = 44)$data), s(ovun.sample(Species ~ ., uneven, method = "under", N = 16)$data), runif(1))
library(kknn); a <- kknn(Species ~ ., iris[-(1:5 * 29), ], iris[1:5 * 29, ], k = 9); b <- kknn(mpg ~ ., train = cars[1:25, ], test = cars[26:32, ], kernel = "triangular", distance = 1); list(fitted(a), as.vector(a$prob), b$fitted.values)
library(kernlab); c(sigest(mpg ~ ., cars, frac = 1), sigest(as.matrix(cars)), sigest(Sepal.Length ~ ., iris)) |> unname()
"""

SET_UPS = {
    LEARNERS: "",
    TIDYMODELS: "library(tidymodels); library(discrim)",
    CARET: 'library(caret); cv <- trainControl("cv", 3)',
    OTHERS: "",
}
CASES = [(set_up, case) for cases, set_up in SET_UPS.items() for case in cases.split("\n")[1:-1]]


@pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")
@pytest.mark.parametrize(("set_up", "case"), CASES, ids=[str(at) for at in range(len(CASES))])
def test_the_translation_gives_what_r_gives(set_up, case, assert_means_the_same):
    assert_means_the_same(set_up + DATA, case)


def test_a_metric_takes_computed_columns_as_it_once_did(run):
    made = run("""library(tidymodels); d <- tibble(y = c(1, 4), p = c(1, 0))
        a <- rmse(d, sqrt(y), estimate = d$p); b <- metric_set(mae)(d, y - 1, p)""")
    assert made["a"][".estimate"].item() == tv.rmse_vec([1, 2], [1, 0])
    assert made["b"][".estimate"].item() == tv.mae_vec([0, 3], [1, 0])


def test_an_engines_fit_is_adopted_only_where_that_is_needed():
    script = tv.translate_r("""library(tidymodels)
        line <- fit(linear_reg(), mpg ~ wt, mtcars); summary(line$fit)$sigma
        tree <- fit(decision_tree("regression"), mpg ~ wt, mtcars)
        rpart.plot::rpart.plot(tree$fit); tree$fit$variable.importance""")
    assert "line.extract_fit_engine().summary().sigma" in script
    assert "rpart_plot(tree.extract_fit_engine())" in script
    assert "classic.as_classic(tree).variable_importance" in script


def test_a_forests_errors_are_drawn_as_trees_are_added():
    forest = tv.classic.randomForest("Species ~ .", tv.data("iris"), ntree=12)
    drawn = forest.autoplot().data
    assert drawn.filter(rows="OOB")["Error"].to_list() == forest.err_rate["OOB"].to_list()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: tv.classic.neuralnet("am ~ wt", d, stepmax=2), "No network converged"),
        (lambda d: tv.classic.neuralnet("am ~ log(wt)", d), "a sum of columns"),
        (lambda d: tv.classic.ctree("am ~ wt", d, control=3), "ctree_control"),
        (lambda d: tv.classic.boosting("am ~ wt", d), "must be a factor"),
        (lambda d: tv.classic.xgb_train({}, d, 2), "xgb_DMatrix"),
        (lambda d: tv.classic.as_classic(d), "fitted model"),
    ],
)
def test_bad_input_names_its_remedy(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(tv.data("mtcars"))


def test_a_stored_ensemble_prints_and_predicts():
    iris = tv.data("iris")
    trees = tv.classic.bagging("Species ~ .", iris, mfinal=2)
    stored = pickle.loads(pickle.dumps(trees))
    assert repr(stored) == repr(trees)
    assert stored.predict(iris).class_.to_list() == trees.class_.to_list()


def test_a_workflow_takes_a_prepared_recipe_as_it_once_did(run):
    made = run("""library(tidymodels)
        plain <- recipe(mpg ~ wt + hp, mtcars) |> step_pca(wt, hp, num_comp = 1)
        prepared <- prep(plain)
        a <- workflow() |> add_recipe(prepared) |> add_model(linear_reg()) |> fit(mtcars[1:9, ])
        b <- fit(workflow(plain, linear_reg()), mtcars[1:9, ])""")
    assert made["a"].tidy().equals(made["b"].tidy())


def test_a_function_that_formulas_lack_is_marked():
    with pytest.warns(tv.TidyvalWarning, match=r"nsk\(\) is not covered inside a formula"):
        tv.translate_r("fit <- lm(mpg ~ nsk(wt, 3), mtcars); coef(fit)")
