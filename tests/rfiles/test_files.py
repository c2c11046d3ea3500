"""Files that real R wrote, and files that real R reads."""

import gzip
import tracemalloc

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval import r
from tidyval.r import locate
from tidyval.testing import assert_same_as_r, r_answer

SMALL = """
library(rsample)
set.seed(1)
d <- data.frame(x = 1:24 / 2, g = rep(1:6, 4), s = factor(rep(c("b", "a"), 12), c("b", "a")))
"""
D = pl.DataFrame({"x": np.arange(1, 25) / 2, "g": [*range(1, 7)] * 4, "s": ["b", "a"] * 12})


@pytest.fixture
def written(tmp_path):
    """The file that R code writes to `path`."""

    def write(code):
        numbers = r_answer(f"path <- tempfile()\n{code}\nas.integer(readBin(path, 'raw', 1e6))")
        (path := tmp_path / "from_r").write_bytes(bytes(numbers))
        return path

    return write


@pytest.fixture
def lose_r(monkeypatch):
    def lose():
        monkeypatch.delenv("TIDYVAL_R_PYTHON", raising=False)
        monkeypatch.setattr(locate, "completion_mark", lambda prefix: prefix / "absent")
        monkeypatch.setattr(locate, "find_spec", lambda name: None)

    return lose


VALUES = """list(
  n = 2L, v = c(1.5, NA, NaN, -Inf), named = c(a = 1, b = 2), seq = 3:9, none = NULL,
  text = c("é", NA, "", iconv("ü", "UTF-8", "latin1")), late = as.character(c(1e5, NA, 1 / 3)),
  sorted = sort(c(3, 1, 2)), f = factor(c("y", "x")), m = matrix(1:6, 2), flags = c(TRUE, NA),
  nested = list(list("b", "a"), list(cars = head(mtcars, 2))), empty = character()
)"""


@pytest.mark.parametrize(
    "options",
    ["", "compress = 'xz'", "compress = 'bzip2', version = 2", "compress = FALSE", "ascii = TRUE"],
)
def test_vectors_lists_and_matrices(written, options):
    assert_same_as_r(tv.read_rds(written(f"saveRDS({VALUES}, path, {options})")), VALUES)


def test_row_names(written):
    value = "list(a = mtcars[3:1, 1:2], b = iris[c(9, 4), ], c = head(iris), m = state.x77[1:2, ])"
    ours = tv.read_rds(written(f"saveRDS({value}, path)"), rownames="id")
    assert_same_as_r(ours, f"lapply({value}, tibble::as_tibble, rownames = 'id')")
    with pytest.raises(tv.ArgumentError, match="another name"):
        tv.read_rds(written(f"saveRDS({value}, path)"), rownames="mpg")


def test_a_workspace_with_many_objects_and_a_function(written, lose_r):
    path = written(
        "all <- c(setNames(as.list(1:1200), paste0('n', 1:1200)), f = mean, list(cars = cars))\n"
        "save(list = names(all), envir = list2env(all), file = path, compress = 'xz')"
    )
    assert_same_as_r(tv.read_rdata(path)["cars"], "cars")
    lose_r()
    found = tv.read_rdata(path)
    assert (found["n1200"], repr(found["f"])) == (1200, "<R object of class function>")
    with pytest.raises(r.RNotFoundError, match="'function'"):
        found["f"].summary()
    with pytest.raises(tv.DataError, match="Use read_rdata"):
        tv.read_rds(path)


def test_with_no_r_a_model_is_named(written, lose_r):
    path = written("saveRDS(lm(as.formula('dist ~ speed', globalenv()), cars[1:4, ]), path)")
    lose_r()
    with pytest.raises(r.RNotFoundError, match=r"class 'lm'.*tidyval r install"):
        tv.read_rds(path)
    with pytest.raises(tv.DataError, match="Use read_rds"):
        tv.read_rdata(path)


def test_a_cut_or_deep_file_is_refused(written):
    path = written("saveRDS(list(c('ab', 'c'), c(1.5, 2)), path, compress = FALSE)")
    whole = path.read_bytes()
    for content in [*(whole[:at] for at in range(len(whole))), gzip.compress(whole)[:-9]]:
        path.write_bytes(content)
        with pytest.raises(tv.DataError, match="not an RDS file"):
            tv.read_rds(path)
    for depth in (150, 3000):
        with pytest.raises(tv.DataError, match="nested"):
            tv.read_rds(written(f"saveRDS(Reduce(function(x, i) list(x), 1:{depth}, 1), path)"))


SETS = [
    "vfold_cv(d, 2, 2, strata = s)",
    "bootstraps(d, 2, apparent = TRUE)",
    "group_vfold_cv(d, g, 3)",
    "mc_cv(d, times = 2)",
    "loo_cv(d[1:3, ])",
    "rolling_origin(d, 20, 2)",
    "sliding_window(d, lookback = 20)",
    "validation_set(initial_validation_split(d))",
    "nested_cv(d, vfold_cv(v = 2), bootstraps(times = 2))$inner_resamples[[2]]",
]


