"""Training and using a tailor on a frame of predictions."""

import polars as pl

from tidyval.core.arguments import check_whole
from tidyval.core.errors import ArgumentError
from tidyval.core.frames import get_column
from tidyval.core.intake import Data, as_frame
from tidyval.outcomes.outcome import to_outcome
from tidyval.postprocess.columns import Layout, by_level
from tidyval.postprocess.custom import mutated
from tidyval.postprocess.specification import Adjustment, Tailor
from tidyval.verbs.decorator import verb
from tidyval.verbs.placeholders import check_tuned
from tidyval.verbs.selectors import Selectable, Selection, resolve


def _after(tailor: Tailor, adjustment: Adjustment, frame: pl.DataFrame) -> pl.DataFrame:
    if adjustment.is_custom:
        return mutated(frame, adjustment.arguments, may_add=True)
    assert tailor.layout is not None
    made = tailor.after(adjustment, tailor.layout.read(frame))
    return frame.with_columns(tailor.layout.written(made))


@verb("tailor", columns="estimate")
def fit(
    object: Tailor, data: Data, outcome: str, estimate: str, probabilities: Selection | None = None
) -> Tailor:
    """Train on held-out predictions: the true `outcome`, and the predicted number or class."""
    check_tuned(object.tunables(), "fit the tailor")
    frame = as_frame(data)
    truth = to_outcome(get_column(frame, outcome, "outcome"))
    names = (
        ()
        if probabilities is None
        else by_level(resolve(probabilities, Selectable(frame)), truth, truth.event)
    )
    layout = Layout(truth.without_rows(), get_column(frame, estimate, "estimate").name, names)
    object.check_layout(layout)
    done: list[Adjustment] = []
    for each in object.adjustments:
        done.append(each.trained_on(truth, layout.read(frame), None) if each.requires_fit else each)
        frame = _after(Tailor(tuple(done), layout), done[-1], frame)
    return Tailor(tuple(done), layout)


@verb("tailor")
def predict(object: Tailor, new_data: Data) -> pl.DataFrame:
    """The frame with its predictions adjusted."""
    if object.layout is None:
        raise ArgumentError("The tailor has not been trained. Call fit() on it first.")
    frame = as_frame(new_data, "new_data")
    for each in object.adjustments:
        frame = _after(object, each, frame)
    return frame


@verb("tailor")
def tidy(x: Tailor, number: int | None = None) -> pl.DataFrame:
    """A row for each adjustment, or for the one with that `number`, which counts from 1."""
    rows = [
        (
            at,
            each.name,
            each.input,
            *(kind in each.output for kind in ("numeric", "probability", "class", "everything")),
            x.layout is not None,
            each.requires_fit,
        )
        for at, each in enumerate(x.adjustments, 1)
    ]
    if number is not None:
        rows = [rows[check_whole(number, "number", 1, len(rows)) - 1]]
    outputs = [f"output_{kind}" for kind in ("numeric", "prob", "class", "all")]
    flags = dict.fromkeys([*outputs, "trained", "requires_training"], pl.Boolean)
    schema = {"number": pl.Int64, "name": pl.String, "input": pl.String, **flags}
    return pl.DataFrame(rows, schema, orient="row")
