"""Tests of hypotheses, and unsupervised learning, against R."""

import numpy as np
import pytest
from scipy.stats import studentized_range

import tidyval as tv
from tidyval import classic as c
from tidyval.numerics.studentised_range import StudentisedRange
from tidyval.testing import assert_same_as_r

COUNTS = np.array([[12, 9, 30], [20, 15, 11]])
TESTS = {
    "t.test(d$qsec, mu = 18, alternative = 'greater')": lambda d: c.t_test(
        d["qsec"], mu=18, alternative="greater"
    ),
    "t.test(mpg ~ am, d, conf.level = 0.9)": lambda d: c.t_test("mpg ~ am", d, conf_level=0.9),
    "t.test(d$wt, d$drat[1:9], 'less', var.equal = TRUE)": lambda d: c.t_test(
        d["wt"], d["drat"][:9], "less", var_equal=True
    ),
    "t.test(d$wt, d$drat, paired = TRUE)": lambda d: c.t_test(d["wt"], d["drat"], paired=True),
    "cor.test(~ mpg + qsec, d)": lambda d: c.cor_test("~ mpg + qsec", d),
    "cor.test(d$mpg, d$qsec, 'less')": lambda d: c.cor_test(d["mpg"], d["qsec"], "less"),
    "cor.test(d$mpg, d$qsec, method = 'spearman', exact = FALSE)": lambda d: c.cor_test(
        d["mpg"], d["qsec"], method="spearman"
    ),
    "cor.test(d$mpg, d$qsec, method = 'kendall', exact = FALSE)": lambda d: c.cor_test(
        d["mpg"], d["qsec"], method="kendall"
    ),
    "cor.test(d$wt[1:9], d$qsec[6:14], method = 'kendall')": lambda d: c.cor_test(
        d["wt"][:9], d["qsec"][5:14], method="kendall"
    ),
    "chisq.test(d$am, d$vs)": lambda d: c.chisq_test(d["am"], d["vs"]),
    "chisq.test(rbind(c(12, 9, 30), c(20, 15, 11)))": lambda d: c.chisq_test(COUNTS),
    "chisq.test(c(12, 9, 30), p = 1:3, rescale.p = TRUE)": lambda d: c.chisq_test(
        COUNTS[0], p=[1, 2, 3], rescale_p=True
    ),
}


@pytest.mark.parametrize("code", TESTS)
def test_a_test_and_its_printout(cars, code):
    found = TESTS[code](cars)
    assert_same_as_r(
        [found.tidy(), repr(found).split()],
        f"""x <- {code}; text <- grep("^data:", capture.output(x), invert = TRUE, value = TRUE)
        list(as.data.frame(lapply(broom::tidy(x), unname)), unlist(strsplit(trimws(text),
          " +")))""",
        d=cars,
    )


def test_analysis_of_variance(iris):
    fit = c.aov("Sepal.Width ~ Species", iris[5:])
    assert_same_as_r(fit.tidy(), "broom::tidy(aov(Sepal.Width ~ Species, d))", d=iris[5:])
    # R's qtukey is documented as accurate to four decimals.
    assert_same_as_r(
        c.TukeyHSD(fit)[:, 1:].to_numpy(),
        "unname(TukeyHSD(aov(Sepal.Width ~ Species, d))$Species)",
        d=iris[5:],
        tolerance=1e-4,
    )


def test_tukeys_test_after_another_term(cars):
    found = c.aov("mpg ~ factor(am) + factor(gear)", cars).TukeyHSD("factor(gear)", conf_level=0.9)
    code = """fit <- aov(mpg ~ factor(am) + factor(gear), d)
    unname(TukeyHSD(fit, "factor(gear)", conf.level = 0.9)[[1]])"""
    assert_same_as_r(found[:, 1:].to_numpy(), code, d=cars, tolerance=1e-4)


@pytest.mark.parametrize(("count", "df"), [(2, 1), (3, 4), (12, 30), (80, 5000)])
def test_the_studentised_range_is_scipys(count, df):
    ours = StudentisedRange(count, df)
    values = [0.5, ours.quantile(0.95), 7]
    assert ours.above(values[1]) == pytest.approx(0.05)
    expected = studentized_range.sf(values, count, df)
    assert list(map(ours.above, values)) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("rows", [50, 6, 3])
def test_principal_components_with_rs_signs(rows):
    arrests = tv.data("USArrests", "datasets")[:rows]
    fit, kept = c.prcomp(arrests, scale=True), min(rows - 1, 4)
    assert_same_as_r(
        [
            fit.sdev,
            fit.rotation[:, 1 : kept + 1].to_numpy(),
            fit.x[:2, :kept].to_numpy(),
            fit.predict(arrests[:2])[:, :kept].to_numpy(),
            fit.scale,
            fit.summary().importance[:, 1:].to_numpy(),
            fit.tidy("eigenvalues"),
        ],
        f"""p <- prcomp(d, scale = TRUE); k <- 1:{kept}
        list(p$sdev, unname(p$rotation[, k]), unname(p$x[1:2, k]), unname(predict(p, d[1:2, ])[,
          k]), p$scale,
          unname(summary(p)$importance), broom::tidy(p, "eigenvalues"))""",
        d=arrests,
    )


def test_k_means(iris):
    tv.set_seed(4)
    fit = c.kmeans(iris[:, :4], 5, nstart=3)
    assert_same_as_r(
        [fit.cluster, fit.tidy(), fit.glance(), tv.runif(1)],
        "set.seed(4); k <- kmeans(d[1:4], 5, nstart = 3); "
        "list(k$cluster, broom::tidy(k), broom::glance(k), runif(1))",
        d=iris,
    )


@pytest.mark.parametrize(
    ("metric", "linkage"),
    [
        ("euclidean", "complete"),
        ("manhattan", "average"),
        ("maximum", "single"),
        ("binary", "ward.D2"),
    ],
)
def test_hierarchical_clustering(cars, metric, linkage):
    distances = c.dist(cars, metric)
    tree = c.hclust(c.as_dist(np.asarray(distances)), linkage)
    assert_same_as_r(
        [
            distances.values[:9],
            tree.merge,
            tree.height,
            tree.order + 1,
            c.cutree(tree, 4),
            c.cutree(tree, h=100),
        ],
        f"""x <- dist(d, "{metric}"); t <- hclust(as.dist(as.matrix(x)), "{linkage}")
        lapply(list(x[1:9], t$merge, t$height, t$order, cutree(t, 4), cutree(t, h = 100)),
          unname)""",
        d=cars,
    )


def test_scores_beside_their_rows(iris):
    fit = c.prcomp(iris[:, :4])
    assert_same_as_r(
        [fit.augment()[:3], fit.augment(iris)[:3], fit.augment(newdata=iris[:3])],
        """p <- prcomp(d[1:4]); augment <- broom::augment
        list(augment(p)[1:3, ], augment(p, d)[1:3, ], augment(p, newdata = d[1:3, ]))""",
        d=iris,
    )
