"""What a new process pays: the import, and the first search with and without compiled kernels."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Contest


def run(*arguments: str, **environment: str) -> None:
    inherited = {
        key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"
    }
    subprocess.run(
        [sys.executable, *arguments], env=inherited | environment, check=True, capture_output=True
    )


DEMO = ("-c", "from tidyval.cli import main; main(['demo'])")


def first_ever() -> None:
    with tempfile.TemporaryDirectory() as empty:
        run(*DEMO, NUMBA_CACHE_DIR=empty)


def contests() -> Iterator[Contest]:
    ours = partial(run, "-c", "import tidyval")
    floor = {"import polars, numpy": partial(run, "-c", "import polars, numpy")}
    yield Contest("import tidyval, against its floor", "new process", ours, floor, goal=0.5)
    peer = {"scikit-learn": partial(run, "-c", "import sklearn.model_selection, sklearn.compose")}
    yield Contest("import tidyval", "new process", ours, peer)
    yield Contest("tidyval demo, kernels cached", "new process", partial(run, *DEMO), {})
    yield Contest("tidyval demo, first ever run", "new process", first_ever, {})
