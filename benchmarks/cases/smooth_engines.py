"""MARS, additive models, lightgbm and the add-on steps.

R needs earth, baguette, bonsai, lightgbm, embed, themis and bestNormalize.
"""

from collections.abc import Iterator

import lightgbm
import numpy as np
import polars as pl
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import QuantileTransformer

import tidyval as tv
from benchmarks.cases.families import FOLDS, in_r
from benchmarks.harness import Contest, RJob

CONCRETE = tv.data("concrete").rename({"compressive_strength": "y"})
SMOOTHS = "y ~ s(a) + s(b) + s(c) + d"


def curved(rows: int, classes: bool = False) -> pl.DataFrame:
    random = np.random.default_rng(1)
    x = random.random((rows, 8))
    y = 2 * np.sin(np.pi * x[:, 0]) + 2 * np.cos(7 * x[:, 1]) + 3 * x[:, 2] ** 2 * x[:, 3]
    y += random.normal(size=rows)
    data = pl.DataFrame(x, schema=list("abcdefgh"))
    return data.with_columns(y=tv.factor(np.where(y > 2, "yes", "no")) if classes else y)


def hinges() -> Iterator[Contest]:
    for data, degree in ((CONCRETE, 1), (CONCRETE, 2), (curved(5000), 2)):
        spec = tv.mars("regression", prod_degree=degree)
        yield Contest(
            f"mars of degree {degree}",
            f"{data.height:,} x 8",
            lambda spec=spec, data=data: spec.fit("y ~ .", data),
            {"earth": RJob(f"earth::earth(y ~ ., data, degree = {degree})", data={"data": data})},
        )
    yield Contest(
        "bag_mars",
        "1,030 x 8, 11 members",
        lambda: tv.bag_mars("regression").fit("y ~ .", CONCRETE),
        {"baguette": in_r("baguette", 'fit(bag_mars("regression"), y ~ ., data)', CONCRETE)},
    )
    folds, tuned = tv.vfold_cv(CONCRETE, v=5), tv.mars("regression", "earth", tv.tune(), tv.tune())
    grid = tv.expand_grid(num_terms=[4, 8, 12, 16], prod_degree=[1, 2])
    code = """tune_grid(mars("regression", "earth", tune(), tune()), y ~ ., folds,
      grid = expand_grid(num_terms = 1:4 * 4, prod_degree = 1:2))"""
    by_caret = """train(y ~ ., as.data.frame(data), method = "earth",
      trControl = trainControl("cv", 5), tuneGrid = expand.grid(nprune = 1:4 * 4, degree = 1:2))"""
    yield Contest(
        "tune_grid of mars, 8 candidates",
        "1,030 x 8, 5 folds",
        lambda: tuned.tune_grid("y ~ .", folds, grid=grid),
        {"tune": in_r("earth", code, CONCRETE, FOLDS), "caret": in_r("caret", by_caret, CONCRETE)},
        goal=10,
    )


def smooths() -> Iterator[Contest]:
    for rows, classes, method in (
        (200, False, "GCV.Cp"),
        (5000, False, "REML"),
        (2000, True, "GCV.Cp"),
    ):
        data, mode = curved(rows, classes), "classification" if classes else "regression"
        spec = tv.gen_additive_mod(mode).set_engine("mgcv", method=method)
        family = "binomial" if classes else "gaussian"
        code = f'gam({SMOOTHS}, {family}, data, method = "{method}")'
        yield Contest(
            f"gen_additive_mod, {mode}, {method}",
            f"{rows:,} rows, 3 smooths",
            lambda spec=spec, data=data: spec.fit(SMOOTHS, data),
            {"mgcv": RJob(code, "library(mgcv)", {"data": data})},
        )
    data = curved(500)
    folds, grid = tv.vfold_cv(data, v=5), tv.crossing(adjust_deg_free=[0.5, 1, 2, 4])
    spec = tv.gen_additive_mod("regression", adjust_deg_free=tv.tune())
    flow = tv.workflow("y ~ .").add_model(spec, formula=SMOOTHS)
    setup = f"""{FOLDS} spec <- gen_additive_mod("regression", adjust_deg_free = tune())
      flow <- add_model(workflow(y ~ .), spec, formula = {SMOOTHS})"""
    code = "tune_grid(flow, folds, grid = tibble(adjust_deg_free = c(0.5, 1, 2, 4)))"
    yield Contest(
        "tune_grid of gen_additive_mod, 4 candidates",
        "500 rows, 3 smooths, 5 folds",
        lambda: flow.tune_grid(folds, grid=grid),
        {"tune": in_r("mgcv", code, data, setup)},
        goal=10,
    )


