"""What holds for every registered metric."""

import inspect
import pickle
from contextlib import nullcontext

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import tidyval as tv
from tests.yardstick.own_metrics import NOT_IN_R
from tidyval.core.errors import collect_warnings
from tidyval.core.frames import to_matrix
from tidyval.outcomes.outcome import to_outcome
from tidyval.outcomes.predictions import Predictions
from tidyval.testing import assert_same_as_r, r_answer
from tidyval.yardstick.metric import METRICS

FUNCTIONS = {metric.name: function for function, metric in METRICS.items()}
TABLES = {"numeric": ["numbers"], "class": ["two", "four"], "prob": ["two", "four"]}
WITH_DATA = [(m.name, table) for m in METRICS.values() for table in TABLES[m.kind]]


@pytest.fixture(autouse=True)
def messages():
    with collect_warnings() as collected:
        yield collected


class Subject:
    """A metric and a frame that suits it."""

    def __init__(self, name, data):
        self.function, self.metric, self.data = FUNCTIONS[name], METRICS[FUNCTIONS[name]], data
        if name == "ranked_prob_score":
            self.data = data.with_columns(tv.factor(data["truth"], ordered=True))
        self.probabilities = [column for column in data.columns if column.startswith(".pred_")]
        self.binary = len(self.probabilities) == 2
        self.columns = ["guess"]
        if self.metric.kind == "prob":
            single = self.binary and name not in ("roc_aunp", "roc_aunu")
            self.columns = self.probabilities[:1] if single else self.probabilities

    def __call__(self, data=None, **options):
        return self.function(self.data if data is None else data, "truth", *self.columns, **options)

    def value(self, data=None, **options):
        return self(data, **options)[".estimate"].to_numpy()[0]

    def with_gaps(self):
        row = pl.int_range(pl.len())
        gaps = {"truth": 3, self.columns[-1]: 10, "w": 20}
        return self.data.with_columns(pl.when(row != at).then(name) for name, at in gaps.items())


@pytest.fixture(params=WITH_DATA, ids="-".join)
def subject(request):
    name, table = request.param
    return Subject(name, request.getfixturevalue(table))


def test_every_metric_of_yardstick_is_here_with_its_direction_and_arguments():
    described = r_answer(
        """
        library(yardstick)
        names <- sort(getNamespaceExports("yardstick"), method = "radix")
        kinds <- c("class_metric", "prob_metric", "numeric_metric")
        names <- Filter(function(name) inherits(get(name), kinds), names)
        arguments <- function(f) toString(setdiff(names(formals(f)), c("...", "options")))
        data.frame(
          name = names,
          kind = sapply(names, function(name) class(get(name))[1]),
          direction = sapply(names, function(name) attr(get(name), "direction")),
          frame = sapply(names, function(name) arguments(getS3method(name, "data.frame"))),
          vector = sapply(names, function(name) arguments(get(paste0(name, "_vec")))),
          row.names = NULL
        )
        """
    )

    def arguments(function):
        parameters = inspect.signature(function).parameters.values()
        # yardstick 1.4 gave brier_class its `event_level`.
        added = ("by", *["event_level"] * function.__name__.startswith("brier_class"))
        return ", ".join(
            p.name for p in parameters if p.name not in added and p.kind != p.VAR_POSITIONAL
        )

    assert described.rows() == [
        (
            name,
            f"{METRICS[function].kind}_metric",
            METRICS[function].direction,
            arguments(getattr(tv, name)),
            arguments(getattr(tv, f"{name}_vec")),
        )
        for name, function in sorted(FUNCTIONS.items())
        if name not in NOT_IN_R
    ]


def as_r(options):
    def literal(value):
        return str(value).upper() if isinstance(value, bool) else repr(value)

    return "".join(f", {name} = {literal(value)}" for name, value in options.items())


@pytest.mark.parametrize(
    "subject", [pair for pair in WITH_DATA if pair[0] not in NOT_IN_R], ids="-".join, indirect=True
)
def test_matches_r(subject):
    metric, columns = subject.metric, subject.columns
    variants = [{}, {"na_rm": False}]
    if "estimator" in metric.parameters and not (subject.binary and metric.kind == "prob"):
        variants += [{"estimator": name} for name in metric.estimators if name != "binary"]
    if metric.name != "brier_class":
        weighable = [each for each in variants if each.get("estimator") != "hand_till"]
        variants += [{**each, "case_weights": "w"} for each in weighable]
    frames = {"whole": subject.data, "gaps": subject.with_gaps()}
    if len(subject.probabilities) > 2:
        frames["absent"] = subject.data.filter(pl.col("truth") != "mid")
        frames["unpredicted"] = subject.data.filter(pl.col("guess") != "top")
    if metric.name == "gain_capture":
        frames.pop("absent", None)
    calls = [(frame, columns, options) for frame in frames for options in variants]
    if subject.binary and "event_level" in metric.parameters and metric.name != "brier_class":
        second = [".pred_no"] if metric.kind == "prob" else columns
        calls.append(("whole", second, {"event_level": "second"}))
    ours = pl.concat(subject.function(frames[f], "truth", *c, **o) for f, c, o in calls)
    code = ", ".join(f"f({f}, truth, {', '.join(c)}{as_r(o)})" for f, c, o in calls)
    code = f"f <- yardstick::{metric.name}; rbind({code})"
    assert_same_as_r(ours, code, tolerance="metric", **frames)


