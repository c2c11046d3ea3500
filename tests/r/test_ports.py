"""`tidyval check original.R port.py`, and the causes that it and `assert_same_as_r` give."""

from pathlib import Path
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

import tidyval as tv
from tidyval.cli import main
from tidyval.r.ports import check_port
from tidyval.testing import assert_same_as_r
from tidyval.testing.sketches import sketch_of

R_START = """
cars <- mtcars
flowers <- iris
scored <- yardstick::two_class_example
"""
PYTHON_START = """
import numpy as np, pandas as pd, polars as pl, statsmodels.formula.api as smf, tidyval as tv
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import recall_score
from sklearn.preprocessing import StandardScaler
cars, flowers, scored = (tv.to_pandas(tv.data(n)) for n in ("mtcars", "iris", "two_class_example"))
exact = dict(C=np.inf, solver="newton-cholesky", tol=1e-12)
both = cars[["wt", "hp"]]
"""
SPECIES = "smf.ols('y ~ C(Species{})', flowers.assign(y=flowers['Sepal.Length'])).fit()"
# By variable: R, a right port, a port with one mistake, and words of its cause.
PORTS = {
    "spread": ("sd(cars$mpg)", "cars.mpg.std()", "np.std(cars.mpg.values)", "n - 1, with n = 32"),
    "scaled": (
        "scale(cars[c('wt', 'hp')])",
        "(both - both.mean()) / both.std()",
        "StandardScaler().fit_transform(both)",
        "n against n - 1",
    ),
    "recall": (
        "yardstick::sens(scored, truth, predicted)",
        "recall_score(scored.truth, scored.predicted, pos_label='Class1')",
        "recall_score(scored.truth, scored.predicted, pos_label='Class2')",
        "other event level",
    ),
    "chances": (
        "fitted(glm(am ~ wt, binomial, cars))",
        "smf.logit('am ~ wt', cars).fit().predict()",
        "LogisticRegression(**exact).fit(cars[['wt']], cars.am).predict_proba(cars[['wt']])[:, 0]",
        "other event level",
    ),
    "logistic": (
        "glm(vs ~ wt + hp, binomial, cars)",
        "LogisticRegression(**exact).fit(both, cars.vs)",
        "LogisticRegression().fit(both, cars.vs)",
        "default penalty",
    ),
    "by.species": (
        "lm(Sepal.Length ~ Species, flowers)",
        SPECIES.format(""),
        SPECIES.format(", Treatment(2)"),
        "another reference level",
    ),
    "dummies": (
        "lm(mpg ~ factor(cyl), cars)",
        "LinearRegression().fit(pd.get_dummies(cars.cyl).values[:, 1:], cars.mpg)",
        "LinearRegression().fit(pd.get_dummies(cars.cyl).values[:, :2], cars.mpg)",
        "another reference level",
    ),
    "effects": (
        "coef(lm(Sepal.Length ~ Species, flowers))",
        f"{SPECIES.format('')}.params.values",
        f"{SPECIES.format('')}.params",
        "another spelling",
    ),
    "best": ("which.max(cars$mpg)", "cars.mpg.argmax() + 1", "cars.mpg.argmax()", "off by one"),
    "loadings": (
        "abs(prcomp(cars[c('wt', 'hp')])$rotation[, 1])",
        "abs(PCA().fit(both).components_[0])",
        "-abs(PCA().fit(both).components_[0])",
        "a sign",
    ),
    "means": (
        "aggregate(mpg ~ cyl, cars, mean)",
        "cars.groupby('cyl')[['mpg']].mean()",
        "cars.groupby('cyl', sort=False)[['mpg']].mean()",
        "another row order",
    ),
    "upper": (
        "quantile(cars$wt, 0.9)",
        "cars.wt.quantile(0.9)",
        "pl.Series(cars.wt).quantile(0.9)",
        "another quantile type",
    ),
    # No classic cause is behind these, so none may be given.
    "centre": ("median(cars$mpg)", "cars.mpg.median()", "cars.mpg.mean()", None),
    "line": (
        "lm(mpg ~ wt, cars)",
        "smf.ols('mpg ~ wt', cars).fit()",
        "smf.ols('mpg ~ wt', cars[1:]).fit()",
        None,
    ),
}


