"""caret's `train`, splitting, preprocessing and confusion matrix."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import classification_report, make_scorer, recall_score
from sklearn.model_selection import (
    GridSearchCV,
    RepeatedStratifiedKFold,
    StratifiedKFold,
    cross_validate,
    train_test_split,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tidyval as tv
from benchmarks.harness import Contest, RJob, start_workers
from tidyval import caret

SETUP = "library(caret); data <- as.data.frame(data)"
FORMULA = "sex ~ bill_length_mm + bill_depth_mm + flipper_length_mm + body_mass_g + species"


def penguins() -> Contest:
    data, ks = tv.data("penguins").drop_nulls(), list(range(1, 32, 2))
    x, y = tv.model_matrix(FORMULA, data).to_numpy()[:, -6:], (data["sex"] == "male").to_numpy()

    def ours():
        tv.set_seed(42)
        rows = caret.createDataPartition(data["sex"], p=0.75, list=False)
        control = caret.trainControl(
            "repeatedcv", 10, 3, classProbs=True, summaryFunction=caret.twoClassSummary
        )
        fit = caret.train(
            FORMULA, data[rows], "knn", ["center", "scale"], tuneGrid={"k": ks}, trControl=control
        )
        return caret.confusionMatrix(fit.predict(data[-rows]), data[-rows]["sex"])

    def in_sklearn():
        x_train, x_test, y_train, y_test = train_test_split(x, y, stratify=y, random_state=42)
        search = GridSearchCV(
            make_pipeline(StandardScaler(), KNeighborsClassifier()),
            {"kneighborsclassifier__n_neighbors": ks},
            scoring={
                "ROC": "roc_auc",
                "Sens": "recall",
                "Spec": make_scorer(recall_score, pos_label=False),
            },
            refit="ROC",
            cv=RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=42),
            n_jobs=2,
        )
        return classification_report(y_test, search.fit(x_train, y_train).predict(x_test))

    in_r = f"""
    set.seed(42); rows <- createDataPartition(data$sex, p = 0.75, list = FALSE)
    control <- trainControl("repeatedcv", 10, 3, classProbs = TRUE,
                            summaryFunction = twoClassSummary)
    fit <- train({FORMULA}, data[rows, ], method = "knn", preProcess = c("center", "scale"),
                 tuneGrid = data.frame(k = seq(1, 31, 2)), trControl = control, metric = "ROC")
    confusionMatrix(predict(fit, data[-rows, ]), data$sex[-rows])
    """
    peers = {"scikit-learn": in_sklearn, "R": RJob(in_r, SETUP, {"data": data})}
    return Contest("caret: knn, 16 values of k, 30 folds", "250 x 6", ours, peers, goal=25)


def on_random_data(rows: int, width: int) -> Iterator[Contest]:
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, width))
    y, guess = (x[:, 0] + 2 * random.normal(size=rows) > 0 for _ in range(2))
    numbers = pl.DataFrame(x)
    data = numbers.with_columns(y=tv.factor(y))
    observed, predicted, size = data["y"], tv.factor(guess), f"{rows:,} x {width}"

    def peers(in_sklearn, code, **frames):
        return {"scikit-learn": in_sklearn, "R": RJob(code, SETUP, {"data": data, **frames})}

    def logistic():
        model = LogisticRegression(C=np.inf)
        return cross_validate(model, x, y, cv=5), model.fit(x, y)

    yield Contest(
        "caret: glm, 5 folds",
        size,
        lambda: caret.train("y ~ .", data, "glm", trControl=caret.trainControl("cv", 5)),
        peers(logistic, 'train(y ~ ., data, method = "glm", trControl = trainControl("cv", 5))'),
    )
    yield Contest(
        "caret: preProcess and predict",
        size,
        lambda: caret.preProcess(numbers).predict(numbers),
        peers(lambda: StandardScaler().fit_transform(x), "predict(preProcess(data), data)"),
    )
    if rows > 10 * width:
        yield Contest(
            "caret: createFolds",
            size,
            lambda: caret.createFolds(observed),
            peers(lambda: [*StratifiedKFold(10, shuffle=True).split(x, y)], "createFolds(data$y)"),
        )
        yield Contest(
            "caret: confusionMatrix",
            size,
            lambda: caret.confusionMatrix(predicted, observed),
            peers(
                lambda: classification_report(y, guess), "confusionMatrix(p, data$y)", p=predicted
            ),
        )


def contests() -> Iterator[Contest]:
    start_workers()
    yield penguins()
    for rows, width in ((300, 6), (20_000, 10), (1_000, 100)):
        yield from on_random_data(rows, width)