def light_boosting() -> Iterator[Contest]:
    data = curved(20_000)
    x, y = data.drop("y").to_numpy(), data["y"].to_numpy()
    spec = tv.boost_tree("regression", "lightgbm")
    yield Contest(
        "boost_tree, lightgbm",
        "20,000 x 8, 100 trees",
        lambda: spec.fit("y ~ .", data).predict(data),
        {"lightgbm": lambda: lightgbm.LGBMRegressor(verbose=-1).fit(x, y).predict(x)},
        goal=0.9,
    )
    few, trees, leaves = data[:1000], [10, 25, 50, 100], [7, 31]
    folds, grid = tv.vfold_cv(few, v=5), tv.expand_grid(trees=trees, num_leaves=leaves)
    tuned = spec.set_args(trees=tv.tune(), num_leaves=tv.tune())
    search = GridSearchCV(
        lightgbm.LGBMRegressor(verbose=-1, n_jobs=1),
        {"n_estimators": trees, "num_leaves": leaves},
        refit=False,
        n_jobs=2,
    )
    code = """tune_grid(set_engine(boost_tree("regression", trees = tune()), "lightgbm",
      num_leaves = tune()), y ~ ., folds,
      grid = expand_grid(trees = c(10, 25, 50, 100), num_leaves = c(7, 31)))"""
    yield Contest(
        "tune_grid of lightgbm, 8 candidates",
        "1,000 x 8, 5 folds",
        lambda: tuned.tune_grid("y ~ .", folds, grid=grid),
        {
            "tune": in_r("bonsai", code, few, FOLDS),
            "scikit-learn": lambda: search.fit(x[:1000], y[:1000]),
        },
        goal=0.9,
    )


def steps() -> Iterator[Contest]:
    data = curved(10_000, classes=True)
    coded = data.select("y", "a", g=tv.factor((data["b"] * 200).cast(pl.Int64)))
    numbers = data.drop("y").to_numpy()
    scikit = {
        "scikit-learn": lambda: QuantileTransformer(
            n_quantiles=10_000, output_distribution="normal"
        ).fit_transform(numbers)
    }
    for package, recipe, code, rows, others in (
        ("bestNormalize", tv.recipe("y ~ .", data).step_orderNorm(tv.all_predictors()),
         "step_orderNorm(all_predictors())", data, scikit),
        ("themis", tv.recipe("y ~ .", data).step_rose("y"), "step_rose(y)", data, {}),
        ("embed", tv.recipe("y ~ .", coded).step_woe("g"),
         "step_woe(g, outcome = vars(y))", coded, {}),
        ("embed", tv.recipe("y ~ .", coded).step_lencode_mixed("g"),
         "step_lencode_mixed(g, outcome = vars(y))", coded, {}),
    ):  # fmt: skip
        peer = in_r(package, "prep(rec)", rows, f"rec <- recipe(y ~ ., data) |> {code}")
        size = f"{rows.height:,} x {rows.width - 1}"
        yield Contest(
            f"prep: {code.partition('(')[0]}", size, recipe.prep, {package: peer, **others}
        )


def contests() -> Iterator[Contest]:
    for family in (hinges, smooths, light_boosting, steps):
        yield from family()
