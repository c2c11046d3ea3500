import os
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import settings

import tidyval as tv

# No test is to leave a compiler or workers running. The tests of those switch these off.
os.environ["TIDYVAL_COMPILE"] = "wait"
os.environ["TIDYVAL_PROCESSES"] = "never"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--refresh-vignettes",
        action="store_true",
        help="write the output, figures and notebooks of the vignettes and the README anew",
    )


@pytest.fixture(autouse=True)
def _fixed_start(doctest_namespace):
    tv.set_seed(2027)
    # A translated script that an earlier test ran may have switched them off.
    tv.set_corrections(True)
    doctest_namespace.update(tv=tv, pl=pl, np=np)


@pytest.fixture(autouse=True, scope="session")
def _no_downloads(tmp_path_factory):
    nowhere = tmp_path_factory.mktemp("repositories").as_uri()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TIDYVAL_CONDA_CHANNEL", f"{nowhere}/conda")
        patch.setenv("TIDYVAL_CRAN", f"{nowhere}/cran")
        yield


@pytest.fixture
def run_interruptible():
    """Run a script in a fresh Python, with the signal handlers that a user's would have."""

    def run(script):
        # A process that is started in the background inherits an ignored Ctrl-C. This comes before
        # the import of polars, whose own handler is what keeps a blocked call from ending.
        start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        command = [sys.executable, "-c", start + script]
        return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=120).stdout

    return run
