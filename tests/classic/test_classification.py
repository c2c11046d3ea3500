"""Classifiers and support vector machines, against R."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import classic
from tidyval.testing import assert_same_as_r


@pytest.fixture(scope="module")
def market(islr):
    return islr("Smarket")


@pytest.mark.parametrize("name", ["lda", "qda"])
def test_discriminant_analysis(market, name):
    fit = getattr(classic, name)(
        "Direction ~ Lag1 + Lag2", data=market, subset=market["Year"] < 2005
    )
    made = fit.predict(market[-40:])
    assert_same_as_r(
        [fit.prior, fit.means[:, 1:].to_numpy(), made.class_, made.posterior.to_numpy()],
        f"""f <- MASS::{name}(Direction ~ Lag1 + Lag2, data = d, subset = Year < 2005)
        p <- predict(f, tail(d, 40))
        list(f$prior, unname(f$means), p$class, unname(p$posterior))""",
        d=market,
    )


def test_linear_discriminants(iris):
    fit = classic.lda(iris[:, :4], iris["Species"], [0.2, 0.3, 0.5])
    assert_same_as_r(
        [abs(fit.scaling[:, 1:].to_numpy()), fit.svd, abs(fit.predict().x[:3].to_numpy())],
        """f <- MASS::lda(d[1:4], d$Species, c(0.2, 0.3, 0.5))
        list(unname(abs(f$scaling)), f$svd, unname(abs(predict(f, d[1:3, 1:4])$x)))""",
        d=iris,
    )


@pytest.mark.parametrize("k", [1, 2, 4])
def test_neighbours_break_ties_as_r_does(market, iris, k):
    x, rough = (
        market.select("Lag1", "Lag2"),
        iris[:, :2].select(pl.all() * 10).select(pl.all().round()),
    )
    tv.set_seed(1)
    found = classic.knn(x[:998], x[998:], market["Direction"][:998], k, prob=True)
    assert_same_as_r(
        [found["class"], found["prob"], classic.knn_cv(rough, iris["Species"], k), tv.runif(1)],
        f"""set.seed(1); p <- class::knn(d[1:998, 2:3], d[999:1250, 2:3], d$Direction[1:998],
          {k}, prob = TRUE)
        list(factor(p), attr(p, "prob"), class::knn.cv(rough, y, {k}), runif(1))""",
        d=market,
        rough=rough,
        y=iris["Species"],
    )


def test_naive_bayes(carseats):
    fit = classic.naiveBayes("High ~ Price + ShelveLoc + Age", carseats, laplace=1)
    assert_same_as_r(
        [
            fit.predict(carseats[:9]),
            fit.predict(carseats[:9], "raw").to_numpy(),
            *(each[:, 1:].to_numpy() for each in fit.tables.values()),
        ],
        """f <- e1071::naiveBayes(High ~ Price + ShelveLoc + Age, d, laplace = 1)
        c(list(predict(f, d[1:9, ]), unname(predict(f, d[1:9, ], "raw"))),
          unname(lapply(f$tables, matrix, 2)))""",
        d=carseats,
    )


def test_multinomial_regression(carseats):
    fit = classic.multinom("ShelveLoc ~ Sales + US", carseats)
    assert_same_as_r(
        [
            fit.coef()[:, 1:].to_numpy(),
            fit.summary().standard_errors[:, 1:].to_numpy(),
            fit.AIC(),
            fit.predict(carseats[:5]),
            fit.predict(carseats[:5], "probs").to_numpy(),
        ],
        """f <- nnet::multinom(ShelveLoc ~ Sales + US, d, trace = FALSE)
        lapply(list(coef(f), summary(f)$standard.errors, f$AIC, predict(f, d[1:5, ]), predict(f,
          d[1:5, ], "probs")), unname)""",
        d=carseats,
        tolerance="multinom",
    )


def test_a_network_from_rs_starting_weights(iris):
    tv.set_seed(3)
    fit = classic.nnet("Species ~ .", iris, size=2, decay=0.1, maxit=20)
    assert_same_as_r(
        [fit.wts, fit.value, fit.predict(iris[:3]).to_numpy()],
        """set.seed(3); f <- nnet::nnet(Species ~ ., d, size = 2, decay = 0.1, maxit = 20,
          trace = FALSE)
        list(f$wts, f$value, unname(predict(f, d[1:3, ])))""",
        d=iris,
    )


@pytest.fixture
def rings():
    tv.set_seed(1)
    x = np.asarray(tv.rnorm(240)).reshape(2, 120).T + np.repeat([2, -2, 0], 40)[:, None]
    return pl.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": tv.factor(np.repeat([2, 0, 1], 40))})


@pytest.mark.parametrize("kernel", ["linear", "radial", "polynomial"])
def test_support_vectors(rings, kernel):
    fit = classic.svm("y ~ .", rings, kernel=kernel, cost=10, scale=kernel != "linear")
    made = fit.predict(rings, decision_values=True)
    assert_same_as_r(
        [fit.index + 1, list(fit.nSV.values()), fit.rho, made["pred"], made[:5, 1:]],
        f"""f <- e1071::svm(y ~ ., d, kernel = "{kernel}", cost = 10,
          scale = "{kernel}" != "linear")
        p <- predict(f, d, decision.values = TRUE)
        list(f$index, f$nSV, f$rho, unname(factor(p)), tibble::as_tibble(attr(p,
          "decision.values")[1:5, ]))""",
        d=rings,
        tolerance="svm",
    )


@pytest.mark.parametrize("rows", [80, 120], ids=["two classes", "three classes"])
def test_probabilities_of_support_vectors(rings, rows):
    data = rings[-rows:].with_columns(y=tv.factor(rings["y"][-rows:].cast(pl.String)))
    tv.set_seed(1)
    fit = classic.svm("y ~ .", data, probability=True, gamma=0.3, tolerance=1e-6)
    made = fit.predict(data, probability=True)
    assert_same_as_r(
        [made["pred"], made[:, 1:], tv.runif(1)],
        """set.seed(1); f <- e1071::svm(y ~ ., d, probability = TRUE, gamma = 0.3, tolerance = 1e-6)
        p <- predict(f, d, probability = TRUE)
        list(unname(factor(p)), tibble::as_tibble(attr(p, "probabilities")),
          runif(1))""",
        d=data,
        tolerance="svm",
    )


def test_support_vector_regression(carseats):
    data = carseats[:120]
    fit = classic.svm("Sales ~ Price + ShelveLoc + US", data)
    other = classic.ksvm("Sales ~ Price + Age", data=data, kpar={"sigma": 0.3}, C=2)
    assert_same_as_r(
        [fit.fitted[:5], fit.rho, other.predict(data[:5])],
        """f <- e1071::svm(Sales ~ Price + ShelveLoc + US, d)
        k <- kernlab::ksvm(Sales ~ Price + Age, data = d, kpar = list(sigma = 0.3), C = 2)
        list(unname(f$fitted[1:5]), f$rho, c(kernlab::predict(k, d[1:5, ])))""",
        d=data,
        tolerance="svm",
    )


def test_tuning_on_rs_folds(rings):
    tv.set_seed(1)
    ranges = {"cost": [0.1, 1, 10], "gamma": [0.5, 2]}
    found = classic.tune(
        classic.svm,
        "y ~ .",
        data=rings[3:],
        kernel="radial",
        ranges=ranges,
        tunecontrol=classic.tune_control(cross=7),
    )
    assert_same_as_r(
        [found.performances, found.best_model.tot_nSV, tv.runif(1)],
        """library(e1071); set.seed(1)
        t <- tune(svm, y ~ ., data = d, kernel = "radial", ranges = list(cost = c(0.1, 1, 10),
          gamma = c(0.5, 2)), tunecontrol = tune.control(cross = 7))
        list(t$performances, t$best.model$tot.nSV, runif(1))""",
        d=rings[3:],
    )


def test_measures_at_every_cutoff(cars):
    labels = tv.factor(cars["am"].replace_strict({0: "b", 1: "a"}), levels=["b", "a"])
    found = classic.prediction(cars["hp"], labels)
    names = [
        "acc",
        "err",
        "tpr",
        "fpr",
        "tnr",
        "fnr",
        "ppv",
        "npv",
        "rpp",
        "lift",
        "f",
        "sens",
        "rec",
        "spec",
        "prec",
    ]
    assert_same_as_r(
        [
            *(classic.performance(found, name).y_values[0] for name in names),
            found.cutoffs[0],
            classic.performance(found, "auc").y_values[0],
            classic.prediction(cars["hp"], labels, ["b", "a"]).performance("auc").y_values[0],
        ],
        """library(ROCR); p <- prediction(x, y)
        y_of <- function(...) performance(...)@y.values[[1]]
        c(lapply(names, y_of, prediction.obj = p), list(p@cutoffs[[1]], y_of(p, "auc"),
          y_of(prediction(x, y, c("b", "a")), "auc")))""",
        x=cars["hp"],
        y=labels,
        names=names,
    )


@pytest.mark.parametrize("score", ["mpg", "hp"])
def test_roc_curves(cars, score):
    curve = classic.roc(cars["vs"], cars[score]) if score == "hp" else classic.roc("am ~ mpg", cars)
    outcome = "vs" if score == "hp" else "am"
    assert_same_as_r(
        [
            classic.coords(curve),
            classic.coords(curve, "best"),
            classic.auc(curve),
            classic.ci_auc(curve),
        ],
        f"""library(pROC); r <- roc(d${outcome}, d${score}, quiet = TRUE)
        list(coords(r, "all"), coords(r, "best"), c(auc(r)), c(ci.auc(r)))""",
        d=cars,
    )
