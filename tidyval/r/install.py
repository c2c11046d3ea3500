"""Building the R that tidyval is checked against, from conda-forge, in the user's cache."""

import asyncio
import shutil
from pathlib import Path

import yaml

from tidyval.core.errors import TidyvalError, import_extra
from tidyval.r.locate import completion_mark, find_interpreter, managed_prefix, python_in, side_file
from tidyval.r.session import Worker
from tidyval.r.values import eval
from tidyval.r.wire import to_wire

_PACKAGES = [
    "tidymodels", "rsample", "recipes", "parsnip", "workflows", "tune", "dials", "yardstick",
    "finetune", "caret", "glmnet", "rpart", "ranger", "xgboost", "kknn", "kernlab", "nnet",
]  # fmt: skip
_DESCRIBE = """
version_of <- function(name) if (nzchar(system.file(package = name))) format(packageVersion(name))
list(version = format(getRversion()), home = R.home(), packages = Map(version_of, names))
"""


class InstallError(TidyvalError, RuntimeError):
    """R could not be installed."""


def install(progress: bool = True) -> Path:
    """Install R, tidymodels, caret and the engines, unless that is done, and return the folder.

    A run that was interrupted is started again, from the packages that it had downloaded.
    """
    prefix = managed_prefix()
    if completion_mark(prefix).exists():
        return prefix
    filelock = import_extra("filelock", "r", "Installing R")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(prefix.with_suffix(".lock")):
        if not completion_mark(prefix).exists():
            if prefix.exists():
                shutil.rmtree(prefix)
            asyncio.run(_build(prefix, progress))
            _try_out(prefix)
            completion_mark(prefix).touch()
    return prefix


async def _build(prefix: Path, progress: bool) -> None:
    rattler = import_extra("rattler", "r", "Installing R")
    wanted = yaml.safe_load(side_file("environment.yml").read_text("utf-8"))
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    try:
        records = await rattler.solve(
            wanted["channels"],
            wanted["dependencies"],
            gateway=rattler.Gateway(prefix.parent / "index", show_progress=progress),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            records, prefix, cache_dir=prefix.parent / "packages", show_progress=progress
        )
    except (GatewayError, SolverError, InstallerError) as error:
        raise InstallError(
            f"R could not be installed from conda-forge: {error}\n"
            "Check the network and the disk, and run `tidyval r install` again."
        ) from error


def _try_out(prefix: Path) -> None:
    worker = Worker(python_in(prefix))
    try:
        reply = worker.exchange("library(tidymodels); NULL", to_wire({}, "inputs"), None)
    finally:
        worker.stop()
    if "error" in reply:
        raise InstallError(f"The new R in {prefix} cannot load tidymodels: {reply['error'][1][0]}")


def status() -> str:
    """Which R is used, and its packages. It raises `RNotFoundError` if there is none."""
    python, source = find_interpreter()
    found = eval(_DESCRIBE, names=_PACKAGES)
    lines = [f"R {found['version']} in {found['home']}", f"Run by {python} ({source})"]
    lines += [f"  {name:<14}{found['packages'][name] or 'missing'}" for name in _PACKAGES]
    return "\n".join(lines)
