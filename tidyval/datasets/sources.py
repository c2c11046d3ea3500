"""Where a file's bytes come from."""

import bz2
import gzip
import lzma
import zlib
from pathlib import Path
from typing import TypeAlias

from tidyval.core.errors import ArgumentError, DataError

File: TypeAlias = str | Path

_UNPACKERS = {".gz": gzip.decompress, ".bz2": bz2.decompress, ".xz": lzma.decompress}


def content_of(file: File) -> bytes:
    """The bytes at a path or an address, unpacked if the name ends in .gz, .bz2 or .xz."""
    if not isinstance(file, str | Path):
        raise ArgumentError(f"`file` must be a path, not {type(file).__name__}.")
    is_address = isinstance(file, str) and file.startswith(("http://", "https://"))
    if not (is_address or Path(file).expanduser().is_file()):
        raise ArgumentError(f"There is no file {str(file)!r}. The working folder is {Path.cwd()}.")
    try:
        content = _downloaded(str(file)) if is_address else Path(file).expanduser().read_bytes()
        return _UNPACKERS.get(Path(file).suffix.lower(), bytes)(content)
    except (OSError, EOFError, ValueError, lzma.LZMAError, zlib.error) as error:
        raise DataError(f"{file} cannot be read: {error}.") from error


def _downloaded(address: str) -> bytes:
    from urllib.request import urlopen

    with urlopen(address, timeout=60) as response:
        return bytes(response.read())
