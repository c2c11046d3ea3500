"""R's answers, kept in a text file beside each test module so that the tests run without R."""

import hashlib
import json
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from tidyval.r.session import request
from tidyval.r.wire import Wire, from_wire

FORMAT = 1
MODES = ("replay", "missing", "record", "live")


class Recording:
    """The answers of one test module."""

    def __init__(self, test_file: Path, mode: str) -> None:
        self.path = test_file.parent / "recordings" / f"{test_file.stem}.jsonl"
        self.mode = mode
        lines = self.path.read_text("utf-8").splitlines()[1:] if self.path.exists() else []
        self.entries = {entry["key"]: entry for entry in map(json.loads, lines)}
        self.used: set[str] = set()
        self.changed = False

    def answer(self, code: str, inputs: Wire) -> Wire:
        key = _key(code, inputs)
        if self.mode == "live":
            return request(code, inputs)["value"]
        if self.mode == "replay" and key not in self.entries:
            raise AssertionError(
                f"{self.path.name} has no answer for this R code and data. "
                "Record it with: pytest --r-answers=missing"
            )
        if key not in self.entries or (self.mode == "record" and key not in self.used):
            reply = request(code, inputs)
            packages, value = from_wire(reply["packages"]), _to_text(reply["value"])
            self.entries[key] = {"key": key, "code": code, "packages": packages, "value": value}
            self.changed = True
        self.used.add(key)
        return _from_text(self.entries[key]["value"])

    def save(self, prune: bool) -> None:
        kept = [entry for key, entry in self.entries.items() if key in self.used or not prune]
        if self.changed or len(kept) < len(self.entries):
            lines = [
                json.dumps(e, ensure_ascii=False, separators=(",", ":"))
                for e in [{"format": FORMAT}, *kept]
            ]
            self.path.parent.mkdir(exist_ok=True)
            self.path.write_text("\n".join(lines) + "\n", "utf-8")


active: ContextVar[Recording | None] = ContextVar("recording", default=None)


def answer(code: str, inputs: Wire) -> Wire:
    recording = active.get()
    return request(code, inputs)["value"] if recording is None else recording.answer(code, inputs)


def _key(code: str, inputs: Wire) -> str:
    digest = hashlib.sha256(code.encode())

    def feed(wire: Wire) -> None:
        kind, data, attributes = wire
        if kind == "double":
            # Rounded to 32 bits of mantissa, as computed inputs vary in the last bits by machine.
            bits = (np.frombuffer(data, np.uint64) + (1 << 19)) >> 20
            is_na = np.frombuffer(data, np.uint64) == 0x7FF00000000007A2
            data = np.where(np.isnan(np.frombuffer(data)), np.uint64(2) - is_na, bits).tobytes()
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
        values = from_wire(
            (
                "list",
                [(kind, data, {})],
                {"class": ("character", ["data.frame"], {}), "names": ("character", ["x"], {})},
            )
        )
        data = values["x"].to_list()
    kept = {name: _to_text(attribute) for name, attribute in attributes.items()}
    return [kind, data, kept] if kept else [kind, data]


def _from_text(text: list[Any]) -> Wire:
    kind, data, attributes = text if len(text) == 3 else [*text, {}]
    if kind == "list":
        data = [_from_text(item) for item in data]
    elif kind == "double":
        values = np.array(data, dtype=np.float64)
        values.view(np.uint64)[[value is None for value in data]] = 0x7FF00000000007A2
        data = values.tobytes()
    elif kind in ("integer", "logical"):
        data = np.array([-(2**31) if v is None else v for v in data], dtype=np.int32).tobytes()
    return kind, data, {name: _from_text(attribute) for name, attribute in attributes.items()}