def scripts(folder, r_code, python_code, name="original.R"):
    (folder / name).write_text(dedent(r_code), encoding="utf-8")
    (folder / "port.py").write_text(dedent(python_code), encoding="utf-8")
    return [str(folder / name), str(folder / "port.py")]


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    """The findings on one script that has each port twice: right, and with its mistake."""
    r_code, python_code = R_START, PYTHON_START
    for name, (original, right, wrong, _) in PORTS.items():
        r_code += f"{name} <- {original}\nwrong.{name} <- {name}\n"
        python_code += "{0} = {1}\nwrong_{0} = {2}\n".format(name.replace(".", "_"), right, wrong)
    files = scripts(tmp_path_factory.mktemp("ports"), r_code, python_code)
    return {finding.name: finding for finding in check_port(*map(Path, files), 1e-6).findings}


@pytest.mark.requires_r
@pytest.mark.parametrize("name", PORTS)
def test_a_right_port_agrees_and_a_mistake_gets_its_cause(findings, name):
    assert findings[name].verdict == "agrees", findings[name]
    _, verdict, details = findings[f"wrong.{name}"]
    given = [detail for detail in details if detail.startswith("Likely cause")]
    assert verdict == "differs"
    assert [PORTS[name][3] in cause for cause in given] == ([True] if PORTS[name][3] else [])


@pytest.mark.requires_r
def test_variables_come_in_order_of_creation(findings):
    assert list(findings)[:5] == ["cars", "flowers", "scored", "spread", "wrong.spread"]


@pytest.mark.requires_r
def test_a_tidyval_port_of_a_document(tmp_path, capsys):
    files = scripts(
        tmp_path,
        """
        Some prose.
        ```{r}
        library(rsample); library(recipes); library(parsnip)
        set.seed(1)
        split <- initial_split(mtcars)
        folds <- vfold_cv(training(split), 3)
        rec <- recipe(mpg ~ wt, training(split)) |> step_normalize(wt) |> prep()
        spec <- linear_reg()
        fit <- fit(spec, mpg ~ wt, training(split))
        lambda <- c(a = 1)
        extra <- 2
        ```
        """,
        """
        import tidyval as tv
        tv.set_seed(1)
        split = tv.initial_split(tv.data("mtcars"))
        folds = tv.vfold_cv(split.training(), 3)
        rec = tv.recipe("mpg ~ wt", split.training()).step_normalize("wt").prep()
        spec = tv.linear_reg()
        fit = spec.fit("mpg ~ wt", split.training())
        lambda_ = {"a": 1}
        """,
        "original.Rmd",
    )
    assert main(["check", *files]) == 0
    printed = capsys.readouterr().out
    assert "5 of 6 shared" in printed and "Only in R: 'extra'" in printed


@pytest.mark.requires_r
@pytest.mark.parametrize(
    ("r_code", "python_code", "said"),
    [
        ("x <- 1", "x = 1.1", "Start with 'x'"),
        ("x <- 1", "y = 1", "Nothing could be compared"),
        ("x <- 1; stop('halt')", "x = 1", "stopped in R: halt"),
        ("x <- 1", "x = 1\n1 / 0", "line 2"),
        ("x <- 1", "x = 2\nraise SystemExit(0)", "calls exit"),
    ],
)
def test_the_status_is_1_unless_agreement_is_shown(tmp_path, capsys, r_code, python_code, said):
    assert main(["check", *scripts(tmp_path, r_code, python_code)]) == 1
    assert said in "".join(capsys.readouterr())


def test_the_assertion_says_why():
    from sklearn.linear_model import LogisticRegression

    cars = tv.data("mtcars")
    with pytest.raises(AssertionError, match="n against n - 1"):
        assert_same_as_r(np.var(cars["mpg"].to_numpy()), "var(cars$mpg)", cars=cars)
    model = LogisticRegression().fit(cars.select("wt").to_numpy(), cars["am"])
    with pytest.raises(AssertionError, match="default penalty"):
        ours = np.append(model.intercept_, model.coef_)
        assert_same_as_r(ours, "coef(glm(am ~ wt, binomial, cars))", cars=cars)


def test_a_labelled_series_matches_a_named_vector():
    cars = tv.to_pandas(tv.data("mtcars"))
    assert_same_as_r(cars.mean(), "colMeans(cars)", cars=cars)
    assert_same_as_r(cars.cyl.value_counts().sort_index(), "c(table(cars$cyl))", cars=cars)
    with pytest.raises(AssertionError, match="has the names"):
        assert_same_as_r(pd.Series({"a": 1, "c": 2}), "c(a = 1, b = 2)")
    with pytest.raises(AssertionError, match="has the names"):
        assert_same_as_r(pd.Series({4: 1, 6: 2}), "c(`4` = 1, `8` = 2)")


def test_a_recording_notices_other_labels():
    assert sketch_of(pd.Series({"a": 1}), 0) != sketch_of(pd.Series({"b": 1}), 0)
