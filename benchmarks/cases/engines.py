"""Fitting and predicting with neighbours, discriminants, networks and support vectors."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import tidyval as tv
from benchmarks.harness import Contest, RJob

MOST_NEW_ROWS = 10_000


def contest(job, spec, rows, width, estimator=None, r_code=None, goal=2.0) -> Contest:
    """Fit on three classes, and predict some of the same rows."""
    random = np.random.default_rng(rows)
    x = random.normal(size=(rows, width))
    y = (x[:, :3] + random.normal(size=(rows, 3))).argmax(axis=1)
    data = pl.DataFrame(x).with_columns(y=tv.factor(y))
    new, peers = data.head(MOST_NEW_ROWS), {}
    if estimator is not None:
        peers["scikit-learn"] = lambda: estimator.fit(x, y).predict(x[:MOST_NEW_ROWS])
    if r_code is not None:
        setup = "library(parsnip); data <- as.data.frame(data)"
        peers["R"] = RJob(f"predict({r_code}, head(data, {MOST_NEW_ROWS}))", setup, {"data": data})
    size = f"{rows:,} x {width}"
    return Contest(job, size, lambda: spec.fit("y ~ .", data).predict(new), peers, goal)


def in_parsnip(spec: str) -> str:
    return f"fit({spec}, y ~ ., data)"


def contests() -> Iterator[Contest]:
    spec = tv.nearest_neighbor("classification")
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier())
    yield contest(
        "neighbours", spec, 1000, 10, peer, in_parsnip('nearest_neighbor("classification")')
    )
    for rows, width in ((100_000, 3), (100_000, 30), (2000, 500)):
        yield contest("neighbours", spec, rows, width, peer)

    for rows, width in ((1000, 10), (100_000, 10), (2000, 200)):
        peer, code = LinearDiscriminantAnalysis(), "MASS::lda(y ~ ., data)"
        yield contest("lda", tv.discrim_linear(), rows, width, peer, code)
        peer, code = QuadraticDiscriminantAnalysis(), "MASS::qda(y ~ ., data)"
        yield contest("qda", tv.discrim_quad(), rows, width, peer, code)
        spec = tv.naive_Bayes().set_args(usekernel=False)
        yield contest("naive Bayes, normal", spec, rows, width, GaussianNB())
    code = "klaR::NaiveBayes(y ~ ., data, usekernel = TRUE)"
    yield contest("naive Bayes, kernels", tv.naive_Bayes(), 1000, 10, None, code)

    for rows in (1000, 10_000):
        code = in_parsnip("multinom_reg()")
        yield contest(
            "multinomial", tv.multinom_reg(), rows, 10, LogisticRegression(C=np.inf), code
        )
        code = in_parsnip('mlp("classification")')
        yield contest("network", tv.mlp("classification"), rows, 10, None, code)

    spec, code = tv.svm_rbf("classification"), in_parsnip('svm_rbf("classification")')
    yield contest("svm with probabilities", spec, 1000, 10, None, code)
    # Wrapping a library may add a tenth to its time.
    spec = spec.set_args(rbf_sigma=0.1, prob_model=False)
    yield contest("svm", spec, 3000, 10, SVC(gamma=0.1), goal=0.9)
    yield contest("sklearn_model", tv.sklearn_model(SVC()), 3000, 10, SVC(), goal=0.9)
