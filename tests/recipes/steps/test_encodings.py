"""To record R's answers anew, R also needs embed and textrecipes."""

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, assert_same, contract
from tests.recipes.data import DATA
from tidyval.testing import assert_same_as_r

EXAMPLES = [
    Example(
        lambda r: r.step_dummy_hash("g", "s", num_terms=4),
        "textrecipes::step_dummy_hash(g, s, num_terms = 4)",
    ),
    Example(lambda r: r.step_dummy_hash("g", "o", num_terms=4, collapse=True), None),
    Example(
        lambda r: r.step_lencode_glm("g", "s"),
        "embed::step_lencode_glm(g, s, outcome = vars(cls))",
        outcome="cls",
    ),
    Example(
        lambda r: r.step_lencode_mixed("g", "s"),
        "embed::step_lencode_mixed(g, s, outcome = vars(y))",
    ),
    Example(
        lambda r: r.step_woe("g", "s"), "embed::step_woe(g, s, outcome = vars(cls))", outcome="cls"
    ),
    Example(lambda r: r.step_target_encode("g", "o"), None),
    Example(lambda r: r.step_target_encode("g", outcome="s"), None),
]
TestContract = contract(EXAMPLES)

TRAIN, NEW = DATA["awkward"]


@pytest.mark.parametrize("signed", [True, False])
def test_hashes_equal_text2vecs(signed):
    data = pl.DataFrame({"x": ["a", "New York", None, "", "a  b", " c", "d ", "café", "日本"]})
    rec = tv.recipe("~ x", data[:1]).step_dummy_hash("x", signed=signed, num_terms=10).prep()
    code = f"""hash <- text2vec::hash_vectorizer(10, signed_hash = {str(signed).upper()})
    counts <- as.matrix(text2vec::create_dtm(text2vec::itoken(data$x, progressbar = FALSE), hash))
    colnames(counts) <- recipes::names0(10, "dummyhash_x_"); tibble::as_tibble(counts)"""
    assert_same_as_r(rec.bake(data), code, data=data)


def test_collapsed_columns_are_hashed_as_one():
    parts, whole = pl.DataFrame({"a": ["x"], "b": ["y"]}), pl.DataFrame({"a_b": ["xy"]})
    collapsed = tv.recipe("~ .", parts).step_dummy_hash("a", "b", collapse=True)
    plain = tv.recipe("~ .", whole).step_dummy_hash("a_b")
    assert_same(collapsed.prep().juice(), plain.prep().juice())


def many_levels():
    rng = np.random.default_rng(1)
    data = pl.DataFrame(
        {
            "x": pl.Series([*rng.choice([*"abcdefghijkl"], 49), None], dtype=pl.String),
            "number": rng.normal(size=50).round(2),
            "class": rng.choice(["no", "yes"], 50),
            "weight": rng.integers(1, 4, 50) / 2,
        }
    )
    return data.cast({"class": pl.Enum(["no", "yes"])})


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("outcome", ["number", "class"])
@pytest.mark.parametrize("step", [tv.step_lencode_glm, tv.step_lencode_mixed])
def test_encodings_of_many_rare_levels_are_embeds(step, outcome, weighted):
    data = many_levels().with_columns(pl.col("number") + (pl.col("x") < "e").fill_null(False))
    data = data.with_columns(
        pl.when(pl.col("x") < "d").then(pl.lit("no")).otherwise("class").alias("class")
    )
    data = data.with_columns(pl.col("weight") * 2)
    rows = data.select("x", outcome, *[tv.importance_weights("weight")] * weighted)
    rec = step(tv.recipe(f"{outcome} ~ .", rows), "x", outcome=outcome).prep()
    new = pl.DataFrame({"x": ["b", "?", None]})
    assert_same_as_r(
        [rec.tidy(1).drop("id"), rec.bake(new)["x"]],
        f"""library(embed); rec <- suppressWarnings(prep(
          {step.__name__}(recipe({outcome} ~ ., rows), x, outcome = vars({outcome}))))
        list(tidy(rec, 1)[1:3], bake(rec, new)$x)""",
        tolerance=rec.steps[0].parity,
        rows=rows,
        new=new,
    )


@pytest.mark.parametrize("formula", ["price ~ zip", "Status ~ Home"])
def test_mixed_encodings_of_real_data(formula):
    outcome, name = formula.split(" ~ ")
    data = tv.data("Sacramento" if name == "zip" else "credit_data").select(outcome, name)[:900]
    assert_same_as_r(
        tv.recipe(formula, data).step_lencode_mixed(name).prep().tidy(1)["value"],
        f"""library(embed); rec <- recipe({formula}, d)
        tidy(prep(step_lencode_mixed(rec, {name}, outcome = vars({outcome}))), 1)$value""",
        tolerance="lme4",
        d=data,
    )


