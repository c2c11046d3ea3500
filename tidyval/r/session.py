"""The R worker: started on first use, kept, and used by one thread at a time."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from tidyval.core.errors import TidyvalError, warn
from tidyval.r.wire import Wire, from_wire, to_wire


class RError(TidyvalError, RuntimeError):
    """R stopped with an error."""


_lock = threading.Lock()
_worker: "subprocess.Popen[bytes] | None" = None


def _start() -> "subprocess.Popen[bytes]":
    python = Path(os.environ.get("TIDYVAL_R_PYTHON", sys.executable))
    here = Path(__file__).parent
    environment = os.environ | {
        "R_HOME": str(python.parent.parent / "lib" / "R"),
        "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}",
        "LC_ALL": "C.UTF-8",
        "TZ": "UTC",
    }
    command = [
        str(python),
        "-I",
        str(here / "worker.py"),
        str(here.parent.parent / "r" / "bridge.R"),
    ]
    worker = subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
    )
    atexit.register(worker.communicate)
    return worker


def request(code: str, inputs: Wire) -> dict[str, Wire]:
    """Run code in R. The reply has `value` or `error`, with `warnings` and `packages`."""
    global _worker
    with _lock:
        if _worker is None or _worker.poll() is not None:
            _worker = _start()
        assert _worker.stdin and _worker.stdout
        pickle.dump((code, inputs), _worker.stdin)
        _worker.stdin.flush()
        _, parts, attributes = pickle.load(_worker.stdout)
    reply = dict(zip(attributes["names"][1], parts, strict=True))
    if "error" in reply:
        raise RError(from_wire(reply["error"]))
    return reply


def eval(code: str, /, **frames: Any) -> Any:
    """Run R code, with the named values defined, and return the value of its last expression."""
    reply = request(code, to_wire(frames, "frames"))
    for message in from_wire(reply["warnings"]):
        warn(f"R: {message}")
    return from_wire(reply["value"])
