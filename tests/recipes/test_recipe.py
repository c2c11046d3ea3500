import pickle

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import assert_same
from tests.recipes.data import DATA
from tidyval.testing import assert_same_as_r
from tidyval.verbs.selectors import Selectable, resolve

TRAIN, NEW = DATA["clean"]
CARS = pl.DataFrame({"name": ["a", "b", "c"], "hp": [110, 93, 175], "mpg": [21.0, 22.8, 18.7]})
TYPES = "numeric nominal double integer logical string factor ordered unordered date datetime"


def flat(summary):
    return summary.with_columns(pl.col("type").list.join("/"))


FLAT = (
    'library(recipes); flat <- \\(s) dplyr::mutate(s, type = sapply(type, paste, collapse = "/"))\n'
)


def test_selectors_pick_what_r_picks():
    data = TRAIN.with_columns(yes=pl.col("flag") == 1, w=tv.importance_weights("p"))
    recipe = tv.recipe("y + cls ~ .", data).update_role("x", "day", new_role="id")
    names = [f"all_{kind}{suffix}" for kind in TYPES.split() for suffix in ("", "_predictors")]
    selectors = {
        f"{name}()": getattr(tv, name)() for name in [*names, "all_predictors", "all_outcomes"]
    }
    selectors |= {
        'has_role("id")': tv.has_role("id"),
        'has_type(c("date", "integer"))': tv.has_type(["date", "integer"]),
        "c(all_numeric(), -all_outcomes())": [tv.all_numeric(), -tv.all_outcomes()],
        'all_nominal() & !starts_with("c")': tv.all_nominal() & ~tv.starts_with("c"),
    }
    columns = Selectable(
        data.select(pl.nth(data.columns.index(n)) for n in recipe.roles), recipe.roles
    )
    picks = ", ".join(f"pick({code})" for code in selectors)
    assert_same_as_r(
        ["|".join(resolve(selector, columns)) for selector in selectors.values()],
        f"""
        library(recipes)
        rec <- recipe(y + cls ~ ., data) |> update_role(x, day, new_role = "id")
        pick <- \\(s) recipes_eval_select(rlang::enquos(s), rec$template, rec$var_info) |>
          paste(collapse = "|")
        c({picks})
        """,
        data=data,
    )


def test_roles_and_summaries_equal_r():
    recipe = (
        tv.recipe("y ~ x + z + g + s + day", TRAIN)
        .add_role("x", "z", new_role="size")
        .update_role("x", new_role="id", old_role="predictor")
        .remove_role("s", old_role="predictor")
        .update_role_requirements("id", bake=False)
        .step_dummy("g")
        .step_log(tv.has_role("id"), skip=True, id="mine")
    )
    trained = recipe.prep()
    assert_same_as_r(
        {
            "original": flat(recipe.summary(original=True)),
            "trained": flat(trained.summary()),
            "steps": trained.tidy().drop("id"),
        },
        FLAT
        + """
        rec <- recipe(y ~ x + z + g + s + day, data) |> add_role(x, z, new_role = "size") |>
          update_role(x, new_role = "id", old_role = "predictor") |>
          remove_role(s, old_role = "predictor") |> update_role_requirements("id", bake = FALSE) |>
          step_dummy(g) |> step_log(has_role("id"), skip = TRUE, id = "mine")
        list(original = flat(summary(rec, original = TRUE)), trained = flat(summary(prep(rec))),
             steps = tidy(prep(rec))[-6])
        """,
        data=TRAIN,
    )


def test_ids_come_from_the_stream_as_in_r_unless_given():
    tv.set_seed(7)
    recipe = tv.recipe("mpg ~ .", CARS).step_center("hp").step_log("hp", id="own").check_range("hp")
    assert_same_as_r(
        recipe.tidy()["id"],
        """
        library(recipes); set.seed(7)
        rec <- recipe(mpg ~ ., data); rec <- step_center(rec, hp)
        rec <- step_log(rec, hp, id = "own"); tidy(check_range(rec, hp))$id
        """,
        data=CARS,
    )


def test_every_way_to_start_a_recipe():
    wanted = {"hp": ("predictor",), "mpg": ("outcome",)}
    assert tv.recipe(CARS, "mpg ~ hp").roles == wanted
    assert tv.recipe(formula="mpg ~ . - name", data=CARS.to_pandas()).roles == wanted
    assert (
        tv.recipe(CARS.lazy(), vars=["hp", "mpg"], roles=["predictor", "outcome"]).roles == wanted
    )
    assert tv.recipe(CARS).roles == {"name": (), "hp": (), "mpg": ()}


