"""Sparse predictors give the numbers of dense ones, which other tests hold to R's."""

import pickle
import tracemalloc

import numpy as np
import polars as pl
import pytest
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, Ridge

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.numerics import sparse_least_squares
from tidyval.numerics.sparse import SparseMatrix
from tidyval.parsnip import from_sklearn
from tidyval.parsnip.engines import boosted_sparse, glmnet
from tidyval.parsnip.training import fit_training, prepare_formula
from tidyval.recipes.step import Step
from tidyval.rlang.formula import design
from tidyval.testing import assert_same_as_r
from tidyval.workflows.molding import mold

NUMBERS, FACTORS = tv.all_numeric_predictors(), tv.all_nominal_predictors()


def sample(rows, levels=40, seed=1):
    random = np.random.default_rng(seed)
    a, b = random.integers(levels, size=rows), random.choice(5, rows, p=[0.1, 0.6, 0.1, 0.1, 0.1])
    x = random.normal(size=rows)
    signal = x + np.sin(a) + (b == 2) + random.normal(size=rows)
    return pl.DataFrame(
        {
            "a": pl.Series(a.astype(str)).cast(pl.Enum(list(map(str, range(levels))))),
            "x": x,
            "rank": tv.factor(random.integers(3, size=rows), ordered=True),
            "b": tv.factor(b),
            "z": 1000 + random.normal(size=rows),
            "amount": signal,
            "count": random.poisson(np.exp(signal / 3)),
            "pair": tv.factor(signal > 0),
            "kind": tv.factor(np.digitize(signal, [-0.5, 1])),
        }
    )


DATA, NEW = sample(900), sample(60, seed=2)
WEIGHTED = DATA.with_columns(w=tv.frequency_weights(np.arange(DATA.height) % 3))
GAPS = NEW.with_columns(pl.col("a").shift(1), pl.col("x").shift(-1))


@pytest.fixture
def both_ways(monkeypatch):
    """What a function gives and warns of, with sparse predictors and then without."""

    def run(make):
        found = []
        for cells in (0, np.inf):
            monkeypatch.setattr(design, "_FEWEST_SPARSE_CELLS", cells)
            if cells:
                monkeypatch.setattr(Step, "may_pack", False)
            tv.set_seed(1)
            with collect_warnings() as warnings:
                found.append((make(), warnings))
        assert found[0][1] == found[1][1]
        return found[0][0], found[1][0]

    return run


def assert_close(first, second, tolerance=1e-9):
    for one, other in zip(first, second, strict=True):
        assert one.schema == other.schema
        assert one.select(~pl.selectors.float()).equals(other.select(~pl.selectors.float()))
        numbers = (each.select(pl.selectors.float()).to_numpy() for each in (one, other))
        np.testing.assert_allclose(*numbers, rtol=tolerance, atol=tolerance)


def recipe(outcome="amount", data=DATA, more=""):
    return tv.recipe(f"{outcome} ~ a + x + rank + b + z{more}", data)


@pytest.mark.parametrize(
    "formula", ["a + x + rank + b + z", "x * a + b", "a:b + z", "0 + a + x", "a + I(a == '3') + b"]
)
@pytest.mark.parametrize("weights", [None, "w"])
def test_lm_on_a_formula(both_ways, formula, weights):
    def make():
        fit = tv.linear_reg().fit(f"amount ~ {formula}", WEIGHTED if weights else DATA, weights)
        is_sparse.append(isinstance(fit.fit.x.matrix, SparseMatrix))
        return fit.tidy(), fit.glance(), fit.predict(GAPS), fit.predict(NEW, "conf_int")

    is_sparse = []
    assert_close(*both_ways(make))
    assert is_sparse == [True, False]


@pytest.mark.parametrize(
    ("model", "outcome"), [(tv.logistic_reg, "pair"), (tv.poisson_reg, "count")]
)
def test_glm_on_collinear_and_scaled_dummies(both_ways, model, outcome):
    steps = recipe(outcome).step_dummy(FACTORS, one_hot=True).step_normalize(NUMBERS)

    def make():
        fit = tv.workflow(steps, model()).fit(DATA)
        return fit.tidy(), fit.glance(), fit.augment(GAPS), fit.extract_recipe().tidy(2)

    assert_close(*both_ways(make))


def test_a_level_whose_rows_have_no_weight_is_not_estimated():
    data = DATA.with_columns(w=(pl.col("b") != "3") * 1.0)
    with pytest.warns(tv.TidyvalWarning, match="'b3' cannot be estimated"):
        tv.linear_reg().fit("amount ~ x + b", data, "w")


