"""Survival models, metrics and searches, against censored, yardstick and tune."""

import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r

LOAD = """suppressMessages({library(tidymodels); library(censored)})
x$y <- Surv(x$time, x$status); at <- c(6, 2, 11)
long <- \\(p) tidyr::unnest(p[".pred"], .pred)
"""
TIMES = [6, 2, 11]
METRICS = (
    tv.concordance_survival,
    tv.roc_auc_survival,
    tv.brier_survival_integrated,
    tv.brier_survival,
)
IN_R = f"metric_set({', '.join(metric.__name__ for metric in METRICS)})"


def rows(tied):
    random = np.random.default_rng(1)
    a, b = random.normal(size=(2, 60)).round(1 if tied else 6)
    events, ends = random.weibull(1.4, 60) * np.exp(2 + a / 2), random.uniform(1, 30, 60)
    times = np.minimum(events, ends)
    return pl.DataFrame(
        {
            "time": np.ceil(times) if tied else times.round(6),
            "status": events < ends,
            "a": a,
            "b": b * (1000 if tied else 1),
            "g": pl.Series(random.choice(["u", "v", "w"], 60), dtype=pl.Enum(["w", "u", "v"])),
            "w": random.integers(1, 4, 60),
        }
    )


DATA = {"clean": rows(False), "tied": rows(True)}


def with_y(data):
    return data.with_columns(y=tv.Surv(data["time"], data["status"]))


def long(made):
    return made[".pred"].explode(empty_as_null=False).struct.unnest()


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize(
    "dist", ["weibull", "exponential", "gaussian", "logistic", "lognormal", "loglogistic"]
)
def test_parametric_models(name, dist):
    data, new = DATA[name], DATA[name].head(3)
    fit = tv.survival_reg(dist=dist).fit("Surv(time, status) ~ a + b + g", data)
    assert_same_as_r(
        [
            *(fit.tidy(), fit.glance(), fit.predict(new), fit.predict(new, "linear_pred")),
            *(long(fit.predict(new, type, eval_time=TIMES)) for type in ("survival", "hazard")),
        ],
        LOAD
        + f"""f <- fit(survival_reg(dist = "{dist}"), Surv(time, status) ~ a + b + g, x)
        n <- x[1:3, ]
        list(tidy(f), glance(f)[c("logLik", "AIC", "BIC", "nobs")], predict(f, n),
          predict(f, n, "linear_pred"), long(predict(f, n, "survival", eval_time = at)),
          long(predict(f, n, "hazard", eval_time = at)))""",
        x=data,
    )


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize(
    ("ties", "weighted"), [("efron", False), ("breslow", False), ("efron", True)]
)
def test_proportional_hazards(name, ties, weighted):
    data = with_y(DATA[name]).with_columns(twice=pl.col.a * 2)
    new, spec = data.head(4), tv.proportional_hazards().set_engine("survival", ties=ties)
    fit = spec.fit("y ~ a * g + b + twice", data, case_weights="w" if weighted else None)
    assert_same_as_r(
        [
            fit.tidy(conf_int=True, exponentiate=True).drop_nulls(),
            *(fit.predict(new), fit.predict(new, "linear_pred")),
            long(fit.augment(new, eval_time=TIMES)),
        ],
        LOAD
        + f"""f <- fit(set_engine(proportional_hazards(), "survival", ties = "{ties}"),
          y ~ a * g + b + twice, x,
          case_weights = {"frequency_weights(x$w)" if weighted else "NULL"})
        n <- x[1:4, ]
        list(drop_na(tidy(f, conf.int = TRUE, exponentiate = TRUE)), predict(f, n),
          predict(f, n, "linear_pred"), long(augment(f, n, eval_time = at)))""",
        x=data.drop("y"),
    )


def awkward():
    """A stratum with one row and no event, missing values, and a constant column."""
    data = DATA["tied"].with_columns(k=1.0, h=pl.when(pl.col.w > 1).then(2).otherwise(10))
    return data.with_columns(
        data["a"].clone().scatter(7, None), data["g"].clone().scatter(9, None),
        lone=data["w"].clone().scatter(int(data["status"].arg_min()), 4),
    )  # fmt: skip


@pytest.mark.filterwarnings("ignore:.*left out of the fit")
@pytest.mark.parametrize(
    "terms",
    ["a + strata(g)", "a + k + strata(g) + strata(h)", "strata(lone) + a + b", "a * strata(g)"],
)
def test_proportional_hazards_within_strata(terms):
    data = awkward()
    fit = tv.proportional_hazards().fit(f"Surv(time, status) ~ {terms}", data)
    new = data.drop_nulls().sort("time").tail(6).vstack(data.filter(pl.col.lone == 4))
    bounded = fit.predict(new, "survival", eval_time=TIMES, interval="confidence", level=0.9)
    tests = fit.glance().select(
        "n", "nevent", "statistic.log", "p.value.sc", "p.value.wald", "nobs"
    )
    assert_same_as_r(
        [fit.tidy().drop_nulls(), tests, fit.predict(new, "linear_pred"), fit.predict(new),
         long(bounded)],
        LOAD
        + f"""f <- fit(proportional_hazards(), Surv(time, status) ~ {terms}, x)
        list(drop_na(tidy(f)), glance(f)[tests], predict(f, n, "linear_pred"), predict(f, n),
          long(predict(f, n, "survival", eval_time = at, interval = "confidence", level = 0.9)))""",
        x=data, n=new, tests=tests.columns,
    )  # fmt: skip


