"""Handles to R's objects, and all that crosses to R and back beside plain data."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, DataError, listing, warn
from tidyval.core.frames import get_column
from tidyval.core.intake import as_frame, is_frame
from tidyval.core.wire import Wire, attribute, parts_of
from tidyval.datasets.r_values import Reader
from tidyval.r import session
from tidyval.r.locate import HOW_TO_GET_R, RNotFoundError, is_available
from tidyval.r.resamples import resampling_of, resampling_wire
from tidyval.r.script.program import Program
from tidyval.r.script.source import one_based, to_r
from tidyval.r.streams import follow, r_state
from tidyval.r.wire import from_wire, to_wire, with_attributes
from tidyval.random.stream import current_stream
from tidyval.rbase.values import Matrix, Named
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.foreign import InR
from tidyval.verbs.record import Recorded
from tidyval.verbs.selectors import Selector

HANDLE, PROGRAM = "tidyval_handle", "tidyval_program"
# Arguments of base R and broom, whose names have a dot where Python has an underscore.
_DOTTED = {"conf_int", "conf_level", "na_rm", "se_fit", "n_trees", "type_predict", "type_residuals"}


class Sent(NamedTuple):
    """A value that already has R's form."""

    wire: Wire


class Channel:
    """A way to run code on our random stream. This one leads to the worker that all share."""

    def __init__(self) -> None:
        self.agreed: Wire | None = None

    @property
    def is_open(self) -> bool:
        return True

    def request(self, code: str, inputs: Wire) -> dict[str, Wire]:
        return session.request(code, inputs, whole=True)

    def exchange(self, code: str, /, **inputs: Any) -> Wire:
        stream = current_stream()
        ours = r_state(stream)
        state = None if ours == self.agreed else Sent(ours)
        sent = outgoing({**inputs, ".state": state}, "inputs")
        reply = self.request(f".objects$on_stream(.state, {code})", sent)
        parts = parts_of(reply["value"])
        if parts["state"][0] != "NULL" and (parts["state"] != ours or parts["seeds"][1]):
            follow(stream, parts["state"], from_wire(parts["seeds"]))
        self.agreed = r_state(stream)
        for message in from_wire(reply["warnings"]):
            warn(f"R: {message}")
        if parts["failure"][0] != "NULL":
            raise session.error_of(from_wire(parts["failure"]))
        return parts["value"]


class RObject(InR):
    """An object of R's that has no Python form, such as a fitted workflow or a tuning result.

    tidyval's verbs work on it, as functions and as methods, by calling R's function of the same
    name. `object["name"]` is R's `object$name`, and `classes` are its classes. It holds the object
    in R's own serialisation, so it can be pickled, and passed to R again.

        fit = tv.read_rds("workflow.rds")
        fit.predict(new_data, type="prob")
    """

    def __init__(
        self,
        content: bytes,
        classes: tuple[str, ...],
        path: tuple[int, ...] = (),
        channel: Channel | None = None,
    ) -> None:
        self.content, self.classes, self.path, self._channel = content, classes, path, channel

    def __reduce__(self) -> tuple[Any, ...]:
        return RObject, (self.content, self.classes, self.path)

    def check_for_r(self) -> None:
        if not is_available():
            raise RNotFoundError(
                f"An R object of class {listing(self.classes)} has no Python form, and so needs R. "
                f"{HOW_TO_GET_R} Or save plain data from it in R, such as a data frame."
            )

    def _ask(self, code: str, **inputs: Any) -> Any:
        self.check_for_r()
        # An object from a session may use that session's functions and variables.
        channel = self._channel if self._channel and self._channel.is_open else None
        return incoming((channel or Channel()).exchange(code, **inputs), channel)

    def call(self, function: str, /, *args: Any, **kwargs: Any) -> Any:
        """Call `function`, of base R or of tidymodels, on this object and the other arguments."""
        labels = [k.replace("_", ".") if k in _DOTTED else k.removesuffix("_") for k in kwargs]
        values = [
            one_based(as_frame(value)) if is_frame(value) else value
            for value in (self, *args, *kwargs.values())
        ]
        listed = outgoing(values, "arguments")
        arguments = with_attributes(listed, names=[""] * (1 + len(args)) + labels)
        name, packages = _verbs().get(function, (function, []))
        result = self._ask(
            ".objects$call_on(name, packages, arguments)",
            name=name,
            packages=["base", "stats", "generics", *packages, "hardhat", "tune"],
            arguments=Sent(arguments),
        )
        return one_based(result, -1) if isinstance(result, pl.DataFrame) else result

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _verbs():
            raise AttributeError(
                f"{name!r} is no verb of tidyval's. For a part of the R object, write "
                f"object[{name!r}]; for another R function, object.call({name!r})."
            )
        return partial(self.call, name)

    def __getitem__(self, name: str) -> Any:
        if not isinstance(name, str):
            raise ArgumentError(f"The parts of an R object are taken by name, not by {name!r}.")
        return self._ask(".objects$part_of(x, name)", x=self, name=name)

    def __repr__(self) -> str:
        title = f"<R object of class {', '.join(self.classes)}>"
        if not is_available():
            return title
        text = session.request(".objects$text_of(x)", outgoing({"x": self}, "x"))["value"]
        return f"{title}\n{from_wire(text)}".rstrip()


