"""A project's folders and files."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import as_labels, is_nominal
from tidyval.core.files import write_whole
from tidyval.core.frames import check_distinct
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.text import grep
from tidyval.rbase.values import elements, is_scalar, simplest, vector

__all__ = [
    "basename",
    "dir_create",
    "dir_exists",
    "file_exists",
    "getwd",
    "here",
    "list_files",
    "setwd",
    "write_csv",
    "write_dot_csv",
    "write_table",
    "write_tsv",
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


def list_files(
    path: str = ".", pattern: str | None = None, *, full_names: bool = False
) -> pl.Series:
    """The names in a folder that match a pattern, in R's order."""
    found = (each.name for each in Path(path).expanduser().glob("[!.]*"))
    names = pl.Series(sort_strings(pl.Series(list(found), dtype=pl.String)), dtype=pl.String)
    names = names if pattern is None else grep(pattern, names, value=True)
    return f"{path}/" + names if full_names else names


def _as_csv(frame: pl.DataFrame, file: str, **options: Any) -> None:
    if nested := frame.select(pl.selectors.by_dtype(pl.Object) | pl.selectors.nested()).columns:
        raise ArgumentError(f"Column {nested[0]!r} holds lists, which a CSV file cannot. Drop it.")
    write_whole(Path(file).expanduser(), frame.write_csv(**options).encode())


def _with_rs_flags(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.Boolean).cast(pl.String).str.to_uppercase())


def write_csv(x: Any, file: str, *, na: str = "NA") -> None:
    """Write a frame as readr does."""
    _as_csv(_with_rs_flags(as_tibble(x)), file, null_value=na)


def write_tsv(x: Any, file: str, *, na: str = "NA") -> None:
    """Write a frame with tabs, as readr does."""
    _as_csv(_with_rs_flags(as_tibble(x)), file, null_value=na, separator="\t")


def write_dot_csv(
    x: Any, file: str, *, row_names: bool = True, na: str = "NA", quote: bool = True
) -> None:
    """R's `write.csv`. Rows are named by number. Strings get a `quote` if they need one."""
    frame = _with_rs_flags(as_tibble(x))
    if row_names:
        check_distinct(["", *frame.columns], "The file")
        frame = frame.with_row_index("", offset=1)
    _as_csv(frame, file, null_value=na, quote_style="necessary" if quote else "never")


def write_table(
    x: Any,
    file: str,
    *,
    quote: bool = True,
    sep: str = " ",
    na: str = "NA",
    row_names: bool = True,
    col_names: bool = True,
) -> None:
    """R's `write.table`. The rows' names are their numbers, and have no title."""
    frame = vector(x).to_frame("x") if is_scalar(x) or isinstance(x, pl.Series) else as_tibble(x)

    def quoted(words: pl.Series) -> pl.Series:
        return '"' + words.str.replace_all('"', '\\"', literal=True) + '"' if quote else words

    cells = [
        (quoted(as_labels(c)) if is_nominal(c.dtype) else as_labels(c)).fill_null(na) for c in frame
    ]
    numbers = quoted(as_labels(pl.Series(range(1, frame.height + 1), dtype=pl.Int64)))
    rows = zip(*([numbers] if row_names else []), *cells, strict=True)
    lines: list[Any] = [*([quoted(pl.Series(frame.columns))] if col_names else []), *rows]
    write_whole(Path(file).expanduser(), "".join(sep.join(line) + "\n" for line in lines).encode())
