"""The steps of textrecipes."""

import polars as pl
import pytest

import tidyval as tv
from tests.recipes.contract import Example, contract
from tidyval.testing import assert_same_as_r


def counted(add, r):
    return Example(
        lambda rec: add(rec.step_tokenize("s", token="characters")),
        f'textrecipes::step_tokenize(s, token = "characters") |> textrecipes::{r}',
        same_as_r=("clean",),
    )


EXAMPLES = [
    Example(lambda rec: rec.step_tokenize("s", "g"), None),
    Example(lambda rec: rec.step_tokenize("g").step_stopwords("g"), None),
    Example(lambda rec: rec.step_tokenize("g").step_stem("g"), None),
    Example(lambda rec: rec.step_tokenize("g").step_ngram("g", min_num_tokens=1), None),
    Example(lambda rec: rec.step_tokenize("g").step_tokenfilter("g", max_tokens=2), None),
    counted(lambda rec: rec.step_tf("s"), "step_tf(s)"),
    counted(lambda rec: rec.step_tfidf("s"), "step_tfidf(s)"),
    counted(lambda rec: rec.step_texthash("s", num_terms=4), "step_texthash(s, num_terms = 4)"),
]
TestContract = contract(EXAMPLES)

TRAIN = pl.DataFrame(
    {
        "x": [
            "The dogs were running, and the dog's bowl isn't full.",
            "It's 3.14 or 1,000 in the U.S.A.; e@x.com a_b foo-bar $5 x:y 1st",
            "ÉCOLE, école and Straße: don\u2019t run! 😀\nThe dog runs",
            "",
            "generously generous dogs dogs dogs",
        ]
    }
)
NEW = pl.DataFrame({"x": ["The unseen dog runs and runs", "!"]})
WORDS = "step_tokenize(x) |> "
CHAINS = {
    WORDS + "step_tf(x)": lambda r: r.step_tf("x"),
    WORDS + "step_stopwords(x) |> step_stem(x) |> step_tfidf(x)": lambda r: (
        r.step_stopwords("x").step_stem("x").step_tfidf("x")
    ),
    WORDS + "step_stopwords(x, keep = TRUE) |> step_texthash(x, signed = FALSE, num_terms = 4)": (
        lambda r: r.step_stopwords("x", keep=True).step_texthash("x", signed=False, num_terms=4)
    ),
    WORDS + "step_tokenfilter(x, max_tokens = 7) |> step_tf(x, weight_scheme = 'term frequency')": (
        lambda r: r.step_tokenfilter("x", max_tokens=7).step_tf("x", weight_scheme="term frequency")
    ),
    WORDS + "step_tokenfilter(x, min_times = 2, max_times = 3, max_tokens = 2) |> "
    "step_tf(x, weight_scheme = 'binary')": (
        lambda r: r.step_tokenfilter("x", min_times=2, max_times=3, max_tokens=2).step_tf(
            "x", weight_scheme="binary"
        )
    ),
    WORDS
    + "step_ngram(x, num_tokens = 2, min_num_tokens = 1) |> step_texthash(x, num_terms = 8)": (
        lambda r: r.step_ngram("x", num_tokens=2, min_num_tokens=1).step_texthash("x", num_terms=8)
    ),
    WORDS + "step_tfidf(x, norm = 'l2', smooth_idf = FALSE, sublinear_tf = TRUE)": lambda r: (
        r.step_tfidf("x", norm="l2", smooth_idf=False, sublinear_tf=True)
    ),
    WORDS + "step_tf(x, weight_scheme = 'log normalization', vocabulary = c('runs', 'a'))": (
        lambda r: r.step_tf("x", weight_scheme="log normalization", vocabulary=["runs", "a"])
    ),
}
IN_R = """suppressMessages({{library(textrecipes); before <- stringi::stri_locale_set("en_US")}})
rec <- recipe(~ x, train) |> {} |> prep()
baked <- rbind(as.data.frame(bake(rec, train)), as.data.frame(bake(rec, new)))
suppressMessages(stringi::stri_locale_set(before))
baked"""


@pytest.mark.parametrize("chain", CHAINS)
def test_chains_of_steps_give_the_columns_of_r(chain):
    recipe = CHAINS[chain](tv.recipe("~ x", TRAIN).step_tokenize("x")).prep()
    baked = recipe.bake(pl.concat([TRAIN, NEW]))
    assert_same_as_r(baked, IN_R.format(chain), train=TRAIN, new=NEW)


@pytest.mark.parametrize("token", ["ngrams", "lines"])
def test_other_tokens(token):
    text = TRAIN.filter(pl.col.x != "")
    scheme = "double normalization"
    recipe = (
        tv.recipe("~ x", text).step_tokenize("x", token=token).step_tf("x", weight_scheme=scheme)
    )
    chain = f"step_tokenize(x, token = '{token}') |> step_tf(x, weight_scheme = '{scheme}')"
    assert_same_as_r(recipe.prep().bake(None), IN_R.format(chain), train=text, new=text.head(0))


def test_text_is_tuned_in_a_workflow_and_new_documents_are_predicted():
    words = [f"{'good' if at % 2 else 'bad'} film number{at}" for at in range(40)]
    data = pl.DataFrame({"text": words, "y": ["a", "b"] * 20})
    recipe = tv.recipe("y ~ text", data).step_tokenize("text")
    recipe = recipe.step_tokenfilter("text", max_tokens=tv.tune()).step_tfidf("text")
    flow = tv.workflow(recipe, tv.logistic_reg(penalty=0.01, engine="glmnet"))
    results = flow.tune_grid(tv.vfold_cv(data, v=2), grid=tv.crossing(max_tokens=[3, 5]))
    new = pl.DataFrame({"text": ["so good", None]})
    assert results.fit_best().predict(new)[".pred_class"][0] == "b"


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda r: r.step_tf("x"), "step_tokenize"),
        (lambda r: r.step_tokenize("x", token="tweets"), "`token`"),
        (lambda r: r.step_tokenize("x", custom_token=lambda texts: texts), "list of strings"),
        (lambda r: r.step_stopwords("x", language="de"), "custom_stopword_source"),
        (lambda r: r.step_stem("x", options={"language": "elvish"}), "`language`"),
        (lambda r: r.step_ngram("x", num_tokens=2), "`min_num_tokens`"),
    ],
)
def test_bad_input_is_named(add, message):
    with pytest.raises(tv.TidyvalError, match=message):
        add(tv.recipe("~ x", TRAIN)).prep()
