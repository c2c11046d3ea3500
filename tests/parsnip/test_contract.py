"""What holds for every registered engine, in each of its modes.

An engine that needs arguments gets them from an `EXAMPLES` dict in a file under examples/.
"""

import pickle
import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tidyval.core.errors import collect_warnings
from tidyval.parsnip.engine import ENGINES, Takes
from tidyval.parsnip.training import fit_training, predict_arrays, prepare_formula

EXAMPLES = {
    key: arguments
    for path in sorted(Path(__file__).with_name("examples").glob("*.py"))
    for key, arguments in runpy.run_path(str(path))["EXAMPLES"].items()
}
CASES = [
    (model, name, mode)
    for (model, name), engine in sorted(ENGINES.items())
    if engine.__module__.startswith("tidyval.")
    for mode in engine.modes
    if mode in ("classification", "regression")
]
SUBMODEL_VALUES = {"penalty": [0.1, 0.01], "cost_complexity": [0.1, 0.01]}
ROWS = 90


@pytest.fixture(params=CASES, ids="-".join)
def spec(request):
    model, name, mode = request.param
    plain = getattr(tv, model)().set_engine(name).set_mode(mode)
    return plain.update(EXAMPLES.get((model, name)))


@pytest.fixture
def data(spec):
    """Columns with awkward names, and levels that are not in alphabetical order."""
    generator = np.random.default_rng(1)
    a, b, noise = generator.normal(size=(3, ROWS))
    group = pl.Series(generator.choice(["u", "v", "w"], ROWS), dtype=pl.Enum(["w", "u", "v"]))
    signal = a + 0.6 * noise
    classes = pl.Series(np.where(signal > 0, "no", "yes"), dtype=pl.Enum(["yes", "no"]))
    y = classes if spec.mode == "classification" else np.round(np.exp(1.5 + signal / 2))
    return pl.DataFrame({"^a$": a, "b c": b, "group": group, "y": y})


def fitted(spec, data, **options):
    tv.set_seed(1)
    return spec.fit("y ~ .", data, **options)


def predictions(fit, data):
    return fit.augment(data).select(pl.selectors.starts_with(".pred"))


def test_predictions_have_rs_shape_and_follow_the_signal(spec, data):
    fit = fitted(spec, data)
    made = predictions(fit, data)
    assert made.height == ROWS
    if spec.mode == "regression":
        assert made.schema == {".pred": pl.Float64}
        error = (made[".pred"] - data["y"]).std() / data["y"].std()
    elif not spec.implementation().gives_probabilities:
        assert made.schema == {".pred_class": data["y"].dtype}
        error = 2 * (made[".pred_class"] != data["y"]).mean()
    else:
        assert made.columns == [".pred_class", ".pred_yes", ".pred_no"]
        assert made[".pred_class"].dtype == data["y"].dtype
        assert (made[".pred_yes"] + made[".pred_no"]).to_numpy() == pytest.approx(1, abs=1e-6)
        assert_frame_equal(fit.predict(data, "prob"), made[:, 1:])
        error = 2 * (made[".pred_class"] != data["y"]).mean()
    assert_frame_equal(fit.predict(data), made[:, :1])
    assert error < 0.8 or spec.model == "null_model"


def test_a_seed_repeats_the_fit_and_a_pickle_keeps_it(spec, data):
    before = data.clone()
    first, second = fitted(spec, data), fitted(pickle.loads(pickle.dumps(spec)), data.lazy())
    assert_frame_equal(
        predictions(pickle.loads(pickle.dumps(first)), data), predictions(second, data)
    )
    assert_frame_equal(data, before)
    assert "object at 0x" not in repr(first)


def test_new_rows_may_be_few_and_laid_out_differently(spec, data):
    fit = fitted(spec, data)
    whole = predictions(fit, data)
    relaid = data[:, [2, 1, 0]].with_columns(pl.col.group.cast(pl.Enum(["v", "z", "w", "u"])), id=1)
    for rows in (slice(0), slice(3, 4), slice(None, None, -1)):
        assert_frame_equal(predictions(fit, relaid[rows]), whole[rows])
    if spec.model != "null_model":
        with pytest.raises(tv.DataError, match="b c"):
            fit.predict(data.drop("b c"))


