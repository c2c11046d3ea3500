import pickle
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.core.factors import factor_dtype
from tidyval.rlang.formula import learn_predictors, parse_formula
from tidyval.rlang.formula.contrasts import polynomial
from tidyval.testing import assert_same_as_r, r_answer

ROWS = np.arange(24)
DATA = pl.DataFrame(
    {
        "y": 1.0 + ROWS * 7 % 11,
        "a": 0.5 + ROWS * 5 % 13,
        "f": pl.Series(list("uvw") * 8, dtype=pl.Enum(["w", "u", "v"])),
        "my b": ROWS**2 % 7,
        "g": ["no", "Yes", "Yes", "no"] * 6,
        "o": pl.Series(list("lmhhmlhl") * 3, dtype=factor_dtype(["l", "m", "h"], True)),
        "is.l": ROWS % 5 < 2,
    }
)
NEW = DATA[[2, 9, 16]].with_columns(a=pl.Series([-3.0, 4.25, 20.0]))

FORMULAS = [
    "y ~ .", "y ~ . - a - g", "log(y) ~ 0 + .", "y ~ a + f - 1", "y ~ -1 + o + f", "y ~ f - 1 + 1",
    "y ~ a * f", "y ~ f:a", "y ~ f:g", "y ~ g + f:g", "y ~ f * g * is.l", "y ~ a:f + g - 1",
    "y ~ o * f", "y ~ (a + f + g)^2", "y ~ (a + f + g + `my b`)^3 - a:f", "y ~ g:a + a + f",
    "y ~ f/a", "y ~ (f + g)/a", "y ~ f + a %in% f", "y ~ a:f:g + a:f", "y ~ f:g:a + o:g:a",
    "y ~ a:g + f:g", "y ~ (a + f):(g + `my b`)", "y ~ a + a + a:a", "y ~ a^2", "y ~ is.l:a",
    "y ~ I(a^2) + exp(a / 10) + I(a > 3) + I(`my b`%%2 * 1e5)", "y ~ factor(`my b`) + I(a):g",
    "y ~ poly(a, 3)", "y ~ poly(a, degree = 2, raw = TRUE) * g", "y ~ poly(a, 1) + scale(`my b`)",
    "y ~ poly(a, 9)", "y ~ f:poly(a, 2)", "y ~ ns(a)", "y ~ ns(a, df = 2)", "y ~ splines::ns(a, 5)",
    "y ~ ns(a, 4, intercept = TRUE)", "y ~ ns(a, knots = c(3, 6), Boundary.knots = c(1, 10))",
    "y ~ bs(a)", "y ~ bs(a, df = 6)", "y ~ bs(a, knots = 5, degree = 1)", "y ~ ns(pmax(a, 5), 4)",
    "y ~ a + offset(`my b`)", "y ~ relevel(f, ref = 'v') + ifelse(a > 2, 'p', 'q')", "~ a + g",
]  # fmt: skip


def as_frame(predictors):
    return pl.DataFrame(dict(zip(predictors.names, predictors.values.T, strict=True)))


@pytest.mark.parametrize("text", FORMULAS)
def test_new_rows_get_the_model_matrix_of_r(text):
    with collect_warnings():
        design = pickle.loads(pickle.dumps(parse_formula(text).learn(DATA)))
    assert_same_as_r(
        {
            "x": as_frame(design.predictors(NEW.drop("y"))),
            "terms": design.terms,
            "assign": [at + 1 for at in design.assign],
            "intercept": design.intercept,
        },
        f"""
        library(splines)
        frame <- suppressWarnings(model.frame({text}, data))
        model <- delete.response(terms(frame))
        new <- suppressWarnings(model.frame(model, new, xlev = .getXlevels(model, frame)))
        x <- model.matrix(model, new)
        assign <- attr(x, "assign")
        list(x = tibble::as_tibble(x[, assign > 0, drop = FALSE]), terms = labels(model),
             assign = assign[assign > 0], intercept = 0 %in% assign)
        """,
        data=DATA,
        new=NEW,
    )