def _verbs() -> dict[str, tuple[str, list[str]]]:
    """For each verb, its name in R and the packages that may export it."""
    found: dict[str, tuple[str, list[str]]] = {}
    for verb, form in VERBS.items():
        if form.package is not None:
            found.setdefault(verb.__name__, (form.name, []))[1].append(form.package)
    return found


def outgoing(value: Any, name: str) -> Wire:
    """The wire of any value that R can be given. R must revive its handles and programs."""
    return to_wire(value, name, special=_wire_of_object)


def _wire_of_object(value: Any) -> Wire | None:
    if isinstance(value, Sent):
        return value.wire
    if isinstance(value, Named):
        return with_attributes(to_wire(list(value.values()), "Named"), names=list(map(str, value)))
    if isinstance(value, Matrix) and value.ndim == 2:
        names = [list(value.index) or None, list(value.columns) or None]
        cells = to_wire(np.asarray(value), "matrix")
        return with_attributes(cells, dimnames=names) if any(names) else cells
    if isinstance(value, RObject):
        value.check_for_r()
        parts = {"content": Sent(("raw", value.content, {})), "path": list(value.path)}
        return with_attributes(outgoing(parts, "object"), class_=[HANDLE])
    if isinstance(value, Selector):
        raise ArgumentError("A selector has no value to give to R. Name the columns in strings.")
    if not isinstance(value, Recorded):
        return None
    if wire := resampling_wire(value):
        return wire
    inputs = {name: one_based(frame) for name, frame in Program(value).inputs.items()}
    program = to_wire({"code": to_r(value, data=False), "inputs": inputs}, "object")
    return with_attributes(program, class_=[PROGRAM])


def with_row_names(value: Any, rownames: str | None, tibble: bool = True) -> Any:
    """A frame as R's plain data frame, if that is asked for, with a column as its row names."""
    if rownames is None and (tibble or not is_frame(value)):
        return value
    if not is_frame(value):
        raise ArgumentError(f"`rownames` is for a data frame, not for a {type(value).__name__}.")
    frame = as_frame(value)
    if rownames is None:
        return Sent(with_attributes(to_wire(frame, "x"), class_=["data.frame"]))
    names = get_column(frame, rownames, "rownames").cast(pl.String)
    if names.drop_nulls().n_unique() < len(names):
        raise DataError(f"Column {rownames!r} has repeated or missing values; row names cannot.")
    rest = to_wire(frame.drop(rownames), "x")
    return Sent(with_attributes(rest, class_=["data.frame"], row_names=names))


def object_of(wire: Wire, channel: Channel | None = None, rownames: str | None = None) -> Any:
    """The handle or the resamples that a wire from R holds, or else None."""
    if HANDLE not in attribute(wire, "class"):
        return resampling_of(wire, Reader(rownames))
    parts = parts_of(wire)
    return RObject(parts["content"][1], tuple(parts["classes"][1]), channel=channel)


def incoming(wire: Wire, channel: Channel | None, rownames: str | None = None) -> Any:
    return Reader(rownames, lambda part, _: object_of(part, channel, rownames)).value(wire)


def needs_r(wire: Wire) -> bool:
    """Whether the wire holds a handle or a program, which only R can make into its object."""
    if wire[0] != "list":
        return False
    classes = attribute(wire, "class")
    return HANDLE in classes or PROGRAM in classes or (not classes and any(map(needs_r, wire[1])))


def serialized_by_r(wire: Wire, is_workspace: bool) -> bytes:
    code = f"serialize({'as.pairlist' if is_workspace else 'identity'}(.objects$revived(x)), NULL)"
    return bytes(session.request(code, outgoing({"x": Sent(wire)}, "x"))["value"][1])
