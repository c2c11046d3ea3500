import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.random_projection import GaussianRandomProjection

import tidyval as tv
from tests.recipes.data import DATA
from tidyval.verbs.decorator import VERBS

TRAIN, NEW = DATA["clean"]
START = tv.recipe("y ~ x + z + p", TRAIN)


@pytest.fixture
def documented_step():
    page = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text("utf-8")
    names = {"__name__": __name__}
    exec(re.search(r"## Writing a step\n.*?```python\n(.*?)```", page, re.DOTALL)[1], names)
    yield
    del VERBS[names["step_winsorize"]]
    del tv.Recipe.step_winsorize


def test_the_documented_step_bakes_prints_and_tunes(documented_step):
    trained = START.step_winsorize("x", share=0.25).prep()
    low, high = np.quantile(TRAIN["x"], [0.25, 0.75])
    assert trained.bake(NEW)["x"].to_list() == NEW["x"].clip(low, high).to_list()
    assert trained.tidy(1)["terms"].to_list() == ["x"]
    assert "Winsorizing: x | Trained" in repr(trained)
    workflow = tv.workflow(START.step_winsorize("x", share=tv.tune()), tv.linear_reg())
    results = workflow.tune_grid(tv.vfold_cv(TRAIN, v=3), grid=pl.DataFrame({"share": [0.0, 0.45]}))
    assert results.select_best(metric="rmse")["share"].item() == 0


def test_a_transformer_is_fitted_on_the_training_rows_and_left_unfitted():
    pca, inputs = PCA(2), ["x", "z", "p"]
    baked = START.step_sklearn(inputs, transformer=pca).prep().bake(NEW)
    expected = PCA(2).fit(TRAIN[inputs].to_numpy()).transform(NEW[inputs].to_numpy())
    assert baked.columns == ["y", "pca0", "pca1"]
    assert baked.drop("y").to_numpy() == pytest.approx(expected)
    assert not hasattr(pca, "components_")


def test_a_transformer_gets_the_outcome_and_keeps_columns_in_place():
    best = START.step_sklearn(tv.all_predictors(), transformer=SelectKBest(f_regression, k=2))
    assert best.prep().bake(NEW.drop("y")).equals(NEW.select("x", "z"))
    roots = START.step_sklearn("x", transformer=FunctionTransformer(np.sqrt)).prep().bake(NEW)
    assert roots.equals(NEW.select(pl.col("x").sqrt(), "z", "p", "y"))


def test_a_transformer_gets_frequency_weights():
    data = pl.DataFrame({"x": [0.0, 4.0], "w": tv.frequency_weights([3, 1])})
    recipe = tv.recipe("~ .", data).step_sklearn("x", transformer=StandardScaler(with_std=False))
    assert recipe.prep().juice()["x"].to_list() == [-1, 3]


def test_a_random_transformer_follows_the_seed():
    recipe = START.step_sklearn("x", "z", transformer=GaussianRandomProjection(1))

    def run(seed):
        tv.set_seed(seed)
        return recipe.prep().juice()

    assert run(1).equals(run(1)) and not run(1).equals(run(2))


def test_a_transformer_s_failure_names_the_step():
    with pytest.raises(tv.FitError, match=r"step_sklearn\(\).*'x'.*n_components"):
        START.step_sklearn("x", transformer=PCA(3)).prep()
    with pytest.raises(tv.ArgumentError, match="instance"):
        START.step_sklearn("x", transformer=PCA)
