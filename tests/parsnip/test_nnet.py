import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tests.parsnip.routes import assert_routes_match_r, assert_search_matches_r
from tidyval.testing import assert_same_as_r, r_answer

# parsnip passes nnet's probabilities through a second softmax; "raw" has them as they were.
TRUE_CHANCES = "(function(p) if (ncol(p) == 1) cbind(1 - p, p) else p)(predict(m, new, 'raw'))"


def standardised(data):
    numbers = pl.selectors.numeric()
    return data.with_columns(((numbers - numbers.mean()) / numbers.std()).round(6))


def test_multinomial_regression(with_outcome):
    spec = tv.multinom_reg(penalty=0.1).set_engine("nnet", maxit=500)
    assert_routes_match_r(spec, with_outcome("kind"), "multinom")


@pytest.mark.parametrize("outcome", ["island", "sex"])
def test_multinomial_tables_with_weights(penguins, outcome):
    data, weights = standardised(penguins), np.arange(penguins.height) % 3 + 1
    formula = f"{outcome} ~ bill_depth_mm + body_mass_g"
    fit = tv.multinom_reg().fit(formula, data, tv.frequency_weights(weights))
    assert_same_as_r(
        [fit.tidy(conf_int=True, exponentiate=True), fit.glance()[:, :3].to_numpy()],
        f"""m <- nnet::multinom({formula}, d, weights = w, trace = FALSE)
        list(broom::tidy(m, conf.int = TRUE, exponentiate = TRUE),
             unname(as.matrix(broom::glance(m)[1:3])))""",
        tolerance="multinom",
        d=data,
        w=weights,
    )


def test_separation_and_an_early_stop_are_reported(penguins):
    with pytest.warns(tv.TidyvalWarning, match="separate the classes"):
        tv.multinom_reg().fit("y ~ x", pl.DataFrame({"x": range(6), "y": list("aabbcc")}))
    with pytest.warns(tv.TidyvalWarning, match="did not converge in 3"):
        tv.multinom_reg().set_args(maxit=3).fit("island ~ .", penguins)
    with pytest.raises(tv.ArgumentError, match="MaxNWts=1501"):
        tv.mlp("classification", hidden_units=500).fit("sex ~ year", penguins)


@pytest.mark.parametrize("outcome", ["amount", "pair", "kind"])
def test_a_network_starts_on_rs_path(with_outcome, outcome):
    """Rounding errors grow from step to step, so only a short run can be equal."""
    mode = "regression" if outcome == "amount" else "classification"
    spec = tv.mlp(mode, hidden_units=3, penalty=0.1, epochs=12)
    assert_routes_match_r(spec, standardised(with_outcome(outcome)), probabilities=TRUE_CHANCES)


def test_a_trained_network_is_within_rs_spread(with_outcome):
    data = standardised(with_outcome("pair"))
    losses = r_answer(
        """set.seed(1)
        replicate(10, nnet::nnet(y ~ ., d, size = 5, decay = 0.1, trace = FALSE)$value)""",
        d=data,
    )
    tv.set_seed(1)
    ours = [tv.mlp("classification", penalty=0.1).fit("y ~ .", data).fit.value for _ in range(3)]
    assert min(losses) <= np.median(ours) <= max(losses)


def test_searches(penguins):
    grid = pl.DataFrame({"penalty": [0.1, 1]})
    spec = tv.multinom_reg(penalty=tv.tune())
    assert_search_matches_r(spec, grid, penguins.rename({"species": "y"}), "multinom")
    spec = tv.mlp("regression", penalty=tv.tune(), epochs=12)
    assert_search_matches_r(spec, grid, penguins.rename({"bill_depth_mm": "y"}))


@pytest.mark.parametrize(
    ("outcome", "mode"), [("amount", "regression"), ("kind", "classification")]
)
def test_the_null_model(with_outcome, outcome, mode):
    # R's engine refuses factors, though it reads no predictor.
    data = with_outcome(outcome).select(pl.selectors.numeric() | pl.selectors.by_name("y"))
    assert_routes_match_r(tv.null_model(mode), data)
