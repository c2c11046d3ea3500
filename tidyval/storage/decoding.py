"""The inverse of `encoding.py`. It fills in the fields of known classes, and calls none of them."""

import datetime as dt
import io
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from tidyval.core.errors import import_extra
from tidyval.core.frames import frame_of
from tidyval.core.polars_trees import from_json, runs_no_code
from tidyval.core.row_data import LEFT_OUT
from tidyval.storage.calls import restored_call
from tidyval.storage.encoding import COLLECTIONS, PLAIN_DTYPES
from tidyval.storage.names import UnknownNameError, named
from tidyval.storage.released import Unpickler
from tidyval.verbs.record import with_record

Node = tuple[str, Any]


class Decoder:
    def __init__(self, read: Callable[[str], bytes]) -> None:
        self._read = read
        self._made: list[Any] = []

    @staticmethod
    def pickled(nodes: Sequence[Node]) -> list[str]:
        """What the pickles among the nodes say that they hold."""
        return list(dict.fromkeys(str(content[0]) for kind, content in nodes if kind == "pickle"))

    def decode(self, nodes: Sequence[Node], root: Any) -> Any:
        for kind, content in nodes:
            self._made.append(self._node(kind, content))
        return self._value(root)

    def _value(self, encoded: Any) -> Any:
        return self._made[encoded[0]] if isinstance(encoded, list) else encoded

    def _each(self, encoded: Sequence[Any]) -> list[Any]:
        return [self._value(each) for each in encoded]

    def _fields(self, encoded: Any) -> dict[str, Any]:
        return {name: self._value(each) for name, each in dict(encoded).items()}

    def _node(self, kind: str, content: Any) -> Any:
        match kind:
            case _ if kind in COLLECTIONS:
                return COLLECTIONS[kind](self._each(content))
            case "dict":
                return dict(zip(*map(self._each, content), strict=True))
            case "float":
                return float(content)
            case "pattern":
                return re.compile(*content)
            case "range":
                return range(*content)
            case "date":
                return dt.date.fromisoformat(content[0])
            case "datetime":
                time = dt.datetime.fromisoformat(content[0])
                return time.astimezone(ZoneInfo(content[1])) if content[1] else time
            case "timedelta":
                return dt.timedelta(*content)
            case "partial":
                function, args, keywords = self._each(content)
                return partial(function, *args, **keywords)
            case "token":
                return object()
            case "left out":
                return LEFT_OUT
            case "named":
                return named(content)
            case "member":
                return _member(named(content[0]), content[1])
            case "object":
                return _instance(named(content[0]), self._fields(content[1]))
            case "call":
                return restored_call(content[0], self._fields(content[1]))
            case "pickle":
                return Unpickler(io.BytesIO(self._read(content[1]))).load()
        return self._tabular(kind, content)

    def _tabular(self, kind: str, content: Any) -> Any:
        match kind:
            case "array":
                return self._array(content)
            case "scalar":
                return self._array(content)[()]
            case "objects":
                return np.fromiter(self._each(content[1]), object).reshape(content[0])
            case "sparse":
                return _sparse(*self._each(content))
            case "levels":
                return pl.Enum(content)
            case "plain dtype":
                return PLAIN_DTYPES[content]
            case "dtype":
                return pl.read_ipc(self._read(content)).dtypes[0]
            case "series":
                return pl.DataFrame(self._value(content)).to_series()
            case "frame":
                return self._recorded(pl.read_ipc(self._read(content[0])), content[1])
            case "empty frame":
                names, dtypes, height, call = content
                pairs = zip(names, self._each(dtypes), strict=True)
                columns = (pl.Series(name, dtype=dtype) for name, dtype in pairs)
                return self._recorded(frame_of(columns, height), call)
            case "expression":
                if not runs_no_code(content):
                    raise ValueError("An expression holds a function.")
                return from_json(json.dumps(content))
            case "xgboost":
                xgboost = import_extra("xgboost", "xgboost", "This model")
                return xgboost.Booster(model_file=bytearray(self._read(content)))
            case "lightgbm":
                lightgbm = import_extra("lightgbm", "lightgbm", "This model")
                return lightgbm.Booster(model_str=self._read(content).decode())
        raise UnknownNameError(kind)

    def _array(self, content: Any) -> Any:
        if isinstance(content, str):
            return np.lib.format.read_array(io.BytesIO(self._read(content)), allow_pickle=False)
        dtype, shape, values = content
        return np.array(self._each(values), dtype).reshape(shape)

    def _recorded(self, frame: pl.DataFrame, call: Any) -> pl.DataFrame:
        return frame if call is None else with_record(frame, self._value(call), firmly=True)


def _sparse(data: Any, indices: Any, starts: Any, shape: Any) -> Any:
    from scipy.sparse import csc_array

    matrix = csc_array((data, indices, starts), shape)
    matrix.check_format()
    return matrix


def _member(kind: Any, value: Any) -> Enum:
    if not issubclass(kind, Enum):
        raise TypeError(kind)
    member: Enum = kind(value)
    return member


def _instance(kind: Any, given: dict[str, Any]) -> Any:
    """A field that was added since the file was written takes its default."""
    if issubclass(kind, tuple):
        if given.keys() - set(kind._fields):
            raise UnknownNameError(kind.__name__)
        return kind(**given)
    made = object.__new__(kind)
    for each in fields(kind) if is_dataclass(kind) else ():
        if each.name not in given and each.default is MISSING:
            if each.default_factory is MISSING:
                raise KeyError(each.name)
            given[each.name] = each.default_factory()
    vars(made).update(given)
    return made
