"""Results that were once silently wrong under default settings, by kind."""

import datetime as dt

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from matplotlib.text import Text
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score

import tidyval as tv
from tidyval import caret
from tidyval.testing import assert_r_parity, assert_same_as_r

_LIGHT, _WATER, _NOISE = np.random.default_rng(7).normal(size=(3, 60))
PLANTS = pl.DataFrame(
    {"light": _LIGHT, "water": _WATER, "height": 20 + 3 * _LIGHT - _WATER + _NOISE / 2}
)
FLAGGED = PLANTS.select(water=pl.col("light") + pl.col("water"), tall=pl.col("height") > 21)
SEEDS = pl.DataFrame(
    {"dose": [1.0, 2, 3, 4, 5, 6], "dead": [1, 4, 9, 13, 18, 0], "total": [20, 18, 22, 19, 20, 0]}
)


class TestClassWeights:
    @pytest.mark.parametrize(
        ("levels", "weight"),
        [
            ([1, 0], {1: 9, 0: 1}),
            ([1, 2], {1: 9}),
            ([100000.0, 0.0], {100000: 9}),
            ([True, False], {True: 9}),
            (["b", "a"], {"b": 9}),
        ],
    )
    def test_a_key_is_a_label(self, levels, weight):
        labels = [levels[row % 2] for row in range(60)]
        data = PLANTS.select("water", kind=tv.factor(labels, levels=levels))
        estimator = LogisticRegression(class_weight=weight)
        ours = tv.sklearn_model(estimator).fit("kind ~ .", data).predict(data, type="prob")
        theirs = estimator.fit(data[:, :1].to_numpy(), labels).predict_proba(data[:, :1].to_numpy())
        heavy = list(estimator.classes_).index(levels[0])
        np.testing.assert_allclose(ours[:, 0], theirs[:, heavy], atol=1e-3)

    def test_a_key_that_is_no_class_is_refused(self):
        model = tv.sklearn_model(LogisticRegression(class_weight={0: 2}))
        with pytest.raises(tv.ArgumentError, match="'setosa'"):
            model.fit("Species ~ .", tv.data("iris"))


@pytest.mark.parametrize(
    "preprocessor", [tv.recipe("height ~ water + light", PLANTS), "height ~ ."]
)
def test_an_array_has_the_column_order_of_fit(preprocessor):
    x, y = PLANTS.select("light", "water"), PLANTS["height"]
    estimator = tv.workflow(preprocessor, tv.linear_reg()).to_sklearn().fit(x, y)
    np.testing.assert_allclose(estimator.predict(x.to_numpy()), estimator.predict(x))


