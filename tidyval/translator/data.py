"""Which call of `tv.data` gives the data set that a name stands for in R."""

from collections.abc import Sequence
from functools import cache

from tidyval.datasets.catalogue import SHIPPED
from tidyval.datasets.load import described_sets, rdatasets_of


def _home(name: str, packages: Sequence[str]) -> str | None:
    """The first of the packages to hold the set. One whose factors are unknown does not count."""
    for attached in packages:
        package = {"tidymodels": "modeldata", "tidyverse": "ggplot2"}.get(attached, attached)
        is_described = name in described_sets().get(package, ())
        is_shipped = package in SHIPPED.get(name, ()) or (name, package) == (
            "penguins",
            "modeldata",
        )
        if is_shipped or (is_described and name in rdatasets_of(package)):
            return package
    return None


def data_call(name: str, packages: Sequence[str], *, anywhere: bool) -> str | None:
    """`anywhere` adds all shipped sets to those of the packages."""
    package = _home(name, packages)
    if package is not None and package not in SHIPPED.get(name, ()):
        return f"tv.data({name!r}, package={package!r})"
    return f"tv.data({name!r})" if package or (anywhere and SHIPPED.get(name)) else None


def data_is_tibble(name: str, packages: Sequence[str]) -> bool | None:
    package = _home(name, packages) or next(iter(SHIPPED.get(name, ())), "")
    found = described_sets().get(package, {}).get(name)
    return None if found is None else found["tibble"]


@cache
def tibble_sets() -> frozenset[str]:
    every = (found for sets in described_sets().values() for found in sets.items())
    return frozenset(name for name, about in every if about["tibble"])
