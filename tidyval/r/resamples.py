"""rsample's splits and resample sets as tidyval's own, and back, row for row."""

import re
from collections.abc import Mapping
from dataclasses import replace
from hashlib import blake2b
from typing import Any

import numpy as np
import polars as pl

from tidyval.core.arrays import Ints
from tidyval.core.errors import DataError
from tidyval.core.wire import ATOMIC, Wire, attribute, parts_of, to_series
from tidyval.datasets.r_values import NoPythonForm, Reader
from tidyval.r.wire import from_wire, to_wire, with_attributes
from tidyval.rsample.nested import InnerResamples, NestedRset
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit, as_array, other_rows

# For each kind of set: its classes after its own name, and the classes of its splits.
_SETS = {
    "apparent": ("", "apparent_split"),
    "bootstraps": ("", "boot_split"),
    "clustering_cv": ("", "clustering_split"),
    "group_bootstraps": ("bootstraps group_rset", "group_boot_split boot_split"),
    "group_mc_cv": ("mc_cv group_rset", "group_mc_split mc_split"),
    "group_validation_split": ("validation_split group_rset", "group_val_split val_split"),
    "group_vfold_cv": ("vfold_cv group_rset", "group_vfold_split vfold_split"),
    "loo_cv": ("", "loo_split"),
    "manual_rset": ("", ""),
    "mc_cv": ("", "mc_split"),
    "permutations": ("", "perm_split"),
    "rolling_origin": ("", "rof_split"),
    "sliding_index": ("", "sliding_index_split"),
    "sliding_period": ("", "sliding_period_split"),
    "sliding_window": ("", "sliding_window_split"),
    "validation_set": ("", "val_split"),
    "validation_split": ("", "val_split"),
    "validation_time_split": ("validation_split", "val_time_split val_split"),
    "vfold_cv": ("", "vfold_split"),
}
_SPLITS = {kind: classes for kind, (_, classes) in _SETS.items()} | {
    "initial_split": "initial_split mc_split",
    "initial_time_split": "initial_time_split initial_split",
    "group_initial_split": "group_initial_split initial_split group_mc_split mc_split",
}
_KIND_OF_SPLIT = {classes.split()[0]: kind for kind, classes in _SPLITS.items() if classes}
_THREE_WAY = ("initial_validation_split", "three_way_split")
_NO_SETTINGS = ("names", "class", "row.names", "fingerprint", "col_id", "origin_3way")
_COUNTS = ("v", "repeats", "times", "breaks", "lag", "initial", "assess", "skip")
_COLUMN = re.compile(r"splits|id\d?|inner_resamples")
_MISSING = to_wire([None], "out_id")


def resampling_of(wire: Wire, reader: Reader) -> Split | ThreeWaySplit | Rset | None:
    """The split or set that a wire holds. A set with columns of its own is none."""
    classes = attribute(wire, "class")
    decoder = _Decoder(reader)
    try:
        if "rsplit" in classes:
            kind = next(filter(None, map(_KIND_OF_SPLIT.get, classes)), "make_splits")
            return decoder.split(wire, kind, _settings(wire[2]))
        if "three_way_split" in classes:
            return decoder.three_way(wire, classes[0])
        if "rset" in classes and all(map(_COLUMN.fullmatch, attribute(wire, "names"))):
            return decoder.rset(wire)
    except NoPythonForm:
        return None
    except (KeyError, IndexError) as error:
        raise DataError(f"This {classes[0]} of R's is damaged: it lacks {error}.") from error
    return None


