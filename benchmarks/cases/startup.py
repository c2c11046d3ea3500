"""What a new process pays: the import, and the first search with and without compiled kernels."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil

import tidyval as tv
from benchmarks.harness import Contest, Job


def run(*arguments: str, **environment: str) -> None:
    inherited = {
        key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"
    }
    subprocess.run(
        [sys.executable, *arguments], env=inherited | environment, check=True, capture_output=True
    )


DEMO = ("-c", "from tidyval.cli import main; main(['demo'])")


THREE_MODELS = """
import sys, polars as pl, tidyval as tv
folds = tv.vfold_cv(pl.read_csv(sys.argv[1]), v=5)
lasso = tv.logistic_reg(penalty=0.01, engine="glmnet")
for model in (tv.decision_tree("classification"), lasso, tv.nearest_neighbor("classification")):
    print(tv.workflow("Class ~ .", model).fit_resamples(folds).collect_metrics())
"""
IN_SKLEARN = """
import sys, pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier
x = pd.read_csv(sys.argv[1])
y, scoring = x.pop("Class"), ["roc_auc", "accuracy"]
lasso = LogisticRegression(l1_ratio=1, solver="liblinear")
for model in (DecisionTreeClassifier(), lasso, KNeighborsClassifier()):
    print(cross_validate(model, x, y, scoring=scoring))
"""


def first_ever(*arguments: str) -> None:
    """With an empty cache. The compiler that the run leaves behind would disturb the next."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
        run(*arguments, NUMBA_CACHE_DIR=empty, TIDYVAL_COMPILE="")
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("NUMBA_CACHE_DIR") == empty:
                    process.kill()


def later(*arguments: str) -> Job:
    """The first run waits for whatever the cache lacks."""
    modes = ["wait"]
    return lambda: run(*arguments, TIDYVAL_COMPILE=modes.pop() if modes else "")


def contests() -> Iterator[Contest]:
    ours = partial(run, "-c", "import tidyval")
    floor = {"import polars, numpy": partial(run, "-c", "import polars, numpy")}
    yield Contest("import tidyval, against its floor", "new process", ours, floor, goal=0.5)
    peer = {"scikit-learn": partial(run, "-c", "import sklearn.model_selection, sklearn.compose")}
    yield Contest("import tidyval", "new process", ours, peer)
    yield Contest("tidyval demo, kernels cached", "new process", later(*DEMO), {})
    yield Contest("tidyval demo, first ever run", "new process", partial(first_ever, *DEMO), {})
    with tempfile.TemporaryDirectory() as folder:
        file = str(Path(folder, "points.csv"))
        tv.data("two_class_dat").write_csv(file)
        peer = {"scikit-learn": partial(run, "-c", IN_SKLEARN, file)}
        job, script = "a tree, a lasso and neighbours", ("-c", THREE_MODELS, file)
        size = "791 x 2, 5 folds, new process"
        yield Contest(f"{job}, first ever run", size, partial(first_ever, *script), peer, 0.33)
        yield Contest(f"{job}, kernels cached", size, later(*script), peer, goal=1)
