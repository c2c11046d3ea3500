"""Nearest neighbours on the penguins, from the split to the confusion matrix."""

import re

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_same_as_r, r_answer

FORMULA = "sex ~ bill_length_mm + bill_depth_mm + flipper_length_mm + body_mass_g + species"
IN_R = f"""
library(caret)
data <- as.data.frame(data)
set.seed(42)
rows <- createDataPartition(data$sex, p = 0.75, list = FALSE)
control <- trainControl(method = "repeatedcv", number = 10, repeats = 3, classProbs = TRUE,
                        summaryFunction = twoClassSummary)
fit <- train({FORMULA}, data = data[rows, ], method = "knn", preProcess = c("center", "scale"),
             tuneGrid = data.frame(k = seq(1, 31, by = 2)), trControl = control, metric = "ROC")
matrix <- confusionMatrix(predict(fit, newdata = data[-rows, ]), data$sex[-rows])
"""


@pytest.fixture(scope="module")
def example():
    data = tv.data("penguins").drop_nulls()
    tv.set_seed(42)
    rows = caret.createDataPartition(data["sex"], p=0.75, list=False)
    control = caret.trainControl(
        method="repeatedcv",
        number=10,
        repeats=3,
        classProbs=True,
        summaryFunction=caret.twoClassSummary,
    )
    fit = caret.train(
        FORMULA,
        data=data[rows],
        method="knn",
        preProcess=["center", "scale"],
        tuneGrid=pl.DataFrame({"k": range(1, 32, 2)}),
        trControl=control,
        metric="ROC",
    )
    matrix = caret.confusionMatrix(fit.predict(newdata=data[-rows]), data[-rows]["sex"])
    return data, fit, matrix, tv.runif(1)[0]


def test_the_figures_of_caret_7(example):
    _, fit, matrix, _ = example
    roc = dict(fit.results.select("k", "ROC").iter_rows())
    assert fit.trainingData.height == 250
    assert fit.bestTune.item() == 27
    assert [roc[1], roc[27]] == pytest.approx([0.8773504, 0.9716942], abs=5e-8)
    assert matrix.table.tolist() == [[38, 3], [3, 39]]
    assert np.round([*matrix.overall.values()][:4], 4).tolist() == [0.9277, 0.8554, 0.8493, 0.973]


def test_numbers_stream_and_printouts_are_rs(example):
    data, fit, matrix, draw = example
    code = "list(results = fit$results, overall = as.list(matrix$overall), draw = runif(1))"
    ours = {"results": fit.results, "overall": matrix.overall, "draw": draw}
    assert_same_as_r(ours, IN_R + code, data=data)
    printed = r_answer(IN_R + "capture.output(print(fit), print(matrix))", data=data)
    lines = [re.sub("predictor$", "predictors", line.rstrip()) for line in printed if line.strip()]
    assert [line for line in f"{fit}\n{matrix}".splitlines() if line] == lines
