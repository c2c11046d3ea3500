"""One call of each function that fits, on the rows of mtcars."""

import tidyval as tv
from tidyval import classic as c

FITS = {
    "lda": lambda d: c.lda("cyl ~ wt + hp", data=d),
    "qda": lambda d: c.qda("am ~ wt + hp", data=d, subset=range(30)),
    "naiveBayes": lambda d: c.naiveBayes("am ~ wt + hp", data=d),
    "multinom": lambda d: c.multinom("cyl ~ qsec", d),
    "polr": lambda d: c.polr("factor(gear) ~ wt", d, Hess=True),
    "nnet": lambda d: c.nnet("drat ~ wt", data=d, size=2, linout=True, maxit=9),
    "svm": lambda d: c.svm("mpg ~ wt + hp", data=d),
    "ksvm": lambda d: c.ksvm("am ~ wt + hp", data=d, type="C-svc", kpar={"sigma": 0.5}),
    "pcr": lambda d: c.pcr("mpg ~ .", 3, data=d),
    "plsr": lambda d: c.plsr("mpg ~ .", data=d, validation="CV", scale=True),
    "rpart": lambda d: c.rpart("mpg ~ wt + hp", d, minsplit=12),
    "tree": lambda d: c.tree("mpg ~ wt + qsec", d),
    "randomForest": lambda d: c.randomForest("mpg ~ .", data=d, ntree=30),
    "ranger": lambda d: c.ranger("mpg ~ .", d, num_trees=30),
    "gbm": lambda d: c.gbm("mpg ~ .", "gaussian", d, n_trees=9, n_minobsinnode=3),
    "ipred_bagging": lambda d: c.ipred_bagging("mpg ~ wt + hp", d, nbagg=12, coob=True),
    "loess": lambda d: c.loess("mpg ~ wt", d),
    "gam": lambda d: c.gam("mpg ~ s(wt, 3) + am", data=d),
    "prcomp": lambda d: c.prcomp(d, scale=True),
    "glmnet": lambda d: c.glmnet(d[:, 1:], d["mpg"]),
    "cv_glmnet": lambda d: c.cv_glmnet(d[:, 1:], d["mpg"], nfolds=4),
}
OTHERS = {
    "regsubsets": lambda d: c.regsubsets("mpg ~ .", data=d),
    "smooth_spline": lambda d: c.smooth_spline(d["wt"], d["mpg"], df=4),
    "nls": lambda d: c.nls("mpg ~ k / wt + b", d, {"k": 1, "b": 0}),
    "kmeans": lambda d: c.kmeans(d, 3, nstart=2),
    "hclust": lambda d: c.hclust(c.dist(d), "average"),
    "t_test": lambda d: c.t_test("mpg ~ am", data=d),
    "roc": lambda d: c.roc(d["am"], d["mpg"]),
    "prediction": lambda d: c.prediction(d["mpg"], d["am"]),
    "step": lambda d: c.step(tv.lm("mpg ~ .", d), trace=0),
    "aov": lambda d: c.aov("mpg ~ factor(cyl)", d),
}
