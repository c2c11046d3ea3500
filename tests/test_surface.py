"""The public surface: what is exported, what is loaded, and what editors see."""

import inspect
import subprocess
import sys
from pathlib import Path

import tidyval as tv
from tools import write_methods

ROOT = Path(__file__).parent.parent


def run_python(code):
    return subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT, check=True, capture_output=True, text=True
    ).stdout


def test_importing_loads_no_heavy_library():
    loaded = set(run_python("import sys, tidyval; print(*sys.modules)").split())
    heavy = {"scipy", "sklearn", "numba", "pandas", "pyarrow", "plotnine", "joblib", "rpy2"}
    assert not loaded & {*heavy, "tidyval.r", "tidyval.caret"}


def test_the_methods_that_editors_see_are_those_that_run():
    written = write_methods.TARGET.read_text().splitlines()
    is_current = sorted(written) == sorted(write_methods.source().splitlines())
    assert is_current, "Run `make methods`."
    for owner in write_methods.methods():
        assert f"{owner.__name__}Verbs" in [base.__name__ for base in owner.__bases__]


def test_every_public_name_is_ours_and_documented():
    public = {name: getattr(tv, name) for name in tv.__all__}
    assert [name for name, value in public.items() if not inspect.getdoc(value)] == []
    assert {inspect.getmodule(value).__name__.split(".")[0] for value in public.values()} == {
        "tidyval"
    }
