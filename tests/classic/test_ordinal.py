"""Proportional odds, against MASS."""

import polars as pl
import pytest

import tidyval as tv
from tidyval import classic as c
from tidyval.testing import assert_same_as_r


@pytest.mark.parametrize("method", ["logistic", "probit"])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_fit_its_errors_and_its_predictions(carseats, method, is_weighted):
    data = carseats[:200].select("ShelveLoc", "Sales", "Price", "Urban", w=pl.col("Age") % 3 + 1)
    data = data.with_columns(pl.col("ShelveLoc").cast(pl.Enum(["Bad", "Medium", "Good"])))
    formula = "ShelveLoc ~ Sales + log(Price) + Urban"
    fit = c.polr(formula, data, "w" if is_weighted else None, method=method)
    found = fit.summary()
    assert_same_as_r(
        [fit.coef(), fit.zeta, found.coefficients[:, 1:].to_numpy(), [found.deviance, found.AIC],
         fit.predict(data[:9]), fit.predict(data[:9], "probs").to_numpy()],
        f"""m <- MASS::polr({formula}, d, {"w" if is_weighted else ""}, Hess = TRUE,
                            method = "{method}")
        list(as.list(coef(m)), as.list(m$zeta), unname(coef(summary(m))), c(deviance(m), AIC(m)),
             predict(m, d[1:9, ]), unname(predict(m, d[1:9, ], "probs")))""",
        tolerance="multinom",
        d=data,
    )  # fmt: skip


def test_awkward_data_are_explained(cars):
    with pytest.raises(tv.DataError, match=r"tv\.glm"):
        c.polr("factor(am) ~ wt", cars)
    with pytest.raises(tv.DataError, match="factor"):
        c.polr("gear ~ wt", cars)
    with pytest.warns(tv.TidyvalWarning, match="left out"):
        assert list(c.polr("factor(gear) ~ wt + I(2 * wt)", cars).coef()) == ["wt"]
    with pytest.warns(tv.TidyvalWarning, match="separate"):
        c.polr("factor(cyl) ~ disp + hp + wt", cars)
    shares = c.polr("factor(gear) ~ 1", cars).predict(type="probs").row(0)
    assert shares == pytest.approx([15 / 32, 12 / 32, 5 / 32])
