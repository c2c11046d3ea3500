"""The pytest plugin: the `requires_r` marker, and a recording for each test module."""

import os
from collections.abc import Iterator

import pytest

from tidyval.testing.recordings import MODES, Recording, active


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("tidyval")
    group.addoption(
        "--r-answers",
        choices=MODES,
        default=os.environ.get("TIDYVAL_R_ANSWERS", "replay"),
        help="replay R's recorded answers, record the missing ones or all, or ask R live",
    )
    group.addoption("--r-prune", action="store_true", help="drop answers that this run did not use")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "requires_r: the test runs real R")


@pytest.fixture(scope="module", autouse=True)
def _tidyval_recording(request: pytest.FixtureRequest) -> Iterator[None]:
    recording = Recording(request.path, request.config.getoption("--r-answers"))
    token = active.set(recording)
    yield
    active.reset(token)
    recording.save(prune=request.config.getoption("--r-prune"))


@pytest.fixture(autouse=True)
def _tidyval_live_r(request: pytest.FixtureRequest) -> Iterator[None]:
    token = active.set(None if request.node.get_closest_marker("requires_r") else active.get())
    yield
    active.reset(token)
