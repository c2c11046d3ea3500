"""Clusters, stacks, survival, text, conformal intervals and infer, whole and with planted faults.

Recording needs tidyclust, stacks, censored, textrecipes, probably and quantregForest.
"""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.survival.test_survival import DATA, with_y
from tidyval.assess import conformal, conformal_quantiles
from tidyval.clusters import engines, metrics
from tidyval.inference import arithmetic, conclusions
from tidyval.outcomes import censored
from tidyval.parsnip.engines import survival
from tidyval.r.check.judge import compare_with_r
from tidyval.random.stream import Stream
from tidyval.recipes.steps import tokens
from tidyval.stacking import blend, candidates
from tidyval.testing.assertions import _ask
from tidyval.yardstick.metric import SURVIVAL_METRICS

pytestmark = pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")

CARS = tv.data("mtcars").select("mpg", "wt", "hp").head(20)
TIMES = with_y(DATA["tied"].head(24)).select("y", "a", "g")
TEXTS = pl.DataFrame(
    {"x": ["The cats sat", "A dog ran; dogs run", None, "", "no cats ran", "dogs"], "y": range(6)}
)


def k_means():
    fit = tv.k_means(num_clusters=3).set_engine("stats", nstart=2, iter_max=20).fit("~ .", CARS)
    return tv.cluster_metric_set(tv.sse_ratio, tv.silhouette_avg)(fit, CARS)


def tree():
    spec = tv.hier_clust(num_clusters=tv.tune(), linkage_method="ward.D2")
    flow = tv.workflow("~ .", spec.set_engine("stats", dist_fun="cityblock"))
    return flow.finalize_workflow({"num_clusters": 3}).fit(CARS).augment(CARS * 1.3)


def tree_squares():
    return tv.hier_clust(num_clusters=2).fit_xy(CARS).sse_ratio()


def cluster_search():
    recipe = tv.recipe("~ .", CARS).step_pca(tv.all_predictors(), num_comp=tv.tune())
    results = tv.workflow(recipe, tv.k_means(num_clusters=tv.tune())).tune_cluster(
        tv.vfold_cv(CARS, v=2),
        grid=tv.expand_grid(num_clusters=[4, 2], num_comp=[1, 2]),
        metrics=tv.cluster_metric_set(tv.silhouette_avg, tv.sse_ratio),
    )
    return results.select_best(metric="silhouette_avg")


def stack():
    folds = tv.vfold_cv(CARS, v=2)
    forest = tv.rand_forest("regression", trees=3).fit_resamples(
        "mpg ~ wt", folds, control=tv.control_stack_resamples()
    )
    line = tv.linear_reg().fit_resamples("mpg ~ hp", folds, control=tv.control_grid(save_pred=True))
    gathered = tv.stacks().add_candidates(forest).add_candidates(line, "line")
    return gathered.blend_predictions(penalty=[0.01, 1], times=2).fit_members().predict(CARS)


def cox():
    fit = tv.proportional_hazards().fit("y ~ a + strata(g)", TIMES)
    made = fit.augment(TIMES, eval_time=[2, 5])
    scores = tv.metric_set(tv.concordance_survival, tv.brier_survival)
    return scores(made, "y", ".pred", estimate=".pred_time")


def early_stratum():
    end = pl.col.y.struct.field("time").max().over("g")
    first_to_end = TIMES.filter(end == end.min())
    return tv.proportional_hazards().fit("y ~ a + strata(g)", TIMES).predict(first_to_end)


def survival_search():
    results = tv.survival_reg(dist=tv.tune()).tune_grid(
        "y ~ a",
        tv.vfold_cv(TIMES, v=2),
        grid=tv.crossing(dist=["weibull", "lognormal"]),
        metrics=tv.metric_set(tv.brier_survival, tv.concordance_survival, tv.roc_auc_survival),
        eval_time=[6, 4],
    )
    return results.select_best(metric="brier_survival")


def quantiles():
    return tv.survival_reg().fit("y ~ a + strata(g)", TIMES).predict(TIMES.head(2), "quantile")


def text():
    words = tv.recipe("y ~ x", TEXTS).step_tokenize("x").step_stopwords("x").step_stem("x")
    return words.step_tokenfilter("x", max_tokens=3).step_tfidf("x").prep().bake(None)


def _line():
    return tv.workflow("mpg ~ wt", tv.linear_reg())


def split_interval():
    return _line().fit(CARS.head(10)).int_conformal_split(CARS.tail(10)).predict(CARS, level=0.8)


def crossed_interval():
    keep = tv.control_resamples(save_pred=True, extract=lambda fit: fit)
    results = _line().fit_resamples(tv.vfold_cv(CARS, v=2), control=keep)
    return results.int_conformal_cv().predict(CARS, level=0.8)


