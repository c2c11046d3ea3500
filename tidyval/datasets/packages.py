"""The data sets of an R package, read from its own files with no R."""

import bz2
import lzma
import re
import zlib
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import polars as pl

from tidyval.core.errors import ArgumentError, alternatives, import_extra
from tidyval.core.factors import as_factor, from_codes
from tidyval.core.intake import as_frame
from tidyval.core.names import make_name, make_unique, repaired
from tidyval.core.wire import ATOMIC, Wire, attribute, parts_of, to_series
from tidyval.datasets.r_values import (
    NoPythonForm,
    Reader,
    Special,
    dimension_names,
    is_frame,
    row_names,
    vector_of,
    with_names_first,
)
from tidyval.datasets.repositories import cache_folder, check_package

_DATA_FILE = re.compile(r"(.+)\.(rda|rdata|tab|txt|csv|r)(\.gz|\.bz2|\.xz)?", re.IGNORECASE)


class NoSuchDataError(ArgumentError):
    """A package has no data set of that name."""


class Description(NamedTuple):
    """What an object is in R."""

    kind: Literal["frame", "matrix", "vector", "list", "other"]
    is_tibble: bool = False
    has_row_names: bool = False


def package_data(package: str) -> "PackageData":
    """A package's data: from the managed R if it has them, else from the cache, filled once."""
    check_package(package)
    import_extra("rdata", "data", "Reading an R package's data")
    marks = sorted(cache_folder().glob("r-*/.complete"), key=lambda mark: -mark.stat().st_mtime)
    for mark in marks:
        if (installed := mark.parent / "lib" / "R" / "library" / package).is_dir():
            return _opened(package, installed / "data")
    folder = cache_folder() / "data" / package.lower()
    if not folder.is_dir():
        from tidyval.datasets.downloads import download_data

        download_data(package, folder)
    return _opened(package, folder)


@lru_cache(maxsize=32)
def _opened(package: str, folder: Path) -> "PackageData":
    return PackageData(package, folder)


class PackageData:
    """A `data` folder, with a lazy-load database or with a file for each data set."""

    def __init__(self, package: str, folder: Path) -> None:
        self.package, self.folder = package, folder
        matches = (_DATA_FILE.fullmatch(file.name) for file in sorted(folder.glob("*")))
        self._files = {
            found[1]: (folder / found[0], found[2].lower()) for found in matches if found
        }
        self._index = parts_of(self._rds("Rdata.rdx")) if (folder / "Rdata.rdx").exists() else {}
        self._places = parts_of(self._index["variables"]) if self._index else {}

    @cached_property
    def topics(self) -> dict[str, tuple[str, ...]]:
        """Each name that R's `data()` takes, with the objects that it defines."""
        listed = parts_of(self._rds("Rdata.rds")) if self._index else {}
        topics = {topic: tuple(objects[1]) for topic, objects in listed.items()}
        for topic, (file, form) in self._files.items():
            topics[topic] = tuple(self._workspace(file)) if form.startswith("rda") else (topic,)
        return topics

    def describe(self, name: str) -> Description:
        """What kind of object `name` is in R."""
        found = self._objects(name).get(name)
        if isinstance(found, Path):
            return Description("frame", has_row_names=bool(_read_text(found)[1]))
        if found is None or found[0] not in (*ATOMIC, "list"):
            return Description("other")
        if is_frame(found):
            return Description(
                "frame", "tbl_df" in attribute(found, "class"), bool(row_names(found))
            )
        if len(attribute(found, "dim")) == 2:
            return Description("matrix", has_row_names=bool(dimension_names(found, 0)))
        return Description("list" if found[0] == "list" else "vector")

    def load(self, name: str, rownames: str | None = None, special: Special | None = None) -> Any:
        """The object `name`, or by their own names, the objects that `data(name)` defines."""
        objects, reader = self._objects(name), Reader(rownames, special)
        try:
            if name in objects or len(objects) == 1:
                return _value(objects.get(name) or next(iter(objects.values())), reader)
            return {each: _value(found, reader) for each, found in objects.items()}
        except NoPythonForm as error:
            raise NoPythonForm(
                f"{name!r} of {self.package} needs R: {error} Run `tidyval r install "
                f"{self.package}`, and read it with tv.r.eval() or tv.r.data()."
            ) from error

    def _objects(self, name: str) -> dict[str, Wire | Path]:
        if name in self._places:
            return {name: self._fetched(name)}
        if name in self._files:
            file, form = self._files[name]
            if form == "r":
                return {name: ("script", None, {})}
            return {**self._workspace(file)} if form.startswith("rda") else {name: file}
        if name in self.topics:
            return {each: self._fetched(each) for each in self.topics[name]}
        for topic, objects in self.topics.items():
            if name in objects:
                return {name: self._objects(topic)[name]}
        known = sorted({*self.topics, *(each for some in self.topics.values() for each in some)})
        raise NoSuchDataError(f"{self.package} has no {name!r}. {alternatives(name, known)}")

    def _rds(self, name: str) -> Wire:
        from tidyval.datasets.serialized import parse, reading, unpacked

        with reading(self.folder / name):
            return parse(unpacked((self.folder / name).read_bytes())[0])

    def _workspace(self, file: Path) -> dict[str, Wire]:
        from tidyval.datasets.serialized import parse_workspace, reading, unpacked

        with reading(file):
            return parse_workspace(unpacked(file.read_bytes())[0])

    def _fetched(self, name: str) -> Wire:
        from tidyval.datasets.serialized import parse, reading

        start, size = to_series(self._places[name]).cast(pl.Int64)
        with reading(self.folder / "Rdata.rdb"), (self.folder / "Rdata.rdb").open("rb") as file:
            file.seek(start)
            return parse(_inflated(file.read(size), int(to_series(self._index["compressed"])[0])))


