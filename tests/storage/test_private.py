"""No stored model holds a value from an unused column, an identifier or the test rows."""

import pickle
import struct
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.recipes.data import DATA
from tests.storage.released.cases import _recipes
from tidyval import caret, classic
from tidyval.core.errors import collect_warnings
from tidyval.verbs.record import record_of

pytestmark = pytest.mark.filterwarnings("ignore::tidyval.TidyvalWarning")

UNUSED, TESTED = 7654321.125, 0.987654321
MARKERS = [b"secret", struct.pack("<d", UNUSED), struct.pack("<d", TESTED)]
MARKERS += [str(UNUSED).encode(), str(TESTED).encode()]
ROWS = pl.int_range(pl.len())


def marked(data):
    names = pl.Series([f"secret-{row}" for row in range(data.height)])
    return data.with_columns(unused=UNUSED, note=names, patient=tv.factor(names))


def stored_forms(model, folder):
    tv.save(model, folder / "model")
    return (folder / "model").read_bytes(), pickle.dumps(model)


def assert_private(model, folder):
    for content in stored_forms(model, folder):
        assert not [marker for marker in MARKERS if marker in content]
    assert record_of(pickle.loads(pickle.dumps(model))) is None


def sample(rows, seed=1):
    x, z, noise = np.random.default_rng(seed).uniform(size=(3, rows))
    two = np.where(x + noise > 1, "yes", "no")
    return marked(pl.DataFrame({"x": x, "z": z, "count": (4 * x + 3 * noise) // 1, "two": two}))


ENGINES = [
    (model, engine, mode)
    for (model, engine), kind in tv.parsnip.engine.ENGINES.items()
    for mode in kind.modes
    if mode in ("regression", "classification") and hasattr(tv, model)
]


def spec_of(model, engine, mode):
    settings = {"glmnet": {"penalty": 1e-4}, "ranger": {"trees": 3}, "randomForest": {"trees": 3}}
    return getattr(tv, model)().set_engine(engine).set_mode(mode).update(settings.get(engine))


@pytest.mark.parametrize(("model", "engine", "mode"), ENGINES)
def test_every_engine(model, engine, mode, tmp_path):
    outcome = "count" if mode == "regression" else "two"
    data = sample(80).with_columns(x=pl.when(ROWS >= 60).then(TESTED).otherwise("x"))
    split, spec = tv.initial_time_split(data), spec_of(model, engine, mode)
    recipe = tv.recipe(f"{outcome} ~ x + z + patient + note", data).step_rm("note")
    recipe = recipe.update_role("patient", new_role="id")
    formula = f"{outcome} ~ s(x) + z" if engine == "mgcv" else None
    workflow = tv.workflow(recipe).add_model(spec, formula=formula)
    fitted = workflow.last_fit(split).extract_workflow()
    parts = [fitted.extract_fit_parsnip(), fitted.extract_fit_engine(), fitted.extract_recipe()]
    plain = spec.fit(formula or f"{outcome} ~ x + z", split.training())
    for each in [fitted, *parts, plain, fitted.to_sklearn()]:
        assert_private(each, tmp_path)
    tv.save(fitted, tmp_path / "model")
    new = sample(30, seed=2)
    if spec.implementation().takes_missing:
        new = new.with_columns(x=pl.when(ROWS % 3 > 0).then("x"))
    for loaded in (tv.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        assert loaded.augment(new).equals(fitted.augment(new))
        assert repr(loaded) == repr(fitted)
        for show in (tv.tidy, tv.glance, tv.vi):
            try:
                expected = show(fitted)
            except tv.ArgumentError:
                continue
            assert show(loaded).equals(expected)


@pytest.mark.parametrize(("model", "engine", "mode"), ENGINES)
def test_only_a_method_that_predicts_from_rows_keeps_them(model, engine, mode, tmp_path):
    data = sample(300).with_columns(x=pl.when(ROWS % 50 == 7).then(TESTED).otherwise("x"))
    outcome = "count" if mode == "regression" else "two"
    fit = spec_of(model, engine, mode).fit(f"{outcome} ~ x + z", data)
    predicts_from_rows = engine in ("kknn", "kernlab")
    for content in stored_forms(fit, tmp_path):
        kept = sum(value.tobytes() in content for value in data["z"].to_numpy())
        # A basis may have its knots, and a tree its cuts, at values of the data.
        assert predicts_from_rows or kept < 150


with collect_warnings():
    RECIPES = dict(_recipes())


@pytest.mark.parametrize("name", RECIPES)
def test_every_step(name, tmp_path):
    example = RECIPES[name]
    data = marked(example.template)
    roles = {**example.roles, "note": ("id",), "patient": ("id",)}
    trained = replace(example, template=data, roles=roles, state=None).prep()
    if not {"note", "patient"} & {n for t in trained.state.progress.steps for n in t.selected}:
        assert_private(trained, tmp_path)
    tv.save(trained, tmp_path / "recipe")
    loaded = tv.load(tmp_path / "recipe", trusted="sklearn" in name)
    assert repr(loaded) == repr(trained)
    assert loaded.tidy(1).equals(trained.tidy(1))
    new = marked(DATA["clean"].new)
    with tv.random.stream.with_seed(1):
        expected = trained.bake(new).drop("patient", strict=False)
    with tv.random.stream.with_seed(1):
        assert loaded.bake(new).drop("patient", strict=False).equals(expected)


def test_the_other_fitted_objects(tmp_path):
    data = sample(60)
    control = caret.trainControl("cv", 3, savePredictions="all")
    recipe = tv.recipe("two ~ x + patient", data).update_role("patient", new_role="id")
    scored = tv.logistic_reg().fit("two ~ x", data).augment(data)
    for model in [
        tv.lm("count ~ x", data),
        tv.lm("count ~ . - patient - note - unused", data),
        tv.glm("two ~ x", tv.binomial, data).summary(),
        tv.workflow(spec=tv.linear_reg()).add_variables("count", "x").fit(data),
        caret.train("two ~ x + z", data, "glm", ["center"], trControl=control),
        caret.train(recipe.step_center("x"), data, "lda", trControl=control),
        caret.train(recipe, data, "lda", trControl=control),
        caret.dummyVars("~ two", data),
        tv.cal_estimate_isotonic(scored, "two"),
        tv.tailor()
        .adjust_probability_threshold(0.3)
        .fit(scored, "two", ".pred_class", [".pred_no", ".pred_yes"]),
        recipe.to_sklearn().fit(data),
        tv.workflow(recipe, tv.logistic_reg()).to_sklearn(),
    ]:
        assert_private(model, tmp_path)


@pytest.mark.parametrize("rows", [50, 50_000])
def test_a_linear_model_is_small_at_any_number_of_rows(rows, tmp_path):
    data = sample(rows)
    recipe = tv.recipe("two ~ x + z + patient", data).update_role("patient", new_role="id")
    for model in [
        tv.workflow(recipe.step_normalize("x", "z"), tv.logistic_reg()).fit(data),
        tv.lm("count ~ x * two", data),
        tv.linear_reg(penalty=0.1, mixture=0).set_engine("glmnet").fit("count ~ x + z", data),
        caret.train("count ~ x + z", data, "lm", trControl=caret.trainControl("cv", 3)),
    ]:
        assert max(map(len, stored_forms(model, tmp_path))) < 20_000


def test_what_needs_the_rows_says_how_to_keep_them(tmp_path):
    data = sample(60)
    glm, recipe = tv.glm("two ~ x", tv.binomial, data), tv.recipe("two ~ x", data).prep()
    train = caret.train("count ~ x", data, "knn", trControl=caret.trainControl("cv", 3))
    for model, use in [
        (glm, tv.confint),
        (glm, tv.residuals),
        (glm, tv.augment),
        (glm, tv.predict),
        (glm, tv.anova),
        (recipe, tv.juice),
        (train, tv.predict),
        (train, lambda fit: caret.varImp(fit, nonpara=False).importance),
    ]:
        with pytest.raises(tv.DataError, match="keep_data=True"):
            use(pickle.loads(pickle.dumps(model)))
        tv.save(model, tmp_path / "model", keep_data=True)
        assert use(tv.load(tmp_path / "model")).equals(use(model))


def test_stored_caret_fits_can_still_be_compared():
    def trained(method, seed):
        tv.set_seed(seed)
        fit = caret.train("count ~ x", sample(60), method, trControl=caret.trainControl("cv", 3))
        return pickle.loads(pickle.dumps(fit))

    assert caret.resamples({"a": trained("lm", 1), "b": trained("knn", 1)}).paired
    assert not caret.resamples({"a": trained("lm", 1), "b": trained("knn", 2)}).paired


def test_the_further_families(tmp_path):
    data = sample(90).with_columns(
        time=pl.col("x") + 1,
        status=(pl.col("two") == "yes").cast(int),
        text=pl.format("a {}", "two"),
    )
    folds, keep = tv.vfold_cv(data, v=3), tv.control_stack_resamples()
    stack = tv.stacks()
    for name in ("x", "z"):
        results = tv.linear_reg().fit_resamples(f"count ~ {name}", folds, control=keep)
        stack = stack.add_candidates(results, name=name)
    words = tv.recipe("count ~ text", data).step_tokenize("text").step_tf("text")
    for model in [
        tv.workflow("~ x + z", tv.k_means(num_clusters=2)).fit(data),
        tv.workflow("~ x + z", tv.hier_clust(num_clusters=2)).fit(data),
        tv.proportional_hazards().fit("Surv(time, status) ~ z", data),
        tv.survival_reg().fit("Surv(time, status) ~ z", data),
        stack.blend_predictions(penalty=0.01, times=2).fit_members(),
        tv.workflow(words, tv.linear_reg()).fit(data),
        classic.rpart("two ~ x", data),
        classic.randomForest("two ~ x + z", data, ntree=3),
        classic.lda("two ~ x", data),
    ]:
        assert_private(model, tmp_path)
        assert repr(tv.load(tmp_path / "model")) == repr(model)
