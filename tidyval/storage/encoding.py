"""An object as plain data.

None, booleans, integers, finite floats and strings stand for themselves. Any other value is a
node, `[kind, content]`, and `[n]` refers to the nth node. A node refers only to earlier ones, so
what is shared is stored once, and reading needs no recursion.
"""

import datetime as dt
import io
import json
import math
import re
from collections import Counter
from collections.abc import Mapping
from enum import Enum
from functools import partial
from types import MappingProxyType
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars.datatypes import DataTypeClass

from tidyval.core.polars_trees import has_python_function, runs_no_code, to_json
from tidyval.core.row_data import LEFT_OUT, is_named_tuple, stale_caches
from tidyval.storage.names import place_of, stored_name
from tidyval.tuning.selection import Descending
from tidyval.verbs.record import Call, record_of
from tidyval.verbs.selectors import Selector
from tidyval.verbs.whole_pickles import dumps_whole

COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
PLAIN_DTYPES = {
    str(kind): kind()
    for kind in (pl.Float64, pl.Float32, pl.Int64, pl.Int32, pl.Boolean, pl.String, pl.Date)
}
_LONGEST_WRITTEN_OUT = 32


class Encoder:
    """Fills `nodes`, and `members` with the bytes that they refer to by name."""

    def __init__(self, keeps_records: bool) -> None:
        self.keeps_records = keeps_records
        self.nodes: list[tuple[str, Any]] = []
        self.members: dict[str, bytes] = {}
        self._seen: dict[int, tuple[object, int]] = {}
        self._member_names: dict[bytes, str] = {}

    def encode(self, value: Any) -> Any:
        kind = type(value)
        if value is None or kind in (bool, int, str) or (kind is float and math.isfinite(value)):
            return value
        if id(value) not in self._seen:
            self.nodes.append(self._plain(value) or self._tabular(value) or self._object(value))
            # Holding the value keeps its id from being reused.
            self._seen[id(value)] = value, len(self.nodes) - 1
        return [self._seen[id(value)][1]]

    def _each(self, values: Any) -> list[Any]:
        return [self.encode(value) for value in values]

    def _fields(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: self.encode(value) for name, value in fields.items()}

    def _member(self, suffix: str, content: bytes) -> str:
        name = self._member_names.setdefault(content, f"{len(self.members)}.{suffix}")
        self.members[name] = content
        return name

    def _plain(self, value: Any) -> tuple[str, Any] | None:
        kind = type(value)
        if kind in COLLECTIONS.values():
            return kind.__name__, self._each(value)
        if kind is float:
            return "float", repr(value)
        if kind is re.Pattern:
            return "pattern", [value.pattern, int(value.flags)]
        if kind is range:
            return "range", [value.start, value.stop, value.step]
        if kind in (dt.date, dt.datetime):
            zone = getattr(getattr(value, "tzinfo", None), "key", None)
            return kind.__name__, [value.isoformat(), zone]
        if kind is dt.timedelta:
            return "timedelta", [value.days, value.seconds, value.microseconds]
        if kind is partial:
            return "partial", self._each([value.func, value.args, value.keywords])
        if kind is object or value is LEFT_OUT:
            return "token" if kind is object else "left out", None
        if kind in (dict, MappingProxyType, Counter):
            return "dict", [self._each(value), self._each(value.values())]
        return None

    def _tabular(self, value: Any) -> tuple[str, Any] | None:
        if isinstance(value, np.ndarray | np.generic):
            return self._array(
                np.asarray(value), "array" if isinstance(value, np.ndarray) else "scalar"
            )
        if isinstance(value, pl.DataType) or (type(value) is DataTypeClass):
            if isinstance(value, pl.Enum):
                return "levels", value.categories.to_list()
            if str(value) in PLAIN_DTYPES:
                return "plain dtype", str(value)
            return "dtype", self._arrow(pl.DataFrame(schema={"": value}))
        if isinstance(value, pl.Series):
            return "series", self.encode(value.to_frame())
        if isinstance(value, pl.DataFrame) and pl.Object not in value.dtypes:
            return self._frame(value)
        if isinstance(value, pl.Expr) and not has_python_function(value):
            tree = json.loads(to_json(value))
            return ("expression", tree) if runs_no_code(tree) else None
        if place_of(type(value)) == "scipy.sparse._csc:csc_array":
            return "sparse", self._each([value.data, value.indices, value.indptr, value.shape])
        return None

    def _array(self, array: NDArray[Any], kind: str) -> tuple[str, Any]:
        if array.dtype == object:
            return "objects", [array.shape, self._each(array.ravel().tolist())]
        is_small = array.size <= _LONGEST_WRITTEN_OUT and array.dtype.kind in "biuf"
        if is_small and array.flags.c_contiguous:
            return kind, [array.dtype.name, array.shape, self._each(array.ravel().tolist())]
        content = io.BytesIO()
        np.save(content, array, allow_pickle=False)
        return kind, self._member("npy", content.getvalue())

    def _frame(self, frame: pl.DataFrame) -> tuple[str, Any]:
        call = self.encode(record_of(frame) if self.keeps_records else None)
        if not (frame.height and frame.width):
            return "empty frame", [frame.columns, self._each(frame.dtypes), frame.height, call]
        return "frame", [self._arrow(frame), call]

    def _arrow(self, frame: pl.DataFrame) -> str:
        content = io.BytesIO()
        # The oldest layout copies each string, where a view may carry others along in its buffer.
        frame.write_ipc(content, compat_level=pl.CompatLevel.oldest())
        return self._member("arrow", content.getvalue())

    def _object(self, value: Any) -> tuple[str, Any]:
        if (name := stored_name(value)) is not None:
            return "named", name
        if isinstance(value, Call):
            fields = {k: v for k, v in vars(value).items() if k not in ("form", "module")}
            return "call", [value.package, self._fields(fields)]
        if place_of(type(value)) == "xgboost.core:Booster":
            return "xgboost", self._member("ubj", bytes(value.save_raw("ubj")))
        if place_of(type(value)) == "lightgbm.basic:Booster":
            return "lightgbm", self._member("txt", value.model_to_string(num_iteration=-1).encode())
        if (name := stored_name(type(value))) is None:
            title = getattr(value, "__name__", type(value).__name__)
            return "pickle", [str(title), self._member("pickle", dumps_whole(value))]
        if isinstance(value, Enum):
            return "member", [name, value.value]
        fields = value._asdict() if is_named_tuple(value) else dict(vars(value))
        for key in stale_caches(value):
            del fields[key]
        # These two are read by their calls, which hold no data.
        if not (self.keeps_records or isinstance(value, Selector | Descending)):
            fields.pop("_call", None)
        return "object", [name, self._fields(fields)]