@pytest.mark.parametrize("code", SETS)
def test_resamples_are_tidyvals_own(written, code):
    whole, inner, _ = code.partition("$inner")
    ours = tv.read_rds(written(f"{SMALL}saveRDS({whole}, path)"))
    ours = ours.inner_resamples[1] if inner else ours
    assert len({id(split.data) for split in ours}) == 1 and repr(ours)
    assert_same_as_r(
        [ours.ids, [[split.analysis(), split.assessment()] for split in ours]],
        f"""{SMALL}x <- {code}
        list(as.data.frame(x)[-1], lapply(x$splits, \\(s) list(analysis(s), assessment(s))))""",
    )


def test_splits_are_tidyvals_own(written):
    made = f"{SMALL}x <- list(initial_split(d), initial_validation_split(d), permutations(d, x, 1))"
    two, three, shuffled = tv.read_rds(written(f"{made}; saveRDS(x, path)"))
    assert repr(two).startswith("<Training/Testing/Total>")
    assert_same_as_r(
        [two.testing(), three.validation(), three.testing(), shuffled.splits[0].analysis()],
        f"""{made}
        list(testing(x[[1]]), validation(x[[2]]), testing(x[[2]]), analysis(x[[3]]$splits[[1]]))""",
    )


def test_saved_folds_give_rs_scores(written):
    folds = tv.read_rds(written(f"{SMALL}saveRDS(vfold_cv(d, 3), path)"))
    ours = tv.fit_resamples(tv.linear_reg(), "x ~ g + s", folds).collect_metrics()["mean"]
    theirs = "f <- vfold_cv(d, 3); tune::fit_resamples(parsnip::linear_reg(), x ~ g + s, f)"
    assert_same_as_r(ours, f"{SMALL}tune::collect_metrics({{{theirs}}})$mean")


def test_memory_grows_with_the_rows(tmp_path):
    def peak(rows):
        numbers = pl.int_range(rows, eager=True)
        tv.write_rds(pl.DataFrame({"x": numbers / 2, "s": numbers.cast(pl.String)}), tmp_path / "f")
        tracemalloc.start()
        assert tv.read_rds(tmp_path / "f")["s"][-1] == str(rows - 1)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(40_000) < 300 * 40_000


@pytest.mark.requires_r
def test_r_reads_frames_as_its_own(tmp_path):
    made = """tibble::tibble(
      x = c(1.5, NA, NaN), n = c(1L, NA, 3L), s = c("é", NA, ""), b = c(TRUE, NA, FALSE),
      o = factor(c("b", NA, "a"), c("b", "a"), ordered = TRUE), day = as.Date("2020-01-31") + 0:2,
      at = as.POSIXct("2020-01-31 10:00", "Asia/Tokyo") + 0:2, l = list(1:2, 3L, 4L))"""
    tv.write_rds(r.eval(made), path := str(tmp_path / "out"))
    assert r.eval(f"identical(readRDS(path), {made})", path=path)
    tv.write_rds(tv.data("mtcars", rownames="car"), path, rownames="car")
    assert r.eval("identical(readRDS(path), mtcars)", path=path)
    tv.write_rdata(path, k=2.5, m=np.eye(2), l={"a": None, "v": r.Named(é=1.0)})
    same = "identical(list(k, m, l), list(2.5, diag(2), list(a = NULL, v = c(é = 1))))"
    assert r.eval(f"load(path); {same}", path=path)


@pytest.mark.requires_r
def test_r_uses_our_resamples(tmp_path):
    d = D.with_columns(tv.factor(D["s"]))
    three = tv.initial_validation_split(d)
    sets = [
        tv.vfold_cv(d, 3, 2, strata="s"),
        tv.bootstraps(d, 2, apparent=True),
        tv.group_vfold_cv(d, "g", 2),
        tv.group_mc_cv(d, "g", times=2),
        tv.sliding_window(d, lookback=20),
        tv.loo_cv(d),
        three.validation_set(),
        tv.nested_cv(d, tv.vfold_cv(v=2), tv.bootstraps(times=2)),
        tv.manual_rset([tv.make_splits({"analysis": [0, 1], "assessment": [5]}, d)], ["only"]),
    ]
    two = tv.initial_split(d)
    tv.write_rds({"sets": sets, "two": two, "three": three}, path := str(tmp_path / "out"))
    assert_same_as_r(
        [
            [[[split.analysis(), split.assessment()] for split in each] for each in sets],
            [two.testing(), three.testing(), three.validation_set().splits[0].assessment()],
            tv.fit_resamples(tv.linear_reg(), "x ~ g", sets[0]).collect_metrics()["mean"],
            tv.last_fit(tv.linear_reg(), "x ~ g", two).collect_metrics()[".estimate"],
        ],
        """
        library(tidymodels)
        set.seed(1)
        x <- readRDS(path)
        capture.output(print(x))
        list(
          map(x$sets, function(set) map(set$splits, function(s) list(analysis(s), assessment(s)))),
          list(testing(x$two), testing(x$three), assessment(validation_set(x$three)$splits[[1]])),
          collect_metrics(fit_resamples(linear_reg(), x ~ g, x$sets[[1]]))$mean,
          collect_metrics(last_fit(linear_reg(), x ~ g, x$two))$.estimate
        )
        """,
        path=path,
    )
    assert [each.title for each in tv.read_rds(path)["sets"]] == [each.title for each in sets]


