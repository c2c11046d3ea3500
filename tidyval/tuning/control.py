"""Options that say what a search keeps and how it runs."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, Literal, TypeAlias, TypeVar

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError
from tidyval.core.frozen import frozen
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded
from tidyval.workflows.bundle import Workflow
from tidyval.yardstick.cases import EventLevel as EventLevel

ParallelOver: TypeAlias = Literal["resamples", "everything"] | None
Extract: TypeAlias = Callable[[Workflow], Any] | None


@frozen
class Control(Recorded):
    """The options that every search shares; see `control_grid`."""

    verbose: bool = False
    allow_par: bool = True
    extract: Extract = None
    save_pred: bool = False
    save_workflow: bool = True
    event_level: EventLevel = None
    parallel_over: ParallelOver = None

    def __post_init__(self) -> None:
        for name in ("verbose", "allow_par", "save_pred", "save_workflow"):
            check_flag(getattr(self, name), name)
        check_choice(self.event_level, "event_level", ("first", "second", None))
        check_choice(self.parallel_over, "parallel_over", (None, "resamples", "everything"))
        if not (self.extract is None or callable(self.extract)):
            raise ArgumentError("`extract` must be a function of a fitted workflow, or None.")

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}" for name, value in vars(self).items() if name != "_call")
        return f"Search control: {', '.join(shown)}"


Specific = TypeVar("Specific", bound=Control)


def as_control(given: Control | None, default: Specific) -> Specific:
    """The control for one kind of search: `default`, with whatever options `given` shares."""
    if not isinstance(given, Control | None):
        raise ArgumentError("`control` must come from a function such as control_grid().")
    names = {field.name for field in fields(default)}
    return replace(default, **{k: v for k, v in vars(given or default).items() if k in names})


@verb("tune")
def control_grid(
    verbose: bool = False,
    allow_par: bool = True,
    extract: Extract = None,
    save_pred: bool = False,
    *,
    save_workflow: bool = True,
    event_level: EventLevel = None,
    parallel_over: ParallelOver = None,
) -> Control:
    """Set the options of `tune_grid`.

    - `verbose` prints a line as each resample ends.
    - `allow_par=False` keeps the work on one thread.
    - `extract` is called on each fitted workflow; `collect_extracts` gives what it returned.
    - `save_pred` keeps the held-out predictions for `collect_predictions`.
    - `save_workflow` lets `fit_best` and `extract_workflow` use the workflow. Unlike in R, it is on
      by default.
    - `event_level` says which of two levels is the event: by default the first, or True.
    - `parallel_over="everything"` also spreads each resample's candidates over the workers, and,
      as in R, starts each fit from the resample's seed. A single resample always runs that way.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.fit_resamples(folds, control=tv.control_grid(save_pred=True))
    >>> results.collect_predictions().height
    32
    """
    return Control(
        verbose, allow_par, extract, save_pred, save_workflow, event_level, parallel_over
    )


@verb("tune")
def control_resamples(
    verbose: bool = False,
    allow_par: bool = True,
    extract: Extract = None,
    save_pred: bool = False,
    *,
    save_workflow: bool = True,
    event_level: EventLevel = None,
    parallel_over: ParallelOver = None,
) -> Control:
    """Set the options of `fit_resamples`, which are those of `control_grid`.

    See there for `verbose`, `allow_par`, `extract`, `save_pred`, `save_workflow`, `event_level` and
    `parallel_over`.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> results = flow.fit_resamples(folds, control=tv.control_resamples(save_pred=True))
    >>> results.collect_predictions().height
    32
    """
    return Control(
        verbose, allow_par, extract, save_pred, save_workflow, event_level, parallel_over
    )


@verb("tune")
def control_last_fit(verbose: bool = False, event_level: EventLevel = None) -> Control:
    """Set the options of `last_fit`, which always keeps its predictions and its fit."""
    return Control(verbose, save_pred=True, event_level=event_level)
