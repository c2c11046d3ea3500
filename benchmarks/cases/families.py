"""Clustering, stacks, survival, text, conformal intervals and infer.

R needs tidyclust, stacks, censored, textrecipes, probably and quantregForest.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.cluster.hierarchy import linkage
from scipy.stats import permutation_test
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer

import tidyval as tv
from benchmarks.harness import Contest, RJob

FOLDS = "set.seed(1); folds <- vfold_cv(data, 5)\n"


def in_r(package: str, code: str, data: pl.DataFrame, setup: str = "") -> RJob:
    return RJob(code, f"library(tidymodels); library({package})\n{setup}", {"data": data})


def clustering(random: np.random.Generator) -> Iterator[Contest]:
    points = random.normal(size=(1000, 5)) + random.integers(4, size=(1000, 1)) * 3
    data = pl.DataFrame(points, schema=list("abcde"))
    folds, counts = tv.vfold_cv(data, v=5), [2, 3, 4, 5]
    spec = tv.k_means(num_clusters=tv.tune()).set_engine("stats", iter_max=50)
    code = """tune_cluster(k_means(num_clusters = tune()), ~ ., folds,
      grid = tibble(num_clusters = 2:5))"""
    yield Contest(
        "tune_cluster, 4 values of k",
        "1,000 x 5, 5 folds",
        lambda: spec.tune_cluster("~ .", folds, grid=tv.crossing(num_clusters=counts)),
        {
            "tidyclust": in_r("tidyclust", code, data, FOLDS),
            "scikit-learn": lambda: [
                KMeans(count, init="random", n_init=1).fit(points[split.in_id]).inertia_
                for split in folds.splits
                for count in counts
            ],
        },
        goal=10,
    )
    yield Contest(
        "hier_clust",
        "1,000 x 5",
        lambda: tv.hier_clust().fit_xy(data),
        {
            "tidyclust": in_r("tidyclust", "fit_xy(hier_clust(), data)", data),
            "scipy": lambda: linkage(points, "complete"),
        },
    )


def survival(random: np.random.Generator) -> Iterator[Contest]:
    x = random.normal(size=(2000, 5))
    events, ends = random.weibull(1.5, 2000) * np.exp(2 + x[:, 0]), random.uniform(1, 30, 2000)
    data = pl.DataFrame(x, schema=list("abcde"))
    data = data.with_columns(time=np.minimum(events, ends), status=events < ends)
    packed = data.drop("time", "status").with_columns(y=tv.Surv(data["time"], data["status"]))
    setup = "data <- mutate(data, y = Surv(time, status), .keep = 'unused')\n" + FOLDS
    folds = tv.vfold_cv(packed, v=5)
    yield Contest(
        "proportional_hazards",
        "2,000 x 5",
        lambda: tv.proportional_hazards().fit("y ~ .", packed),
        {"censored": in_r("censored", "fit(proportional_hazards(), y ~ ., data)", data, setup)},
    )
    code = "fit_resamples(survival_reg(), y ~ ., folds, eval_time = c(5, 10))"
    yield Contest(
        "fit_resamples of survival_reg",
        "2,000 x 5, 5 folds",
        lambda: tv.survival_reg().fit_resamples("y ~ .", folds, eval_time=[5, 10]),
        {"censored": in_r("censored", code, data, setup)},
        goal=10,
    )


def stacking() -> Iterator[Contest]:
    data = tv.data("concrete").rename({"compressive_strength": "y"})
    folds, keep = tv.vfold_cv(data, v=5), tv.control_stack_grid()
    tree = tv.decision_tree("regression", tree_depth=tv.tune())
    trees = tree.tune_grid("y ~ .", folds, grid=tv.crossing(tree_depth=[1, 2, 3, 4]), control=keep)
    setup = """trees <- tune_grid(decision_tree("regression", tree_depth = tune()), y ~ ., folds,
      grid = tibble(tree_depth = 1:4), control = control_stack_grid())"""
    code = "stacks() |> add_candidates(trees) |> blend_predictions(times = 10) |> fit_members()"
    yield Contest(
        "blend and fit a stack of 4",
        "1,030 rows, 10 bootstraps",
        lambda: tv.stacks().add_candidates(trees).blend_predictions(times=10).fit_members(),
        {"stacks": in_r("stacks", code, data, FOLDS + setup)},
        goal=10,
    )


def text(random: np.random.Generator) -> Iterator[Contest]:
    texts = [" ".join(f"word{n}" for n in row) for row in random.zipf(1.3, (3000, 60)) % 5000]
    data = pl.DataFrame({"x": texts})
    recipe = tv.recipe("~ x", data).step_tokenize("x").step_tokenfilter("x", max_tokens=300)
    code = """recipe(~ x, data) |> step_tokenize(x) |> step_tokenfilter(x, max_tokens = 300) |>
      step_tfidf(x) |> prep()"""
    yield Contest(
        "tokenize, filter and tf-idf",
        "3,000 texts of 60 words",
        lambda: recipe.step_tfidf("x").prep(),
        {
            "textrecipes": in_r("textrecipes", code, data),
            "scikit-learn": lambda: TfidfVectorizer(max_features=300).fit_transform(texts),
        },
    )


def inference(random: np.random.Generator) -> Iterator[Contest]:
    x = random.normal(size=(500, 3))
    data = pl.DataFrame(x, schema=list("aby")).with_columns(g=pl.Series(["u", "v"] * 250))
    null = tv.specify(data, "y ~ g").hypothesize("independence")
    code = """specify(data, y ~ g) |> hypothesize("independence") |> generate(1000, "permute") |>
      calculate("diff in means", c("u", "v"))"""
    yield Contest(
        "permutation test",
        "500 rows, 1,000 replicates",
        lambda: null.generate(1000).calculate("diff in means", ["u", "v"]),
        {
            "infer": in_r("infer", code, data),
            "scipy": lambda: permutation_test(
                (x[::2, 2], x[1::2, 2]),
                lambda u, v, axis: u.mean(axis) - v.mean(axis),
                n_resamples=1000,
            ),
        },
        tenfold=lambda: null.generate(10_000).calculate("diff in means", ["u", "v"]),
    )
    code = 'specify(data, y ~ a + b) |> generate(100, "bootstrap") |> fit()'
    yield Contest(
        "bootstrapped regression",
        "500 rows, 100 replicates",
        lambda: tv.specify(data, "y ~ a + b").generate(100).fit(),
        {"infer": in_r("infer", code, data)},
    )
    train, held = data.drop("g").head(250), data.drop("g").tail(250)
    line = tv.workflow("y ~ .", tv.linear_reg()).fit(train)
    setup = """a <- data[1:250, 1:3]; b <- data[251:500, 1:3]
      f <- fit(workflow(y ~ ., linear_reg()), a)"""
    yield Contest(
        "int_conformal_quantile",
        "250 + 250 rows, 500 trees",
        lambda: line.int_conformal_quantile(train, held).predict(held),
        {"probably": in_r("probably", "predict(int_conformal_quantile(f, a, b), b)", data, setup)},
    )


def contests() -> Iterator[Contest]:
    random = np.random.default_rng(1)
    tv.set_seed(1)
    yield from clustering(random)
    # Once censored is loaded, stacks wants the packages of its tree engines too.
    yield from stacking()
    yield from survival(random)
    yield from text(random)
    yield from inference(random)