@pytest.mark.parametrize("indicators", ["traditional", "one_hot", "none"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("text", ["log10(y) ~ .", "y ~ g + is.l + log(a) * `my b`"])
def test_a_workflow_formula_gives_the_columns_of_hardhat(text, indicators, intercept):
    design = parse_formula(text).learn(DATA, indicators, mold_intercept=intercept)
    assert_same_as_r(
        [as_frame(design.predictors(DATA))[:4], design.outcome(DATA).to_frame()[:4]],
        f"""
        library(hardhat)
        data$g <- factor(data$g)
        plan <- default_formula_blueprint({str(intercept).upper()}, indicators = "{indicators}")
        molded <- mold({text}, data, blueprint = plan)
        x <- molded$predictors[names(molded$predictors) != "(Intercept)"]
        x[] <- lapply(x, function(column) as.numeric(column) - is.factor(column))
        list(x[1:4, ], molded$outcomes[1:4, ])
        """,
        data=DATA,
    )


def test_one_hot_columns_are_those_of_parsnip():
    assert_same_as_r(
        as_frame(parse_formula("y ~ .").learn(DATA, "one_hot").predictors(DATA))[:4],
        'library(parsnip); .convert_form_to_xy_fit(y ~ ., data, indicators = "one_hot")$x[1:4, ]',
        data=DATA,
    )


def test_levels_that_no_complete_row_has_are_dropped_as_lm_drops_them():
    data = DATA.with_columns(a=pl.when(pl.col("f") != "w").then("a"))
    design = parse_formula("y ~ ns(a, 2) + f").learn(data, drop_unused_levels=True)
    code = "library(splines); names(coef(lm(y ~ ns(a, 2) + f, data)))[-1]"
    assert_same_as_r(design.names, code, data=data)
    with pytest.warns(tv.TidyvalWarning, match="no complete training row had.*'w'"):
        np.testing.assert_array_equal(design.predictors(data).values[:3, -1], [0, 1, np.nan])


def test_model_matrix_keeps_missing_rows_and_reads_dates_as_numbers():
    data = DATA[:6].with_columns(
        f=pl.when(pl.col("a") > 1).then("f"),
        d=pl.Series([date(2020, 1, 1) + timedelta(day) for day in range(6)]),
    )
    assert_same_as_r(
        tv.model_matrix("y ~ a * f + d", data),
        "f <- hardhat::model_frame(y ~ a * f + d, data); hardhat::model_matrix(f$terms, f$data)",
        data=data,
    )


@pytest.mark.parametrize("count", [2, 5, 12])
def test_polynomial_contrasts(count):
    contrast = polynomial([str(level) for level in range(count)])
    ours = dict(zip(contrast.labels, contrast.columns(np.arange(count)).T, strict=True))
    assert_same_as_r(pl.DataFrame(ours), f"tibble::as_tibble(contr.poly({count}))")


@pytest.mark.filterwarnings("ignore:In a formula, . and")
def test_random_formulas_have_the_columns_of_r():
    random = np.random.default_rng(1)

    def side(depth):
        if depth == 0:
            return random.choice(["a", "f", "g", "o", "is.l", "`my b`"])
        operator = random.choice(["+", "+", "*", ":", "/", "-", "%in%", "^"])
        if operator == "^":
            return f"({side(depth - 1)})^2"
        if operator == "-":
            return f"({side(depth - 1)} + y - {side(0)})"
        return f"({side(depth - 1)} {operator} {side(random.integers(depth))})"

    texts = [f"~ {side(3)}{random.choice(['', ' + 0'])}" for _ in range(150)]
    ours = [tv.model_matrix(text, DATA) for text in texts]
    assert_same_as_r(
        [float(np.sum(x.to_numpy() * np.outer(ROWS + 1, np.arange(x.width) + 1))) for x in ours],
        """
        sapply(code$text, USE.NAMES = FALSE, function(text) {
          x <- model.matrix(as.formula(text), data)
          sum(x * row(x) * col(x))
        })
        """,
        data=DATA,
        code=pl.DataFrame({"text": texts}),
    )


def test_offsets_are_added_up():
    text = "y ~ offset(log(a)) + f + offset(`my b`)"
    offset = parse_formula(text).learn(DATA).predictors(DATA).offset
    assert_same_as_r(offset, f"model.offset(model.frame({text}, data))", data=DATA)


def test_factors_can_stay_whole():
    data = DATA.drop("y").with_columns(pl.when(pl.col("a") > 1).then("f"))
    x = learn_predictors(data, "none").predictors(data)
    assert x.names == tuple(data.columns)
    assert x.levels == {1: ("w", "u", "v"), 3: ("no", "Yes"), 4: ("l", "m", "h")}
    assert x.ordered == {4}
    assert x.values.flags.f_contiguous
    np.testing.assert_array_equal(x.values[:3, 1], [np.nan, 2, 0])


@given(st.lists(st.integers(0, 23), max_size=6))
def test_a_row_never_depends_on_the_rows_that_come_with_it(rows):
    design = parse_formula("y ~ poly(a, 2) * g + I(a - mean(a)) + cut(a, 3) + ns(a, 3)").learn(DATA)
    part = DATA.select(pl.all().gather(pl.Series(rows, dtype=pl.Int64)))
    whole = design.predictors(DATA).values
    np.testing.assert_array_equal(design.predictors(part).values, whole[rows])


def test_columns_and_levels_are_matched_by_name():
    design = parse_formula("y ~ . + as.integer(f)").learn(DATA)
    shuffled = DATA.select(reversed(DATA.columns)).with_columns(
        pl.col("f").cast(pl.String).cast(pl.Enum(["v", "extra", "u", "w"])),
        pl.col("o").cast(pl.String),
        pl.col("g").cast(pl.Categorical),
    )
    np.testing.assert_array_equal(
        design.predictors(shuffled).values, design.predictors(DATA).values
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"g": pl.lit("maybe")}, "'g' has levels that the training data did not have: 'maybe'"),
        ({"my b": pl.lit(99)}, "did not have: '99'"),
        ({"g": pl.lit(1)}, "'g' was a factor or strings"),
        ({"a": pl.lit("x")}, "'a' must be numeric"),
        ({"a": pl.lit(date(2020, 1, 1))}, "'a' was numeric"),
        ({"is.l": pl.lit(2)}, "'is.l' was logical"),
    ],
)
def test_new_data_that_do_not_fit_are_refused(change, message):
    design = parse_formula("y ~ a + g + is.l + factor(`my b`)").learn(DATA)
    with pytest.raises(tv.DataError, match=message):
        design.predictors(DATA.with_columns(**change))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y", "not a formula"),
        ("y ~ . - aa", "'aa', which is not in the data"),
        ("y ~ a + 2", "not a term"),
        ("y ~ a^0.5", "inside I()"),
        ("y ~ (1 | f)", "no random effects"),
        ("y + a ~ f", "one outcome"),
        ("y ~ I(2)", "does not vary"),
        ("y ~ poly(`my b`, 5)", "more than 5 distinct values"),
        ("y ~ ns(a * 0, 2)", "is constant"),
        ("y ~ ns(1 / `my b`, 2)", "infinite values"),
        ("y ~ bs(a, knots = 99)", "between 0.5 and 12.5"),
        ("y ~ factor(a > 0)", "two or more levels"),
        ("y ~ a + offset(f)", "A number is needed"),
    ],
)
def test_mistakes_are_explained(text, message):
    with pytest.raises(tv.TidyvalError, match=message):
        tv.model_matrix(text, DATA)


