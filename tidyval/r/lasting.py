"""An R that keeps its variables from one call to the next."""

import os
import threading
import weakref
from collections.abc import Iterator
from typing import Any, Literal, Self

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError, alternatives
from tidyval.core.wire import Wire, parts_of
from tidyval.r.locate import find_interpreter
from tidyval.r.objects import Channel, incoming, with_row_names
from tidyval.r.output import Output, Plot
from tidyval.r.session import RError, Worker, check_code, check_timeout
from tidyval.r.wire import from_wire, to_wire


class Session(Channel):
    """An R of its own, which keeps its variables, packages, options and open plot between calls.

    It shares the random stream with Python: either side goes on where the other stopped, and a
    seed set on one holds for both. `timeout` is the most seconds for one call. R's warnings become
    Python's, or with `warnings="messages"`, part of the output. R starts on first use, and ends on
    `close` or at the end of a `with` block.

        with tv.r.Session() as r:
            r.run("fit <- lm(mpg ~ wt, cars); summary(fit); plot(fit, 1)", cars=tv.data("mtcars"))
            r["fit"].predict(tv.data("mtcars"))
    """

    def __init__(
        self, timeout: float | None = None, warnings: Literal["warn", "messages"] = "warn"
    ) -> None:
        super().__init__()
        self._timeout = check_timeout(timeout)
        self._warnings = check_choice(warnings, "warnings", ["warn", "messages"])
        self._worker: Worker | None = None
        self._lock = threading.RLock()

    def run(self, code: str, /, **values: Any) -> Output:
        """Define the named `values`, run `code` as knitting does, and return its text and plots."""
        return self._run(code, values, wants_value=False)[1]

    def show(self, code: str, /, **values: Any) -> None:
        """`run` the code, then print its text and show its plots, also those before an error."""
        try:
            self.run(code, **values).show()
        except RError as error:
            if error.output is not None:
                error.output.show()
            raise

    def eval(self, code: str, /, **values: Any) -> Any:
        """Define the named `values`, run `code`, and return its last value, as `get` would."""
        return incoming(self._run(code, values, wants_value=True)[0], self)

    def get(self, name: str, rownames: str | None = None) -> Any:
        """The variable `name`, which `session[name]` also gives.

        Data come as `read_rds` gives them, and other objects as an `RObject`. `rownames` names a
        first column for the row names.
        """
        with self._lock:
            if name not in self and not self._ask("exists(name, globalenv())", name=name):
                raise ArgumentError(f"R has no variable {name!r}. {alternatives(name, self)}")
            return incoming(self.exchange(".objects$variable(name)", name=name), self, rownames)

    def set(self, name: str, value: Any, rownames: str | None = None, tibble: bool = True) -> None:
        """Define the variable `name` as `value`, as `session[name] = value` does.

        A frame becomes a tibble, or a plain data frame with `tibble=False`, or one with row names
        if `rownames` names the column that holds them.
        """
        if not isinstance(name, str) or not name:
            raise ArgumentError(f"`name` must be the name of a variable, not {name!r}.")
        sent = with_row_names(value, rownames, check_flag(tibble, "tibble"))
        self.exchange(".objects$define(values)", values={name: sent})

    def names(self) -> list[str]:
        """The names of the variables, in the order in which they were first defined."""
        return list(self._ask("as.list(.objects$created)"))

    def close(self) -> None:
        """End R. A later call starts a new one, with no variables."""
        with self._lock:
            worker, self._worker = self._worker, None
            if worker is not None:
                self._stop()
            self.agreed = None

    def exchange(self, code: str, /, **inputs: Any) -> Wire:
        with self._lock:
            self._started()
            return super().exchange(code, **inputs)

    def request(self, code: str, inputs: Wire) -> dict[str, Wire]:
        worker = self._started()
        try:
            return worker.ask(code, inputs, self._timeout, whole=True)
        except RError as error:
            if not worker.is_usable:
                raise RError(f"{error}\nThe session's variables are lost.") from None
            raise

    def _started(self) -> Worker:
        if self._worker is None or not self._worker.is_usable:
            self.close()
            self._worker = Worker(find_interpreter().python, lasting=True)
            self._stop = weakref.finalize(self, self._worker.stop)
            self._worker.ask(".objects$start_session()", to_wire({}, "inputs"), None, whole=False)
        return self._worker

    def _ask(self, code: str, **inputs: Any) -> Any:
        with self._lock:
            return from_wire(self.request(code, to_wire(inputs, "name"))["value"])

    def _run(self, code: str, values: dict[str, Any], wants_value: bool) -> tuple[Wire, Output]:
        with self._lock:
            try:
                value = self.exchange(
                    ".objects$run_code(code, values, wants_value, as_messages)",
                    code=check_code(code),
                    values=values,
                    wants_value=wants_value,
                    as_messages=self._warnings == "messages",
                )
            except RError as error:
                if self._worker is not None and self._worker.is_usable:
                    error.output = self._output(not wants_value)
                raise
            return value, self._output(not wants_value)

    def _output(self, plots: bool) -> Output:
        reply = self.request(".objects$output(plots)", to_wire({"plots": plots}, "plots"))
        parts = parts_of(reply["value"])
        text, messages = (
            parts[name][1].decode(errors="backslashreplace") if name in parts else ""
            for name in ("text", "messages")
        )
        pictures = tuple(Plot(png) for _, png, _ in parts["plots"][1])
        return Output(text.replace(os.linesep, "\n"), messages, pictures)

    def __getitem__(self, name: str) -> Any:
        return self.get(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self.set(name, value)

    def __contains__(self, name: object) -> bool:
        return name in self.names()

    def __iter__(self) -> Iterator[str]:
        return iter(self.names())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return "<R session>" if self.is_open else "<R session, not running>"

    @property
    def is_open(self) -> bool:
        return self._worker is not None and self._worker.is_usable