def _settings(attributes: Mapping[str, Wire]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for name, (kind, data, _) in attributes.items():
        if kind in ATOMIC and name not in _NO_SETTINGS:
            value = from_wire((kind, data, {}))
            settings[name] = int(value) if name in _COUNTS and isinstance(value, float) else value
    if settings.get("strata") is False:
        settings["strata"] = None
    return settings


def _rows(wire: Wire, height: int) -> Ints | None:
    """R's row numbers as ours, or None for the NA that stands for all the other rows."""
    numbers = to_series(wire)
    if len(numbers) and numbers.null_count() == len(numbers):
        return None
    rows: Ints = numbers.fill_null(0).cast(pl.Int64).to_numpy() - 1
    if ((rows < 0) | (rows >= height)).any():
        raise DataError(f"A split of R's has row numbers outside its {height} rows of data.")
    return as_array(rows)


class _Decoder:
    """R's files repeat the data in every split. Here equal data become one frame."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.last: tuple[Wire, pl.DataFrame] | None = None

    def frame(self, wire: Wire) -> pl.DataFrame:
        if "data.frame" not in attribute(wire, "class"):
            raise NoPythonForm
        if self.last is None or self.last[0] != wire:
            self.last = wire, self.reader.frame(wire)
        return self.last[1]

    def split(self, wire: Wire, kind: str, settings: Mapping[str, Any]) -> Split:
        parts = parts_of(wire)
        frame = self.frame(parts["data"])
        ids = parts_of(parts["id"]) if "id" in parts and parts["id"][0] == "list" else {}
        if "apparent_split" in attribute(wire, "class"):
            kind = "apparent"
        if "col_id" in parts:
            names = attribute(parts["data"], "names")
            permuted = [names[int(at) - 1] for at in to_series(parts["col_id"])]
            settings = {**settings, "permute": permuted}
        inside, outside = (_rows(parts[side], frame.height) for side in ("in_id", "out_id"))
        labels = {name: str(to_series(label)[0]) for name, label in ids.items()}
        return Split(frame, inside, outside, labels, kind, settings)

    def three_way(self, wire: Wire, kind: str) -> ThreeWaySplit:
        parts = parts_of(wire)
        frame = self.frame(parts["data"])
        train, validation = (_rows(parts[side], frame.height) for side in ("train_id", "val_id"))
        assert train is not None and validation is not None
        test = _rows(parts["test_id"], frame.height)
        if test is None:
            test = as_array(other_rows(np.concatenate([train, validation]), frame.height))
        settings = _settings(parts_of(wire[2]["val_att"]))
        return ThreeWaySplit(frame, train, validation, test, kind, settings)

    def rset(self, wire: Wire) -> Rset:
        columns, settings = parts_of(wire), _settings(wire[2])
        kind = next(filter(_SETS.__contains__, attribute(wire, "class")), "manual_rset")
        if kind == "validation_set":
            first, second = settings["prop"]
            share = first / (first + second)
            settings |= {"prop": share, "inner_prop": share, "divided_by": _THREE_WAY[0]}
        ids = {name: to_series(part) for name, part in columns.items() if name.startswith("id")}
        members = tuple(
            replace(self.split(split, kind, settings), id={k: str(v[at]) for k, v in ids.items()})
            for at, split in enumerate(columns["splits"][1])
        )
        if not members:
            raise NoPythonForm
        outer = Rset(members, kind, settings)
        if "inner_resamples" not in columns:
            return outer
        inner = [self.rset(part) for part in columns["inner_resamples"][1]]
        titles = {"outside": outer.title, "inside": inner[0].title}
        return NestedRset(members, "nested_cv", titles, InnerResamples(members, tuple(inner)))


def resampling_wire(value: object) -> Wire | None:
    """A split or a set as rsample holds it, or None for another value."""
    if isinstance(value, ThreeWaySplit):
        sides = {"train_id": value.train_id + 1, "val_id": value.val_id + 1}
        parts = {"data": value.data, **sides, "test_id": [None], "id": "split"}
        classes = list(dict.fromkeys([value.kind, *_THREE_WAY]))
        settings = _attributes(value.settings)
        return with_attributes(to_wire(parts, "split"), val_att=settings, class_=classes)
    if isinstance(value, Split):
        settings = _attributes(value.settings) if "initial" in value.kind else {}
        return with_attributes(_split_wire(value, to_wire(value.data, "data")), **settings)
    return _rset_wire(value) if isinstance(value, Rset) else None


def _attributes(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: value
        for name, value in settings.items()
        if isinstance(value, str | int | float | list | tuple)
        and name not in ("inner_prop", "divided_by")
    }


def _split_wire(split: Split, data: Wire) -> Wire:
    is_the_rest = np.array_equal(split.out_id, other_rows(split.in_rows, split.data.height))
    # rsample works out the other rows itself, except where they are never the rest.
    is_implied = is_the_rest and _SPLITS.get(split.kind, "").endswith(
        ("vfold_split", "boot_split", "mc_split", "perm_split")
    )
    parts = {
        "data": data,
        "in_id": to_wire(split.in_id + 1, "in_id"),
        "out_id": _MISSING if is_implied else to_wire(split.out_id + 1, "out_id"),
    }
    if split.kind == "permutations":
        names = list(split.settings["permute"])
        places = to_wire([split.data.columns.index(name) + 1 for name in names], "col_id")
        parts["col_id"] = with_attributes(places, names=names)
    if split.id:
        parts["id"] = to_wire(pl.DataFrame([dict(split.id)]), "id")
    classes = [*_SPLITS.get(split.kind, "").split(), "rsplit"]
    return with_attributes(("list", list(parts.values()), {}), names=list(parts), class_=classes)


def _rset_wire(resamples: Rset) -> Wire:
    members, is_nested = resamples.members, isinstance(resamples, NestedRset)
    frames = {id(split.data): split.data for split in members}
    data = {key: to_wire(frame, "data") for key, frame in frames.items()}
    splits = [_split_wire(split, data[id(split.data)]) for split in members]
    _, ids, table = to_wire(resamples.ids, "id")
    columns: list[Wire] = [("list", splits, {}), *ids]
    names = ["splits", *resamples.ids.columns]
    source: Rset | Split = members[0] if is_nested else resamples
    kind = source.kind if source.kind in _SETS else "manual_rset"
    settings = _attributes(source.settings) if kind != "manual_rset" else {}
    classes = [kind, *_SETS[kind][0].split(), "rset", "tbl_df", "tbl", "data.frame"]
    if kind == "validation_set":
        settings["prop"] = [settings["prop"], 1 - settings["prop"]]
    if isinstance(resamples, NestedRset):
        columns.append(("list", list(map(_rset_wire, resamples.inner_resamples)), {}))
        names, classes = [*names, "inner_resamples"], ["nested_cv", *classes]
    # tune tells by the fingerprint whether two results share their resamples.
    digest = blake2b(digest_size=16)
    for split in members:
        digest.update(split.in_id.tobytes() + b"|" + split.out_id.tobytes() + b"|")
    return with_attributes(
        ("list", columns, table),
        **settings,
        names=names,
        class_=classes,
        fingerprint=digest.hexdigest(),
    )
