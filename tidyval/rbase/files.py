"""A project's folders and files."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from tidyval.core.errors import ArgumentError
from tidyval.core.files import write_whole
from tidyval.core.frames import check_distinct
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.values import elements, simplest, vector

__all__ = [
    "basename", "dir_create", "dir_exists", "file_exists", "getwd", "here", "setwd", "write_csv",
    "write_dot_csv",
]  # fmt: skip

_ROOT_MARKS = (".here", "*.Rproj", "_quarto.yml", "DESCRIPTION", ".git")


def project_root(folder: Path) -> Path:
    """The nearest folder, from this one up, that is marked as a project's. Else this one."""
    start = folder.resolve()
    marked = (f for f in (start, *start.parents) if any(any(f.glob(m)) for m in _ROOT_MARKS))
    return next(marked, start)


def here(*parts: str) -> str:
    """A path from the root of the project that the working directory is in."""
    return project_root(Path()).joinpath(*parts).as_posix()


def getwd() -> str:
    """The working directory."""
    return Path.cwd().as_posix()


def setwd(dir: str) -> None:
    """Change the working directory."""
    os.chdir(Path(dir).expanduser())


def file_exists(file: Any) -> Any:
    """Whether each file or folder exists."""
    return simplest(vector([Path(name).expanduser().exists() for name in elements(file)]))


def dir_exists(paths: Any) -> Any:
    """Whether each folder exists."""
    return simplest(vector([Path(name).expanduser().is_dir() for name in elements(paths)]))


def dir_create(path: str, *, recursive: bool = False) -> None:
    """Make a folder, unless it exists."""
    Path(path).expanduser().mkdir(parents=recursive, exist_ok=True)


def basename(path: Any) -> Any:
    """The last part of each path."""
    return simplest(vector([Path(name).name for name in elements(path)]))


def _as_csv(frame: pl.DataFrame, file: str, **options: Any) -> None:
    if nested := frame.select(pl.selectors.by_dtype(pl.Object) | pl.selectors.nested()).columns:
        raise ArgumentError(f"Column {nested[0]!r} holds lists, which a CSV file cannot. Drop it.")
    write_whole(Path(file).expanduser(), frame.write_csv(**options).encode())


def _with_rs_flags(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.Boolean).cast(pl.String).str.to_uppercase())


def write_csv(x: Any, file: str, *, na: str = "NA") -> None:
    """Write a frame as readr does."""
    _as_csv(_with_rs_flags(as_tibble(x)), file, null_value=na)


def write_dot_csv(x: Any, file: str, *, row_names: bool = True, na: str = "NA") -> None:
    """R's `write.csv`. The rows' names are their numbers."""
    frame = _with_rs_flags(as_tibble(x))
    if row_names:
        check_distinct(["", *frame.columns], "The file")
        frame = frame.with_row_index("", offset=1)
    _as_csv(frame, file, null_value=na)
