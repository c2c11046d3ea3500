"""Text reaches scikit-learn whole, so that documents that training never saw are predicted."""

import numpy as np
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import HashingVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import tidyval as tv

WORDS = np.random.default_rng(0).choice(["good", "bad", "text", "film", "plot", "cast"], (120, 7))
DATA = pl.DataFrame(
    {
        "text": [" ".join(row) for row in WORDS],
        "n": np.arange(120.0) % 5,
        "y": np.where((WORDS == "good").sum(1) > (WORDS == "bad").sum(1), "pos", "neg"),
    }
)
TRAIN, TEST = DATA.head(80), DATA.tail(40)


def alone():
    return make_pipeline(TfidfVectorizer(), LogisticRegression())


def mixed():
    columns = make_column_transformer((TfidfVectorizer(), "text"), remainder="passthrough")
    return make_pipeline(columns, LogisticRegression())


ROUTES = {
    "formula": lambda spec, formula: spec.fit(formula, TRAIN),
    "workflow": lambda spec, formula: tv.workflow(formula, spec).fit(TRAIN),
    "recipe": lambda spec, formula: tv.workflow(tv.recipe(formula, TRAIN), spec).fit(TRAIN),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("make", "formula", "columns"), [(alone, "y ~ . - n", "text"), (mixed, "y ~ .", ["text", "n"])]
)
def test_a_pipeline_predicts_what_it_does_by_itself(route, make, formula, columns):
    own = make().fit(TRAIN.to_pandas()[columns], TRAIN["y"].to_numpy())
    fit = ROUTES[route](tv.sklearn_model(make()), formula)
    np.testing.assert_allclose(
        fit.predict(TEST, "prob").to_numpy(), own.predict_proba(TEST.to_pandas()[columns])
    )


def test_a_vectorizer_is_a_step_and_missing_text_is_empty():
    recipe = tv.recipe("y ~ .", TRAIN).step_sklearn("text", transformer=TfidfVectorizer()).prep()
    baked = recipe.bake(TEST, tv.starts_with("text_"))
    assert "text_text" in baked.columns
    own = TfidfVectorizer().fit(TRAIN["text"]).transform(TEST["text"]).toarray()
    np.testing.assert_allclose(baked.to_numpy(), own)
    gap = TEST.head(2).with_columns(text=pl.Series([None, "good"]))
    assert recipe.bake(gap)["text_good"].to_list() == [0, 1]


def test_a_search_scores_every_row():
    results = tv.sklearn_model(alone()).fit_resamples("y ~ text", tv.vfold_cv(DATA, v=3))
    assert results.collect_notes().is_empty()


def test_bad_input_is_named():
    with pytest.raises(tv.DataError, match="one column of text"):
        tv.sklearn_model(alone()).fit("y ~ .", TRAIN)
    with pytest.raises(tv.DataError, match="one column of text"):
        tv.recipe("y ~ .", TRAIN).step_sklearn("text", "n", transformer=TfidfVectorizer()).prep()
    with pytest.raises(tv.DataError, match="past the limit"):
        many = HashingVectorizer(n_features=2**25)
        tv.recipe("y ~ .", TRAIN).step_sklearn("text", transformer=many).prep()