def test_groups_are_scored_apart(subject):
    parts = subject.data.sort("year", maintain_order=True).partition_by("year")
    grouped = subject(by="year")
    assert grouped["year"].to_list() == [2001, 2002]
    assert_frame_equal(grouped.drop("year"), pl.concat(map(subject, parts)))


def test_the_vector_form_agrees(subject):
    data = subject.data
    estimate = data[subject.columns[0]]
    if len(subject.columns) > 1:
        estimate = data.select(subject.columns).to_numpy()
    vector_form = getattr(tv, f"{subject.metric.name}_vec")
    assert vector_form(data["truth"], estimate) == subject.value()
    weighted = vector_form(data["truth"], estimate, case_weights=data["w"].to_list())
    assert weighted == subject.value(case_weights="w")


def test_missing_rows_are_counted_or_make_the_result_missing(subject, messages):
    gaps = subject.with_gaps()
    assert subject(gaps, na_rm=False)[".estimate"].to_list() == [None]
    assert messages == []
    subject(gaps, case_weights="w")
    assert sum("3 of 60 rows" in message for message in messages) == 1
    assert np.isnan(subject.value(gaps.slice(3, 1)))


def test_is_within_its_range_and_leaves_the_data_alone(subject):
    before = subject.data.to_dicts()
    low, high = subject.metric.range
    assert low <= subject.value() <= high
    assert subject.value(subject.data.to_pandas()) == subject.value()
    assert subject.data.to_dicts() == before


def test_one_row_and_no_weight_give_a_result(subject):
    with pytest.raises(tv.DataError) if subject.metric.name == "mase" else nullcontext():
        assert subject(subject.data.head(1)).height == 1
    assert np.isnan(subject.value(subject.data.with_columns(w=0), case_weights="w"))


def test_no_rows_and_unknown_columns_are_errors(subject):
    with pytest.raises(tv.DataError, match="no rows"):
        subject(subject.data.clear())
    with pytest.raises(tv.DataError, match="truth"):
        subject(subject.data.drop("truth"))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("replicates", [False, True])
def test_many_candidates_score_as_each_does_alone(subject, weighted, replicates):
    """Candidates share the truth; bootstrap replicates each have their own."""
    random = np.random.default_rng(0)
    data, column = subject.data, pl.col("guess", *subject.probabilities)
    frames = [data[random.integers(data.height, size=data.height)] for _ in range(4)]
    if not replicates:
        frames = [frame.with_columns(data["truth"], data["w"]) for frame in frames]
    frames[2] = frames[2].with_columns(pl.when(pl.int_range(pl.len()) > 4).then(column))

    def stacked(read):
        return np.array([read(frame) for frame in frames])

    guesses = stacked(lambda frame: to_outcome(frame["guess"]).values)
    shares = stacked(lambda frame: to_matrix([frame[c] for c in subject.probabilities], 60))
    truth, weights = to_outcome(data["truth"]), data["w"].to_numpy()
    if replicates:
        truth = truth.with_values(stacked(lambda f: to_outcome(f["truth"]).values))
        weights = stacked(lambda frame: frame["w"].to_numpy())
    metrics = pickle.loads(pickle.dumps(tv.metric_set(subject.function)))
    (score,) = metrics.score(
        truth,
        Predictions(numeric=guesses, classes=guesses, probabilities=shares),
        weights if weighted else None,
        "first",
    )
    alone = [subject.value(frame, case_weights="w" if weighted else None) for frame in frames]
    np.testing.assert_allclose(score.values, alone, rtol=1e-12, atol=1e-14)
    assert score.rows.tolist() == [60, 60, 55, 60]


def test_rows_past_one_block_all_count(subject):
    repeated = pl.concat([subject.data] * 300)
    # These depend on the number of rows as well as on their proportions.
    slack = 0.05 if subject.metric.name in ("ccc", "mase", "rpd", "rpiq") else 1e-10
    assert subject.value(repeated) == pytest.approx(subject.value(), rel=slack)
    for column in ("truth", subject.columns[0]):
        gap = repeated.with_columns(pl.when(pl.int_range(pl.len()) > 0).then(column))
        assert subject.value(gap) == pytest.approx(subject.value(repeated[1:]), rel=1e-12)