def quantile_interval():
    train, held = CARS.head(12), CARS.tail(8)
    return _line().fit(train).int_conformal_quantile(train, held, 0.7, ntree=9).predict(CARS)


def permutation_test():
    given = tv.specify(CARS.with_columns(big=pl.col.hp > 120), "mpg ~ big")
    null = given.hypothesize("independence").generate(5).calculate("t", [True, False])
    return tv.get_p_value(null, 0.3, "two-sided")


def share_test():
    given = tv.specify(CARS.select(big=pl.col.hp > 120), response="big", success=True)
    null = given.hypothesize("point", p={True: 0.6, False: 0.4}).generate(9).calculate("prop")
    return tv.get_p_value(null, given.calculate("prop"), "less")


def spread_test():
    given = tv.specify(CARS, response="mpg").hypothesize("point", sigma=3)
    return given.generate(3).calculate("sd")


def theory():
    given = tv.specify(CARS, response="mpg")
    return given.assume("t").get_confidence_interval(point_estimate=given.calculate("mean"))


def changing(owner, name, change):
    """A fault that changes what a function returns."""

    def plant(monkeypatch):
        own = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, **named: change(own(*args, **named)))

    return plant


def in_metric(table, key):
    def plant(monkeypatch):
        own = table[key]
        flattering = replace(own, arithmetic=lambda rows: own.arithmetic(rows) * 0.999)
        monkeypatch.setitem(table, key, flattering)

    return plant


def more(values):
    return values * 1.01


def scaled(field):
    return lambda made: made._replace(**{field: more(getattr(made, field))})


def with_more(name):
    return lambda made: tv.Predictions(**{**made, name: more(made[name])})


FAULTS = [
    (k_means, changing(engines, "k_means", scaled("centers")), "fit"),
    (k_means, in_metric(metrics._METRICS, "silhouette_avg"), "metrics"),
    (tree, changing(engines, "pairwise_distances", more), "fit"),
    (tree, changing(engines.HierarchyFit, "assign", lambda own: own[::-1]), "predictions"),
    (cluster_search, in_metric(metrics._METRICS, "sse_ratio"), "metrics"),
    (stack, changing(candidates, "from_floats", more), "stack"),
    (stack, changing(blend, "_member_counts", lambda counts: counts + 1), "blend"),
    (stack, changing(blend, "_blended", with_more("numeric")), "predictions"),
    (cox, changing(survival, "maximise", scaled("covariance")), "fit"),
    (cox, changing(censored, "censoring_curve", scaled("values")), "predictions"),
    (cox, in_metric(SURVIVAL_METRICS, tv.concordance_survival), "metrics"),
    (survival_search, changing(survival, "location_and_scale", scaled("estimates")), "predictions"),
    (survival_search, in_metric(SURVIVAL_METRICS, tv.concordance_survival), "metrics"),
    (quantiles, changing(survival, "quantiles", more), "predictions"),
    (text, changing(tokens, "_english_stop_words", lambda words: ["the"]), "step_stopwords"),
    (split_interval, changing(conformal, "split_margin", more), "predictions"),
    (crossed_interval, changing(conformal, "_sizes", more), "intervals"),
    (quantile_interval, changing(conformal_quantiles.QuantileForest, "bounds", more), "intervals"),
    (permutation_test, changing(Stream, "permutations", np.flip), "infer"),
    (permutation_test, changing(conclusions, "p_value_of", more), "infer"),
    (theory, changing(arithmetic, "_total", more), "infer"),
]
PIPELINES = [
    *dict.fromkeys(make for make, _, _ in FAULTS),
    early_stratum,
    tree_squares,
    share_test,
    spread_test,
]


@pytest.mark.parametrize("make", PIPELINES)
def test_a_family_is_proven(make):
    tv.set_seed(1)
    report = compare_with_r(make(), _ask)
    assert report.ok, report


@pytest.mark.parametrize(("make", "plant", "stage"), FAULTS)
def test_a_planted_fault_is_caught_at_its_stage(monkeypatch, make, plant, stage):
    plant(monkeypatch)
    tv.set_seed(1)
    report = compare_with_r(make(), _ask)
    assert getattr(report.first_difference, "stage", None) == stage, report


def test_without_the_package_nothing_is_proven_and_the_remedy_is_named():
    def lacking(code, inputs):
        return _ask(code.replace("library(tidyclust)", "library(absent)"), inputs)

    report = compare_with_r(k_means(), lacking)
    assert set(report.table["verdict"]) == {"not proven"}
    assert "tidyval r install tidyclust" in report.first_problem.note


def test_the_scripts_keep_what_later_calls_need():
    assert "extract = identity" in tv.to_r(crossed_interval(), data=False)
    script = tv.to_r(stack(), data=False)
    assert 'name = "rand_forest"' in script
    assert "save_workflow = TRUE" in script
    assert 'class = "Surv"' in tv.to_r(cox())
