"""tidyclust's models, metrics and search, against tidyclust 0.2.4."""

import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.spatial.distance import pdist

import tidyval as tv
from tidyval.testing import assert_same_as_r

CARS = tv.data("mtcars").select("mpg", "disp", "hp", "wt")
DATA = {
    "clean": CARS,
    "awkward": tv.data("penguins")
    .drop_nulls()
    .gather_every(7)
    .select("island", "bill_depth_mm", "year", constant=pl.lit(1.0)),
}
LOAD = "suppressMessages({library(tidymodels); library(tidyclust)})\n"


@pytest.mark.parametrize("name", DATA)
def test_k_means_in_a_workflow(name):
    data = DATA[name]
    train, new = data.gather_every(2), data.gather_every(2, 1)
    recipe = tv.recipe("~ .", train).step_dummy(tv.all_nominal()).step_center(tv.all_numeric())
    tv.set_seed(4)
    fit = tv.workflow(recipe, tv.k_means(num_clusters=3).set_engine("stats", nstart=3)).fit(train)
    scores = tv.cluster_metric_set(tv.sse_within_total, tv.sse_total, tv.sse_ratio)
    assert_same_as_r(
        [
            *(fit.extract_cluster_assignment(), fit.extract_centroids(prefix="C")),
            *(fit.predict(new), fit.tidy(), fit.glance(), fit.sse_within(), fit.sse_within(new)),
            *(scores(fit), scores(fit, new), fit.silhouette(new), fit.silhouette_avg(new)),
            tv.runif(1)[0],
        ],
        LOAD
        + """rec <- recipe(~ ., train) |> step_dummy(all_nominal(), sparse = "no") |>
          step_center(all_numeric())
        set.seed(4)
        f <- fit(workflow(rec, set_engine(k_means(num_clusters = 3), "stats", nstart = 3)), train)
        s <- cluster_metric_set(sse_within_total, sse_total, sse_ratio)
        list(extract_cluster_assignment(f), extract_centroids(f, prefix = "C"), predict(f, new),
             tidy(f), glance(f), sse_within(f), sse_within(f, new), s(f), s(f, new),
             silhouette(f, new), silhouette_avg(f, new), runif(1))""",
        train=train,
        new=new,
    )


@pytest.mark.parametrize("name", DATA)
@pytest.mark.parametrize("linkage", ["single", "complete", "average", "median"])
def test_a_tree_is_cut_and_predicts_as_in_r(name, linkage):
    train, new = DATA[name].gather_every(2), DATA[name].gather_every(2, 1)
    fit = tv.hier_clust(num_clusters=3, linkage_method=linkage).fit("~ .", train)
    assert_same_as_r(
        [fit.extract_centroids(), fit.extract_cluster_assignment(num_clusters=5), fit.predict(new)],
        LOAD
        + f"""f <- fit(hier_clust(num_clusters = 3, linkage_method = "{linkage}"), ~ ., train)
        list(extract_centroids(f), extract_cluster_assignment(f, num_clusters = 5),
             predict(f, new))""",
        train=train,
        new=new,
    )


def test_a_cut_by_height_and_silhouettes_from_distances():
    fit = tv.hier_clust(cut_height=150).fit_xy(CARS)
    assert_same_as_r(
        [fit.predict(CARS, cut_height=250), fit.silhouette(dists=pdist(CARS.to_numpy()))],
        LOAD
        + """f <- fit_xy(hier_clust(cut_height = 150), x)
        list(predict(f, x, cut_height = 250), silhouette(f, dists = dist(x)))""",
        x=CARS,
    )


def test_a_tree_has_true_sums_of_squares_and_joins_by_wards_criterion():
    points = pl.DataFrame({"x": [*np.linspace(-1, 1, 21), 10.0, 11.0]})
    fit = tv.hier_clust(num_clusters=2, linkage_method="ward.D2").fit("~ x", points)
    assert tv.sse_total_vec(fit) == pytest.approx(points["x"].var() * 22)
    assert tv.sse_within_total_vec(fit) == pytest.approx(tv.sse_within_total_vec(fit, points))
    assert fit.predict(pl.DataFrame({"x": [3.0]})).item() == "Cluster_1"


