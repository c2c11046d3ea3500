"""What R answered, kept in a text file beside each test module so that tests run without R.

The first line holds the format's number. Each other line is one entry as JSON: its `key`, the
`code`, the versions of R's `packages`, and the digests of any `files` that the code read. Then it
has either R's `value`, or the sketches of the Python values that R `agreed` with. Format 1 had
values only.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

from tidyval.core.files import write_whole
from tidyval.r import session
from tidyval.r.session import Answer, RError
from tidyval.r.wire import Wire
from tidyval.testing.read_files import answer_with_files, digest_of
from tidyval.testing.sketches import Sketch
from tidyval.testing.wire_text import from_text, key_of, to_text

FORMAT = 2
_RECORD_AGAIN = "Record it, where there is R, with: pytest --r-answers="
_OTHER_VALUES = "says that R agreed with other values than these, or less closely"

Entry: TypeAlias = dict[str, Any]
Sketches: TypeAlias = Mapping[str, Sketch]


class Recording:
    """The entries of one test module. One that `keeps_values` holds R's answers in full."""

    def __init__(self, test_file: Path, mode: str, keeps_values: bool = False) -> None:
        self.path = test_file.parent / "recordings" / f"{test_file.stem}.jsonl"
        self.folder, self.mode, self.keeps_values = test_file.parent, mode, keeps_values
        self.entries = self._read()
        self.used: set[str] = set()
        self.absent: set[str] = set()
        self.recorded: dict[str, Entry] = {}

    def _read(self) -> dict[str, Entry]:
        __tracebackhide__ = True
        if not self.path.exists():
            return {}
        try:
            header, *entries = map(json.loads, self.path.read_text("utf-8").strip().split("\n"))
        except ValueError:
            header = None
        if header in ({"format": 1}, {"format": FORMAT}):
            return {entry["key"]: entry for entry in entries}
        if self.mode in ("record", "live"):
            return {}
        raise AssertionError(f"{self.path} is damaged or of another format. {_RECORD_AGAIN}record")

    def _changed_file(self, entry: Entry) -> str | None:
        files = entry.get("files", {}).items()
        return next((name for name, was in files if digest_of(self.folder / name) != was), None)

    def known(self, key: str) -> Entry | None:
        """The entry, if this run may use it and the files that it read are as they were."""
        usable = {"live": {}, "record": self.recorded}.get(self.mode, self.entries)
        if key not in usable or self._changed_file(usable[key]):
            return None
        self.used.add(key)
        return usable[key]

    def value(self, code: str, inputs: Wire) -> Answer | None:
        entry = self.known(key_of(code, inputs))
        return None if entry is None else _answer_in(entry)

    def agreement(self, key: str, sketches: Sketches) -> Entry | None:
        """The entry that says that R agreed with these values, if there is one."""
        entry = self.known(key)
        for agreed in entry["agreed"] if entry else ():
            shared = [label for label in agreed if label in sketches]
            if shared and all(Sketch(*agreed[each]).vouches_for(sketches[each]) for each in shared):
                return entry
        return None

    def require_r(self, code: str, *keys: str) -> None:
        """Fail, and say why, if this run may not ask R."""
        __tracebackhide__ = True
        if self.mode != "replay":
            return
        problem = "has no answer to this code"
        if any(entry["code"] == code for entry in self.entries.values()):
            problem = "is stale: the data have changed"
        for entry in (self.entries[key] for key in keys if key in self.entries):
            changed = self._changed_file(entry)
            problem = f"is stale: {changed} has changed" if changed else _OTHER_VALUES
        raise AssertionError(f"The recording {self.path} {problem}. {_RECORD_AGAIN}missing")

    def ask(self, code: str, inputs: Wire, key: str) -> tuple[Answer, Entry] | None:
        """R's answer, and its entry but for the value. None if R lacks a package that gave one."""
        try:
            answer, files = answer_with_files(code, inputs, self.folder)
        except RError as error:
            lacking = re.search(r"there is no package called .(.+?)[\u2019']", str(error))
            if lacking is None or "value" not in self.entries.get(key, ()):
                raise
            self.absent.add(lacking[1])
            self.used.add(key)
            return None
        return answer, {"code": code, "packages": answer.versions} | (
            {"files": files} if files else {}
        )

    def answer(self, code: str, inputs: Wire) -> Answer:
        """R's value, which is recorded in full."""
        __tracebackhide__ = True
        if self.mode == "live":
            return session.answer(code, inputs)
        key = key_of(code, inputs)
        if self.known(key) is None:
            self.require_r(code, key)
            if asked := self.ask(code, inputs, key):
                self.add(key, asked[1] | {"value": to_text(asked[0].value)})
        return _answer_in(self.entries[key])

    def add(self, key: str, entry: Entry) -> None:
        if self.mode != "live":
            self.entries[key] = self.recorded[key] = {"key": key, **entry}
            self.used.add(key)

    def add_agreement(self, key: str, entry: Entry, sketches: Sketches) -> None:
        """Several Python values may be held against one piece of R code."""
        earlier = self.known(key) or {"agreed": []}
        self.add(key, entry | {"agreed": [*earlier["agreed"], dict(sketches)]})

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


def _answer_in(entry: Entry) -> Answer:
    return Answer(from_text(entry["value"]), entry["packages"])
