"""A project's folders and files."""

import atexit
import functools
import math
import os
import re
import shutil
import tempfile as temporary
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import uuid4
from zipfile import ZipFile

import polars as pl

from tidyval.core.collation import sort_strings
from tidyval.core.errors import ArgumentError
from tidyval.core.factors import (
    as_labels,
    is_nominal,
)
from tidyval.core.files import write_whole
from tidyval.core.frames import check_distinct
from tidyval.datasets.sources import content_of
from tidyval.rbase.binding import as_data_frame_matrix, as_dot_data_dot_frame
from tidyval.rbase.frames import as_tibble
from tidyval.rbase.patterns import compiled
from tidyval.rbase.row_names import rownames
from tidyval.rbase.text import written
from tidyval.rbase.values import (
    elements,
    is_matrix,
    is_scalar,
    labels_of,
    simplest,
    vector,
)

__all__ = [
    "basename", "dir", "dir_create", "dir_exists", "dirname", "file_exists", "file_ext",
    "file_path_sans_ext", "file_size", "fwrite", "getwd", "here", "list_files", "normalizePath",
    "path_expand", "readLines", "setwd", "tempdir", "tempfile", "textConnection", "unz", "unzip",
    "write_csv", "write_dot_csv", "write_dot_csv2", "write_table", "write_tsv",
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
    path: str = ".",
    pattern: str | None = None,
    *,
    full_names: bool = False,
    recursive: bool = False,
    ignore_case: bool = False,
) -> pl.Series:
    """The names in a folder, or with `recursive` the files below it, in R's order."""
    folder = Path(path).expanduser()
    every = (f for f in folder.rglob("*") if f.is_file()) if recursive else folder.glob("*")
    inner = [each.relative_to(folder) for each in every]
    shown = [f for f in inner if not any(part.startswith(".") for part in f.parts)]
    wanted = compiled((pattern or "").lstrip("*"), ignore_case)
    found = pl.Series([f.as_posix() for f in shown if wanted.search(f.name)], dtype=pl.String)
    names = pl.Series(sort_strings(found), dtype=pl.String)
    return f"{path}/" + names if full_names else names


dir = list_files


def _of_paths(paths: Any, function: Callable[[Path], Any]) -> Any:
    return simplest(vector([function(Path(name).expanduser()) for name in elements(paths)]))


def dirname(path: Any) -> Any:
    """Each path without its last part."""
    return _of_paths(path, lambda each: each.parent.as_posix())


def normalizePath(path: Any) -> Any:
    """Each path from the root, with no links."""
    return _of_paths(path, lambda each: each.resolve().as_posix())


def path_expand(path: Any) -> Any:
    """Each path with the home folder for `~`."""
    return _of_paths(path, Path.as_posix)


def file_ext(x: Any) -> Any:
    """What follows the last dot of each name."""
    return _of_paths(x, lambda each: each.suffix[1:])


def file_path_sans_ext(x: Any) -> Any:
    """Each path without its extension."""
    return _of_paths(x, lambda each: each.as_posix().removesuffix(each.suffix))


def file_size(x: Any) -> Any:
    """The bytes in each file."""
    return _of_paths(x, lambda each: float(each.stat().st_size) if each.exists() else math.nan)


@functools.cache
def tempdir() -> str:
    """A folder that lasts as long as the program."""
    folder = temporary.mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder).as_posix()


def tempfile(pattern: str = "file", *, fileext: str = "") -> str:
    """A name that is free in `tempdir()`."""
    return f"{tempdir()}/{pattern}{uuid4().hex}{fileext}"


def unzip(zipfile: str, files: Any = None, *, exdir: str = ".") -> None:
    """Unpack an archive, or some of its files, into a folder."""
    with ZipFile(Path(zipfile).expanduser()) as archive:
        archive.extractall(Path(exdir).expanduser(), elements(files) or None)


def unz(description: str, filename: str) -> str:
    """The path of a copy of one file in an archive, for a reader."""
    with ZipFile(Path(description).expanduser()) as archive:
        return archive.extract(filename, tempfile())


def textConnection(object: Any) -> str:
    """The path of a file that holds these lines, for a reader."""
    path = tempfile()
    written("".join(f"{line}\n" for line in elements(object)), path)
    return path


def readLines(con: str, n: int = -1, *, encoding: str = "utf-8") -> pl.Series:
    """The lines of a file."""
    lines = re.split(r"\r\n?|\n", content_of(con).decode(encoding, "replace"))
    lines = lines[:-1] if lines[-1] == "" else lines
    return pl.Series(lines if n < 0 else lines[: int(n)], dtype=pl.String)


def _as_csv(frame: pl.DataFrame, file: str, **options: Any) -> None:
    if nested := frame.select(pl.selectors.by_dtype(pl.Object) | pl.selectors.nested()).columns:
        raise ArgumentError(f"Column {nested[0]!r} holds lists, which a CSV file cannot. Drop it.")
    write_whole(Path(file).expanduser(), frame.write_csv(**options).encode())


def _with_rs_flags(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(pl.col(pl.Boolean).cast(pl.String).str.to_uppercase())


def write_csv(x: Any, file: str, *, na: str = "NA", col_names: bool = True) -> None:
    """Write a frame as readr does."""
    _as_csv(_with_rs_flags(as_tibble(x)), file, null_value=na, include_header=col_names)


def fwrite(x: Any, file: str, *, sep: str = ",", na: str = "") -> None:
    """Write a frame as data.table does."""
    _as_csv(_with_rs_flags(as_tibble(x)), file, null_value=na, separator=sep)


def _titled_rows(x: Any, row_names: bool) -> pl.DataFrame:
    frame = as_data_frame_matrix(x) if is_matrix(x) else as_dot_data_dot_frame(x)
    if row_names:
        check_distinct(["", *frame.columns], "The file")
    names = {"": rownames(frame)} if row_names else {}
    return pl.DataFrame(names | _with_rs_flags(frame).to_dict())


def write_dot_csv(
    x: Any, file: str, *, row_names: bool = True, na: str = "NA", quote: bool = True
) -> None:
    """R's `write.csv`. Strings get a `quote` if they need one."""
    style = "necessary" if quote else "never"
    _as_csv(_titled_rows(x, row_names), file, null_value=na, quote_style=style)


def write_dot_csv2(x: Any, file: str, *, row_names: bool = True, na: str = "NA") -> None:
    """R's `write.csv2`, with semicolons and decimal commas."""
    _as_csv(_titled_rows(x, row_names), file, null_value=na, separator=";", decimal_comma=True)


def write_tsv(x: Any, file: str, *, na: str = "NA") -> None:
    """Write a frame with tabs, as readr does."""
    _as_csv(_with_rs_flags(as_tibble(x)), file, null_value=na, separator="\t")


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
    """R's `write.table`. The rows' names have no title."""
    frame = vector(x).to_frame("x") if is_scalar(x) or isinstance(x, pl.Series) else as_tibble(x)

    def quoted(words: pl.Series) -> pl.Series:
        return '"' + words.str.replace_all('"', '\\"', literal=True) + '"' if quote else words

    cells = [
        (quoted(as_labels(c)) if is_nominal(c.dtype) else as_labels(c)).fill_null(na) for c in frame
    ]
    numbers = quoted(vector(rownames(x if is_matrix(x) and labels_of(x)[0] else frame)))
    rows = zip(*([numbers] if row_names else []), *cells, strict=True)
    lines: list[Any] = [*([quoted(pl.Series(frame.columns))] if col_names else []), *rows]
    write_whole(Path(file).expanduser(), "".join(sep.join(line) + "\n" for line in lines).encode())
