"""caret counts rows from zero in Python, which translated code must never notice."""

import pytest

SET_UP = """
library(caret)
set.seed(9)
cars <- mtcars[c("mpg", "wt", "disp", "am")]
cars$am <- factor(cars$am, labels = c("auto", "manual"))
rows <- createDataPartition(cars$am, p = 0.6, list = FALSE)
"""

CASES = [
    "rbind(cars[rows, ], cars[-rows, ])",
    "c(cars$wt[rows], cars$wt[-rows], cars[rows, 'mpg'], cars[-rows, 1], max(rows))",
    "f <- function(at) cars$wt[at]; f(rows)",
    "at <- createDataPartition(cars$am, p = 0.7)[[1]]; list(at, cars[at, ]$wt, cars[-at, ]$wt)",
    "f <- function() cars$wt[at]; at <- createDataPartition(cars$am, list = FALSE); f()",
    "sapply(createFolds(cars$mpg, 3), function(held) mean(cars$mpg[-held]))",
    "found <- 0; for (held in createFolds(cars$mpg, 3)) found <- found + cars$wt[held[1]]; found",
    "createFolds(cars$am, 3, list = FALSE)",
    "cars$one <- 1; list(names(cars[, -nearZeroVar(cars)]), nearZeroVar(cars, names = TRUE))",
    "names(cars)[findCorrelation(cor(cars[1:3]), 0.8)]",
    "findLinearCombos(cbind(1:3, 2 * (1:3), c(1, 0, 5)))$remove",
    """control <- trainControl("cv", index = createFolds(cars$am, 3, returnTrain = TRUE))
       fit <- train(mpg ~ wt, cars, method = "lm", trControl = control, na.action = na.omit)
       fit$results$RMSE""",
    """fit <- train(am ~ wt, data = cars[rows, ], method = "rpart", tuneLength = 1,
                    control = rpart::rpart.control(minsplit = 4), trControl = trainControl("none"))
       confusionMatrix(predict(fit, cars[-rows, ]), cars$am[-rows])$overall["Accuracy"] * 100""",
]


@pytest.mark.parametrize("case", CASES)
def test_the_translation_gives_what_r_gives(case, assert_means_the_same):
    assert_means_the_same(SET_UP, case)
