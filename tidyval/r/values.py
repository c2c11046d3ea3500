"""Asking R for values."""

from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError, warn
from tidyval.r.objects import object_of, outgoing
from tidyval.r.session import check_code, request
from tidyval.r.wire import from_wire

_READ_DATA = """
found <- new.env()
suppressWarnings(utils::data(list = name, package = package, envir = found))
value <- get0(name, found, inherits = FALSE)
if (is.null(value)) value <- getNamespaceInfo(loadNamespace(package), "lazydata")[[name]]
if (is.null(value)) stop("The package '", package, "' has no data set '", name, "'.")
value <- as.data.frame(value, stringsAsFactors = TRUE)
if (!is.null(rownames)) value <- cbind(setNames(list(row.names(value)), rownames), value)
value
"""


def eval(code: str, /, *, timeout: float | None = None, **frames: Any) -> Any:
    """Run R code, with the named values defined, and return the value of its last expression.

    Data frames come back as polars frames, factors as series, matrices as numpy arrays, named
    vectors and lists as dicts, other vectors as lists, and a vector of one as that value.
    rsample's objects come as tidyval's, and what has no Python form, such as a fitted model, as an
    `RObject`. All of these can be passed in, and so can tidyval's other objects, which R makes
    again from their recorded calls.

    R's warnings become warnings, and its errors `RError`; what it prints is dropped. Each call
    starts with no variable defined and no package attached; a `Session` keeps them. `timeout` is in
    seconds.

        tv.r.eval("coef(lm(mpg ~ wt, cars))", cars=tv.data("mtcars"))
    """
    inputs = outgoing({"code": check_code(code), "values": frames}, "frames")
    reply = request(".objects$evaluate(code, values)", inputs, timeout, whole=True)
    for message in from_wire(reply["warnings"]):
        warn(f"R: {message}")
    return from_wire(reply["value"], object_of)


def data(name: str, package: str = "datasets", *, rownames: str | None = None) -> pl.DataFrame:
    """A data set of an installed R package. `rownames` names a first column to keep them in.

    For example, `tv.r.data("Sonar", "mlbench")`.
    """
    for argument, value in {"name": name, "package": package, "rownames": rownames or ""}.items():
        if not isinstance(value, str):
            raise ArgumentError(f"`{argument}` must be a string, not {value!r}.")
    frame: pl.DataFrame = eval(_READ_DATA, name=name, package=package, rownames=rownames)
    return frame
