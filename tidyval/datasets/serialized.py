"""R's serialisation format, to wires and back, by way of the rdata library.

rdata makes an object of every string, and lacks some of the types that saved models hold. The two
subclasses here supply both for R's default format.
"""

import bz2
import gzip
import io
import lzma
import struct
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from rdata.parser import (
    DEFAULT_ALTREP_MAP,
    RExtraInfo,
    RObject,
    RObjectInfo,
    RVersions,
    parse_data,
)
from rdata.parser import RObjectType as Type
from rdata.parser._parser import BYTECODE_SPECIAL_SET, parse_r_object_info
from rdata.parser._xdr import ParserXDR
from rdata.unparser._unparser import pack_r_object_info
from rdata.unparser._xdr import UnparserXDR

from tidyval.core.errors import DataError
from tidyval.core.factors import number_label
from tidyval.core.wire import MAX_NESTING, NA_INTEGER, Wire
from tidyval.datasets.r_strings import HEADER, UTF8, decoded, read_strings
from tidyval.datasets.r_values import NoPythonForm, as_constant
from tidyval.rlang.syntax.nodes import Apply, Argument, Node, Symbol
from tidyval.rlang.syntax.walk import symbols

WORKSPACE_MARK = b"RDX3\n"
_UNPACKERS = {b"\x1f\x8b": gzip.decompress, b"BZ": bz2.decompress, b"\xfd7": lzma.decompress}
_KINDS = {
    Type.LGL: "logical", Type.INT: "integer", Type.REAL: "double", Type.STR: "character",
    Type.VEC: "list", Type.RAW: "raw", Type.NILVALUE: "NULL", Type.NIL: "NULL",
}  # fmt: skip
_TYPES = {kind: code for code, kind in _KINDS.items() if code is not Type.NIL}
_CLASSES = {
    Type.CLO: "function", Type.BUILTIN: "function", Type.SPECIAL: "function", Type.LANG: "call",
    Type.SYM: "name", Type.CPLX: "complex", Type.EXPR: "expression", Type.LIST: "pairlist",
    Type.S4: "S4", Type.EXTPTR: "externalptr", Type.PROM: "promise",
}  # fmt: skip
_PERSISTED, _PACKAGE, _BASE_NAMESPACE, _UNBOUND = 247, 248, 250, 252
_IN_BYTECODE = {code.value for code in BYTECODE_SPECIAL_SET}
_INT = struct.Struct(">i")
_R_4_4, _R_3_5 = 0x040400, 0x030500
_LONGEST_SEQUENCE = 500_000_000


@contextmanager
def reading(source: object) -> Iterator[None]:
    """Turn the ways in which parsing fails into one error that names the source."""
    try:
        yield
    except DataError:
        raise
    except RecursionError as error:
        raise DataError(f"{source} is nested too deeply to be read without R.") from error
    except (
        *(NotImplementedError, ValueError, EOFError, OSError, AssertionError, LookupError),
        *(struct.error, zlib.error, lzma.LZMAError),
    ) as error:
        raise DataError(
            f"{source} is not an RDS file or an RData file that can be read ({error}). If R can "
            "read it, do that with tv.r.eval()."
        ) from error


def unpacked(content: bytes) -> tuple[bytes, bool]:
    """The serialised object in a file, and whether the file is a workspace, as `save` writes."""
    content = _UNPACKERS.get(content[:2], bytes)(content)
    if content.startswith(b"RD"):
        return content.partition(b"\n")[2], True
    return content, False


def parse(content: bytes) -> Wire:
    """The wire of a serialised object."""
    root, encoding = _parsed(content)
    return _Converter(encoding).wire(root)


def parse_workspace(content: bytes) -> dict[str, Wire]:
    """The wires of a serialised workspace, by name."""
    root, encoding = _parsed(content)
    converter = _Converter(encoding)
    return {name: converter.wire(value) for name, value in converter.pairs(root)}


def _parsed(content: bytes) -> tuple[RObject, str]:
    if content.startswith(b"X\n"):
        found = _Parser(content).parse_all()
    else:
        found = parse_data(content, altrep_constructor_dict=_COMPACT_FORMS, extension=".rds")
    return found.object, _codec(found.extra.encoding)


def _codec(native: str | None) -> str:
    """The encoding of the strings that carry no mark of their own."""
    return "utf-8" if native in (None, "unknown", "ANSI_X3.4-1968", "US-ASCII") else str(native)


def _info(code: Type, **flags: bool) -> RObjectInfo:
    is_set = {name: flags.get(name, False) for name in ("object", "attributes", "tag")}
    return RObjectInfo(code, gp=0, reference=0, **is_set)


def _numbers_as_strings(state: RObject) -> tuple[RObjectInfo, Any]:
    numbers = state.value[0].value
    label = str if numbers.dtype.kind == "i" else number_label
    texts = [None if n is None or n != n else label(n) for n in numbers.tolist()]
    return _info(Type.STR), texts


