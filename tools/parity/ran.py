"""A pytest plugin that finds which mirrored functions really ran on both sides.

`pytest -p tools.parity.ran` fails if the parity page lists a function as compared with R, although
no module both executed it in a passing test and used an answer to R code that calls it.
"""

import cProfile
import inspect
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pytest

from tidyval.r.wire import from_wire, to_wire
from tidyval.testing.recordings import Recording
from tools.parity.evidence import called_in
from tools.parity.surface import REASONS, ROOT, functions, public

_in_python: defaultdict[str, set[str]] = defaultdict(set)
_in_r: defaultdict[str, set[str]] = defaultdict(set)
_CODES = {name: inspect.unwrap(function).__code__ for name, function in public().items()}
_profile, _asked = cProfile.Profile(), set[str]()


def pytest_configure() -> None:
    known = Recording.known

    def watched(self: Recording, key: str) -> Any:
        if (entry := known(self, key)) is not None:
            _asked.update(called_in(entry))
        return entry

    Recording.known = watched  # type: ignore[method-assign]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol() -> Iterator[None]:
    _profile.clear()
    _asked.clear()
    with _profile:
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    # As a property of the report, this also comes back from another process.
    if call.when == "call" and call.excinfo is None:
        _profile.disable()
        executed = {entry.code for entry in _profile.getstats()}
        ran = [name for name, code in _CODES.items() if code in executed]
        item.user_properties.append(("ran", [ran, sorted(_asked)]))


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    found: Any = dict(report.user_properties).get("ran")
    if found is not None:
        _in_python[report.fspath].update(found[0])
        _in_r[report.fspath].update(found[1])


def uncompared() -> list[str]:
    recording = Recording(ROOT / "tests" / "test_parity_page.py", "missing")

    def r_answer(code: str, **inputs: Any) -> Any:
        return from_wire(recording.answer(code, to_wire(inputs, "frames")).value)

    excused = {name for entry in REASONS["uncompared"] for name in entry["functions"]}
    return [
        name
        for name, _, twins in functions(r_answer)
        if twins and name not in excused
        if not any(name in ran and twins[0].name in _in_r[at] for at, ran in _in_python.items())
    ]


def pytest_sessionfinish(session: pytest.Session) -> None:
    if not hasattr(session.config, "workerinput") and (names := uncompared()):
        print(f"\nListed as compared with R, but not run on both sides: {', '.join(names)}")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
