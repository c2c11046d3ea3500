"""Compiling kernels into the cache in a process of low priority, which nothing waits for."""

import os
import pickle
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

_IDLE_SECONDS = 20
_SERVE = "from tidyval.core.background import serve; serve()"

_asked: set[tuple[Any, Any]] = set()
_is_busy = threading.Event()


@cache
def explain_the_wait() -> None:
    """Once in a run, and only to a person: in a terminal or a notebook."""
    is_notebook = "ipykernel" in sys.modules
    if sys.stderr is not None and (is_notebook or sys.stderr.isatty()):
        print(
            "tidyval is compiling numerical code for this machine, which makes the first use of "
            "each kind of model some seconds slower. It is kept for later runs.",
            file=sys.stderr,
        )


def is_possible() -> bool:
    """In a frozen or embedding program, `sys.executable` is that program."""
    is_python = Path(sys.executable or "").name.lower().startswith("python")
    return is_python and not getattr(sys, "frozen", False)


def is_compiling() -> bool:
    return _is_busy.is_set()


def request(kernel: Any, signature: Any) -> None:
    """A request that is lost, as when the program ends first, is made again by the next run."""
    if (kernel, signature) not in _asked:
        _asked.add((kernel, signature))
        _requests().put(pickle.dumps((kernel, signature)))


@cache
def _requests() -> SimpleQueue[bytes]:
    requests = SimpleQueue[bytes]()
    # Python starts no thread once it is shutting down.
    with suppress(RuntimeError):
        threading.Thread(None, _pass_on, "tidyval compiling", (requests,), daemon=True).start()
    return requests


def _pass_on(requests: SimpleQueue[bytes]) -> None:
    while True:
        _is_busy.clear()
        message = requests.get()
        _is_busy.set()
        with suppress(OSError), _start() as compiler, suppress(Empty):
            while True:
                compiler.stdin.write(message)
                compiler.stdin.flush()
                message = requests.get(timeout=_IDLE_SECONDS)


def _start() -> Any:
    """It holds neither the caller's output nor its folder, and Ctrl-C does not reach it."""
    import subprocess

    places = (str(Path(place).absolute()) for place in sys.path)
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(places)}
    if folder := environment.get("NUMBA_CACHE_DIR"):
        environment["NUMBA_CACHE_DIR"] = str(Path(folder).absolute())
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        flags |= subprocess.BELOW_NORMAL_PRIORITY_CLASS
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=Path(sys.executable).anchor or None,
        env=environment,
        start_new_session=True,
        creationflags=flags,
    )


def serve() -> None:
    """Compile what is asked for, until the other end of the pipe has closed."""
    if sys.platform != "win32":
        os.nice(10)
    with suppress(EOFError):
        while True:
            kernel, signature = pickle.load(sys.stdin.buffer)
            kernel.dispatcher.compile(signature)
