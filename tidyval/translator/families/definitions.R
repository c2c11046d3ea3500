# Small functions of other packages, each stated from its manual in terms of covered ones.

Metrics::accuracy <- function(actual, predicted) mean(actual == predicted)
Metrics::ae <- function(actual, predicted) abs(actual - predicted)
Metrics::auc <- function(actual, predicted)
  yardstick::roc_auc_vec(factor(actual == 1, levels = c(TRUE, FALSE)), predicted)
Metrics::bias <- function(actual, predicted) mean(actual - predicted)
Metrics::ce <- function(actual, predicted) mean(actual != predicted)
Metrics::logLoss <- function(actual, predicted)
  -mean(log(ifelse(actual == 1, predicted, 1 - predicted)))
Metrics::mae <- function(actual, predicted) mean(abs(actual - predicted))
Metrics::mape <- function(actual, predicted) mean(abs(1 - predicted / actual))
Metrics::mdae <- function(actual, predicted) median(abs(actual - predicted))
Metrics::mse <- function(actual, predicted) mean((actual - predicted)^2)
Metrics::msle <- function(actual, predicted) mean((log(1 + actual) - log(1 + predicted))^2)
Metrics::precision <- function(actual, predicted) mean(actual[predicted == 1])
Metrics::rae <- function(actual, predicted)
  sum(abs(actual - predicted)) / sum(abs(actual - mean(actual)))
Metrics::recall <- function(actual, predicted) mean(predicted[actual == 1])
Metrics::rmse <- function(actual, predicted) sqrt(mean((actual - predicted)^2))
Metrics::rmsle <- function(actual, predicted) sqrt(mean((log(1 + actual) - log(1 + predicted))^2))
Metrics::rse <- function(actual, predicted)
  sum((actual - predicted)^2) / sum((actual - mean(actual))^2)
Metrics::smape <- function(actual, predicted)
  2 * mean(abs(actual - predicted) / (abs(actual) + abs(predicted)))
Metrics::sse <- function(actual, predicted) sum((actual - predicted)^2)

ModelMetrics::auc <- function(actual, predicted)
  yardstick::roc_auc_vec(factor(actual), predicted, event_level = "second")
ModelMetrics::mae <- function(actual, predicted) mean(abs(actual - predicted))
ModelMetrics::mse <- function(actual, predicted) mean((actual - predicted)^2)
ModelMetrics::rmse <- function(actual, predicted) sqrt(mean((actual - predicted)^2))

MLmetrics::Accuracy <- function(y_pred, y_true) mean(y_true == y_pred)
MLmetrics::AUC <- function(y_pred, y_true)
  yardstick::roc_auc_vec(factor(y_true == 1, levels = c(TRUE, FALSE)), y_pred)
MLmetrics::ConfusionMatrix <- function(y_pred, y_true) table(y_true = y_true, y_pred = y_pred)
MLmetrics::F1_Score <- function(y_true, y_pred, positive = levels(factor(y_true))[1])
  2 * sum(y_pred == positive & y_true == positive) /
    (sum(y_pred == positive) + sum(y_true == positive))
MLmetrics::LogLoss <- function(y_pred, y_true)
  -mean(log(pmax(ifelse(y_true == 1, y_pred, 1 - y_pred), 1e-15)))
MLmetrics::MAE <- function(y_pred, y_true) mean(abs(y_true - y_pred))
MLmetrics::MAPE <- function(y_pred, y_true) mean(abs(1 - y_pred / y_true))
MLmetrics::MedianAE <- function(y_pred, y_true) median(abs(y_true - y_pred))
MLmetrics::MSE <- function(y_pred, y_true) mean((y_true - y_pred)^2)
MLmetrics::Precision <- function(y_true, y_pred, positive = levels(factor(y_true))[1])
  sum(y_pred == positive & y_true == positive) / sum(y_pred == positive)
MLmetrics::R2_Score <- function(y_pred, y_true)
  1 - sum((y_true - y_pred)^2) / sum((y_true - mean(y_true))^2)
MLmetrics::Recall <- function(y_true, y_pred, positive = levels(factor(y_true))[1])
  sum(y_pred == positive & y_true == positive) / sum(y_true == positive)
