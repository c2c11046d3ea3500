"""Training a recipe and applying it: `prep`, `bake` and `juice`."""

from dataclasses import replace
from typing import Literal, overload

import polars as pl

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.arrays import Floats
from tidyval.core.errors import ArgumentError, listing
from tidyval.core.frames import pick, to_matrix
from tidyval.core.intake import Data, as_frame
from tidyval.recipes.specification import Recipe, Trained
from tidyval.verbs.decorator import verb
from tidyval.verbs.selectors import Selectable, Selection, resolve

Frames = Literal["tibble", "data.frame"]


@verb("recipes")
def prep(
    x: Recipe,
    training: Data | None = None,
    fresh: bool = False,
    verbose: bool = False,
    retain: bool = True,
    log_changes: bool = False,
    strings_as_factors: bool = True,
) -> Recipe:
    """Learn what each step needs from the training rows: by default, the recipe's own data.

    Steps that are trained already stay as they are, unless `fresh` is set. `retain=False` drops
    the processed training rows. `verbose` lists the steps, and
    `log_changes` the columns that each added and removed. A `strings_as_factors` that was given
    to `recipe` takes precedence.

    Give other rows as `training`.

    >>> rec = tv.recipe("~ x", pl.DataFrame({"x": [1.0, 2.0, 3.0]})).step_normalize("x").prep()
    >>> rec.bake(pl.DataFrame({"x": [5.0]}))["x"].to_list()
    [3.0]
    """
    flags = {"fresh": fresh, "verbose": verbose, "retain": retain, "log_changes": log_changes}
    for name, value in flags.items():
        check_flag(value, name)
    if not check_flag(strings_as_factors, "strings_as_factors") and x.strings_as_factors is None:
        x = replace(x, strings_as_factors=False)
    earlier = None if fresh or x.state is None or not x.state.progress.steps else x.state
    if training is None and x.template_rows is not None:
        raise ArgumentError(
            "A stored recipe holds no rows. Give them, with prep(training=..., fresh=True)."
        )
    if earlier is None:
        trained = x.trained_on(x.template if training is None else as_frame(training, "training"))
    elif earlier.retained and (training is None or as_frame(training).equals(earlier.source)):
        trained = x.continued(earlier.progress, earlier.source)
    else:
        raise ArgumentError(
            "The recipe is trained already. Use prep(training=..., fresh=True) to train it again; "
            "to train added steps alone, keep `retain=True` and give no `training`."
        )
    state = trained.require_trained()
    _report(state, len(earlier.progress.steps) if earlier else 0, verbose, log_changes)
    return trained if retain else replace(trained, state=state.bare())


def _report(state: Trained, pretrained: int, verbose: bool, log_changes: bool) -> None:
    for position, trained in enumerate(state.progress.steps):
        step, is_new = trained.step, position >= pretrained
        if verbose:
            status = "training" if is_new else "pre-trained"
            print(f"oper {position + 1} {step.operation} {step.name} [{status}]")
        if log_changes and is_new:
            changes = [
                f"\n {label} ({len(names)}): {listing(names)}"
                for label, names in (("new", trained.added), ("removed", trained.removed))
                if names
            ]
            print(f"{step.function} ({step.id}):{''.join(changes) or ' same number of columns'}")


@overload
def bake(
    object: Recipe, new_data: Data | None, *terms: Selection, composition: Frames = "tibble"
) -> pl.DataFrame: ...
@overload
def bake(
    object: Recipe, new_data: Data | None, *terms: Selection, composition: Literal["matrix"]
) -> Floats: ...
@verb("recipes")
def bake(
    object: Recipe, new_data: Data | None, *terms: Selection, composition: str = "tibble"
) -> pl.DataFrame | Floats:
    """Apply a trained recipe to new rows; `new_data=None` gives the processed training rows.

    `terms` picks among the resulting columns, and `composition="matrix"` gives a numpy array.
    Steps with `skip=True` leave new rows alone. Unlike in R, a step on the outcome runs whenever
    the outcome is present, whatever `skip` says, and is passed over when it is absent.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> trained = tv.recipe("~ x", data).step_center("x").prep()
    >>> trained.bake(pl.DataFrame({"x": [10.0]}))["x"].to_list()
    [7.0]
    """
    check_choice(composition, "composition", ("tibble", "data.frame", "matrix"))
    if new_data is None:
        frame = object.training
    else:
        frame = object.applied_to(as_frame(new_data, "new_data"), for_prediction=False)
    if terms:
        roles = object.require_trained().progress.training.roles
        frame = pick(frame, resolve(terms, Selectable(frame, roles)))
    return to_matrix(frame.get_columns(), frame.height) if composition == "matrix" else frame


@overload
def juice(object: Recipe, *terms: Selection, composition: Frames = "tibble") -> pl.DataFrame: ...
@overload
def juice(object: Recipe, *terms: Selection, composition: Literal["matrix"]) -> Floats: ...
@verb("recipes")
def juice(
    object: Recipe, *terms: Selection, composition: Frames | Literal["matrix"] = "tibble"
) -> pl.DataFrame | Floats:
    """The processed training rows: the older spelling of `bake(object, new_data=None)`.

    `terms` and `composition` are as in `bake`.

    >>> data = pl.DataFrame({"x": [1.0, 2.0, 6.0]})
    >>> tv.recipe("~ x", data).step_center("x").prep().juice()["x"].to_list()
    [-2.0, -1.0, 3.0]
    """
    return bake(object, None, *terms, composition=composition)
