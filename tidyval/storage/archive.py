"""`save` and `load`, and the file that they share.

It is an uncompressed zip. `manifest.json` has the format, the versions that wrote it, the input
schema and the object, as `encoding.py` describes. The other members are its arrays and tables.
"""

import io
import json
import pickle
import re
import sys
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.errors import ArgumentError, DataError, TidyvalError, listing
from tidyval.core.files import write_whole
from tidyval.core.row_data import without_rows
from tidyval.verbs.record import Recorded

if TYPE_CHECKING:
    from zipfile import ZipFile

FORMAT = 1
_MANIFEST = "manifest.json"
_LIBRARIES = ("polars", "numpy", "sklearn", "xgboost", "lightgbm")
_TRUST = "If you trust where it came from, use tv.load(path, trusted=True)."


def save(obj: object, path: str | Path, *, keep_data: bool = False) -> None:
    """Write a fitted model, a prepared recipe, a split, resamples or search results to a file.

    A model is stored with what it needs to predict and print, and without its training rows or the
    record that `cross_check` replays. `keep_data=True` keeps both. Splits, resamples and results
    always keep their rows. If the write fails, an earlier file at `path` stays as it was.

    >>> import tempfile
    >>> fit = tv.workflow("mpg ~ wt", tv.linear_reg()).fit(tv.data("mtcars"))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     tv.save(fit, f"{folder}/mpg.tidyval")
    ...     round(tv.load(f"{folder}/mpg.tidyval").predict({"wt": 3}).item(), 2)
    21.25
    """
    from zipfile import ZipFile, ZipInfo

    from tidyval.storage.encoding import Encoder
    from tidyval.storage.schema import input_schema

    if isinstance(obj, str | Path):
        raise ArgumentError("save() takes the object first, and then the path.")
    target = _checked_path(path)
    is_whole = check_flag(keep_data, "keep_data")
    is_data = isinstance(obj, Recorded) and obj.keeps_data
    encoder = Encoder(keeps_records=is_whole)
    root = encoder.encode(obj if is_whole or is_data else without_rows(obj))
    manifest = {
        "tidyval_format": FORMAT,
        "versions": _versions(),
        "schema": input_schema(obj),
        "root": root,
        "nodes": encoder.nodes,
    }
    content = io.BytesIO()
    with ZipFile(content, "w") as archive:
        archive.writestr(ZipInfo(_MANIFEST), json.dumps(manifest, separators=(",", ":")))
        for name, member in encoder.members.items():
            archive.writestr(ZipInfo(name), member)
    try:
        write_whole(target, content.getvalue())
    except OSError as error:
        raise ArgumentError(
            f"`path` {str(target)!r} cannot be written: {error.strerror}."
        ) from error


def load(path: str | Path, *, trusted: bool = False) -> Any:
    """Read the object that `save` wrote to `path`. This runs no code from the file.

    Only a pickle can hold your own functions and classes, scikit-learn's estimators and R's
    models. A pickle runs code as it is read, so a file with any of them needs `trusted=True`. With
    that, `path` may also be a plain pickle, of this version of tidyval or an earlier one.
    """
    from zipfile import BadZipFile, ZipFile

    source, trusted = _checked_path(path), check_flag(trusted, "trusted")
    if not source.is_file():
        raise ArgumentError(f"There is no file {str(path)!r}. The working folder is {Path.cwd()}.")
    with source.open("rb") as file:
        start = file.read(2)
        file.seek(0)
        if start != b"PK":
            return _unpickled(file, source, start, trusted)
        try:
            with ZipFile(file) as archive:
                return _from_archive(archive, source, trusted)
        except TidyvalError:
            raise
        except (
            BadZipFile,
            EOFError,
            LookupError,
            MemoryError,
            OSError,
            RuntimeError,
            TypeError,
            ValueError,
            pl.exceptions.PolarsError,
            re.error,
        ) as error:
            raise _damaged(source) from error


def _checked_path(path: object) -> Path:
    if not isinstance(path, str | Path):
        raise ArgumentError(f"`path` must be the path of a file, not {type(path).__name__}.")
    return Path(path).expanduser()


def _versions() -> dict[str, str]:
    loaded = (name for name in ("tidyval", *_LIBRARIES) if name in sys.modules)
    return {name: sys.modules[name].__version__ for name in loaded}


def _damaged(path: Path) -> DataError:
    return DataError(f"{path} is damaged, or was cut off. Copy or save it again.")


def _foreign(path: Path) -> DataError:
    return DataError(f"{path} was not written by tv.save(). For R's files, use tv.read_rds().")


def _unpickled(file: IO[bytes], path: Path, start: bytes, trusted: bool) -> Any:
    from tidyval.storage.released import Unpickler

    if not start:
        raise _damaged(path)
    if not start.startswith(pickle.PROTO):
        raise _foreign(path)
    if not trusted:
        raise DataError(f"{path} is a pickle, which can run any code as it is read. {_TRUST}")
    try:
        return Unpickler(file).load()
    except (pickle.UnpicklingError, EOFError) as error:
        raise _damaged(path) from error


def _from_archive(archive: "ZipFile", path: Path, trusted: bool) -> Any:
    from tidyval.storage.decoding import Decoder
    from tidyval.storage.names import UnknownNameError

    # Without compression, what is read can be no larger than the file.
    is_plain = not any(member.compress_type for member in archive.infolist())
    manifest = (
        json.loads(archive.read(_MANIFEST)) if is_plain and _MANIFEST in archive.namelist() else {}
    )
    if "tidyval_format" not in manifest:
        raise _foreign(path)
    if manifest["tidyval_format"] > FORMAT:
        raise _newer(path, manifest)
    decoder = Decoder(archive.read)
    if (pickled := decoder.pickled(manifest["nodes"])) and not trusted:
        raise DataError(
            f"{path} holds {listing(pickled)}, which only a pickle can store, and a pickle can run "
            f"any code as it is read. {_TRUST}"
        )
    try:
        return decoder.decode(manifest["nodes"], manifest["root"])
    except UnknownNameError as error:
        raise _newer(path, manifest) from error


def _newer(path: Path, manifest: dict[str, Any]) -> DataError:
    return DataError(
        f"{path} was written by a newer tidyval ({manifest['versions']['tidyval']}) than this one. "
        "Upgrade tidyval to open it."
    )
