"""Trees and forests, against R."""

import pytest

import tidyval as tv
from tidyval import classic
from tidyval.testing import assert_same_as_r

NODES = "with(f$frame, list(as.numeric(rownames(f$frame)), as.character(var), n, dev, yval))"


def nodes(tree):
    return [tree.frame[name] for name in ("node", "var", "n", "dev", "yval")]


@pytest.mark.parametrize("seed", [2, 7])
def test_a_classification_tree_pruned_by_cross_validation(carseats, seed):
    tv.set_seed(seed)
    train = tv.sample(range(400), 200)
    fit = classic.tree("High ~ . - Sales", carseats, subset=train)
    classes = fit.predict(carseats, type="class")
    folds = classic.cv_tree(fit, FUN=classic.prune_misclass)
    pruned = classic.prune_misclass(fit, best=9)
    assert_same_as_r(
        [
            nodes(fit),
            classes,
            folds,
            pruned.predict(carseats[:20]).to_numpy(),
            pruned.summary().misclass,
            classic.cv_tree(fit),
        ],
        f"""library(tree); set.seed({seed}); train <- sample(400, 200)
        f <- tree(High ~ . - Sales, d, subset = train)
        g <- f; g$model <- model.frame(f$terms, d[train, ])
        classes <- predict(f, d, type = "class"); cv <- cv.tree(g, FUN = prune.misclass)
        p <- prune.misclass(f, best = 9)
        list({NODES}, classes, as.data.frame(cv[1:3]), unname(predict(p, d[1:20, ])),
          summary(p)$misclass, as.data.frame(cv.tree(g)[1:3]))""",
        d=carseats,
    )


@pytest.mark.parametrize(
    "formula",
    [
        "High ~ . - Sales",
        "High ~ Age + Education + US + ShelveLoc",
        "ShelveLoc ~ . - High",
        "Sales ~ CompPrice + Income + Advertising + Price + Urban + US",
    ],
)
def test_equal_splits_and_even_votes_go_as_in_r(carseats, formula):
    """Small leaves tie often. An ordered factor is split like any other."""
    data = carseats.with_columns(
        Age=tv.factor(carseats["Age"] % 11),
        Education=tv.factor(carseats["Education"] % 5, ordered=True),
    )
    fit = classic.tree(formula, data, mincut=2, minsize=4, mindev=1e-4)
    assert_same_as_r(
        [nodes(fit), classic.prune_tree(fit)],
        f"""f <- tree::tree({formula}, d, mincut = 2, minsize = 4, mindev = 1e-4)
        list({NODES}, as.data.frame(tree::prune.tree(f)[1:3]))""",
        d=data,
    )


def test_a_tree_does_not_depend_on_the_outcomes_origin(boston):
    near, far = (classic.tree(f"I(medv + {shift}) ~ rm + lstat", boston) for shift in (0, 1e9))
    assert far.frame["split"].equals(near.frame["split"])


def test_a_regression_tree(boston):
    tv.set_seed(1)
    fit = classic.tree("medv ~ .", boston, subset=tv.sample(range(506), 253))
    assert_same_as_r(
        [
            nodes(fit),
            classic.cv_tree(fit),
            classic.prune_tree(fit),
            classic.prune_tree(fit, best=5).predict(boston[:30]),
        ],
        f"""library(tree); set.seed(1); train <- sample(506, 253)
        f <- g <- tree(medv ~ ., d, subset = train)
        g$model <- model.frame(f$terms, d[train, ])
        list({NODES},
          as.data.frame(cv.tree(g)[1:3]), as.data.frame(prune.tree(f)[1:3]),
          unname(predict(prune.tree(f, best = 5), d[1:30, ])))""",
        d=boston,
    )


def test_the_control_of_a_tree(carseats):
    fit = classic.tree(
        "Sales ~ . - High", carseats, control=classic.tree_control(400, mincut=20, mindev=0.002)
    )
    assert_same_as_r(
        nodes(fit),
        f"""f <- tree::tree(Sales ~ . - High, d, control = tree::tree.control(400, mincut = 20,
          mindev = 0.002))
        {NODES}""",
        d=carseats,
    )