class TestBooleans:
    def test_metrics_take_true_as_the_event(self):
        scored = tv.logistic_reg().fit("tall ~ .", FLAGGED).augment(FLAGGED)
        found = recall_score(scored["tall"], scored[".pred_class"] == "TRUE")
        area = roc_auc_score(scored["tall"], scored[".pred_TRUE"])
        assert tv.roc_auc_vec(scored["tall"], scored[".pred_TRUE"].to_numpy()) == pytest.approx(
            area
        )
        for level in (None, "second"):
            assert tv.sens(scored, "tall", ".pred_class", event_level=level)[0, 2] == found
        assert tv.spec(scored, "tall", ".pred_class", event_level="first")[0, 2] == found
        summary = tv.conf_mat(scored, "tall", ".pred_class").summary()
        assert summary.filter(pl.col(".metric") == "sens")[0, 2] == found
        assert caret.sensitivity(scored[".pred_class"], scored["tall"]) == found
        assert_r_parity(summary)
        both = tv.metric_set(tv.sens, tv.roc_auc)
        assert_r_parity(both(scored, "tall", ".pred_TRUE", estimate=".pred_class"))
        assert_r_parity(tv.roc_curve(scored, "tall", ".pred_TRUE"))

    def test_a_search_scores_true_as_r_does_when_told_to(self):
        metrics, split = tv.metric_set(tv.sens, tv.pr_auc), tv.initial_split(FLAGGED)
        workflow = tv.workflow("tall ~ .", tv.logistic_reg())
        final = workflow.last_fit(split, metrics=metrics)
        held = final.collect_predictions()
        assert held["tall"].dtype == pl.Boolean
        assert final.collect_metrics()[0, 2] == recall_score(
            held["tall"], held[".pred_class"] == "TRUE"
        )
        for results in (final, workflow.fit_resamples(tv.vfold_cv(FLAGGED, 2), metrics=metrics)):
            assert set(assert_r_parity(results).table["verdict"]) == {"equal"}

    def test_coefficients_stay_the_log_odds_of_true(self):
        fit = tv.logistic_reg().fit("tall ~ .", FLAGGED).extract_fit_engine()
        assert_same_as_r(fit.coef(), "coef(glm(tall ~ ., binomial, d))", d=FLAGGED)

    def test_thresholds_and_plots_are_those_of_true(self):
        post = tv.tailor().adjust_probability_threshold(0.2)
        scored = tv.workflow("tall ~ .", tv.logistic_reg(), post).fit(FLAGGED).augment(FLAGGED)
        assert (scored[".pred_class"] == "TRUE").to_list() == (
            scored[".pred_TRUE"] >= 0.2
        ).to_list()
        at_cut = tv.threshold_perf(scored, "tall", ".pred_TRUE", 0.2)
        assert at_cut[0, ".estimate"] == tv.sens(scored, "tall", ".pred_class")[0, 2]
        drawn = tv.cal_plot_breaks(scored, "tall", num_breaks=1).data
        assert drawn["event_rate"][0] == pytest.approx(scored["tall"].mean())

    def test_caret_scores_true(self):
        control = caret.trainControl(
            "cv", 2, classProbs=True, summaryFunction=caret.twoClassSummary, savePredictions="all"
        )
        fit = caret.train("tall ~ .", FLAGGED, "glm", trControl=control)
        first = fit.pred.filter(Resample="Fold1")
        expected = recall_score(first["obs"] == "TRUE", first["pred"] == "TRUE")
        assert fit.resample["Sens"][0] == pytest.approx(expected)


class TestPandas:
    def test_a_factor_and_weights_can_be_assigned_to_a_pandas_frame(self):
        cars = tv.to_pandas(tv.data("mtcars")).iloc[::-1]
        cars["am"] = tv.factor(cars["am"], levels=[1, 0])
        cars["gear"] = tv.factor(cars["gear"].array, ordered=True)
        cars["w"] = tv.frequency_weights(cars["carb"])
        frame = tv.add_rowindex(cars)
        assert tv.levels(frame["am"]) == ["1", "0"]
        assert frame["am"].cast(pl.String).to_list()[::-1] == [
            f"{x:g}" for x in tv.data("mtcars")["am"]
        ]
        assert frame["w"].dtype == tv.frequency_weights([1]).dtype

    def test_categories_that_polars_ordered_are_named(self):
        with pytest.warns(tv.TidyvalWarning, match="tv.to_pandas"):
            tv.lm("Sepal.Width ~ Species", tv.data("iris").to_pandas())

    def test_an_ordered_factor_among_them_tells_which_are_not(self):
        data = tv.data("iris").with_columns(size=tv.factor([1, 2, 3] * 50, ordered=True))
        for converted in (data.to_pandas(), tv.to_pandas(data)):
            assert tv.add_rowindex(converted).drop(".row").equals(data)
        assert tv.add_rowindex(tv.to_pandas(data.select("size")))["size"].equals(data["size"])

    @pytest.mark.parametrize("dtype", ["Int64", "Float32", "int64[pyarrow]", "int64"])
    def test_extension_arrays_and_indexes_are_vectors(self, dtype):
        values = pd.Series([1, 2], dtype=dtype)
        assert tv.rmse_vec(values.array, pd.Index(values + 1)) == 1

    @pytest.mark.parametrize("minutes", [330, 345, -210, 120])
    @pytest.mark.parametrize("convert", [pd.DataFrame.copy, pa.Table.from_pandas])
    def test_times_at_any_offset_keep_their_clock(self, minutes, convert):
        zone = dt.timezone(dt.timedelta(minutes=minutes))
        data = pd.DataFrame({"at": pd.date_range("2022-06-01 09:00", periods=2, tz=zone)})
        assert tv.add_rowindex(convert(data))["at"].dt.time().to_list() == [dt.time(9)] * 2