def _whole_sequence(state: RObject) -> tuple[RObjectInfo, Any]:
    count, start, step = map(int, state.value)
    if count > _LONGEST_SEQUENCE:
        raise DataError(f"A sequence of {count:,} numbers is over the limit of 500 million.")
    return _info(Type.INT), np.arange(start, start + count * step, step, dtype=np.int32)


def _held_by_a_package(state: RObject) -> tuple[RObjectInfo, Any]:
    """A vector that only its package can expand, such as an xgboost model."""
    return _info(Type.EXTPTR), None


_KNOWN_FORMS = {
    **DEFAULT_ALTREP_MAP,
    b"deferred_string": _numbers_as_strings,
    b"compact_intseq": _whole_sequence,
    b"wrap_list": DEFAULT_ALTREP_MAP[b"wrap_real"],
}
_COMPACT_FORMS = defaultdict(lambda: _held_by_a_package, _KNOWN_FORMS)


class _Parser(ParserXDR):
    def __init__(self, content: bytes) -> None:
        super().__init__(
            memoryview(b""), expand_altrep=True, altrep_constructor_dict=_COMPACT_FORMS
        )
        self.content, self.file, self.native = content, io.BytesIO(content), "utf-8"
        self.file.seek(2)

    def parse_extra_info(self, versions: Any) -> Any:
        extra = super().parse_extra_info(versions)
        self.native = _codec(extra.encoding)
        return extra

    def parse_int(self) -> int:
        return int(_INT.unpack(self.file.read(4))[0])

    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        self._check_room(length * np.dtype(dtype).itemsize)
        return super()._parse_array_values(dtype, length)

    def _check_room(self, size: int) -> None:
        if not 0 <= size <= len(self.content) - self.file.tell():
            raise EOFError("it ends too early")

    def _next_type(self) -> int:
        return self.content[self.file.tell() + 3]

    def parse_R_object(
        self, reference_list: Any = None, bytecode_rep_list: Any = None, info_int: int | None = None
    ) -> RObject:
        seen = [] if reference_list is None else reference_list
        code = None if info_int in _IN_BYTECODE else self._next_type()
        if code == Type.LIST.value:
            return self._pairlist(seen)
        if code in (_UNBOUND, _BASE_NAMESPACE, _PACKAGE, _PERSISTED):
            self.parse_int()
            found = RObject(_info(Type.GLOBALENV), None, None)
            if code in (_PACKAGE, _PERSISTED):
                self.parse_int()
                self._strings(self.parse_int())
                seen.append(found)
            return found
        if code not in (Type.STR.value, Type.RAW.value, Type.WEAKREF.value):
            # Each piece of byte code numbers its own repeated parts.
            repeated = bytecode_rep_list if code is None else None
            return super().parse_R_object(seen, repeated, info_int)
        found = RObject(parse_r_object_info(self.parse_int()), None, None)
        if code == Type.WEAKREF.value:
            seen.append(found)
        else:
            self._check_room(length := self.parse_int())
            found.value = (
                self._strings(length) if code == Type.STR.value else self.file.read(length)
            )
        if found.info.attributes:
            found.attributes = self.parse_R_object(seen)
        return found

    def _pairlist(self, seen: list[RObject]) -> RObject:
        """In a loop, so that a workspace may hold more objects than Python's stack has frames."""
        links = []
        while self._next_type() == Type.LIST.value:
            info = parse_r_object_info(self.parse_int())
            attributes = self.parse_R_object(seen) if info.attributes else None
            tag = self.parse_R_object(seen) if info.tag else None
            links.append(RObject(info, self.parse_R_object(seen), attributes, tag))
        rest = self.parse_R_object(seen)
        for link in reversed(links):
            link.value, rest = (link.value, rest), link
        return rest

    def _strings(self, count: int) -> list[str | None]:
        texts, at = read_strings(self.content, self.file.tell(), count, self.native)
        self._check_room(at - self.file.tell())
        self.file.seek(at)
        return texts


def _target(found: RObject) -> RObject:
    return found.referenced_object or found


