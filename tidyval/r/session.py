"""The R worker: started on first use, kept, and used by one thread at a time."""

import atexit
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakSet

from tidyval.core.arguments import check_number
from tidyval.core.errors import ArgumentError, TidyvalError
from tidyval.core.threads import interruptibly
from tidyval.r.locate import (
    HOW_TO_GET_R,
    RNotFoundError,
    find_interpreter,
    side_file,
    worker_environment,
)
from tidyval.r.wire import Wire, check_text, from_wire, parts_of

if TYPE_CHECKING:
    from tidyval.r.output import Output

# How R itself, rlang and parsnip say that a package is missing.
_LACKS_PACKAGE = re.compile(
    r"(?:no package called|Please install the|The package|package installs:)"
    r"\s+\W?([A-Za-z][\w.]*\w)"
    r"(?=\W?(?:$|\s+(?:package|is\s+required)))",
    re.MULTILINE,
)


class RError(TidyvalError, RuntimeError):
    """R stopped with an error, crashed or ran out of time.

    From a `Session`, `output` holds what R printed and drew before the error.
    """

    output: "Output | None" = None


def error_of(message: str) -> RError:
    """R's error, with the command that installs a package which it lacks."""
    if found := _LACKS_PACKAGE.search(message):
        message += f"\nInstall it with: tidyval r install {found[1]}"
    return RError(message)


class Answer(NamedTuple):
    """A value, with the versions of R and of the packages that gave it."""

    value: Wire
    versions: dict[str, str]


class Worker:
    """One process that embeds R. It ends when its input closes, so it cannot outlive Python.

    In a `lasting` one, what a request attaches, sets or defines globally is there for the next.
    """

    def __init__(self, python: Path, lasting: bool = False) -> None:
        entry = "run_in_session" if lasting else "run"
        self.owner = os.getpid()
        self.python = python
        self.folder = Path(tempfile.mkdtemp(prefix="tidyval-r-"))
        self.ready = self.timed_out = False
        script = Path(__file__).with_name("worker.py")
        # Both keep this folder off the import path; -I also keeps our packages from another Python.
        isolation = "-P" if python == Path(sys.executable) else "-I"
        try:
            with (self.folder / "log").open("ab") as log:
                self.process = subprocess.Popen(
                    [python, isolation, script, side_file("bridge.R"), self.folder, entry],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=log,
                    env=worker_environment(python) | {"TMPDIR": str(self.folder)},
                    # Ctrl-C reaches Python alone, which then ends R and R's own children.
                    start_new_session=True,
                )
        except OSError as error:
            shutil.rmtree(self.folder)
            raise RNotFoundError(f"{python} cannot be run ({error}). {HOW_TO_GET_R}") from error
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        _started.add(self)

    @property
    def is_usable(self) -> bool:
        return self.owner == os.getpid() and not self.timed_out and self.process.poll() is None

    def ask(self, code: str, inputs: Wire, timeout: float | None, whole: bool) -> dict[str, Wire]:
        """The reply to a request. Ctrl-C, or any other failure to get it, ends the worker."""
        reply = None
        try:
            reply = interruptibly(partial(self.exchange, code, inputs, timeout, whole))
        finally:
            if reply is None:
                self.stop()
        if "error" in reply:
            raise error_of(from_wire(reply["error"]))
        return reply

    def exchange(
        self, code: str, inputs: Wire, timeout: float | None, whole: bool = False
    ) -> dict[str, Wire]:
        """Send one request and wait for its reply. After an exception the worker is of no use."""
        alarm = threading.Timer(timeout or 0, self._time_out)
        try:
            self.ready = self.ready or pickle.load(self.replies)
            if timeout is not None:
                alarm.start()
            pickle.dump((code, inputs, str(Path.cwd()), whole), self.requests, protocol=5)
            self.requests.flush()
            return parts_of(pickle.load(self.replies))
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise self._failure(timeout) from None
        finally:
            alarm.cancel()

    def _time_out(self) -> None:
        self.timed_out = True
        self._kill()

    def _failure(self, timeout: float | None) -> TidyvalError:
        if self.timed_out:
            return RError(f"R did not finish within {timeout:g} s. Raise `timeout` to wait longer.")
        last_words = (self.folder / "log").read_text("utf-8", "replace").strip()[-600:]
        if not self.ready:
            return RNotFoundError(f"{self.python} could not start R. {HOW_TO_GET_R}\n{last_words}")
        return RError(
            "R ended before it answered: it quit, crashed or was killed. "
            f"The next call starts a new R.\n{last_words}".strip()
        )

    def _kill(self) -> None:
        if sys.platform == "win32":
            self.process.kill()
        elif self.process.returncode is None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)

    def stop(self) -> None:
        if self.owner != os.getpid():
            return
        self._kill()
        self.process.wait()
        self.replies.close()
        with suppress(BrokenPipeError):
            self.requests.close()
        shutil.rmtree(self.folder, ignore_errors=True)

    def disown(self) -> None:
        """In a forked child, let go of the parent's pipes without writing to them."""
        with Path(os.devnull).open("r+b") as nowhere:
            for pipe in (self.requests, self.replies):
                if not pipe.closed:
                    os.dup2(nowhere.fileno(), pipe.fileno(), inheritable=False)


_lock = threading.Lock()
_worker: Worker | None = None
_started: WeakSet[Worker] = WeakSet()
# Finalising these would wait on locks that threads of the parent process held.
_inherited: list[Worker] = []


def check_code(code: object) -> str:
    if not isinstance(code, str):
        raise ArgumentError(f"`code` must be a string of R code, not {type(code).__name__}.")
    check_text(code, "The R code")
    return code


def check_timeout(timeout: float | None) -> float | None:
    if timeout is None:
        return None
    return check_number(timeout, "timeout", 0, threading.TIMEOUT_MAX, exclusive=True)


def request(
    code: str, inputs: Wire, timeout: float | None = None, whole: bool = False
) -> dict[str, Wire]:
    """Run code in R. The reply has its `value`, its `warnings` and the `packages` that it used.

    With `whole`, the value keeps all its attributes, and not only those that give it its type.
    """
    global _worker
    code, timeout = check_code(code), check_timeout(timeout)
    with _lock:
        if _worker is not None and not _worker.is_usable:
            stop()
        worker = _worker = _worker or Worker(find_interpreter().python)
        return worker.ask(code, inputs, timeout, whole)


def answer(code: str, inputs: Wire, timeout: float | None = None) -> Answer:
    """The value of R code, whatever R warned of."""
    reply = request(code, inputs, timeout)
    return Answer(reply["value"], from_wire(reply["packages"]))


@atexit.register
def stop() -> None:
    """End R. The next request starts a new one."""
    global _worker
    worker, _worker = _worker, None
    if worker is not None:
        worker.stop()


def _after_fork() -> None:
    global _lock, _worker
    for worker in _started:
        worker.disown()
        _inherited.append(worker)
    _lock, _worker = threading.Lock(), None


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_after_fork)
