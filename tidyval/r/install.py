"""Building the R that tidyval is checked against, from conda-forge, in the user's cache."""

import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from tidyval.core.errors import TidyvalError, import_extra, listing
from tidyval.datasets.repositories import check_package, conda_channel, conda_name, cran, run_to_end
from tidyval.r import locate
from tidyval.r.locate import completion_mark, find_interpreter, managed_prefix, python_in, side_file
from tidyval.r.session import Worker
from tidyval.r.values import eval
from tidyval.r.wire import from_wire, to_wire

_PACKAGES = [
    "tidymodels", "rsample", "recipes", "parsnip", "workflows", "tune", "dials", "yardstick",
    "finetune", "caret", "glmnet", "rpart", "ranger", "xgboost", "kknn", "kernlab", "nnet",
]  # fmt: skip
_DESCRIBE = """
version_of <- function(name) if (nzchar(system.file(package = name))) format(packageVersion(name))
list(version = format(getRversion()), home = R.home(), packages = Map(version_of, names))
"""
_ABSENT = "as.list(Filter(function(name) !nzchar(system.file(package = name)), names))"
_FROM_CRAN = "utils::install.packages(names, .Library, repos = repository, type = type); NULL"
_RPY2_FROM_PYPI = "rpy2-rinterface>=3.6,<3.7"


class InstallError(TidyvalError, RuntimeError):
    """R, or a package for it, could not be installed."""


class _Unsolvable(InstallError):
    """conda-forge has no set of packages that fit together on this kind of computer."""


def install(*packages: str, progress: bool = True) -> Path:
    """Install R, tidymodels, caret and the engines, unless that is done, and return the folder.

    `packages` are further R packages, as `library()` spells them. Each comes from conda-forge, or
    else from CRAN; those that are installed keep their versions. `progress=False` shows no bars.
    A run that was interrupted is started again, from the packages that it had downloaded.
    """
    wanted = [check_package(package) for package in dict.fromkeys(packages)]
    prefix = managed_prefix()
    if completion_mark(prefix).exists() and not wanted:
        return prefix
    filelock = import_extra("filelock", "r", "Installing R")
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(prefix.with_suffix(".lock")):
        if not completion_mark(prefix).exists():
            if prefix.exists():
                shutil.rmtree(prefix)
            run_to_end(_build(prefix, progress))
            _try_out(prefix)
            completion_mark(prefix).touch()
        if wanted:
            _add(prefix, wanted, progress)
    return prefix


async def _build(prefix: Path, progress: bool) -> None:
    specs = yaml.safe_load(side_file("environment.yml").read_text("utf-8"))["dependencies"]
    if locate.WINDOWS:
        specs = ["pip", *(spec for spec in specs if not spec.startswith("rpy2"))]
    await _link(await _solve(specs, [], prefix, progress), prefix, progress)
    if locate.WINDOWS:
        _install_rpy2(python_in(prefix))


def _install_rpy2(python: Path) -> None:
    command: list[str | Path] = [python, "-I", "-m", "pip", "install", _RPY2_FROM_PYPI]
    ran = subprocess.run(
        command, env=locate.worker_environment(python), capture_output=True, errors="replace"
    )
    if ran.returncode:
        raise InstallError(
            f"rpy2 could not be installed from PyPI:\n{ran.stderr.strip()[-600:]}\n"
            "Check the network, and run `tidyval r install` again."
        )


@contextmanager
def _rattler() -> Iterator[Any]:
    rattler = import_extra("rattler", "r", "Installing R")
    from rattler.exceptions import GatewayError, InstallerError, SolverError

    try:
        yield rattler
    except SolverError as error:
        raise _Unsolvable(
            "conda-forge answered, but its packages for this kind of computer do not fit "
            f"together:\n{str(error).strip()}\nInstall R and tidymodels from CRAN instead, and "
            "tidyval's `rpy2` extra, with which tidyval uses that R."
        ) from error
    except (GatewayError, InstallerError) as error:
        raise InstallError(
            f"Installing from conda-forge failed: {error}\n"
            "Check the network and the disk, and run `tidyval r install` again."
        ) from error


async def _solve(specs: list[str], kept: list[Any], prefix: Path, progress: bool) -> list[Any]:
    with _rattler() as rattler:
        records: list[Any] = await rattler.solve(
            [conda_channel()],
            [*specs, *(record.name.normalized for record in kept)],
            gateway=rattler.Gateway(prefix.parent / "index", show_progress=progress),
            pinned_packages=kept,
            virtual_packages=rattler.VirtualPackage.detect(),
        )
    return records


async def _link(records: list[Any], prefix: Path, progress: bool) -> None:
    with _rattler() as rattler:
        await rattler.install(
            records, prefix, cache_dir=prefix.parent / "packages", show_progress=progress
        )


async def _add_from_conda(prefix: Path, packages: Sequence[str], progress: bool) -> None:
    """Add those that conda-forge has in a build that fits what is installed."""
    with _rattler() as rattler:
        files = (prefix / "conda-meta").glob("*.json")
        records = installed = [rattler.PrefixRecord.from_path(file) for file in files]
    for package in packages:
        try:
            records = await _solve([conda_name(package)], records, prefix, progress)
        except _Unsolvable:
            continue
    if len(records) > len(installed):
        await _link(records, prefix, progress)


def _add(prefix: Path, packages: list[str], progress: bool) -> None:
    if absent := _ask(prefix, _ABSENT, names=packages)["value"]:
        run_to_end(_add_from_conda(prefix, absent, progress))
        absent = _ask(prefix, _ABSENT, names=absent)["value"]
    if not absent:
        return
    # CRAN's binaries are linked to CRAN's own build of R.
    said = _ask(prefix, _FROM_CRAN, names=absent, repository=cran(), type="source")["warnings"]
    if absent := _ask(prefix, _ABSENT, names=absent)["value"]:
        reasons = "".join(f"\n  {' '.join(reason.split())}" for reason in said)
        raise InstallError(
            f"{listing(absent)} could not be installed: conda-forge has no build that fits this R, "
            f"and installing from {cran()} failed.{reasons}\n"
            "Check the name, whose case counts, and the network."
        )


def _ask(prefix: Path, code: str, **inputs: Any) -> dict[str, Any]:
    """Run code in this installation, whichever R is otherwise in use."""
    worker = Worker(python_in(prefix))
    try:
        reply = worker.exchange(code, to_wire(inputs, "inputs"), None)
    finally:
        worker.stop()
    if "error" in reply:
        raise InstallError(f"The R in {prefix} failed: {from_wire(reply['error'])}")
    return {name: from_wire(part) for name, part in reply.items()}


def _try_out(prefix: Path) -> None:
    _ask(prefix, "library(tidymodels); NULL")


def status() -> str:
    """Which R is used, and its packages. It raises `RNotFoundError` if there is none."""
    python, source = find_interpreter()
    found = eval(_DESCRIBE, names=_PACKAGES)
    lines = [f"R {found['version']} in {found['home']}", f"Run by {python} ({source})"]
    lines += [f"  {name:<14}{found['packages'][name] or 'missing'}" for name in _PACKAGES]
    return "\n".join(lines)