def test_nearly_collinear_columns_go_to_a_qr_decomposition_in_lots(both_ways, monkeypatch):
    monkeypatch.setattr(sparse_least_squares, "_CELLS_AT_ONCE", 10_000)
    data = DATA.with_columns(near=pl.col("x") + 1e-6 * pl.col("z").sin())
    tables = both_ways(lambda: [tv.linear_reg().fit("amount ~ a + x + near", data).tidy()])
    assert tables[0][0]["estimate"].null_count() == 0
    assert_close(*tables, 1e-6)


@pytest.mark.parametrize(
    ("model", "outcome"),
    [
        (tv.linear_reg, "amount"),
        (tv.logistic_reg, "pair"),
        (tv.poisson_reg, "count"),
        (tv.multinom_reg, "kind"),
    ],
)
@pytest.mark.parametrize(
    "options", [{}, {"standardize": False}, {"intercept": False}, {"lower_limits": -0.1}]
)
def test_glmnet_takes_the_same_passes(both_ways, model, outcome, options):
    steps = recipe(outcome, WEIGHTED, " + w").step_dummy(FACTORS).step_normalize(NUMBERS - "a_X3")
    spec = model(penalty=0.01, mixture=0.7).set_engine("glmnet", **options)

    def make():
        fit = tv.workflow(steps, spec).add_case_weights("w").fit(WEIGHTED)
        return fit.tidy(), fit.glance(), fit.predict(GAPS, "raw")

    assert_close(*both_ways(make))


def test_glmnet_on_more_columns_than_it_takes_covariances_of(both_ways):
    data = sample(900, levels=600)

    def make():
        fit = tv.linear_reg(penalty=0.05, mixture=0.5, engine="glmnet").fit("amount ~ x + a", data)
        return fit.tidy(), fit.glance()

    assert_close(*both_ways(make))


@pytest.mark.parametrize("mixture", [1, 0])
def test_a_large_path_is_finished_on_demand(monkeypatch, tmp_path, mixture):
    spec = tv.logistic_reg(penalty=0.05, mixture=mixture, engine="glmnet")
    training = prepare_formula(spec, "pair ~ a + x", DATA)
    whole = fit_training(spec, training)
    monkeypatch.setattr(glmnet, "_MOST_CELLS_FOR_WHOLE_PATH", 0)
    short = fit_training(spec, training)
    assert short.predict(NEW, "prob").equals(whole.predict(NEW, "prob"))
    assert len(short.fit.start.penalties) < len(whole.fit.path.penalties)
    assert "_whole" not in vars(short.fit)
    assert len(pickle.dumps(short)) == pytest.approx(len(pickle.dumps(whole)), abs=100)
    tv.save(short, tmp_path / "fit.tv", keep_data=True)
    for fit in (pickle.loads(pickle.dumps(short)), tv.load(tmp_path / "fit.tv"), short):
        assert fit.fit.tidy().equals(whole.fit.tidy()) and fit.glance().equals(whole.glance())
    with collect_warnings():
        assert short.tidy(penalty=1e-4).equals(whole.tidy(penalty=1e-4))


TEXT = DATA.with_columns(
    t=pl.concat_str("a", "b", pl.col("a").shift(1, fill_value="0"), "b", separator=" w")
)


@pytest.mark.parametrize(
    "steps",
    [
        lambda r: r.step_rm("t").step_dummy("a").step_dummy("b", "rank").step_center(NUMBERS),
        lambda r: r.step_rm("t").step_dummy(FACTORS).step_nzv(NUMBERS, freq_cut=40),
        lambda r: r.step_rm("t").step_novel("a").step_dummy(FACTORS).step_zv(NUMBERS),
        lambda r: r.step_dummy("a").step_rm("t", "a_X2").step_log("z").step_sqrt("a_X1", "a_X5"),
        lambda r: r.step_dummy("a").step_rm("t").step_interact("~ x:a_X1").step_ns("z"),
        lambda r: r.step_dummy_hash("a", "t", num_terms=50).step_scale("dummyhash_t_07"),
        lambda r: r.step_tokenize("t").step_tf("t"),
        lambda r: r.step_tokenize("t").step_tf("t", weight_scheme="double normalization"),
        lambda r: r.step_tokenize("t").step_tfidf("t").step_dummy(FACTORS),
        lambda r: r.step_tokenize("t").step_texthash("t", num_terms=64),
    ],
)
def test_steps_leave_columns_packed_and_the_same(both_ways, steps):
    lasso = tv.linear_reg(penalty=0.01, engine="glmnet")
    flow = tv.workflow(steps(recipe(data=TEXT, more=" + t")), lasso)

    def make():
        trained, training = mold(flow, TEXT)
        is_sparse.append(isinstance(training.task.x.matrix, SparseMatrix))
        new = trained.predictors(TEXT[:9].with_columns(pl.col("a").shift(1)))
        return training.task.x.to_frame(), new.to_frame(), trained.recipe.bake(None)

    is_sparse = []
    assert_close(*both_ways(make))
    assert is_sparse == [True, False]