MLmetrics::RMSE <- function(y_pred, y_true) sqrt(mean((y_true - y_pred)^2))
MLmetrics::RMSLE <- function(y_pred, y_true) sqrt(mean((log(1 + y_true) - log(1 + y_pred))^2))
MLmetrics::Sensitivity <- function(y_true, y_pred, positive = levels(factor(y_true))[1])
  sum(y_pred == positive & y_true == positive) / sum(y_true == positive)
MLmetrics::Specificity <- function(y_true, y_pred, positive = levels(factor(y_true))[1])
  sum(y_pred != positive & y_true != positive) / sum(y_true != positive)
MLmetrics::ZeroOneLoss <- function(y_pred, y_true) mean(y_true != y_pred)

modelr::mae <- function(model, data) mean(abs(broom::augment(model, newdata = data)$.resid))
modelr::mse <- function(model, data) mean(broom::augment(model, newdata = data)$.resid^2)
modelr::rmse <- function(model, data) sqrt(mean(broom::augment(model, newdata = data)$.resid^2))

caret::negPredValue <- function(data, reference, negative = levels(reference)[2])
  sum(data == negative & reference == negative) / sum(data == negative)
caret::posPredValue <- function(data, reference, positive = levels(reference)[1])
  caret::precision(data, reference, positive)
caret::spatialSign <- function(x) x / sqrt(rowSums(x^2))


tune::estimate_tune_results <- function(x) collect_metrics(x)
tune::show_notes <- function(x, n = 10) collect_notes(x)
parsnip::repair_call <- function(x, data) x
parsnip::varying <- function() tune()
vip::vi_model <- function(object) vi(object)
butcher::axe_data <- function(x) x
butcher::axe_env <- function(x) x
butcher::butcher <- function(x, verbose = FALSE) x
bundle::bundle <- function(x) x
bundle::unbundle <- function(x) x

caTools::colAUC <- function(X, y, plotROC = FALSE) column_areas(X, y)
forecast::accuracy <- function(object, x) forecast_errors(object, x)
caret::class2ind <- function(x, drop2nd = FALSE) class_indicators(x, drop2nd)
nnet::class.ind <- function(cl) class2ind(cl)

tune::extract_model <- function(x) extract_fit_engine(x)
Matrix::sparse.model.matrix <- function(object, data) model.matrix(object, data)
modeldata::sim_logistic <- function(num_samples, eqn, correlation = 0, keep_truth = FALSE)
  simulated_classes(num_samples, eqn, correlation, keep_truth)

InformationValue::confusionMatrix <- function(actuals, predictedScores, threshold = 0.5)
  as.data.frame.matrix(table(ifelse(predictedScores < threshold, 0, 1), actuals))
InformationValue::misClassError <- function(actuals, predictedScores, threshold = 0.5)
  round(mean(ifelse(predictedScores < threshold, 0, 1) != actuals), 4)
InformationValue::precision <- function(actuals, predictedScores, threshold = 0.5)
  sum(predictedScores >= threshold & actuals == 1) / sum(predictedScores >= threshold)
InformationValue::sensitivity <- function(actuals, predictedScores, threshold = 0.5)
  sum(predictedScores >= threshold & actuals == 1) / sum(actuals == 1)
InformationValue::specificity <- function(actuals, predictedScores, threshold = 0.5)
  sum(predictedScores < threshold & actuals != 1) / sum(actuals != 1)

car::bcPower <- function(U, lambda) if (abs(lambda) <= 1e-6) log(U) else (U^lambda - 1) / lambda
Hmisc::impute <- function(x, fun = median) replace(x, is.na(x), fun(x[!is.na(x)]))
plyr::llply <- function(.data, .fun) lapply(.data, .fun)
purrr::cross_df <- function(.l) as_tibble(expand.grid(.l, stringsAsFactors = FALSE))
rlang::is_null <- function(x) is.null(x)
data.table::fifelse <- function(test, yes, no) dplyr::if_else(test, yes, no)
modelr::rsquare <- function(model, data)
  with(broom::augment(model, newdata = data), 1 - var(.resid) / var(.fitted + .resid))

kernlab::alphaindex <- function(object) object@alphaindex
kernlab::b <- function(object) object@b
kernlab::nSV <- function(object) object@nSV
kernlab::SVindex <- function(object) object@SVindex
kernlab::xmatrix <- function(object) object@xmatrix

naniar::miss_var_summary <- function(data) arrange(
  tibble(variable = names(data), n_miss = as.integer(colSums(is.na(data))),
    pct_miss = n_miss / nrow(data) * 100),
  desc(n_miss))