@pytest.mark.filterwarnings("ignore:.*under 10 rows")
def test_the_weight_of_evidence_uses_laplace_as_embeds_dictionary_does():
    data = many_levels().select("x", "class")
    rec = tv.recipe("class ~ x", data).step_woe("x", Laplace=0.5).prep()
    code = 'embed::dictionary(d, "class", x, Laplace = 0.5)$woe'
    assert_same_as_r(rec.tidy(1)["woe"], code, d=data)
    with pytest.warns(tv.TidyvalWarning, match="no training row had"):
        assert rec.bake(pl.DataFrame({"x": ["?"]}))["woe_x"].to_list() == [None]


@pytest.mark.parametrize("outcome", [None, "cls"])
def test_r_code_names_the_outcome_as_embed_wants_it(outcome):
    rec = tv.recipe("cls ~ g", TRAIN).step_woe("g", outcome=outcome)
    assert "outcome = vars(cls)" in str(tv.to_r(rec))


def test_the_worked_values_of_smoothing():
    cities = {"Olinda": (3, 4), "Recife": (140, 400), "other": (157, 596)}
    rows = [(c, "default" if i < k else "paid") for c, (k, n) in cities.items() for i in range(n)]
    data = pl.DataFrame(rows, ["city", "y"], orient="row")
    rec = tv.recipe("y ~ city", data).step_target_encode("city").prep()
    baked = rec.bake(pl.DataFrame({"city": ["Olinda", "Recife", "unseen", None]}))
    assert baked["city"].round(3).to_list() == [0.429, 0.349, 0.3, 0.3]


@pytest.mark.parametrize("smoothing", [0, 3])
def test_training_rows_are_encoded_from_the_other_folds(smoothing):
    data = many_levels()
    rows = data.select("x", "number", tv.importance_weights("weight"))
    rec = tv.recipe("number ~ .", rows).step_target_encode("x", smoothing=smoothing, seed=3)
    code = f"""set.seed(3); fold <- sample.int(50) %% 5; m <- {smoothing}
    sapply(1:50, function(i) with(data[fold != fold[i], ], {{
      overall <- weighted.mean(number, weight); w <- weight * (x %in% data$x[i])
      if (sum(w) == 0) overall else (sum(w * number) + m * overall) / (sum(w) + m)
    }}))"""
    assert_same_as_r(rec.prep().juice()["x"], code, data=data)


def test_a_row_never_sees_its_own_outcome():
    rec = tv.recipe("y ~ g", TRAIN).step_target_encode("g")
    changed = TRAIN.with_columns(TRAIN["y"].clone().scatter(4, 1000))
    before, after = (rec.prep(rows).juice()["g"] for rows in (TRAIN, changed))
    assert after[4] == pytest.approx(before[4]) and (after - before).max() > 1


def test_each_of_several_classes_gets_a_column():
    baked = tv.recipe("s ~ g", TRAIN).step_target_encode("g").prep().bake(NEW.select("g"))
    assert baked.columns == ["g_apple", "g_no", "g_Yes"]
    np.testing.assert_allclose(baked.sum_horizontal(), 1)


def test_smoothing_can_be_tuned():
    rec = tv.recipe("y ~ g", TRAIN).step_target_encode("g", smoothing=tv.tune())
    tv.set_seed(1)
    results = tv.workflow(rec, tv.linear_reg()).tune_grid(tv.vfold_cv(TRAIN, v=2), grid=3)
    assert results.collect_metrics()["smoothing"].n_unique() == 3


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_lencode_glm("g", outcome="s"), "two levels"),
        (lambda r: r.step_woe("g", outcome="s"), "two classes"),
        (lambda r: r.step_woe("g", Laplace=-1), "`Laplace` must be"),
        (lambda r: r.step_slice([0, 2]).step_lencode_mixed("s", outcome="y"), "has one row"),
        (lambda r: r.step_target_encode(tv.all_nominal()), "Leave the outcome 'cls' out"),
        (lambda r: r.step_target_encode("g", folds=1), "`folds` must be"),
        (lambda r: r.step_dummy_hash("g", num_terms=10**9), "`num_terms` must be"),
    ],
)
def test_mistakes_are_explained(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(tv.recipe("cls ~ .", TRAIN)).prep()