def test_huge_designs_are_refused_before_they_are_built():
    wide = pl.DataFrame(np.zeros((2, 2000)))
    with pytest.raises(tv.ArgumentError, match="more than 1,000,000 interactions"):
        tv.model_matrix("~ .^2", wide)
    names = pl.DataFrame({"id": [f"id{row}" for row in range(40_000)]})
    with pytest.raises(tv.DataError, match="Drop the term 'id'"):
        tv.model_matrix("~ id", names)


@pytest.mark.parametrize("rows", [3, 3000])
def test_numbers_of_every_type_are_read_exactly(rows):
    values = pl.Series([1, None, 100] * (rows // 3))
    dtypes = [pl.Float32, pl.Int32, pl.Int64, pl.Int8, pl.UInt64, pl.Decimal(5, 2), pl.Float64]
    data = pl.DataFrame([values.cast(dtype).alias(f"^{dtype}$") for dtype in dtypes])
    expected = np.tile(values.to_numpy()[:, None], len(dtypes))
    design = learn_predictors(data)
    for frame in (data, pl.DataFrame([column.cast(pl.Int16) for column in data])):
        np.testing.assert_array_equal(design.predictors(frame).values, expected)
    with pytest.raises(tv.DataError, match="needs the column"):
        design.predictors(data[:, 1:])


def test_a_long_formula_needs_no_recursion():
    wide = pl.DataFrame(np.eye(3, 5000))
    formula = parse_formula("column_0 ~ " + " + ".join(wide.columns[1:]))
    design = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(formula)).learn(wide)))
    np.testing.assert_array_equal(design.predictors(wide).values, np.eye(3, 5000)[:, 1:])


def test_the_outcome_is_never_its_own_predictor():
    with pytest.warns(tv.TidyvalWarning, match="also among the predictors"):
        assert parse_formula("y ~ a + y").learn(DATA).names == ("a",)


def test_a_transformed_outcome_is_undone_or_refused():
    design = parse_formula("log10(y + 1) ~ a").learn(DATA)
    assert (design.outcome_columns, design.predictor_columns) == (("y",), ("a",))
    np.testing.assert_allclose(design.to_original_scale(design.outcome(DATA).to_numpy()), DATA["y"])
    with pytest.raises(tv.ArgumentError, match="cannot be undone"):
        parse_formula("I(y / a) ~ f").learn(DATA).to_original_scale(np.ones(2))


@pytest.mark.parametrize("text", ["y ~ .", "y + a ~ g + `my b`", "~ ."])
def test_a_recipe_formula_names_the_columns_of_r(text):
    roles = r_answer(f"summary(recipes::recipe({text}, data))[c('variable', 'role')]", data=DATA)
    assert parse_formula(text).variables(DATA.columns) == tuple(
        roles.filter(role=role)["variable"].to_list() for role in ("outcome", "predictor")
    )


@pytest.mark.parametrize("text", ["log(y) ~ a", "y ~ a:f", "y ~ sqrt(a)"])
def test_a_recipe_formula_can_only_name_columns(text):
    with pytest.raises(tv.ArgumentError, match="can only name columns"):
        parse_formula(text).variables(DATA.columns)


@pytest.mark.requires_r
def test_the_model_matrix_of_ames():
    ames, text = tv.data("ames"), "log10(Sale_Price) ~ . + Gr_Liv_Area:Bldg_Type + ns(Latitude, 20)"
    code = f"library(splines); tibble::as_tibble(model.matrix({text}, ames))"
    assert_same_as_r(tv.model_matrix(text, ames), code, ames=ames)