@pytest.mark.parametrize("model", ["k_means", "hier_clust"])
def test_a_search_gives_the_scores_of_r(model, tmp_path):
    tv.set_seed(2)
    folds = tv.bootstraps(CARS, times=3)
    results = getattr(tv, model)(num_clusters=tv.tune()).tune_cluster(
        "~ .",
        folds,
        grid=tv.crossing(num_clusters=[2, 3, 5]),
        metrics=tv.cluster_metric_set(tv.sse_ratio, tv.silhouette_avg),
        control=tv.control_grid(save_pred=True),
    )
    assert_same_as_r(
        results.collect_metrics().drop(".config"),
        LOAD
        + f"""# The streams of tidyclust 0.3.
        assignInNamespace("generate_seeds", \\(rng, n) tune:::get_parallel_seeds(n), "tidyclust")
        set.seed(2); folds <- bootstraps(x, 3)
        tune_cluster({model}(num_clusters = tune()), ~ ., folds,
          grid = tibble(num_clusters = c(2, 3, 5)),
          metrics = cluster_metric_set(sse_ratio, silhouette_avg)
        ) |> collect_metrics() |> select(-.config)""",
        x=CARS,
    )
    assert results.select_best(metric="sse_ratio")["num_clusters"].item() == 5
    saved = results.collect_predictions()
    assert saved.columns == [".pred_cluster", "id", ".row", "num_clusters", ".config"]
    results.autoplot().draw()
    tv.save(results, tmp_path / "results")
    assert_frame_equal(tv.load(tmp_path / "results").collect_metrics(), results.collect_metrics())


@pytest.mark.parametrize("model", [tv.k_means, tv.hier_clust])
def test_fits_are_printed_drawn_and_pickled_and_keep_incomplete_rows_in_place(model):
    fit = model(num_clusters=2).fit("~ .", CARS)
    gaps = CARS.head(3).with_columns(wt=pl.Series([1.0, None, 2.0]))
    assert fit.predict(gaps)[".pred_cluster"].is_null().to_list() == [False, True, False]
    assert_frame_equal(pickle.loads(pickle.dumps(fit)).predict(CARS), fit.predict(CARS))
    assert "luster" in repr(fit)
    fit.autoplot().draw()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.k_means().fit("~ .", CARS), "`num_clusters` must be"),
        (lambda: tv.k_means(num_clusters=40).fit("~ .", CARS), "distinct rows"),
        (lambda: tv.k_means(num_clusters=2).fit("mpg ~ .", CARS), "must be left out"),
        (lambda: tv.hier_clust().fit("~ .", CARS).predict(CARS), "where to cut"),
        (lambda: tv.hier_clust().fit("~ .", CARS).extract_centroids(k=2), "num_clusters"),
        (lambda: tv.hier_clust().fit("~ .", CARS.head(1)), "two rows"),
        (lambda: tv.hier_clust(linkage_method="ward").fit("~ .", CARS), "ward.D2"),
        (lambda: tv.k_means(num_clusters=2).fit("~ .", CARS).silhouette(), "`new_data`"),
        (lambda: tv.linear_reg().fit("mpg ~ .", CARS).sse_total(), "fitted k_means"),
        (lambda: tv.k_means(num_clusters=2).fit_resamples("~ .", tv.vfold_cv(CARS)), "tune_clus"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()


def test_the_summary_and_the_plain_numbers_agree_with_the_tables():
    rows = tv.data("iris").drop("Species")
    fit = tv.k_means(num_clusters=3).fit("~ .", rows)
    summary = tv.extract_fit_summary(fit)
    assert summary["centroids"].equals(tv.extract_centroids(fit).drop(".cluster"))
    assert list(summary["cluster_assignments"]) == list(
        tv.extract_cluster_assignment(fit)[".cluster"]
    )
    assert summary["sse_total"] == tv.sse_total_vec(fit)
    assert tv.sse_ratio_vec(fit) == tv.sse_ratio(fit)[".estimate"].item()
    assert tv.silhouette_avg_vec(fit, rows) == tv.silhouette_avg(fit, rows)[".estimate"].item()
