"""The process that embeds R. It runs as a script, in a Python that need have only rpy2.

Requests and replies are pickled `(type, data, attributes)` triples of built-in values.
"""

import os
import pickle
import shutil
import signal
import sys
import threading
from array import array
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

Wire = tuple[str, Any, dict[str, Any]]
_KEPT_ATTRIBUTES = ("names", "class", "levels", "dim", "dimnames", "tzone", "units", "rows")
_BUFFERS = {"REALSXP": "double", "INTSXP": "integer", "LGLSXP": "logical"}
# Strings cross one by one, so past this many it pays to send each distinct one only once.
_FEW_STRINGS = 100


def main(bridge_script: str, folder: str, entry: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What R reads and prints must stay apart from the requests and the replies.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    inbox: SimpleQueue[tuple[str, Wire, str, bool]] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox, folder), daemon=True).start()
    r = _R(bridge_script, entry)
    pickle.dump(True, replies)
    while True:
        replies.flush()
        pickle.dump(r.answer(*inbox.get()), replies, protocol=5)


def _listen(requests: BinaryIO, inbox: "SimpleQueue[Any]", folder: str) -> None:
    """Pass requests on, and end everything when Python has gone, even while R is busy."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            inbox.put(pickle.load(requests))
    shutil.rmtree(folder, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)


class _R:
    def __init__(self, bridge_script: str, entry: str) -> None:
        from rpy2 import rinterface
        from rpy2.rinterface_lib import callbacks, embedded

        callbacks.consolewrite_print = callbacks.consolewrite_warnerror = lambda text: None
        callbacks.cleanup = lambda *_: os._exit(0)
        embedded.set_initoptions(("rpy2", "--quiet", "--vanilla"))
        rinterface.initr(interactive=False)
        self.api, self.base = rinterface, rinterface.baseenv
        # Under a namespace, no function of the user's can mask one that the bridge calls.
        self.bridge = self.base["new.env"](parent=self.base["getNamespace"]("stats"))
        self.base["sys.source"](bridge_script, envir=self.bridge)
        self.bridge["add_tools"](str(Path(__file__).with_name("objects.R")))
        self.entry, self.directory = entry, ""

    def answer(self, code: str, inputs: Wire, directory: str, whole: bool) -> Wire:
        # In a session, R's own setwd() holds until Python moves.
        if self.entry == "run" or directory != self.directory:
            os.chdir(directory)
        self.directory = directory
        # Only what R writes during this request can explain a crash in it.
        os.ftruncate(2, 0)
        return self.from_r(self.bridge[self.entry](code, self.to_r(inputs)), whole)

    def to_r(self, wire: Wire) -> Any:
        kind, data, attributes = wire
        if kind == "NULL":
            return self.api.NULL
        if kind == "list":
            value = self.api.ListSexpVector([self.to_r(item) for item in data])
        elif kind == "character":
            value = self.strings_to_r(data)
        elif kind == "raw":
            value = self.api.ByteSexpVector.from_memoryview(memoryview(data))
        elif kind == "double":
            value = self.api.FloatSexpVector.from_memoryview(memoryview(data).cast("d"))
        else:
            value = self.api.IntSexpVector.from_memoryview(memoryview(data).cast("i"))
            if kind == "logical":
                value = self.base["as.logical"](value)
        for name, attribute in attributes.items():
            value = self.base["attr<-"](value, name, self.to_r(attribute))
        return value

    def strings_to_r(self, texts: list[str | None]) -> Any:
        numbers = {text: number for number, text in enumerate(dict.fromkeys(texts), 1)}
        missing = self.api.NA_Character
        distinct = self.api.StrSexpVector([missing if text is None else text for text in numbers])
        if len(numbers) == len(texts):
            return distinct
        index = memoryview(array("i", map(numbers.__getitem__, texts)))
        return self.base["["](distinct, self.api.IntSexpVector.from_memoryview(index))

    def from_r(self, value: Any, whole: bool) -> Wire:
        r_type = value.typeof.name
        data: Any
        if r_type in _BUFFERS:
            kind, data = _BUFFERS[r_type], value.memoryview().tobytes("F") if len(value) else b""
        elif r_type == "STRSXP":
            kind, data = "character", self.strings_from_r(value)
        elif r_type == "RAWSXP":
            kind, data = "raw", self.bridge["as_words"](value).memoryview().tobytes()[: len(value)]
        elif r_type == "VECSXP":
            kind, data = "list", [self.from_r(item, whole) for item in value]
        else:
            return "NULL" if r_type == "NILSXP" else r_type, None, {}
        present = [name for name in value.list_attrs() if whole or name in _KEPT_ATTRIBUTES]
        return kind, data, {name: self.from_r(value.do_slot(name), whole) for name in present}

    def strings_from_r(self, value: Any) -> list[str | None]:
        distinct, index = (
            self.bridge["coded"](value) if len(value) > _FEW_STRINGS else (value, None)
        )
        texts = [text if isinstance(text, str) else None for text in distinct]
        return texts if index is None else [texts[at] for at in index.memoryview().tolist()]


if __name__ == "__main__":
    main(*sys.argv[1:])
