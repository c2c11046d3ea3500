import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.testing import assert_same_as_r
from tidyval.verbs.record import record_of


def classes(**counts):
    return pl.DataFrame({"y": np.repeat(list(counts), list(counts.values()))})


def held_out(folds):
    return [split.out_id + 1 for split in folds]


def test_sizes_and_ids():
    hundred, iris = pl.DataFrame({"x": range(1, 101)}), tv.data("iris")
    splits = [tv.initial_split(hundred, prop) for prop in (0.29, 0.57)]
    splits += [tv.initial_split(hundred.head(10)), tv.initial_split(iris)]
    splits += [tv.initial_split(iris, strata="Species"), *tv.vfold_cv(hundred.head(32), 5)]
    ids = [tv.vfold_cv(iris, 5).id[0], tv.vfold_cv(iris).id[0], tv.bootstraps(iris).id[0]]
    assert_same_as_r(
        [[split.in_id.size for split in splits], ids],
        """
        library(rsample)
        rows <- function(n) data.frame(x = seq_len(n))
        splits <- list(initial_split(rows(100), 0.29), initial_split(rows(100), 0.57),
                       initial_split(rows(10)), initial_split(iris),
                       initial_split(iris, strata = Species))
        list(sapply(c(splits, vfold_cv(rows(32), 5)$splits), function(s) length(s$in_id)),
             c(vfold_cv(iris, 5)$id[1], vfold_cv(iris)$id[1], bootstraps(iris)$id[1]))
        """,
    )


@pytest.mark.parametrize("distinct", [5, 6])
def test_five_numbers_are_classes_and_six_are_binned(distinct):
    data = pl.DataFrame({"y": np.arange(120) % distinct})
    tv.set_seed(1)
    assert_same_as_r(
        held_out(tv.vfold_cv(data, 3, strata="y")),
        "set.seed(1); lapply(rsample::vfold_cv(d, 3, strata = y)$splits, rsample::complement)",
        d=data,
    )


@pytest.mark.parametrize(("n", "message"), [(79, "3 bins"), (40, "2 bins"), (39, "not stratified")])
def test_fewer_bins_are_announced(n, message):
    with pytest.warns(tv.TidyvalWarning, match=message):
        tv.vfold_cv(pl.DataFrame({"x": range(n)}), strata="x")


def test_a_tenth_is_not_pooled():
    for split in tv.vfold_cv(classes(a=90, b=10), 5, strata="y"):
        assert (split.assessment()["y"] == "b").sum() == 2


def test_pooling_that_does_no_harm_gives_the_rows_of_r_and_names_the_class():
    data = classes(a=50, b=45, rare=5)
    tv.set_seed(1)
    with pytest.warns(tv.TidyvalWarning, match="'rare' is too rare.*join other strata"):
        folds = tv.vfold_cv(data, 2, strata="y")
    assert_same_as_r(
        held_out(folds),
        "set.seed(1); lapply(rsample::vfold_cv(d, 2, strata = y)$splits, rsample::complement)",
        d=data,
    )


@pytest.mark.parametrize(
    "data", [classes(a=95, b=5), classes(**dict.fromkeys("abcdefghijkl", 10))], ids=["rare", "many"]
)
def test_pooling_that_starves_a_fold_is_redrawn_as_r_would_with_no_pool(data):
    tv.set_seed(1)
    with pytest.warns(tv.TidyvalWarning, match="drawn again with pool=0"):
        folds = tv.vfold_cv(data, 5, strata="y")
    assert record_of(folds).corrections == ("rare strata kept apart",)
    assert_same_as_r(
        [*held_out(folds), tv.runif(1)],
        """
        set.seed(1)
        folds <- suppressWarnings(rsample::vfold_cv(d, 5, strata = y, pool = 0))
        c(lapply(folds$splits, rsample::complement), runif(1))
        """,
        d=data,
    )


def test_no_seed_leaves_a_set_without_a_rare_class():
    data = classes(a=95, b=5).with_columns(g=pl.int_range(100))
    for seed in range(40):
        tv.set_seed(seed)
        with collect_warnings():
            split = tv.initial_split(data, strata="y")
            three = tv.initial_validation_split(data, strata="y")
            sets = [split.in_id, split.out_id, three.train_id, three.val_id, three.test_id]
            sets += [fold.out_id for fold in tv.vfold_cv(data, 5, strata="y")]
            sets += [fold.out_id for fold in tv.group_vfold_cv(data, "g", 5, strata="y")]
            sets += [boot.in_id for boot in tv.bootstraps(data, strata="y")]
        assert all(rows.max() >= 95 for rows in sets)


def test_pooling_among_the_rows_that_training_leaves_is_announced():
    with pytest.warns(tv.TidyvalWarning, match="'Chinstrap'"):
        tv.initial_validation_split(tv.data("penguins"), strata="species")


@pytest.mark.parametrize("sign", [1, -1])
def test_a_mass_of_tied_values_is_a_stratum(sign):
    data = pl.DataFrame({"x": sign * np.append(np.zeros(80), np.arange(1, 21))})
    with pytest.warns(tv.TidyvalWarning, match="R would not stratify"):
        folds = tv.vfold_cv(data, 5, strata="x")
    assert [(split.assessment()["x"] != 0).sum() for split in folds] == [4] * 5
    assert record_of(folds).corrections


def test_missing_strata_are_counted():
    with pytest.warns(tv.TidyvalWarning, match="missing in 11 rows"):
        tv.initial_split(tv.data("penguins"), strata="sex")


def test_a_pooled_group_is_held_out_once():
    data = classes(a=60, b=60, rare=8).with_columns(g=pl.int_range(128) // 4)
    with collect_warnings() as messages:
        folds = tv.group_vfold_cv(data, "g", 4, strata="y")
    assert sorted(np.concatenate([fold.out_id for fold in folds])) == list(range(128))
    assert any("pools each group whole" in message for message in messages)