def test_a_missing_value_touches_only_its_own_row(spec, data):
    holed = data.with_columns(data["b c"].clone().scatter(1, None))
    fit = fitted(spec, data)
    made = predictions(fit, holed)
    assert_frame_equal(made[2:], predictions(fit, data)[2:])
    is_unused = 1 in fit.fit.unused([{}])
    assert (made[1, 0] is not None) == (spec.implementation().takes_missing or is_unused)
    with collect_warnings() as warnings:
        fitted(spec, holed)
    engine = spec.implementation()
    omits = engine.missing != "taken"
    assert any("1 of 90 rows" in one for one in warnings) == omits


def test_unusable_data_get_an_error_of_ours(spec, data):
    infinite = data.with_columns(data["b c"].clone().scatter(1, np.inf))
    no_outcome = data.with_columns(pl.lit(None, data["y"].dtype).alias("y"))
    other_mode = data.with_columns(y="group" if spec.mode == "regression" else "b c")
    for bad in (data[:0], infinite, no_outcome, other_mode):
        with pytest.raises(tv.DataError):
            fitted(spec, bad)


def test_degenerate_data_fit_or_get_an_error_of_ours(spec, data):
    constant = data.with_columns(pl.lit(1.0).alias("b c"))
    huge = data.with_columns(pl.col("b c") * 1e300)
    few = data.unique("y", maintain_order=True)[:2]
    for odd in (constant, huge, few, data[:1]):
        with collect_warnings():
            try:
                made = fitted(spec, odd).predict(odd)
            except tv.TidyvalError:
                continue
        assert made.to_series().null_count() == 0


def test_an_absent_level_is_never_predicted_and_shifts_nothing(spec, data):
    if spec.mode == "regression":
        return
    wider = data.with_columns(pl.col.y.cast(pl.Enum(["maybe", "yes", "no"])))
    with pytest.warns(tv.TidyvalWarning, match="'maybe'"):
        made = predictions(fitted(spec, wider), data)
    if spec.implementation().gives_probabilities:
        assert made.drop_in_place(".pred_maybe").max() == 0
    assert made.rows() == predictions(fitted(spec, data), data).rows()
    with pytest.raises(tv.DataError, match="only one class"):
        fitted(spec, data.filter(y="no"))


def test_case_weights_are_used_or_refused(spec, data):
    weights = tv.importance_weights(np.where(data["y"].to_physical() % 2, 3.0, 1.0))
    if Takes.WEIGHTS not in spec.implementation().takes:
        with pytest.raises(tv.ArgumentError, match="case weights"):
            fitted(spec, data, case_weights=weights)
        return
    with collect_warnings():
        weighted = fitted(spec, data, case_weights=weights)
    assert not predictions(weighted, data).equals(predictions(fitted(spec, data), data))


@pytest.mark.filterwarnings("ignore:The hinge functions separate")
def test_one_fit_serves_its_submodels(spec, data):
    if spec.engine == "C5.0":
        pytest.skip("As in R, its trees depend on how many are to follow; see test_c5.py.")
    for name in spec.implementation().submodels:
        submodels = [{name: value} for value in SUBMODEL_VALUES.get(name, [3, 7])]
        training = prepare_formula(spec, "y ~ .", data)
        tv.set_seed(1)
        made = predict_arrays(fit_training(spec, training, submodels), training.task.x, submodels)
        together = made["probabilities"][..., 0] if "numeric" not in made else made["numeric"]
        for values, shared in zip(submodels, together, strict=True):
            alone = predictions(fitted(spec.update(values), data), data)
            assert shared == pytest.approx(alone[:, 0 if "numeric" in made else 1].to_numpy())