@pytest.mark.parametrize(("trained", "given"), [(int, float), (float, int)])
def test_a_whole_number_is_one_level_in_either_type(trained, given):
    def plans(kind):
        return tv.factor([kind(50_000), kind(100_000), kind(3_000_000)] * 2).alias("plan")

    data = pl.DataFrame({"plan": plans(trained), "cost": [1.0, 9, 5] * 2})
    recipe = tv.recipe("cost ~ plan", data).step_other("plan").step_dummy("plan")
    for preprocessor in ("cost ~ plan", recipe):
        fit = tv.workflow(preprocessor, tv.linear_reg()).fit(data)
        np.testing.assert_allclose(fit.predict(plans(given).to_frame())[".pred"], data["cost"])
    assert tv.accuracy_vec(plans(trained), plans(given)) == 1


class TestLinearModels:
    def test_coef_keeps_terms_that_share_a_name(self):
        data = PLANTS.rename({"water": "bed2"}).with_columns(bed=tv.factor([1, 2] * 30))
        code = "b <- coef(lm(height ~ bed2 + bed, d)); setNames(b, make.unique(names(b)))"
        assert_same_as_r(tv.lm("height ~ bed2 + bed", data).coef(), code, d=data)

    @pytest.mark.parametrize("formula", ["dead ~ .", "I(dead / total) ~ dose"])
    def test_the_weights_column_is_a_variable_too(self, formula):
        assert_r_parity(tv.lm(formula, SEEDS[:5], weights="total").tidy())

    def test_parsnip_leaves_the_weights_out_of_a_dot_only(self):
        for formula, terms in (("dead ~ .", 2), ("dead ~ dose + total", 3)):
            table = tv.linear_reg().fit(formula, SEEDS[:5], case_weights="total").tidy()
            assert table.height == terms
            assert_r_parity(table)

    def test_successes_and_failures(self):
        fit = tv.glm("cbind(dead, total - dead) ~ .", tv.binomial, SEEDS)
        code = "f <- glm(cbind(dead, total - dead) ~ ., binomial, d); list(coef(f), AIC(f))"
        assert_same_as_r([fit.coef(), fit.AIC()], code, d=SEEDS)

    @pytest.mark.parametrize("formula", ["height ~ age", "height ~ log(as.numeric(age))"])
    def test_a_duration_is_a_predictor(self, formula):
        data = PLANTS.with_columns(age=pl.duration(days=1 + pl.int_range(60) % 9))
        assert_r_parity(tv.lm(formula, data).tidy())

    def test_weights_that_are_not_used_are_named(self):
        data = PLANTS.with_columns(w=tv.importance_weights(pl.col("light").abs()))
        workflow = tv.workflow("height ~ .", tv.linear_reg())
        for use in (
            lambda: workflow.fit(data),
            lambda: workflow.fit_resamples(tv.vfold_cv(data, 2)),
            lambda: tv.linear_reg().fit("height ~ .", data),
        ):
            with pytest.warns(tv.TidyvalWarning, match="without the case weights in 'w'"):
                use()


