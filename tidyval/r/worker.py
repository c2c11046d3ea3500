"""The process that embeds R. It runs as a script, in a Python that need have only rpy2.

Requests and replies are pickled `(type, data, attributes)` triples of built-in values.
"""

import os
import pickle
import sys
from typing import Any

Wire = tuple[str, Any, dict[str, Any]]
_KEPT_ATTRIBUTES = ("names", "class", "levels", "dim", "dimnames", "tzone", "units")


def main(bridge_script: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What R prints must not land among the replies.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    from rpy2 import rinterface

    rinterface.initr()
    bridge = rinterface.baseenv["new.env"]()
    rinterface.baseenv["sys.source"](bridge_script, envir=bridge)
    while requests.peek(1):
        code, inputs = pickle.load(requests)
        reply = bridge["run"](code, _to_r(rinterface, inputs))
        pickle.dump(_from_r(rinterface, reply), replies)
        replies.flush()


def _to_r(rinterface: Any, wire: Wire) -> Any:
    kind, data, attributes = wire
    if kind == "NULL":
        return rinterface.NULL
    if kind == "list":
        value = rinterface.ListSexpVector([_to_r(rinterface, item) for item in data])
    elif kind == "character":
        missing = rinterface.NA_Character
        value = rinterface.StrSexpVector([missing if text is None else text for text in data])
    elif kind == "double":
        value = rinterface.FloatSexpVector.from_memoryview(memoryview(data).cast("d"))
    else:
        value = rinterface.IntSexpVector.from_memoryview(memoryview(data).cast("i"))
        if kind == "logical":
            value = rinterface.baseenv["as.logical"](value)
    for name, attribute in attributes.items():
        value = rinterface.baseenv["attr<-"](value, name, _to_r(rinterface, attribute))
    return value


def _from_r(rinterface: Any, value: Any) -> Wire:
    kinds = {"REALSXP": "double", "INTSXP": "integer", "LGLSXP": "logical"}
    r_type = value.typeof.name
    data: Any
    if r_type in kinds:
        kind, data = kinds[r_type], value.memoryview().tobytes("F") if len(value) else b""
    elif r_type == "STRSXP":
        kind, data = "character", [text if isinstance(text, str) else None for text in value]
    elif r_type == "VECSXP":
        kind, data = "list", [_from_r(rinterface, item) for item in value]
    else:
        return "NULL" if r_type == "NILSXP" else r_type, None, {}
    present = [name for name in value.list_attrs() if name in _KEPT_ATTRIBUTES]
    return kind, data, {name: _from_r(rinterface, value.do_slot(name)) for name in present}


if __name__ == "__main__":
    main(sys.argv[1])
