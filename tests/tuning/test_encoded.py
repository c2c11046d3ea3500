"""Slicing rows that were encoded once gives what encoding each resample gives."""

import warnings

import numpy as np
import polars as pl
import pytest

import tidyval as tv
from tidyval.tuning.encoded import Encoded, SharedRows

RANDOM = np.random.default_rng(1)
RARE = ["c", *["a", "b"] * 29, "a"]
DATA = pl.DataFrame(
    {
        "y": RANDOM.uniform(1, 9, 60),
        "x": RANDOM.uniform(1, 9, 60),
        "count": RANDOM.integers(5, size=60),
        "gaps": [None, *RANDOM.normal(size=59)],
        "text": ["u", "v", "w"] * 20,
        "rare_text": RARE,
        "rare": tv.factor(RARE),
        "unused": pl.Series(["p", "q"] * 30, dtype=pl.Enum(["o", "p", "q"])),
    }
).with_columns(high=pl.col("y") > 5, w=tv.frequency_weights(RANDOM.integers(1, 4, 60)))
LM, TREE = tv.linear_reg(), tv.decision_tree("regression", min_n=5)
SOME = range(1, 4)

# Each workflow, with how many of the four folds may be slices.
FLOWS = {
    "numbers and levels": (tv.workflow("y ~ x * text + count + unused", LM), [4]),
    "a changed outcome": (tv.workflow("log(y) ~ sqrt(x)", LM), [4]),
    "weights": (tv.workflow("y ~ x", LM).add_case_weights("w"), [4]),
    "named columns": (tv.workflow(tv.workflow_variables("y", ["x", "text"]), LM), [4]),
    "classes": (tv.workflow("high ~ x + text", tv.logistic_reg()), [4]),
    "gaps and factors in a tree": (tv.workflow("y ~ gaps + rare", TREE), [4]),
    "a level that lm would drop": (tv.workflow("y ~ x + rare", LM), SOME),
    "a string that a fold lacks": (tv.workflow("y ~ x + rare_text", TREE), SOME),
    "a class that a fold lacks": (tv.workflow("rare ~ x", TREE.set_mode("classification")), SOME),
    "rows that are left out": (tv.workflow("y ~ gaps", LM), [0]),
    "a term that learns": (tv.workflow("y ~ ns(x, 3)", LM), [0]),
    "a summary in a term": (tv.workflow("y ~ I(x > median(x))", LM), [0]),
    "a selector": (tv.workflow(tv.workflow_variables("y", tv.starts_with("x")), LM), [0]),
}


def all_of_the_results(flow, folds):
    tv.set_seed(1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tv.TidyvalWarning)
        results = flow.fit_resamples(folds, control=tv.control_resamples(save_pred=True))
        scores = results.collect_metrics(summarize=False)
        return scores, results.collect_predictions(), results.collect_notes()


@pytest.mark.parametrize(("flow", "counts"), FLOWS.values(), ids=FLOWS)
def test_slices_change_no_score_prediction_or_note(flow, counts, monkeypatch):
    tv.set_seed(1)
    folds, slices, for_fitting = tv.vfold_cv(DATA, v=4), [], Encoded.for_fitting
    monkeypatch.setattr(Encoded, "for_fitting", lambda *a: slices.append(1) or for_fitting(*a))
    sliced = all_of_the_results(flow, folds)
    assert len(slices) in counts
    monkeypatch.setattr(SharedRows, "encoded", lambda *args: None)
    for ours, usual in zip(sliced, all_of_the_results(flow, folds), strict=True):
        assert ours.equals(usual)


@pytest.mark.parametrize("name", [name for name in FLOWS if name != "numbers and levels"])
def test_a_nested_search_is_the_same_from_one_encoding(name, monkeypatch):
    flow = FLOWS[name][0]
    flow = flow.update_model(tv.decision_tree(flow.model.mode, tree_depth=tv.tune(), min_n=5))

    def results():
        tv.set_seed(1)
        nested = tv.nested_cv(DATA, tv.vfold_cv(v=4), tv.vfold_cv(v=3))
        with warnings.catch_warnings(action="ignore", category=tv.TidyvalWarning):
            found = flow.nested_tune_grid(nested, grid=tv.crossing(tree_depth=[1, 3]))
            return found.choices, found.optimism, found.collect_notes()

    sliced = results()
    monkeypatch.setattr(SharedRows, "encoded", lambda *args: None)
    for ours, usual in zip(sliced, results(), strict=True):
        assert ours.equals(usual)