class TestPathPastItsEnd:
    DATA = PLANTS.with_columns(height=200 * pl.col("light") + 2 * pl.col("water"))

    @pytest.mark.parametrize("mixture", [1, 0.5, 0.001])
    def test_a_small_penalty_is_solved(self, mixture):
        with pytest.warns(tv.TidyvalWarning, match="continued"):
            fit = tv.linear_reg(penalty=0.001, mixture=mixture, engine="glmnet").fit(
                "height ~ .", self.DATA
            )
        code = f"""as.vector(coef(glmnet::glmnet(as.matrix(d[1:2]), d$height, alpha = {mixture},
                   lambda = 0.001, thresh = 1e-20)))[-1]"""
        assert_same_as_r(
            fit.tidy()["estimate"][1:].to_numpy(), code, tolerance="glmnet", d=self.DATA
        )

    def test_clamp_gives_rs_number(self):
        lasso = tv.linear_reg(penalty=0.001).set_engine("glmnet", clamp=True)
        assert set(assert_r_parity(lasso.fit("height ~ .", self.DATA)).table["verdict"]) == {
            "equal"
        }


class TestTiedScores:
    TRUTH = tv.factor(["hit"] * 20 + ["miss"] * 380)

    def test_a_constant_score_gets_the_prevalence(self):
        assert tv.pr_auc_vec(self.TRUTH, [0.4] * 400) == pytest.approx(0.05)
        weighted = tv.pr_auc_vec(self.TRUTH, [0.4] * 400, case_weights=[19] * 20 + [1] * 380)
        assert weighted == pytest.approx(0.5)

    def test_a_tie_gets_about_what_breaking_it_at_random_gives(self):
        scores = np.array([0.9] + [0.4] * 399)
        noise = np.random.default_rng(1).uniform(0, 0.01, (200, 400))
        broken = np.mean([tv.pr_auc_vec(self.TRUTH, scores + each) for each in noise])
        assert tv.pr_auc_vec(self.TRUTH, scores) == pytest.approx(broken, abs=0.01)


def test_intervals_of_grouped_resamples_draw_whole_groups():
    copies = PLANTS[:15].with_row_index("plant")[np.arange(300) % 15]
    saving, widths = tv.control_resamples(save_pred=True), []
    for folds in (tv.vfold_cv(copies[:15], v=5), tv.group_vfold_cv(copies, "plant", v=5)):
        results = tv.linear_reg().fit_resamples("height ~ light", folds, control=saving)
        bounds = results.int_pctl(tv.metric_set(tv.mae))
        widths.append(bounds[".upper"][0] - bounds[".lower"][0])
    assert widths[1] == pytest.approx(widths[0], rel=0.3)


def test_no_legend_shows_the_mark_of_an_ordered_factor():
    names = {}
    source = """
    cars <- mutate(mtcars, cyl = factor(cyl, ordered = TRUE))
    whole <- ggplot(cars, aes(wt, mpg, colour = cyl)) + geom_point()
    layer <- ggplot() + geom_bar(aes(cyl, fill = cyl), data = cars)
    """
    exec(tv.translate_r(source), names)
    cars = names["cars"]
    grid = tv.crossing(neighbors=[3, 5], weight_func=tv.factor(["inv", "rank"], ordered=True))
    near = tv.nearest_neighbor("regression", neighbors=tv.tune(), weight_func=tv.tune())
    scored = tv.decision_tree("classification", min_n=4).fit("cyl ~ wt", cars).augment(cars)
    plots = [
        names["whole"],
        names["layer"],
        near.tune_grid("mpg ~ wt", tv.vfold_cv(cars, 2), grid=grid).autoplot(),
        tv.autoplot(tv.roc_curve(scored, "cyl", ".pred_4", ".pred_6", ".pred_8")),
        tv.conf_mat(scored, "cyl", ".pred_class").autoplot(),
    ]
    for plot in plots:
        assert not any("<ordered>" in text.get_text() for text in plot.draw().findobj(Text))
