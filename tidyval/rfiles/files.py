"""`.rds` and `.RData` files. The bridge and rdata are imported on first use."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from tidyval.core.errors import ArgumentError, DataError, import_extra
from tidyval.core.files import write_whole
from tidyval.datasets.sources import File, content_of

if TYPE_CHECKING:
    from tidyval.core.wire import Wire
    from tidyval.datasets.r_values import Reader


def read_rds(file: File, *, rownames: str | None = None) -> Any:
    """Read the object that R saved in `file`, a path or an address. Needs `tidyval[data]`.

    With no R, it gives a data frame as a frame, with its factors, dates and times; a matrix as an
    array; a list or a named vector as a dict; any other vector as a series, or as a single value;
    and rsample's splits and resamples as tidyval's own. `rownames` names a first column to keep row
    names in, and makes a matrix or a named vector a frame.

    Any other object comes as a `tv.r.RObject`. A search's metrics and predictions can be read and
    ranked with no R. A fitted workflow, and all else, needs R.

    >>> path = getfixture("tmp_path") / "folds.rds"
    >>> tv.write_rds(tv.vfold_cv(tv.data("iris"), v=5), path)
    >>> tv.read_rds(path).title
    '5-fold cross-validation'
    """
    import_extra("rdata", "data", "Reading an RDS file")
    from tidyval.datasets.serialized import parse, reading
    from tidyval.r.objects import RObject

    content = _serialized(file, is_workspace=False)
    with reading(file):
        wire = parse(content)
    value = _reader(content, rownames).value(wire)
    if type(value) is RObject:
        value.check_for_r()
    return value


def read_rdata(file: File, *, rownames: str | None = None) -> dict[str, Any]:
    """Read the objects that R's `save` wrote to `file`, as a dict by name. Needs `tidyval[data]`.

    Each comes as from `read_rds`, whose `rownames` this takes. An object that needs R does not keep
    the others from being read: it asks for R only when it is used.

    >>> path = getfixture("tmp_path") / "work.RData"
    >>> tv.write_rdata(path, cars=tv.data("mtcars"), k=5)
    >>> tv.read_rdata(path)["k"]
    5
    """
    import_extra("rdata", "data", "Reading an RData file")
    from tidyval.datasets.serialized import parse_workspace, reading

    content = _serialized(file, is_workspace=True)
    with reading(file):
        wires = parse_workspace(content)
    reader = _reader(content, rownames)
    return {name: reader.value(wire, (at,)) for at, (name, wire) in enumerate(wires.items(), 1)}


def _serialized(file: File, is_workspace: bool) -> bytes:
    from tidyval.datasets.serialized import reading, unpacked

    packed = content_of(file)
    with reading(file):
        content, holds_workspace = unpacked(packed)
    if holds_workspace and not is_workspace:
        raise DataError(f"{file} holds named objects, as save() writes them. Use read_rdata().")
    if is_workspace and not holds_workspace and content.startswith((b"X\n", b"A\n", b"B\n")):
        raise DataError(f"{file} holds one object, as saveRDS() writes it. Use read_rds().")
    return content


def _reader(content: bytes, rownames: str | None) -> "Reader":
    from tidyval.core.wire import attribute
    from tidyval.datasets.r_values import Reader, classes_of, holds_only_data, is_frame
    from tidyval.r.objects import RObject
    from tidyval.r.plans import SavedPlan, is_plan
    from tidyval.r.resamples import resampling_of
    from tidyval.r.searches import SavedSearch, search_of

    def special(wire: "Wire", path: tuple[int, ...]) -> Any:
        is_list = wire[0] == "list"
        if wire[0] == "raw" or (is_list and not attribute(wire, "class")):
            return None
        if holds_only_data(wire) and (is_frame(wire) or not is_list):
            return None
        if (results := search_of(wire)) is not None:
            return SavedSearch(content, classes_of(wire), path, results)
        if is_plan(wire):
            return SavedPlan(content, path, wire)
        resamples = resampling_of(wire, Reader(rownames))
        return RObject(content, classes_of(wire), path) if resamples is None else resamples

    return Reader(rownames, special)


def write_rds(x: Any, file: File, *, rownames: str | None = None) -> None:
    """Write `x` to the path `file`, for R's `readRDS`. Needs `tidyval[data]`.

    With no R, it writes frames as tibbles, vectors, arrays, lists and dicts, and splits and
    resamples as rsample's. `rownames` names a column of a frame that is to be its row names. An
    `RObject` needs R, and so do tidyval's other objects, which R makes again from their calls.

    >>> path = getfixture("tmp_path") / "cars.rds"
    >>> tv.write_rds(tv.data("mtcars", rownames="car"), path, rownames="car")
    >>> tv.read_rds(path).shape
    (32, 11)
    """
    from tidyval.r.objects import outgoing, with_row_names

    _write(file, outgoing(with_row_names(x, rownames), "x"), is_workspace=False)


def write_rdata(file: File, /, **objects: Any) -> None:
    """Write named `objects` to the path `file`, for R's `load`, each as `write_rds` would.

    >>> tv.write_rdata(getfixture("tmp_path") / "work.RData", cars=tv.data("mtcars"), k=5)
    """
    from tidyval.r.objects import outgoing

    if not objects:
        raise ArgumentError("Name the objects to write, as in write_rdata(file, cars=cars).")
    _write(file, outgoing(objects, "objects"), is_workspace=True)


def _write(file: File, wire: "Wire", is_workspace: bool) -> None:
    import gzip

    import_extra("rdata", "data", "Writing R's files")
    from tidyval.core.wire import parts_of
    from tidyval.datasets.serialized import WORKSPACE_MARK, serialize
    from tidyval.r.objects import needs_r, serialized_by_r

    if not isinstance(file, str | Path):
        raise ArgumentError(f"`file` must be a path, not {type(file).__name__}.")
    if not (path := Path(file).expanduser()).parent.is_dir():
        raise ArgumentError(f"There is no folder {str(path.parent)!r} to write {path.name} in.")
    if needs_r(wire):
        content = serialized_by_r(wire, is_workspace)
    else:
        content = serialize(parts_of(wire) if is_workspace else wire)
    marked = WORKSPACE_MARK + content if is_workspace else content
    write_whole(path, gzip.compress(marked, compresslevel=1, mtime=0))
