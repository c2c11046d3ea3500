"""Matching the labels of pandas, statsmodels and scikit-learn with R's names."""

import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from tidyval.core.factors import number_label

_FACTOR_CALL = re.compile(r"\b(?:C|(?:as\.)?factor)\(\s*([^,()]+)(?:,.*)?\)")


def labelled(ours: Any, theirs: Any) -> Any:
    """A pandas Series as a dict by label, where R's value is a named vector.

    An index that only numbers the rows is no label, and is compared by position.
    """
    pandas = sys.modules.get("pandas")
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping):
        return {key: labelled(value, theirs.get(key)) for key, value in ours.items()}
    if pandas is None or not isinstance(ours, pandas.Series) or not isinstance(theirs, Mapping):
        return ours
    labels = [number_label(at) if isinstance(at, float) else str(at) for at in ours.index]
    if ours.index.dtype.kind in "iu" and set(labels) != set(theirs) and len(ours) == len(theirs):
        is_default = ours.index.equals(pandas.RangeIndex(len(ours)))
        only_count = is_default or [str(row + 1) for row in ours.index] == list(theirs)
        labels = list(theirs) if only_count else labels
    values = ours.astype(object).where(ours.notna(), None).tolist()
    return dict(zip(labels, values, strict=True)) if len(set(labels)) == len(labels) else ours


def labels_in(value: Any) -> list[str]:
    """The labels that `labelled` may compare, in a value or in the values of a dict."""
    if isinstance(value, Mapping):
        return [label for part in value.values() for label in labels_in(part)]
    pandas = sys.modules.get("pandas")
    if pandas is None or not isinstance(value, pandas.Series):
        return []
    return [] if value.index.equals(pandas.RangeIndex(len(value))) else list(map(str, value.index))


def plain_term(name: str) -> str:
    """What `C(cyl)[T.6]`, `cyl_6` and `factor(cyl)6` have in common."""
    name = ":".join(_FACTOR_CALL.sub(r"\1", part) for part in str(name).split(":"))
    name = re.sub(r"[\W_]", "", name.replace("[T.", "").replace("np.", "")).lower()
    return "intercept" if name == "const" else name


def respelling(ours: Iterable[str], theirs: Iterable[str]) -> dict[str, str] | None:
    """For each of R's names, ours for the same term, if the two have the same terms."""
    ours, theirs = list(ours), list(theirs)
    mine = {plain_term(name): name for name in ours}
    terms = list(map(plain_term, theirs))
    if len(mine) != len(ours) or sorted(mine) != sorted(terms):
        return None
    return {name: mine[term] for name, term in zip(theirs, terms, strict=True)}
