"""tidyval's pytest plugin: the `requires_r` marker, and a recording for each test module.

It stands outside the package, and imports that only on first use, because pytest loads it in every
project of an environment that has tidyval.
"""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from tidyval.testing.recordings import Recording

MODES = ("replay", "missing", "record", "live")


class _Run:
    """One run of pytest. `left` has each module's tests that may yet use a recorded answer."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config
        self.recordings: dict[Path, Recording] = {}
        self.left: defaultdict[Path, set[str]] = defaultdict(set)
        self.test: pytest.Item | None = None
        self.is_live = False

    def recording(self, module: Path) -> Recording:
        from tidyval.testing.recordings import Recording

        if module not in self.recordings:
            mode, in_full = (
                self.config.getoption("r_answers"),
                self.config.getini("r_record_values"),
            )
            self.recordings[module] = Recording(module, mode, in_full)
        return self.recordings[module]

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        if self.config.getoption("r_prune"):
            self.left[item.path].update([] if _requires_r(item) else [item.nodeid])

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, None]:
        self.test, self.is_live = item, _requires_r(item)
        yield
        self.test = None

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object]
    ) -> Generator[None, object, None]:
        # A shared fixture also serves the tests that run without R.
        was_live = self.is_live
        self.is_live &= fixturedef.scope == "function"
        yield
        self.is_live = was_live

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if _requires_r(item):
            from tidyval.r.locate import HOW_TO_GET_R, is_available

            if not is_available():
                reason = f"The test needs R, and none was found. {HOW_TO_GET_R}"
                if self.config.getoption("--require-r", False):
                    pytest.fail(reason, pytrace=False)
                pytest.skip(reason)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if self.left and self.test and report.when == "call" and report.passed:
            self.left[self.test.path].discard(report.nodeid)

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        for module, recording in self.recordings.items():
            if recording.absent:
                packages = ", ".join(sorted(recording.absent))
                terminalreporter.line(f"{module.name}: kept the answers of {packages}; R lacks it.")

    def pytest_sessionfinish(self) -> None:
        # Only a module whose tests all passed has shown which answers it needs.
        is_partial = self.config.getoption("lf", False) or any("::" in a for a in self.config.args)
        whole = [module for module, tests in self.left.items() if not tests and not is_partial]
        for module in {*self.recordings, *whole}:
            self.recording(module).save(prune=module in whole)


_runs: list[_Run] = []


def _requires_r(item: pytest.Item) -> bool:
    return item.get_closest_marker("requires_r") is not None


def active_recording() -> Recording | None:
    """The recording that serves the running test, unless that asks R itself."""
    run = _runs[-1] if _runs else None
    if run is None or run.test is None or run.is_live:
        return None
    return run.recording(run.test.path)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini(
        "r_record_values",
        "record R's answers in full, with any rows in them, and not as sketches",
        type="bool",
        default=False,
    )
    group = parser.getgroup("tidyval")
    group.addoption(
        "--r-answers",
        choices=MODES,
        default=os.environ.get("TIDYVAL_R_ANSWERS") or "replay",
        help="replay R's recorded answers (the default), record the missing ones, record all, "
        "or ask R live and record nothing",
    )
    group.addoption(
        "--r-prune",
        action="store_true",
        help="drop the recorded answers that a module no longer uses, if all its tests pass",
    )


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(
    parser: pytest.Parser, args: list[str]
) -> Generator[None, object, None]:
    yield
    # A project may have its own option of this name, so ours exists only where it is wanted.
    is_wanted = not {"--require-r", "--help", "-h"}.isdisjoint(args)
    if is_wanted and "--require-r" in parser.parse_known_and_unknown_args(["--require-r"])[1]:
        parser.getgroup("tidyval").addoption(
            "--require-r",
            action="store_true",
            help="fail the tests marked requires_r, rather than skip them, when there is no R",
        )


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("r_answers") not in MODES:
        raise pytest.UsageError(f"TIDYVAL_R_ANSWERS must be one of {', '.join(MODES)}.")
    config.addinivalue_line(
        "markers", "requires_r: the test runs real R, and is skipped without it"
    )
    _runs.append(_Run(config))
    config.add_cleanup(_forget_last_run)
    config.pluginmanager.register(_runs[-1])


def _forget_last_run() -> None:
    _runs.pop()