def test_only_predictors_and_outcomes_become_factors():
    recipe = tv.recipe("mpg ~ .", CARS)
    assert recipe.prep().juice()["name"].dtype == pl.Enum(["a", "b", "c"])
    for plain in (
        recipe.update_role("name", new_role="id").prep(),
        recipe.prep(strings_as_factors=False),
        tv.recipe("mpg ~ .", CARS, strings_as_factors=False).prep(),
    ):
        assert plain.bake(CARS)["name"].dtype == pl.String


def test_role_requirements():
    recipe = tv.recipe("mpg ~ .", CARS).update_role("name", new_role="id")
    with pytest.raises(tv.DataError, match=r"'name'.*update_role_requirements\('id', bake=False\)"):
        recipe.prep().bake(CARS.drop("name"))
    relaxed = recipe.update_role_requirements("id", bake=False)
    assert relaxed.prep().bake(CARS.select("hp")).columns == ["hp"]
    with pytest.raises(tv.DataError, match=r"step_novel\(\).*'name'"):
        relaxed.step_novel("name").prep().bake(CARS.select("hp"))


def test_bake_selects_columns_and_gives_a_matrix():
    trained = tv.recipe("mpg ~ .", CARS).step_dummy("name").prep()
    assert trained.bake(CARS.with_columns(extra=1), tv.all_outcomes()).columns == ["mpg"]
    matrix = trained.juice(tv.all_predictors(), composition="matrix")
    assert matrix.tolist() == [[110, 0, 0], [93, 1, 0], [175, 0, 1]]


def test_prep_trains_only_added_steps_unless_fresh(capsys):
    first = tv.recipe("mpg ~ .", CARS).step_center("hp").prep(CARS[:2])
    extended = first.step_dummy("name", id="d")
    with pytest.raises(tv.ArgumentError, match="prep"):
        extended.bake(CARS)
    both = extended.prep(verbose=True, log_changes=True)
    assert both.juice()["hp"].to_list() == [8.5, -8.5]
    assert capsys.readouterr().out.splitlines() == [
        "oper 1 step center [pre-trained]",
        "oper 2 step dummy [training]",
        "step_dummy (d):",
        " new (1): 'name_b'",
        " removed (1): 'name'",
    ]
    with pytest.raises(tv.ArgumentError, match="fresh=True"):
        both.prep(CARS)
    assert both.prep(CARS, fresh=True).juice()["hp"].to_list() == [-16, -33, 49]


def test_a_recipe_need_not_retain_the_processed_rows():
    data = pl.DataFrame({"x": np.arange(1e5), "y": np.arange(1e5)})
    trained = tv.recipe("y ~ x", data).step_center("x").prep(retain=False)
    assert len(pickle.dumps(trained)) < 1.1 * data.estimated_size()
    assert trained.bake(data[:1])["x"].item() == -49999.5
    with pytest.raises(tv.ArgumentError, match="retain=True"):
        trained.juice()


def test_new_data_may_differ_in_storage_but_not_in_kind():
    trained = tv.recipe("mpg ~ .", CARS).step_impute_mean("hp").step_dummy("name").prep()
    expected = trained.bake(CARS)
    for dtype in (pl.UInt8, pl.Float32, pl.Decimal(6, 1)):
        stored = CARS.cast({"hp": dtype, "name": pl.Enum(["c", "z", "b", "a"])})
        assert_same(trained.bake(stored), expected)
    assert_same(trained.bake(CARS.to_pandas().convert_dtypes()), expected)
    assert trained.bake(CARS.with_columns(hp=None))["hp"].to_list() == [126] * 3
    with pytest.raises(tv.DataError, match=r"step_dummy\(\).*'name' was nominal.*Convert"):
        trained.bake(CARS.with_columns(name=1))


def test_tuned_arguments_are_checked_once_they_have_values():
    recipe = (
        tv.recipe("y ~ .", TRAIN).step_log("x").step_other("g", threshold=tv.tune("rare"), id="o")
    )
    assert recipe.tunables() == [("rare", "threshold", "recipe", "step_other", "o")]
    with pytest.raises(tv.ArgumentError, match="'rare' is marked with tune"):
        recipe.prep()
    with pytest.raises(tv.ArgumentError, match=r"step_other\(\): `threshold`"):
        recipe.with_values({"rare": -1})
    final = recipe.with_values({"rare": 0.4, "penalty": 1})
    assert final.steps[0] is recipe.steps[0]
    assert final.prep().tidy(2)["retained"].to_list() == ["ref"]
    waiting = recipe.step_impute_knn("z", neighbors=tv.tune())
    assert waiting.tidy(3)["neighbors"].to_list() == [None]