@pytest.mark.parametrize("keep_data", [False, True])
def test_a_fit_on_packed_columns_is_stored(tmp_path, keep_data):
    fit = tv.workflow(recipe().step_dummy(FACTORS), tv.linear_reg()).fit(DATA)
    tv.save(fit, tmp_path / "fit.tv", keep_data=keep_data)
    assert tv.load(tmp_path / "fit.tv").predict(NEW).equals(fit.predict(NEW))


@pytest.mark.parametrize(("scaled", "mtry"), [(False, None), (True, None), (False, 20)])
def test_xgboost_grows_the_trees_of_dense_input(both_ways, monkeypatch, scaled, mtry):
    monkeypatch.setattr(boosted_sparse, "_MOST_DENSE_CELLS", 0)
    monkeypatch.setattr(boosted_sparse, "_LEAST_SHARE_OF_PAIRS", 0)
    steps = recipe(data=TEXT, more=" + t").step_dummy("a", "b").step_tokenize("t").step_tf("t")
    flow = tv.workflow(
        steps.step_normalize(NUMBERS) if scaled else steps, tv.boost_tree("regression", mtry=mtry)
    )

    def make():
        fit = flow.fit(TEXT)
        return fit.predict(TEXT), fit.predict(TEXT.with_columns(pl.col("a").shift(50)))

    assert_close(*both_ways(make), 1e-6)


def test_counts_too_many_to_write_out_are_read_as_in_r(monkeypatch):
    flow = tv.workflow(
        tv.recipe("amount ~ t", TEXT).step_tokenize("t").step_tfidf("t"),
        tv.boost_tree("regression"),
    )
    monkeypatch.setattr(boosted_sparse, "_MOST_DENSE_CELLS", 0)
    monkeypatch.setattr(boosted_sparse, "_MOST_WRITTEN_OUT", 0)
    monkeypatch.setattr(boosted_sparse, "MAX_CELLS", 0)
    with pytest.warns(tv.TidyvalWarning, match="every zero as missing"):
        fit = flow.fit(TEXT)
    x = csr_matrix(fit.fitted.mold.predictors(TEXT).compressed)
    assert (fit.predict(TEXT)[".pred"] == fit.extract_fit_engine().booster.inplace_predict(x)).all()


def test_scikit_learn_gets_large_input_sparsely(both_ways, monkeypatch):
    monkeypatch.setattr(from_sklearn, "_MOST_DENSE_CELLS", 0)
    spec, took = tv.sklearn_model(LogisticRegression(solver="newton-cholesky")), []

    def make():
        fit = spec.fit("pair ~ a + x", DATA)
        took.append(fit.fit.takes_sparse)
        return [fit.predict(GAPS, "prob")]

    assert_close(*both_ways(make))
    assert took == [True, False]


def test_an_estimator_with_another_sparse_solver_stays_dense_up_to_the_limit(monkeypatch):
    monkeypatch.setattr(design, "_FEWEST_SPARSE_CELLS", 0)
    monkeypatch.setattr(from_sklearn, "_MOST_DENSE_CELLS", 0)
    assert not tv.sklearn_model(Ridge()).fit("amount ~ a", DATA).fit.takes_sparse
    monkeypatch.setattr(from_sklearn, "MAX_CELLS", 0)
    assert tv.sklearn_model(Ridge()).fit("amount ~ a", DATA).fit.takes_sparse


def test_thousands_of_levels_take_memory_by_the_row():
    data = sample(30_000, levels=4000)
    steps = recipe(data=data).step_dummy(FACTORS, one_hot=True).step_zv(NUMBERS)
    flow = tv.workflow(steps.step_normalize(NUMBERS), tv.linear_reg(penalty=0.1, engine="glmnet"))
    flow.fit(data[:5000])
    tracemalloc.start()
    flow.fit(data).predict(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


def test_sparse_fits_give_rs_numbers():
    data = DATA.select("a", "x", "b", "pair")
    steps = tv.recipe("pair ~ .", data).step_dummy(FACTORS).step_normalize(NUMBERS)
    plain, lasso = (
        tv.workflow(steps, model).fit(data)
        for model in (tv.logistic_reg(), tv.logistic_reg(penalty=0.01, engine="glmnet"))
    )
    assert isinstance(plain.fitted.model.fit.x.matrix, SparseMatrix)
    assert_same_as_r(
        {"plain": plain.tidy(), "lasso": lasso.tidy()},
        """library(tidymodels)
        steps <- recipe(pair ~ ., d) |> step_dummy(all_nominal_predictors()) |>
          step_normalize(all_numeric_predictors())
        lasso <- logistic_reg(penalty = 0.01, engine = "glmnet")
        list(plain = tidy(fit(workflow(steps, logistic_reg()), d)),
             lasso = tidy(fit(workflow(steps, lasso), d)))""",
        d=data,
    )