def _inflated(entry: bytes, compression: int) -> bytes:
    """A database entry: its length, for bzip2 and xz a letter for the method, and its content."""
    if compression < 2:
        return zlib.decompress(entry[4:]) if compression else entry
    method, content = entry[4:5], entry[5:]
    if method == b"Z":
        filters = [{"id": lzma.FILTER_LZMA2, "dict_size": 1 << 26}]
        return lzma.decompress(content, lzma.FORMAT_RAW, filters=filters)
    if method == b"2":
        return bz2.decompress(content)
    return zlib.decompress(content) if method == b"1" else content


def _value(found: Wire | Path, reader: Reader) -> Any:
    """As any other value of R's, except that what has labelled rows or columns is a frame."""
    if isinstance(found, Path):
        frame, names = _read_text(found)
        return with_names_first(frame, reader.rownames, names)
    classes, shape = attribute(found, "class"), attribute(found, "dim")
    if found[0] not in ATOMIC:
        return reader.value(found)
    if "table" in classes:
        return with_names_first(_counts(found, shape), reader.rownames, [])
    if len(shape) == 2 and dimension_names(found, 1):
        return reader.matrix_as_frame(found)
    if "ts" in classes and len(shape) < 2:
        values, (start, end, _) = vector_of(found), attribute(found, "tsp")
        series = pl.DataFrame({"time": np.linspace(start, end, len(values)), "value": values})
        return with_names_first(series, reader.rownames, [])
    return reader.value(found)


def _counts(table: Wire, shape: list[int]) -> pl.DataFrame:
    """A table with a row for each cell, as R's `as.data.frame` gives it."""
    counts = vector_of(table)
    given = attribute(table[2]["dimnames"], "names") if "dimnames" in table[2] else []
    names = [name or f"Var{at}" for at, name in enumerate(given or [""] * len(shape), 1)]
    places = np.unravel_index(np.arange(len(counts)), shape, order="F")
    labels = (dimension_names(table, at) or map(str, range(1, n + 1)) for at, n in enumerate(shape))
    columns = [from_codes("", at, list(each)) for at, each in zip(places, labels, strict=True)]
    return pl.DataFrame(dict(zip(repaired([*names, "Freq"]), [*columns, counts], strict=True)))


def _read_text(file: Path) -> tuple[pl.DataFrame, list[str]]:
    """A table in text, as `data()` reads it, and its row names."""
    import pandas as pd

    table = pd.read_csv(
        file,
        sep=";" if ".csv" in file.name.lower() else r"\s+",
        comment="#",
        na_values=["NA"],
        keep_default_na=False,
        dtype_backend="numpy_nullable",
    )
    names = [] if table.index.equals(pd.RangeIndex(len(table))) else list(map(str, table.index))
    frame = as_frame(table.reset_index(drop=True))
    frame.columns = make_unique(map(make_name, frame.columns))
    return frame.with_columns(as_factor(c) for c in frame if c.dtype == pl.String), names