@pytest.mark.filterwarnings("ignore:.*left out of the fit")
@pytest.mark.parametrize(
    ("dist", "terms", "scale"),
    [
        ("weibull", "a + b + strata(h)", 0),
        ("lognormal", "a + g + strata(g)", 0),
        ("loglogistic", "a + strata(g)", 0),
        ("rayleigh", "a", 0),
        ("extreme", "a", 0),
        ("loggaussian", "a", 2),
    ],
)
def test_parametric_scales_and_quantiles(dist, terms, scale):
    data, formula = awkward(), f"Surv(time, status) ~ {terms}"
    spec = tv.survival_reg(dist=dist).set_engine("survival", scale=scale)
    picked = tv.workflow().add_variables(["status", "time"], ["a", "b", "g", "h"])
    fit, new = picked.add_model(spec, formula=formula).fit(data), data.head(6)
    quantiles = fit.predict(new, "quantile", quantile_levels=[0.1, 0.75]).to_series()
    assert_same_as_r(
        [fit.tidy(), fit.glance(), quantiles.explode(empty_as_null=False).struct.unnest(),
         long(fit.predict(new, "hazard", eval_time=TIMES))],
        LOAD
        + f"""s <- set_engine(survival_reg(dist = "{dist}"), "survival", scale = {scale})
        f <- fit(s, {formula}, x); n <- x[1:6, ]
        q <- predict(f, n, "quantile", quantile_levels = c(0.1, 0.75))$.pred_quantile
        list(tidy(f), glance(f)[c("logLik", "AIC", "BIC", "nobs")], as_tibble(q)[1:2],
          long(predict(f, n, "hazard", eval_time = at)))""",
        x=data,
    )  # fmt: skip


@pytest.mark.parametrize("name", DATA)
def test_metrics(name):
    data = with_y(DATA[name])
    made = tv.workflow("y ~ a", tv.survival_reg()).fit(data).augment(data, eval_time=TIMES)
    scores = tv.metric_set(*METRICS)
    assert_same_as_r(
        [
            scores(made, "y", ".pred", estimate=".pred_time"),
            scores(made, "y", ".pred", estimate=".pred_time", case_weights="w"),
            tv.brier_survival(made, "y", ".pred", by="g"),
            tv.brier_survival_integrated(made, "y", ".pred"),
            tv.roc_auc_survival(made, "y", ".pred"),
            tv.concordance_survival(made, "y", ".pred_time"),
            tv.concordance_survival_vec(made["y"], made["a"]),
            tv.roc_curve_survival(made, "y", ".pred").select("specificity", "sensitivity"),
        ],
        LOAD
        + f"""p <- augment(fit(workflow(y ~ a, survival_reg()), x), x, eval_time = at); s <- {IN_R}
        list(s(p, y, .pred, estimate = .pred_time),
          s(p, y, .pred, estimate = .pred_time, case_weights = w),
          brier_survival(group_by(p, g), y, .pred), brier_survival_integrated(p, y, .pred),
          roc_auc_survival(p, y, .pred), concordance_survival(p, y, .pred_time),
          concordance_survival_vec(p$y, p$a),
          roc_curve_survival(p, y, .pred)[c("specificity", "sensitivity")])""",
        x=DATA[name],
    )


