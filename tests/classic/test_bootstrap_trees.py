"""ipred's `bagging`, against R."""

import pytest

import tidyval as tv
from tidyval import classic
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize(
    ("formula", "control", "in_r"),
    [
        ("High ~ Price + ShelveLoc + Income + US", None, ""),
        ("ShelveLoc ~ Sales + Price + US", None, ""),
        ("Sales ~ Price + ShelveLoc + Age", None, ""),
        ("High ~ Price + Age", {"xval": 0, "minsplit": 9}, "xval = 0, minsplit = 9"),
    ],
)
def test_trees_votes_and_errors_out_of_bag(carseats, formula, control, in_r):
    train, new = carseats[:150], carseats[150:200]
    tv.set_seed(3)
    fit = classic.ipred_bagging(formula, train, nbagg=12, coob=True, control=control)
    shares = fit.predict(new, type="prob").to_numpy() if fit.levels else 0
    assert_same_as_r(
        [fit.err, shares, fit.predict(new), fit.predict(), tv.runif(1)],
        f"""set.seed(3); f <- ipred::bagging({formula}, d, nbagg = 12, coob = TRUE
          {in_r and f", control = rpart::rpart.control({in_r})"})
        list(f$err, if (is.factor(f$y)) unname(predict(f, new, type = "prob")) else 0,
          predict(f, new), predict(f), runif(1))""",
        d=train,
        new=new,
    )
