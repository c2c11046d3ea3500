"""A resampler called without its data, as in `nested_cv(inside=vfold_cv(v=5))`."""

from collections.abc import Callable, Mapping
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.rsample.rset import Rset
from tidyval.verbs.decorator import verb
from tidyval.verbs.record import Recorded

Function = TypeVar("Function", bound=Callable[..., Rset])

RESAMPLERS: dict[str, Callable[..., Rset]] = {}


@frozen
class ResamplingPlan(Recorded):
    """A resampler and its settings, waiting for data. Call it on a frame to get the resamples."""

    kind: str
    settings: Mapping[str, Any]

    def __call__(self, data: Data) -> Rset:
        return RESAMPLERS[self.kind](data, **self.settings)

    def __repr__(self) -> str:
        settings = ", ".join(f"{name}={value!r}" for name, value in self.settings.items())
        return f"<{self.kind}({settings}), waiting for data>"


def resampler(function: Function) -> Function:
    """Make a verb that returns a `ResamplingPlan` when `data` is left out."""

    @wraps(function)
    def now_or_later(*args: Any, **kwargs: Any) -> Rset | ResamplingPlan:
        if args or "data" in kwargs:
            return function(*args, **kwargs)
        signature(function).bind(None, **kwargs)
        return ResamplingPlan(function.__name__, kwargs)

    recording = verb("rsample", columns=("strata", "group", "index"))
    RESAMPLERS[function.__name__] = recorded = cast(Function, recording(now_or_later))
    return recorded
