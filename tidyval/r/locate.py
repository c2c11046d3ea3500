"""Where R is, and where the files of the bridge's R side are."""

import os
import sys
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from tidyval.core.errors import TidyvalError

HOW_TO_GET_R = (
    "Install tidyval's `r` extra and run `tidyval r install`, "
    "or set TIDYVAL_R_PYTHON to a Python that has rpy2."
)
WINDOWS = sys.platform == "win32"


class RNotFoundError(TidyvalError, RuntimeError):
    """There is no R to run."""


class Interpreter(NamedTuple):
    """A Python that can embed R, and the reason why it was chosen."""

    python: Path
    source: str


def side_file(name: str) -> Path:
    """A file of `r/`: a wheel has it in the package, and a checkout beside the package."""
    here = Path(__file__).parent
    packaged = here / "side"
    return (packaged if packaged.is_dir() else here.parent.parent / "r") / name


def managed_prefix() -> Path:
    """The folder of the R that `tidyval r install` builds. Each list of packages has its own."""
    from platformdirs import user_cache_path

    digest = sha256(side_file("environment.yml").read_text("utf-8").encode()).hexdigest()
    return user_cache_path("tidyval") / f"r-{digest[:8]}"


def completion_mark(prefix: Path) -> Path:
    """The file that an installation writes last."""
    return prefix / ".complete"


def python_in(prefix: Path) -> Path:
    return prefix / ("python.exe" if WINDOWS else "bin/python")


def find_interpreter() -> Interpreter:
    """`TIDYVAL_R_PYTHON`, else the managed R, else this Python if it has rpy2."""
    if chosen := os.environ.get("TIDYVAL_R_PYTHON"):
        if not Path(chosen).is_file():
            raise RNotFoundError(
                f"TIDYVAL_R_PYTHON is {chosen!r}, which is not a file. "
                "Set it to the path of a Python that has rpy2, or unset it."
            )
        return Interpreter(Path(chosen).absolute(), "TIDYVAL_R_PYTHON")
    prefix = managed_prefix()
    if completion_mark(prefix).exists():
        return Interpreter(python_in(prefix), "tidyval r install")
    if find_spec("rpy2") is not None:
        return Interpreter(Path(sys.executable), "this Python, which has rpy2")
    raise RNotFoundError(f"This needs R, and none was found. {HOW_TO_GET_R}")


def is_available() -> bool:
    """Whether there is an R to run. It is not started."""
    try:
        find_interpreter()
    except RNotFoundError:
        return False
    return True


def worker_environment(python: Path) -> dict[str, str]:
    """Variables under which R starts without conda's activation and sorts alike everywhere."""
    locale = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
    environment = os.environ | {"LC_ALL": locale, "LANGUAGE": "en", "TZ": "UTC", "NO_COLOR": "1"}
    prefix = python.parent if WINDOWS else python.parent.parent
    home = prefix / "lib" / "R"
    if home.is_dir():
        programs = [python.parent, *[prefix / "Library" / "bin"] * WINDOWS]
        environment["R_HOME"] = str(home)
        environment["PATH"] = os.pathsep.join([*map(str, programs), *os.get_exec_path()])
    if prefix == managed_prefix():
        # A user's own packages were built for another R, and have other versions.
        environment |= dict.fromkeys(("R_ENVIRON_USER", "R_PROFILE_USER"), os.devnull)
        environment["R_LIBS_USER"] = "NULL"
    return environment
