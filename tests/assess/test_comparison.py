from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from mlxtend.evaluate import paired_ttest_5x2cv
from scipy import stats
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

import tidyval as tv
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars")
POINTS = tv.data("two_class_dat")
MAE = tv.metric_set(tv.mae)


def votes(only_a, only_b):
    right = [(True, True)] * 440 + [(True, False)] * only_a + [(False, True)] * only_b
    rows = [("p", "p" if a else "q", "p" if b else "q") for a, b in right + [(False, False)] * 25]
    return pl.DataFrame(rows, ["y", "a", "b"], orient="row")


def resampled(right, folds):
    return tv.linear_reg().fit_resamples(f"mpg ~ {right}", folds, metrics=MAE)


def scores(results):
    return results.collect_metrics(summarize=False)[".estimate"].to_numpy()


def test_the_textbook_mcnemar_test():
    found = tv.mcnemar_test(votes(10, 25), "y", "a", "b").row(0, named=True)
    assert (found["statistic"], round(found["p.value"], 5)) == (5.6, 0.01796)
    assert found["estimate"] == -0.03
    exact = tv.mcnemar_test(votes(10, 25), "y", "a", "b", exact=True)
    assert round(exact["p.value"].item(), 5) == 0.01667


@pytest.mark.parametrize(("a", "b"), [(22, 38), (7, 7), (4, 3), (0, 5)])
def test_mcnemar_is_that_of_r(a, b):
    options = [{}, {"correct": False}, {"exact": True}]
    found = pl.concat(tv.mcnemar_test(votes(a, b), "y", "a", "b", **each) for each in options)
    assert_same_as_r(
        [found["statistic"].to_numpy(), found["p.value"].to_numpy()],
        f"""
        cells <- matrix(c(440, {b}, {a}, 25), 2)
        tests <- list(mcnemar.test(cells), mcnemar.test(cells, correct = FALSE),
                      binom.test({a}, {a + b}))
        lapply(c("statistic", "p.value"), function(name) unname(sapply(tests, `[[`, name)))
        """,
    )


@pytest.mark.parametrize("exact", [False, True])
def test_models_that_never_disagree_do_not_differ(exact):
    assert tv.mcnemar_test(votes(0, 0), "y", "a", "b", exact)["p.value"].item() == 1


def test_mcnemar_reads_labels_and_counts_missing_rows():
    data = pl.DataFrame({"y": [1, 0, 1, None], "a": [1.0, 0, 0, 1], "b": ["0", "1", "0", "1"]})
    with pytest.warns(tv.TidyvalWarning, match="1 of 4 rows"):
        assert tv.mcnemar_test(data, "y", "a", "b").row(0)[:2] == (2, 0)
    data = data.drop_nulls()
    with pytest.raises(tv.DataError, match="must hold classes"):
        tv.mcnemar_test(data.with_columns(a=0.3), "y", "a", "b")
    with pytest.raises(tv.DataError, match="none of the classes"):
        tv.mcnemar_test(data.with_columns(a=pl.lit("yes")), "y", "a", "b")


def test_mcnemar_takes_booleans_and_odd_names():
    data = pl.DataFrame({"^y$": [True, False], "^a$": [True, True], "b": [False, False]})
    assert tv.mcnemar_test(data, "^y$", "^a$", "b").row(0)[:2] == (1, 1)


@pytest.mark.filterwarnings("ignore:This test set")
def test_mcnemar_on_two_last_fits():
    split = tv.initial_split(POINTS)
    a, b = (tv.logistic_reg().last_fit(f"Class ~ {x}", split) for x in "AB")
    both = a.collect_predictions().with_columns(b=b.collect_predictions()[".pred_class"])
    shown = ["estimate", "statistic", "p.value"]
    expected = tv.mcnemar_test(both, "Class", ".pred_class", "b")[shown]
    assert tv.compare_models(a, b, method="mcnemar")[shown].equals(expected)
    with pytest.raises(tv.ArgumentError, match="mcnemar"):
        tv.compare_models(a, b, metric="accuracy")