@pytest.mark.requires_r
def test_saved_workflows_recipes_and_results(tmp_path):
    cars, path = tv.data("mtcars"), str(tmp_path / "work.RData")
    theirs = r.eval(
        """
        library(tidymodels)
        rec <- recipe(mpg ~ wt + hp, mtcars) |> step_normalize(all_predictors())
        fit <- fit(workflow(rec, linear_reg()), mtcars)
        prepped <- prep(rec)
        control <- control_resamples(save_pred = TRUE)
        results <- fit_resamples(fit, vfold_cv(mtcars, 2), control = control)
        save(fit, prepped, results, file = path)
        saveRDS(fit, paste0(path, ".rds"))
        list(
          predict(fit, mtcars), augment(fit, mtcars), tidy(fit), bake(prepped, NULL),
          collect_notes(results)['id'], collect_predictions(results)$.row - 1
        )
        """,
        path=path,
    )
    fit, prepped, results = tv.read_rdata(path).values()
    ours = [
        tv.predict(tv.read_rds(f"{path}.rds"), new_data=cars),
        fit.augment(cars),
        tv.tidy(fit),
        tv.bake(prepped, new_data=None),
        tv.collect_notes(results).select("id"),
    ]
    assert all(mine.equals(other) for mine, other in zip(ours, theirs, strict=False))
    assert results.collect_predictions()[".row"].to_list() == theirs[-1]
    assert "Workflow [trained]" in repr(fit) and "Centering and scaling" in repr(prepped)
    tv.write_rds(fit, path)
    assert r.eval("predict(readRDS(path), mtcars)", path=path).equals(theirs[0])


@pytest.mark.requires_r
def test_a_saved_xgboost_fit(tmp_path):
    theirs = r.eval(
        """
        fit <- parsnip::fit(parsnip::boost_tree("regression", trees = 3), mpg ~ ., mtcars)
        saveRDS(fit, path)
        predict(fit, mtcars)
        """,
        path=(path := str(tmp_path / "fit.rds")),
    )
    assert tv.read_rds(path).predict(tv.data("mtcars")).equals(theirs)


def test_a_refused_write_leaves_the_old_file(tmp_path):
    tv.write_rds(1, path := tmp_path / "x.rds")
    with pytest.raises(tv.DataError, match="repeated"):
        tv.write_rds(D, path, rownames="s")
    with pytest.raises(tv.ArgumentError, match="no folder"):
        tv.write_rds(D, tmp_path / "absent" / "x.rds")
    assert tv.read_rds(path) == 1


SEARCHES = f"""{SMALL}
suppressMessages(library(tidymodels))
tree <- decision_tree(cost_complexity = tune("cp"), min_n = 2, mode = "classification")
grid <- tibble(cp = c(0.3, 0.01, 0.1))
x <- list(
  tune_grid(tree, s ~ x, vfold_cv(d, 3), grid = grid, control = control_grid(save_pred = TRUE)),
  fit_resamples(linear_reg(), x ~ g, bootstraps(d, 2)),
  last_fit(linear_reg(), x ~ g, initial_split(d))
)
"""


def test_a_saved_search_is_read_and_ranked_with_no_r(written):
    path = written(f"{SEARCHES}saveRDS(x, path)")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tidyval.r.objects.is_available", lambda: False)
        tuned, resampled, final = tv.read_rds(path)
        predictions = tv.collect_predictions(tuned).sort(".config", "id", ".row")
        ours = [
            tv.collect_metrics(tuned),
            tuned.show_best(metric="roc_auc"),
            tv.select_by_one_std_err(tuned, tv.desc("cp"), metric="accuracy"),
            resampled.collect_metrics(),
            final.collect_metrics(),
            predictions.select(".pred_b", ".pred_class", "s", pl.col(".row") + 1),
        ]
        assert tv.autoplot(tuned).data.shape[0] == 9
        with pytest.raises(r.RNotFoundError, match="needs R"):
            tv.fit_best(tuned)
    assert_same_as_r(
        ours,
        f"""{SEARCHES}
        list(
          collect_metrics(x[[1]]), show_best(x[[1]], metric = "roc_auc"),
          select_by_one_std_err(x[[1]], desc(cp), metric = "accuracy"),
          collect_metrics(x[[2]]), collect_metrics(x[[3]]),
          collect_predictions(x[[1]]) |> arrange(.config, id, .row) |>
            select(.pred_b, .pred_class, s, .row)
        )""",
    )
