"""Which call of `tv.data` gives the data set that a name stands for in R."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import polars as pl

from tidyval.core.errors import TidyvalError
from tidyval.datasets.catalogue import FOLDER, SHIPPED
from tidyval.datasets.load import described_sets, rdatasets_of
from tidyval.datasets.packages import PackageData, package_data
from tidyval.rbase.package_lists import named_matrix
from tidyval.rbase.values import Matrix
from tidyval.translator.code import Code, Kind

_ATTACHES = {
    "tidymodels": ("modeldata", "ggplot2", "dplyr", "tidyr", "yardstick", "infer"),
    "tidyverse": ("ggplot2", "dplyr", "tidyr", "forcats"),
    "caret": ("ggplot2", "lattice"),
    "UsingR": ("MASS", "HistData"),
    "censored": ("survival",),
    "car": ("carData",),
    "mosaic": ("mosaicData",),
}
# The data of these is there once they are attached.
_LAZY = (
    "ISLR", "ISLR2", "dslabs", "palmerpenguins", "titanic", "HistData", "openintro", "AmesHousing",
    "beans", "datarium", "ElemStatLearn", "faraway", "fivethirtyeight", "forested", "medicaldata",
    "moderndive", "mosaicData", "NHSRdatasets", "UsingR", "wooldridge",
)  # fmt: skip
# Besides those and the ones that are described, these are attached for their data.
_DATA_PACKAGES = (
    *_LAZY, "AppliedPredictiveModeling", "kernlab", "pls", "AER", "C50", "DAAG", "earth", "infer",
    "ipred", "rattle", "Stat2Data", "stacks", "TH.data",
)  # fmt: skip
_KINDS = {"frame": Kind.FRAME, "matrix": Kind.FRAME, "vector": Kind.SERIES, "list": Kind.UNKNOWN}


def _packages(attached: Sequence[str]) -> list[str]:
    return [each for package in attached for each in (package, *_ATTACHES.get(package, ()))]


def _home(name: str, packages: Sequence[str]) -> str | None:
    """The first of the packages that is known, without looking, to hold the frame."""
    for package in _packages(packages):
        is_shipped = package in SHIPPED.get(name, ())
        if is_shipped or name in described_sets().get(package, ()):
            return package
    return None


@cache
def _opened(package: str) -> PackageData | None:
    try:
        return package_data(package)
    except TidyvalError:
        return None


def _from_files(name: str, package: str) -> Code | None:
    found = _opened(package)
    try:
        about = found.describe(name) if found is not None else None
    except TidyvalError:
        return None
    if about is None or about.kind not in _KINDS:
        return None
    loader = f"tv.data({name!r}, package={package!r})"
    if found is not None and about.kind == "list":
        with suppress(TidyvalError):
            value = found.load(name, special=named_matrix)
            parts = value.values() if isinstance(value, dict) else value
            if any(isinstance(part, Matrix) for part in parts):
                loader = f"rbase.data_with_dimnames({name!r}, package={package!r})"
            return of_value(value).written(loader)
    if found is not None and about.kind == "matrix":
        # With no names for its columns, it stays an array.
        return replace(of_value(found.load(name)), text=loader, tibble=False)
    return Code(loader, _KINDS[about.kind], tibble=about.is_tibble)


def of_value(value: object) -> Code:
    """What is known of a variable that will be read from a file which holds this now."""
    if type(value) is dict:
        return Code("", fields=tuple((name, of_value(item)) for name, item in value.items()))
    kinds: dict[type, Kind] = {pl.DataFrame: Kind.FRAME, pl.Series: Kind.SERIES}
    return Code("", kinds.get(type(value), Kind.UNKNOWN))


def data_object(name: str, packages: Sequence[str], *, anywhere: bool) -> Code | None:
    """The object of that name in the first package to have one. `anywhere` adds shipped sets."""
    package, tibble = _home(name, packages), data_is_tibble(name, packages)
    if name == "penguins" and list(packages) == ["datasets"] and not anywhere:
        return Code("tv.data('penguins', package='datasets')", Kind.FRAME, tibble=False)
    if name == "penguins" and _home(name, [p for p in packages if p != "datasets"]) is None:
        package = next((p for p in _packages(packages) if p == "modeldata"), None)
    if name == "stations" and "modeldata" in _packages(packages):
        # It comes with `Chicago`, and names that frame's stations.
        names = "pl.Series(tv.data('Chicago').columns[1:21])"
        return Code(names, Kind.SERIES, inner=Code("", Kind.STRING))
    if package is not None and package not in SHIPPED.get(name, ()):
        return Code(f"tv.data({name!r}, package={package!r})", Kind.FRAME, tibble=tibble)
    if package or (anywhere and SHIPPED.get(name)):
        return Code(f"tv.data({name!r})", Kind.FRAME, tibble=tibble)
    # These have lists and vectors too, which are visible once the package is attached.
    found = (_from_files(name, p) for p in _packages(packages) if p in _LAZY)
    return next(filter(None, found), None) or _collected(name, packages)


def _collected(name: str, packages: Sequence[str]) -> Code | None:
    """A table that the installed rdatasets collection knows one of the packages to have."""
    package = next((each for each in _packages(packages) if name in rdatasets_of(each)), None)
    if package is None or package == "datasets":
        return None
    loader = Code(f"tv.data({name!r}, package={package!r})", Kind.FRAME)
    if _opened(package) is None:
        return loader
    # A package may hold only a promise of a table, which the collection then makes good.
    return _from_files(name, package) or (loader if package in described_sets() else None)


def qualified_data(name: str, package: str) -> Code | None:
    """The object `package::name`, if the package is known for its data or is named for it."""
    is_for_data = package in (*_DATA_PACKAGES, *described_sets()) or "data" in package.lower()
    found = data_object(name, [package], anywhere=False)
    return found or (_from_files(name, package) if is_for_data and package != "datasets" else None)


@cache
def shipped_columns(loader: str) -> tuple[str, ...]:
    """The columns that a call of `tv.data` gives, if the set ships with tidyval."""
    name = next((name for name in SHIPPED if loader == f"tv.data({name!r})"), None)
    return () if name is None else tuple(pl.read_parquet_schema(FOLDER / f"{name}.parquet"))


def data_topic(name: str, packages: Sequence[str], named: str | None) -> dict[str, Code]:
    """The objects that R's `data(name)` defines. This may download the data of a package.

    Unless a package is `named`, only those that are known for their data are looked into.
    """
    known = [p for p in _packages(packages) if p in _DATA_PACKAGES or p in described_sets()]
    for package in [named] if named else known:
        found = _opened(package) if package != "datasets" else None
        if found is not None and name in found.topics:
            objects = {each: _from_files(each, package) for each in found.topics[name]}
            return {each: code for each, code in objects.items() if code is not None}
    return {}


def may_hide(name: str, packages: Sequence[str]) -> bool:
    """Whether a set of this name is, or may be, another than the one that ships with tidyval."""
    if name not in SHIPPED or _home(name, packages) is not None:
        return False
    opened = (_opened(p) for p in _packages(packages) if p in _DATA_PACKAGES)
    return any(found is None or name in found.topics for found in opened)


def data_is_tibble(name: str, packages: Sequence[str]) -> bool | None:
    package = _home(name, packages) or next(iter(SHIPPED.get(name, ())), "")
    found = described_sets().get(package, {}).get(name)
    return None if found is None else found["tibble"]


@cache
def tibble_sets() -> frozenset[str]:
    every = (found for sets in described_sets().values() for found in sets.items())
    return frozenset(name for name, about in every if about["tibble"])