def test_the_corrected_test_is_the_paired_test_of_r_with_a_wider_error():
    tv.set_seed(1)
    folds = tv.vfold_cv(CARS, 4, repeats=3)
    results = {x: resampled(x, folds) for x in ("wt", "qsec", "hp")}
    found = tv.compare_models(results, alpha=0.1)
    shown = ["estimate", "std.error", "p.value", "conf.low", "p.adjusted"]
    assert_same_as_r(
        found[shown].to_numpy(),
        """
        rows <- t(combn(3, 2, function(pair) {
          plain <- t.test(scores[[pair[1]]], scores[[pair[2]]], paired = TRUE)
          error <- plain$stderr * sqrt(1 + 12 * 8 / 24)
          with(plain, c(estimate, error, 2 * pt(-abs(estimate / error), parameter),
                        estimate - error * qt(0.95, parameter)))
        }))
        unname(cbind(rows, p.adjust(rows[, 3])))
        """,
        scores=pl.DataFrame({x: scores(each).round(11) for x, each in results.items()}),
    )


def test_five_by_two_is_that_of_mlxtend():
    x, y = CARS[["wt"]].to_numpy(), CARS["mpg"].to_numpy()
    expected = paired_ttest_5x2cv(
        LinearRegression(), DummyRegressor(), x, y, "neg_mean_absolute_error", random_seed=1
    )
    seeds, splits = np.random.RandomState(1), []
    for _ in range(5):
        halves = train_test_split(
            np.arange(32), test_size=0.5, random_state=seeds.randint(0, 32767)
        )
        for inside, outside in (halves, halves[::-1]):
            splits.append(tv.make_splits({"analysis": inside, "assessment": outside}, CARS))
    folds = tv.manual_rset(splits, [f"Half{at}" for at in range(10)])
    found = tv.compare_models(resampled("1", folds), resampled("wt", folds), method="5x2cv")
    assert found.select("statistic", "p.value").row(0) == pytest.approx(expected)


def test_the_corrected_test_keeps_its_level_where_the_plain_one_does_not():
    """Two predictors are equally good, so every rejection is a false one."""
    tv.set_seed(1)
    corrected, plain = [], []
    for _ in range(100):
        a, b = tv.rnorm(60), tv.rnorm(60)
        folds = tv.mc_cv(pl.DataFrame({"a": a, "b": b, "mpg": a + b + tv.rnorm(60)}), 0.75, 12)
        first, second = resampled("a", folds), resampled("b", folds)
        corrected.append(tv.compare_models(first, second)["p.value"].item())
        plain.append(stats.ttest_rel(scores(first), scores(second)).pvalue)
    assert 0.01 <= np.mean(np.array(corrected) < 0.05) <= 0.1
    assert np.mean(np.array(plain) < 0.05) > 0.25


def test_a_workflow_set_is_compared_on_each_best_candidate():
    folds = tv.vfold_cv(CARS, 4)
    models = {"lm": tv.linear_reg(), "knn": tv.nearest_neighbor("regression", neighbors=tv.tune())}
    flows = tv.workflow_set({"wt": "mpg ~ wt"}, models)
    flows = flows.workflow_map(resamples=folds, grid=4, metrics=MAE)
    best = dict(flows.rank_results(select_best=True).select("wflow_id", "mean").rows())
    a, b, estimate = flows.compare_models().select("a", "b", "estimate").row(0)
    assert estimate == pytest.approx(best[a] - best[b])


def test_resamples_are_paired_by_their_rows():
    folds = tv.vfold_cv(CARS, 5)
    turned = replace(folds, members=folds.members[2:] + folds.members[:2])
    same = tv.compare_models(resampled("wt", folds), resampled("wt", turned))
    assert same.select("estimate", "p.value").row(0) == (0, 1)


def test_refusals():
    tv.set_seed(1)
    ours = resampled("wt", tv.vfold_cv(CARS, 5))
    with pytest.raises(tv.ArgumentError, match="different resamples"):
        tv.compare_models(ours, resampled("hp", tv.vfold_cv(CARS, 5)))
    tv.set_seed(1)
    with pytest.raises(tv.ArgumentError, match="different resamples"):
        tv.compare_models(ours, resampled("hp", tv.vfold_cv(CARS.reverse(), 5)))
    with pytest.raises(tv.ArgumentError, match="v=2, repeats=5"):
        tv.compare_models(ours, ours, method="5x2cv")
    with pytest.raises(tv.ArgumentError, match="Give two results"):
        tv.compare_models(ours)
