import inspect

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.outcomes.predictions import Predictions
from tidyval.parsnip import models
from tidyval.parsnip.engine import Engine, EngineFit
from tidyval.testing import assert_same_as_r, r_answer

FUNCTIONS = {
    name: function
    for name, function in inspect.getmembers(models, inspect.isfunction)
    if function.__module__ == models.__name__ and not name.startswith("_")
}


def test_every_model_has_rs_arguments_defaults_and_title():
    ours = {
        name: [
            *(f"{one.name}={one.default}" for one in inspect.signature(f).parameters.values()),
            repr(f()).splitlines()[0],
        ]
        for name, f in FUNCTIONS.items()
    }
    assert_same_as_r(
        ours,
        """library(parsnip)
        sapply(d$name, simplify = FALSE, function(name) {
          defaults <- sapply(formals(name), function(x) if (is.null(x)) "None" else format(x))
          shown <- suppressMessages(capture.output(print(get(name)())))
          c(paste0(names(defaults), "=", defaults), grep("Specification", shown, value = TRUE)[1])
        })""",
        d=pl.DataFrame({"name": list(FUNCTIONS)}),
    )


def test_a_specification_prints_as_in_r():
    spec = tv.logistic_reg(penalty=tv.tune(), mixture=1).set_engine("glmnet", nlambda=20)
    printed = r_answer(
        """library(parsnip)
        spec <- logistic_reg(penalty = tune(), mixture = 1)
        capture.output(set_engine(spec, "glmnet", nlambda = 20))"""
    )
    assert repr(spec).splitlines() == [line.rstrip() for line in printed][:-1]


def test_changes_make_a_new_specification():
    first = tv.linear_reg(penalty=1, mixture=0.5).set_engine("glmnet", nlambda=5)
    second = first.set_args(penalty=2, thresh=1e-9)
    assert (first.args["penalty"], first.eng_args) == (1, {"nlambda": 5})
    assert (second.args["penalty"], second.eng_args) == (2, {"nlambda": 5, "thresh": 1e-9})
    best = pl.DataFrame({"penalty": [3], ".config": ["pre0_mod1_post0"]})
    assert tv.update(first, best).args == {"penalty": 3, "mixture": 0.5}
    assert first.update(mixture=1, fresh=True).args == {"penalty": None, "mixture": 1}
    assert first.set_engine("glmnet").eng_args == {}


def test_tunables_are_found_and_filled_by_id(cars):
    spec = tv.linear_reg(penalty=tv.tune("amount")).set_engine("glmnet", nlambda=tv.tune())
    assert [(one.id, one.name) for one in spec.tunables()] == [
        ("amount", "penalty"),
        ("nlambda", "nlambda"),
    ]
    with pytest.raises(tv.ArgumentError, match=r"'amount'.*finalize_workflow"):
        spec.fit("mpg ~ .", cars)
    assert not spec.with_values({"amount": 1, "nlambda": 9, "other": 0}).tunables()


def test_translate_shows_the_engines_names():
    assert "glmnet::glmnet(s=0.1, alpha=1," in repr(tv.linear_reg(penalty=0.1).translate("glmnet"))


def test_show_engines_and_add_rowindex(cars):
    assert set(tv.show_engines("poisson_reg").rows()) == {
        ("glm", "regression"),
        ("glmnet", "regression"),
    }
    assert tv.add_rowindex(cars[:2])[".row"].to_list() == [0, 1]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda d: tv.linear_reg(penalty=100).fit("mpg ~ .", d), "no use for `penalty`.*glmnet"),
        (lambda d: tv.linear_reg().set_mode("classification"), "`mode` must be one of"),
        (lambda d: tv.linear_reg().set_engine("stan"), "no native engine 'stan'"),
        (lambda d: tv.linear_reg().set_engine("glmnet", alpha=1), r"linear_reg\(mixture="),
        (lambda d: tv.linear_reg().set_engine("glmnet", nlamda=1), "Did you mean 'nlambda'"),
        (lambda d: tv.logistic_reg().fit("am ~ wt", d), "must be a factor"),
        (lambda d: tv.linear_reg().fit_xy(d, ["a", "b"] * 16), "must be numeric"),
        (lambda d: tv.linear_reg().fit_xy(d, [1, 2]), "2 values, but the predictors 32"),
        (lambda d: tv.linear_reg().fit("mpg ~ wt", d, [1, 2]), "2 case weights for 32"),
        (lambda d: tv.linear_reg().fit("mpg ~ wt", d, [0] * 32), "all zero"),
        (lambda d: tv.linear_reg().fit("mpg ~ log(am)", d), "infinite"),
        (lambda d: tv.linear_reg().fit("mpg ~ wt", d).predict(d, "prob"), "`type` must be"),
        (lambda d: tv.linear_reg().fit("mpg ~ wt", d).predict(d, level=0.9), "conf_int"),
        (lambda d: tv.linear_reg().fit("mpg ~ wt", d).predict(d, penalty=1), "`penalty` cannot"),
        (lambda d: tv.linear_reg().fit("mpg ~ wt", d).multi_predict(d), "submodel"),
    ],
)
def test_mistakes_name_their_cause(cars, attempt, message):
    with pytest.raises(tv.TidyvalError, match=message):
        attempt(cars)


class Lengths(Engine):
    """An engine from outside the registry, which reads text."""

    modes = ("regression",)
    encoding = tv.Encoding(by="frame")
    takes = tv.Takes.ANY_ARGUMENT

    def __init__(self):
        self.name = "lengths"

    def fit(self, task, arguments):
        return LengthsFit(arguments["per.letter"])


class LengthsFit(EngineFit):
    def __init__(self, price):
        self.price = price

    def predict(self, x, submodels):
        lengths = x.frame["word"].str.len_chars().to_numpy()
        return Predictions(numeric=self.price * lengths[np.newaxis].astype(float))


def test_an_engine_of_ones_own_gets_the_frame_and_any_argument():
    spec = tv.linear_reg().set_engine(Lengths(), **{"per.letter": 2})
    fit = spec.fit_xy(pl.DataFrame({"word": ["a", "bb"]}), [2, 4])
    assert fit.predict(pl.DataFrame({"word": ["unseen"]}))[".pred"].to_list() == [12]
    with pytest.raises(tv.DataError, match="needs the column 'word'"):
        fit.predict(pl.DataFrame({"words": ["a"]}))
