"""R's answers, kept in a text file beside each test module so that the tests run without R.

The first line holds the format's number. Each other line is one answer as JSON: its key, the code,
the versions of R and its packages, and the value.
"""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

import numpy as np

from tidyval.core.files import write_whole
from tidyval.r import session
from tidyval.r.session import Answer, RError
from tidyval.r.wire import NA_DOUBLE_BITS, NA_INTEGER, Wire, to_series

FORMAT = 1
_RECORD_AGAIN = "Record it, where there is R, with: pytest --r-answers="


class Recording:
    """The answers of one test module."""

    def __init__(self, test_file: Path, mode: str) -> None:
        self.path = test_file.parent / "recordings" / f"{test_file.stem}.jsonl"
        self.mode = mode
        self.entries = self._read()
        self.used: set[str] = set()
        self.absent: set[str] = set()
        self.recorded: dict[str, dict[str, Any]] = {}

    def _read(self) -> dict[str, dict[str, Any]]:
        __tracebackhide__ = True
        if not self.path.exists():
            return {}
        try:
            header, *entries = map(json.loads, self.path.read_text("utf-8").strip().split("\n"))
        except ValueError:
            header = None
        if header == {"format": FORMAT}:
            return {entry["key"]: entry for entry in entries}
        if self.mode in ("record", "live"):
            return {}
        raise AssertionError(f"{self.path} is damaged or of another format. {_RECORD_AGAIN}record")

    def answer(self, code: str, inputs: Wire) -> Answer:
        __tracebackhide__ = True
        key = _key(code, inputs)
        self.used.add(key)
        if self.mode == "live":
            return session.answer(code, inputs)
        if self.mode == "replay" and key not in self.entries:
            knows_code = any(entry["code"] == code for entry in self.entries.values())
            problem = (
                "is stale: the data have changed" if knows_code else "has no answer to this code"
            )
            raise AssertionError(f"The recording {self.path} {problem}. {_RECORD_AGAIN}missing")
        if key not in (self.recorded if self.mode == "record" else self.entries):
            self._record(key, code, inputs)
        return Answer(_from_text(self.entries[key]["value"]), self.entries[key]["packages"])

    def _record(self, key: str, code: str, inputs: Wire) -> None:
        """Ask R. If it lacks a package that gave an earlier answer, that answer is kept."""
        try:
            value, versions = session.answer(code, inputs)
        except RError as error:
            lacking = re.search(r"there is no package called .(.+?)[\u2019']", str(error))
            if lacking is None or key not in self.entries:
                raise
            self.absent.add(lacking[1])
            return
        entry = {"key": key, "code": code, "packages": versions, "value": _to_text(value)}
        self.entries[key] = self.recorded[key] = entry

    def save(self, prune: bool) -> None:
        if not (self.recorded or (prune and self.entries.keys() - self.used)):
            return
        # Read again, for what another process of this run has recorded meanwhile.
        entries = self._read() | self.recorded
        kept = [entry for key, entry in entries.items() if key in self.used or not prune]
        if not kept:
            self.path.unlink(missing_ok=True)
            return
        lines = (
            json.dumps(line, ensure_ascii=False, separators=(",", ":")) + "\n"
            for line in [{"format": FORMAT}, *kept]
        )
        self.path.parent.mkdir(exist_ok=True)
        write_whole(self.path, "".join(lines).encode())


def _key(code: str, inputs: Wire) -> str:
    digest = hashlib.sha256(code.encode())

    def feed(wire: Wire) -> None:
        kind, data, attributes = wire
        if kind == "double":
            bits = np.frombuffer(data, np.uint64)
            # Rounded to 32 bits of mantissa, as computed inputs vary in the last bits by machine.
            rounded = (bits + (1 << 19)) >> 20
            missing = np.uint64(2) - (bits == NA_DOUBLE_BITS)
            data = np.where(np.isnan(np.frombuffer(data)), missing, rounded).tobytes()
        digest.update(f"{kind} {len(data or ())} {list(attributes)}".encode())
        if kind != "list":
            digest.update(data if isinstance(data, bytes) else json.dumps(data).encode())
        for part in [*(data if kind == "list" else ()), *attributes.values()]:
            feed(part)

    feed(inputs)
    return digest.hexdigest()[:16]


def _to_text(wire: Wire) -> list[Any]:
    kind, data, attributes = wire
    if kind == "list":
        data = [_to_text(item) for item in data]
    elif isinstance(data, bytes):
        data = to_series((kind, data, {})).to_list()
    kept = {name: _to_text(attribute) for name, attribute in attributes.items()}
    return [kind, data, kept] if kept else [kind, data]


def _from_text(text: list[Any]) -> Wire:
    kind, data, attributes = text if len(text) == 3 else [*text, {}]
    if kind == "list":
        data = [_from_text(item) for item in data]
    elif kind == "double":
        values = np.array(data, dtype=np.float64)
        values.view(np.uint64)[[value is None for value in data]] = NA_DOUBLE_BITS
        data = values.tobytes()
    elif kind in ("integer", "logical"):
        data = np.array([NA_INTEGER if v is None else v for v in data], dtype=np.int32).tobytes()
    return kind, data, {name: _from_text(attribute) for name, attribute in attributes.items()}
