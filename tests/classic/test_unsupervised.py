"""Medoids, silhouettes, princomp and cmdscale, against R."""

import pickle

import numpy as np
import pytest

import tidyval as tv
from tidyval import classic as c
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize("k", [2, 3, 6])
@pytest.mark.parametrize(("metric", "stand"), [("euclidean", False), ("manhattan", True)])
def test_medoids(boston, k, metric, stand):
    data = boston[::4].select("crim", "nox", "rm", "age", "lstat")
    fit = c.pam(data, k, metric=metric, stand=stand)
    assert_same_as_r(
        [fit.clustering, fit.id_med + 1, fit.objective, fit.medoids, fit.silhouette().to_numpy(),
         fit.silinfo.clus_avg_widths, fit.silinfo.avg_width],
        f"""m <- cluster::pam(d, {k}, metric = "{metric}", stand = {str(stand).upper()})
        list(unname(m$clustering), m$id.med, as.list(m$objective), tibble::as_tibble(m$medoids),
             unname(m$silinfo$widths), m$silinfo$clus.avg.widths, m$silinfo$avg.width)""",
        d=data,
    )  # fmt: skip
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


@pytest.mark.parametrize("k", [1, 3, 4])
def test_medoids_of_distances_with_ties(iris, k):
    fit = c.pam(c.dist(iris[:, :4]), k)
    code = f"m <- cluster::pam(dist(d[1:4]), {k}); list(unname(m$clustering), m$id.med)"
    assert_same_as_r([fit.clustering.to_list(), (fit.id_med + 1).to_list()], code, d=iris)


@pytest.mark.parametrize("cor", [False, True])
def test_princomp(cars, cor):
    fit = c.princomp(cars[:, :5], cor=cor)
    assert_same_as_r(
        [fit.sdev, fit.loadings[:, 1:], fit.scores, c.predict(fit, cars[:3])],
        f"""m <- princomp(d[1:5], cor = {str(cor).upper()}); table <- tibble::as_tibble
        list(unname(m$sdev), table(unclass(m$loadings)), table(m$scores),
             table(predict(m, d[1:3, ])))""",
        d=cars,
    )
    assert "Cumulative Proportion" in repr(c.summary(fit))
    assert c.biplot(fit).labels.x and c.plot(fit).data.shape[0] == 5


@pytest.mark.parametrize("rows", [30, 160])
def test_cmdscale(boston, rows):
    found = c.cmdscale(np.asarray(c.dist(boston[:rows], "manhattan")), 3)
    code = "unname(abs(cmdscale(dist(d, 'manhattan'), 3)))"
    assert_same_as_r(abs(found.to_numpy()), code, d=boston[:rows])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: c.pam(d, 32), "`k`"),
        (lambda d: c.pam(d, 2, diss=True), "as_dist"),
        (lambda d: c.silhouette(d["cyl"]), "dist"),
        (lambda d: c.silhouette(np.ones(32), c.dist(d)), "two clusters"),
        (lambda d: c.princomp(d[:4]), "prcomp"),
        (lambda d: c.cmdscale(d), "square"),
    ],
)
def test_mistakes_are_explained(cars, call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(cars)