def test_rpart_and_its_pruning(carseats, cars):
    tv.set_seed(1)
    fit = classic.rpart(
        "Sales ~ . - High", carseats, control=classic.rpart_control(minsplit=40, cp=0.02)
    )
    gears = classic.rpart("gear ~ wt + drat", cars, method="class", minsplit=10)
    pruned = classic.prune(fit, cp=0.05)
    assert_same_as_r(
        [
            fit.cptable,
            fit.variable_importance,
            pruned.predict(carseats[:9]),
            gears.predict(type="class"),
            gears.predict(cars[:3]).to_numpy(),
            gears.printcp()[:, :3],
        ],
        """library(rpart); set.seed(1); f <- rpart(Sales ~ . - High, d,
          control = rpart.control(minsplit = 40, cp = 0.02))
        g <- rpart(gear ~ wt + drat, cars, method = "class", minsplit = 10)
        invisible(capture.output(table <- printcp(g)))
        list(tibble::as_tibble(f$cptable), f$variable.importance, unname(predict(prune(f,
          cp = 0.05), d[1:9, ])),
          unname(predict(g, type = "class")), unname(predict(g, cars[1:3, ])),
          tibble::as_tibble(table[, 1:3]))""",
        d=carseats,
        cars=cars,
    )


def test_rparts_folds_give_the_same_errors_on_threads(boston, monkeypatch):
    def table():
        tv.set_seed(1)
        return classic.rpart("medv ~ .", boston).cptable

    in_turn = table()
    monkeypatch.setattr("tidyval.numerics.cart.pruned._FEWEST_FOR_THREADS", 0)
    assert table().equals(in_turn)


def test_random_forests(boston, iris):
    tv.set_seed(1)
    fit = classic.randomForest(
        "medv ~ .", data=boston, subset=range(253), mtry=6, ntree=25, importance=True
    )
    kinds = classic.randomForest(iris[:, :4], iris["Species"], ntree=30, importance=True)
    assert_same_as_r(
        [
            fit.predict(boston[-9:]),
            fit.predict()[:9],
            classic.importance(fit)[:, 1:],
            kinds.confusion[:, 1:],
            kinds.importance()[:, 1:],
            kinds.predict(type="prob")[65:75],
            kinds.err_rate[-2:],
            fit.mse,
            fit.rsq,
            tv.runif(1),
        ],
        """library(randomForest); set.seed(1); as_frame <- function(x) tibble::as_tibble(unclass(x))
        f <- randomForest(medv ~ ., data = d, subset = 1:253, mtry = 6, ntree = 25,
          importance = TRUE)
        k <- randomForest(iris[1:4], iris$Species, ntree = 30, importance = TRUE)
        list(unname(predict(f, tail(d, 9))), unname(predict(f)[1:9]),
          as_frame(randomForest::importance(f)), as_frame(k$confusion),
          as_frame(randomForest::importance(k)), as_frame(predict(k, type = "prob")[66:75, ]),
          as_frame(tail(k$err.rate, 2)), f$mse, f$rsq, runif(1))""",
        d=boston,
    )


def test_ranger(cars, iris):
    tv.set_seed(1)
    fit = classic.ranger("mpg ~ .", cars, 30, importance="permutation", max_depth=4)
    kinds = classic.ranger("Species ~ .", iris, 20, probability=True)
    assert_same_as_r(
        [
            fit.predict(data=cars[:5]).predictions,
            fit.predictions,
            fit.r_squared,
            fit.importance(),
            kinds.predict(iris[68:72]).predictions,
            kinds.prediction_error,
            tv.runif(1),
        ],
        """set.seed(1); f <- ranger::ranger(mpg ~ ., d, 30, importance = "permutation",
          max.depth = 4)
        k <- ranger::ranger(Species ~ ., iris, 20, probability = TRUE)
        list(predict(f, data = d[1:5, ])$predictions, f$predictions, f$r.squared,
          ranger::importance(f),
          tibble::as_tibble(predict(k, iris[69:72, ])$predictions), k$prediction.error,
          runif(1))""",
        d=cars,
    )