def test_a_search_and_a_last_fit():
    data = with_y(DATA["tied"])
    tv.set_seed(5)
    folds, split = tv.vfold_cv(data, v=3), tv.initial_split(data)
    recipe = tv.recipe("y ~ a + b", data).step_normalize("b")
    flow = tv.workflow(recipe, tv.survival_reg(dist=tv.tune()))
    options = {"metrics": tv.metric_set(*METRICS), "eval_time": [6, 4, 11]}
    grid = tv.crossing(dist=["lognormal", "weibull"])
    results = flow.tune_grid(folds, grid=grid, control=tv.control_grid(save_pred=True), **options)
    best = results.show_best(metric="brier_survival", eval_time=4)
    last = flow.finalize_workflow(best.head(1)).last_fit(split, **options)
    assert_same_as_r(
        [results.collect_metrics(), best, last.collect_metrics()],
        LOAD
        + f"""set.seed(5); folds <- vfold_cv(x, 3); split <- initial_split(x); s <- {IN_R}
        at <- c(6, 4, 11)
        flow <- workflow(step_normalize(recipe(y ~ a + b, x), b), survival_reg(dist = tune()))
        r <- tune_grid(flow, folds, grid = tibble(dist = c("lognormal", "weibull")), metrics = s,
          eval_time = at)
        best <- show_best(r, metric = "brier_survival", eval_time = 4)
        last <- last_fit(finalize_workflow(flow, best[1, ]), split, metrics = s, eval_time = at)
        list(collect_metrics(r), best, collect_metrics(last))""",
        x=DATA["tied"],
    )
    scored = tv.brier_survival(last.collect_predictions(), "y", ".pred")
    own = last.collect_metrics().filter(pl.col(".metric") == "brier_survival").sort(".eval_time")
    assert_frame_equal(scored, own.drop(".config").select(scored.columns))
    assert results.collect_predictions(summarize=True).height == 120
    assert results.collect_metrics(type="wide").height == 8
    results.autoplot().draw()
    tv.autoplot(tv.roc_curve_survival(last.collect_predictions(), "y", ".pred")).draw()


@pytest.mark.parametrize("model", [tv.survival_reg, tv.proportional_hazards])
def test_incomplete_rows_keep_their_place_and_fits_are_pickled(model):
    data = with_y(DATA["clean"])
    fit = pickle.loads(pickle.dumps(model().fit("y ~ a", data)))
    gaps = data.head(2).with_columns(a=pl.Series([None, 1.0]))
    for count in (0, 1, 2):
        made = long(fit.predict(gaps.head(count), "survival", eval_time=3))
        assert made[".pred_survival"].is_null().to_list() == [True, False][:count]
    with collect_warnings() as warnings:
        tv.brier_survival(fit.augment(gaps, eval_time=3), "y", ".pred")
    assert "1 of 2 rows" in warnings[0]
    assert "number of events" in repr(fit)


def test_a_workflow_set_passes_on_the_times():
    flows = tv.workflow_set(
        {"a": "y ~ a"}, {"w": tv.survival_reg(), "c": tv.proportional_hazards()}
    )
    folds = tv.vfold_cv(with_y(DATA["clean"]), v=2)
    results = flows.workflow_map(resamples=folds, eval_time=[6, 4])
    assert results.collect_metrics()[".eval_time"].to_list() == [4, 6, 4, 6]
    assert results.rank_results()["rank"].to_list() == [1, 2]
    at_6 = results.collect_metrics().filter(pl.col(".eval_time") == 6)["mean"].sort()
    assert results.rank_results()["mean"].to_list() == at_6.to_list()


def test_a_coefficient_without_end_is_warned_of():
    data = with_y(DATA["clean"]).with_columns(sure=pl.col.status.cast(pl.Float64))
    with pytest.warns(tv.TidyvalWarning, match="infinite"):
        tv.proportional_hazards().fit("y ~ a + sure", data)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda d: tv.survival_reg().fit("time ~ a", d), "Use Surv"),
        (lambda d: tv.survival_reg().fit("Surv(time, w) ~ a", d), "`event` must be"),
        (lambda d: tv.survival_reg().fit("Surv(time - 5, status) ~ a", d), "above zero"),
        (lambda d: tv.survival_reg().fit("Surv(time, time < 0) ~ a", d), "is censored"),
        (lambda d: tv.survival_reg().fit("y ~ a", d).predict(d, "survival"), "`eval_time`"),
        (lambda d: tv.survival_reg().fit("y ~ a", d).augment(d, eval_time=-1), "`eval_time`"),
        (lambda d: tv.linear_reg().fit("b ~ a", d).augment(d, eval_time=1), "`eval_time`"),
        (lambda d: tv.survival_reg().fit_resamples("y ~ a", tv.vfold_cv(d)), "`eval_time`"),
        (lambda d: tv.linear_reg().fit_resamples("b ~ a", tv.vfold_cv(d), eval_time=1), "`eval_t"),
        (lambda d: tv.survival_reg(dist="rayleigh").fit("y ~ strata(g)", d), "Remove strata"),
        (lambda d: tv.survival_reg().fit("y ~ strata(status)", d), "has no event"),
        (lambda d: tv.proportional_hazards().fit("y ~ a:strata(g)", d), "of its own"),
        (lambda d: tv.proportional_hazards().fit("y ~ a", d).predict(d, "quantile"), "no predic"),
        (lambda d: tv.proportional_hazards().fit("y ~ a", d).predict(d, level=0.9), "`level`"),
        (
            lambda d: tv.survival_reg().fit("y ~ strata(w)", d.filter(pl.col.w < 3)).predict(d),
            "levels that the training data did not have",
        ),
        (lambda d: tv.brier_survival(d, "y", "a"), "censoring weights"),
        (lambda d: tv.metric_set(tv.rmse, tv.brier_survival), "cannot share"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call(with_y(DATA["clean"]))
