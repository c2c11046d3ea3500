"""A pytest plugin that finds which mirrored functions really ran on both sides.

A function counts if a module's passing tests executed it, and used an answer to R code that calls
R's function. `pytest -p tools.parity.ran` writes what it saw for each module that it is given.
"""

import cProfile
import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pytest

import tidyval
from tidyval.testing import assertions
from tidyval.testing.recordings import Recording
from tidyval.translator.library import is_generic
from tidyval.verbs.decorator import VERBS
from tools.parity import evidence
from tools.parity.surface import public, recorded_functions


@dataclass
class _Trace:
    """Our functions that ran; R's, with the widest tolerance asked of each; R's packages."""

    in_python: list[str] = field(default_factory=list)
    in_r: dict[str, float] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)

    def note_r(self, name: str, tolerance: float = 0) -> None:
        self.in_r[name] = max(self.in_r.get(name, 0), tolerance)


_NAMES = {inspect.unwrap(function).__code__: name for name, function in public().items()}
# A generic runs when one of its methods does.
_NAMES |= {
    inspect.unwrap(verb).__code__: verb.__name__
    for verb in VERBS
    if is_generic(getattr(tidyval, verb.__name__, verb))
}
_profile = cProfile.Profile(subcalls=False, builtins=False)
_on_import: dict[Path, list[str]] = {}
_tests: defaultdict[str, list[_Trace]] = defaultdict(list)
_running = [_Trace()]


def _executed() -> list[str]:
    _profile.disable()
    found = [_NAMES[entry.code] for entry in _profile.getstats() if entry.code in _NAMES]
    _profile.clear()
    return found


def _called_by(code: str) -> set[str]:
    return set(re.findall(r"[A-Za-z][\w.]*(?=\()|(?<=::)[\w.]+", code))


def _called_in(entry: dict[str, Any]) -> set[str]:
    called, attributes = _called_by(entry["code"]), entry.get("value", [])[2:]
    # A test of a whole family looks its functions up, and names the answers after them.
    if "get(name" in entry["code"] and attributes and "names" in attributes[0]:
        called.update(attributes[0]["names"][1])
    return called


def pytest_configure() -> None:
    known, assert_close = Recording.known, assertions._assert_close

    def watched_answer(self: Recording, key: str) -> Any:
        if (entry := known(self, key)) is not None:
            _running[0].packages |= entry.get("packages", {})
            for name in _called_in(entry):
                _running[0].note_r(name)
        return entry

    def watched_assertion(value: Any, answer: Any, tolerance: float, evidence: Any) -> None:
        assert_close(value, answer, tolerance, evidence)
        for name in _called_by(evidence.code):
            _running[0].note_r(name, tolerance)

    Recording.known = watched_answer  # type: ignore[method-assign]
    assertions._assert_close = watched_assertion


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Iterator[None]:
    if not isinstance(collector, pytest.Module):
        yield
        return
    _profile.enable()
    yield
    _on_import[collector.path] = [*_on_import.get(collector.path, []), *_executed()]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol() -> Iterator[None]:
    _running[0] = _Trace()
    _profile.enable()
    yield
    _executed()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    # As a property of the report, this also comes back from another process.
    if call.when == "call" and call.excinfo is None:
        _running[0].in_python = [*_on_import.pop(item.path, []), *_executed()]
        item.user_properties.append(("ran", asdict(_running[0])))


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    found: Any = dict(report.user_properties).get("ran")
    if found is not None and report.when == "call":
        _tests[report.fspath].append(_Trace(**found))


def pytest_sessionfinish(session: pytest.Session) -> None:
    if hasattr(session.config, "workerinput"):
        return
    r_names = {each.name: each.origin[1] for each in recorded_functions() if each.origin}
    modules = evidence.read()
    for module, traces in _tests.items():
        whole = _Trace()
        for trace in traces:
            whole.in_python += trace.in_python
            whole.packages |= trace.packages
            for name, tolerance in trace.in_r.items():
                whole.note_r(name, tolerance)
        both = (name for name in whole.in_python if r_names.get(name) in whole.in_r)
        modules[module] = evidence.Seen({n: whole.in_r[r_names[n]] for n in both}, whole.packages)
    evidence.write(modules)