class _Converter:
    def __init__(self, native: str) -> None:
        self.native = native

    def text(self, value: RObject | str | None) -> str | None:
        if not isinstance(value, RObject):
            return value
        if value.value is None:
            return None
        return decoded(value.value, value.info.gp << 12, self.native)

    def pairs(self, link: RObject | None) -> Iterator[tuple[str, RObject]]:
        while link is not None and link.info.type is Type.LIST:
            assert link.tag is not None
            yield str(self.text(_target(link.tag).value)), link.value[0]
            link = link.value[1]

    def _held(self, found: RObject) -> Any:
        """For code, a function that reads it. For a function, whether it is a package's."""
        if found.info.type in (Type.LANG, Type.SYM):
            return partial(self.code, found)
        if found.info.type is Type.CLO and found.tag is not None:
            return _target(found.tag).info.type is Type.NAMESPACE
        return None

    def _variables(self, environment: RObject | None) -> set[str]:
        """The names in it and in those around it. R saves none of the global ones."""
        names: set[str] = set()
        for _ in range(MAX_NESTING):
            if environment is None or _target(environment).info.type is not Type.ENV:
                break
            held = _target(environment).value
            table = held.hash_table.value if held.hash_table.info.type is Type.VEC else []
            names.update(name for chain in (held.frame, *table) for name, _ in self.pairs(chain))
            environment = held.enclosure
        return names

    def code(self, found: RObject, depth: int = 0) -> Node:
        """A name or a call, with each quosure as its expression."""
        found = _target(found)
        if depth > MAX_NESTING:
            raise NoPythonForm(f"its code is nested more than {MAX_NESTING} levels deep")
        if found.info.type is Type.SYM:
            return Symbol(str(self.text(found.value)))
        if found.info.type is not Type.LANG:
            return as_constant(self.wire(found))
        (function, link), arguments = found.value, []
        while link.info.type in (Type.LIST, Type.LANG):
            (value, rest), name = link.value, link.tag and self.text(_target(link.tag).value)
            is_empty = _target(value).info.type is Type.MISSINGARG
            arguments.append(
                Argument(name or None, None if is_empty else self.code(value, depth + 1))
            )
            link = rest
        call = Apply(self.code(function, depth + 1), tuple(arguments))
        attributes = dict(self.pairs(found.attributes))
        if own := self._variables(attributes.get(".Environment")).intersection(symbols(call)):
            raise NoPythonForm(f"it reads `{min(own)}`, a variable of the function that made it")
        is_quosure = "class" in attributes and "quosure" in self.wire(attributes["class"])[1]
        return call.operands[0] if is_quosure else call

    def wire(self, found: RObject, depth: int = 0) -> Wire:
        if depth > MAX_NESTING:
            raise DataError(f"R's object is nested more than {MAX_NESTING} levels deep.")
        found = _target(found)
        code, data = found.info.type, found.value
        attributes = dict(self.pairs(found.attributes))
        if code not in _KINDS:
            # A set of metrics is a function, which lists them in an attribute.
            kept = {n: v for n, v in attributes.items() if n in ("class", "metrics")}
            described = {name: self.wire(value, depth + 1) for name, value in kept.items()}
            return _CLASSES.get(code, "environment"), self._held(found), described
        if code is Type.VEC:
            data = [self.wire(item, depth + 1) for item in data]
        elif code is Type.STR and data and isinstance(data[0], RObject):
            data = list(map(self.text, data))
        elif code is Type.REAL:
            data = data.tobytes()
        elif code in (Type.INT, Type.LGL):
            data = np.ma.filled(data.astype(np.int32, copy=False), NA_INTEGER).tobytes()
        return _KINDS[code], data, {n: self.wire(v, depth + 1) for n, v in attributes.items()}


def serialize(value: Wire | dict[str, Wire]) -> bytes:
    """A wire as R serialises it, or named wires as the object in a workspace."""
    file = io.BytesIO()
    unparser = _Unparser(file)
    unparser.unparse_magic()
    unparser.unparse_header(RVersions(3, _R_4_4, _R_3_5), RExtraInfo("UTF-8"))
    if isinstance(value, dict):
        unparser.pairlist(value)
    else:
        unparser.wire(value)
    return file.getvalue()


def _encoded(text: str | None) -> bytes:
    if text is None:
        return HEADER.pack(Type.CHAR.value, -1)
    content = text.encode()
    return HEADER.pack(Type.CHAR.value | UTF8, len(content)) + content


class _Unparser(UnparserXDR):
    def pairlist(self, items: dict[str, Wire]) -> None:
        for name, wire in items.items():
            self.unparse_int(pack_r_object_info(_info(Type.LIST, tag=True)))
            self.unparse_int(Type.SYM.value)
            self.file.write(_encoded(name))
            self.wire(wire)
        self.unparse_int(Type.NILVALUE.value)

    def wire(self, wire: Wire) -> None:
        kind, data, attributes = wire
        info = _info(_TYPES[kind], object="class" in attributes, attributes=bool(attributes))
        self.unparse_int(pack_r_object_info(info))
        if kind == "list":
            self.unparse_int(len(data))
            for item in data:
                self.wire(item)
        elif kind == "character":
            self.unparse_int(len(data))
            encoded = {text: _encoded(text) for text in set(data)}
            self.file.write(b"".join(map(encoded.__getitem__, data)))
        elif kind != "NULL":
            self.unparse_array(np.frombuffer(data, np.float64 if kind == "double" else np.int32))
        if attributes:
            self.pairlist(attributes)
