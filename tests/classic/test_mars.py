"""earth's `earth` and `evimp`, against R. To record its answers anew, R needs that package."""

import pytest

from tidyval import classic
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize(
    ("formula", "options", "in_r"),
    [
        ("Sales ~ Price + Age + ShelveLoc", {"degree": 2, "nk": 15}, "degree = 2, nk = 15"),
        (
            "High ~ Price + Age + US",
            {"glm": {"family": "binomial"}, "nprune": 4},
            "glm = list(family = binomial), nprune = 4",
        ),
    ],
)
def test_terms_measures_and_predictions(carseats, formula, options, in_r):
    fit, new = classic.earth(formula, carseats, **options), carseats[:9]
    made = [fit.predict(new), fit.predict(new, "response")]
    assert_same_as_r(
        [fit.coef(), [fit.gcv, fit.rss, fit.grsq, fit.rsq], made, classic.evimp(fit)["gcv"]],
        f"""library(earth); f <- earth({formula}, d, {in_r}); new <- d[1:9, ]
        list(as.list(coef(f)), c(f$gcv, f$rss, f$grsq, f$rsq),
          list(c(predict(f, new)), c(predict(f, new, type = "response"))),
          unname(evimp(f)[, "gcv"]))""",
        d=carseats,
    )