def test_candidates_share_leading_steps_and_get_what_they_would_alone():
    recipe = (
        tv.recipe("y ~ .", TRAIN)
        .step_impute_lower("x")
        .step_other("g", threshold=tv.tune())
        .step_relu("z", shift=tv.tune())
        .step_impute_lower("p")
    )
    candidates = [{"threshold": t, "shift": s} for t, s in [(0.2, 0), (0.2, 1), (0.4, 1)]]

    def run(values, cache):
        tv.set_seed(5)
        trained = recipe.with_values(values).trained_on(TRAIN, cache)
        return trained, trained.applied_to(NEW, cache, for_prediction=True)

    cache = {}
    together = [run(values, cache) for values in candidates]
    for values, (trained, baked) in zip(candidates, together, strict=True):
        alone, baked_alone = run(values, None)
        assert_same([trained.training, baked], [alone.training, baked_alone], 0)
    steps = [trained.state.progress.steps for trained, _ in together]
    assert [len({id(each[at]) for each in steps}) for at in range(4)] == [1, 2, 3, 3]


@pytest.mark.parametrize("kind", ["frequency_weights", "importance_weights"])
def test_case_weights_count_as_in_r(kind):
    train = DATA["awkward"].train.select("x", "z", "p", "n", "flag", "g", "o", "y")
    data = train.with_columns(w=getattr(tv, kind)(pl.int_range(60) ** 2 % 7), v=TRAIN["z"])
    trained = (
        tv.recipe("y ~ .", data)
        .step_filter_missing("z", "p", "flag", threshold=0.03)
        .step_impute_mean("x")
        .step_impute_linear("n", impute_with="v")
        .step_impute_median("v")
        .step_impute_mode("o")
        .step_other("g", threshold=0.15)
        .step_center("x")
        .step_scale("v")
        .step_normalize("n")
        .step_percentile("y", options={"probs": [0.1, 0.5, 0.9]}, outside="both")
        .prep()
    )
    assert trained.case_weights == "w"
    assert "w" not in trained.bake(data.drop("w")).columns
    assert_same_as_r(
        [trained.juice().drop("w").head(6), *(trained.tidy(at).drop("id") for at in (1, 4, 5))],
        """
        library(recipes)
        rec <- recipe(y ~ ., data) |> step_filter_missing(z, p, flag, threshold = 0.03) |>
          step_impute_mean(x) |> step_impute_linear(n, impute_with = v) |> step_impute_median(v) |>
          step_impute_mode(o) |> step_other(g, threshold = 0.15) |> step_center(x) |>
          step_scale(v) |> step_normalize(n) |>
          step_percentile(y, options = list(probs = c(0.1, 0.5, 0.9)), outside = "both") |> prep()
        c(list(head(juice(rec, -w))), lapply(c(1, 4, 5), \\(at) dplyr::select(tidy(rec, at), -id)))
        """,
        data=data,
    )


START = tv.recipe("mpg ~ .", CARS)
WEIGHTED = tv.recipe("mpg ~ .", CARS.with_columns(w=tv.frequency_weights("hp")))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tv.recipe("mpg ~ ."), "needs data"),
        (lambda: tv.recipe("log(mpg) ~ .", CARS), "step_log"),
        (lambda: tv.recipe("mpg ~ mpg", CARS), "both sides"),
        (lambda: tv.recipe("mpg ~ .", CARS, vars=["hp"]), "either a formula"),
        (lambda: tv.recipe(CARS, roles=["outcome"]), "each of the 3 columns"),
        (lambda: START.prep(CARS[:0]), "no rows"),
        (lambda: START.prep(CARS.drop("hp")), "lack 'hp'"),
        (lambda: START.bake(CARS), r"Call prep\(\)"),
        (lambda: START.step_log("hpp").prep(), r"step_log\(\).*Did you mean 'hp'"),
        (lambda: START.step_log(3).prep(), "names or selectors"),
        (lambda: START.step_log("name").prep(), r"'name' must be numeric.*step_dummy"),
        (lambda: START.step_log("hp", skip="no"), "`skip`"),
        (lambda: START.step_log("hp", id="a").step_sqrt("hp", id="a"), "already has a step"),
        (lambda: START.step_log("hp").tidy(2), "`number`"),
        (lambda: START.step_log("hp").tidy(1, type="coef"), "no argument `type`"),
        (lambda: START.add_role("mpg"), "both predictor and outcome"),
        (lambda: START.add_role("hp", new_role="a").update_role("hp"), "`old_role`"),
        (lambda: START.update_role_requirements("predictor", bake=False), "always need"),
        (lambda: START.update_role_requirements("idd", bake=False), "No column has"),
        (lambda: START.prep().update_role("hp"), "before prep"),
        (lambda: START.prep().juice(composition="matrix"), "'name' must be numeric"),
        (lambda: WEIGHTED.update_role("w"), "case weights"),
        (lambda: WEIGHTED.step_indicate_na(tv.everything()).prep(), "case weights 'w'"),
    ],
)
def test_mistakes_are_explained(call, message):
    with pytest.raises(tv.TidyvalError, match=message):
        call()
