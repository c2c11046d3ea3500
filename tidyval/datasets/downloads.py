"""Fetching the `data` folder of an R package, from conda-forge or else from CRAN."""

import hashlib
import re
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from typing import IO, Any
from urllib.request import urlopen

from tidyval.core.errors import DataError, MissingPackageError, import_extra
from tidyval.datasets.repositories import cache_folder, conda_channel, conda_name, cran, run_to_end

_SECONDS_TO_WAIT = 60


class PackageUnavailableError(DataError):
    """An R package could not be downloaded."""


class _NotHere(Exception):
    """One repository did not give the package, for the reason that it holds."""


def download_data(package: str, folder: Path) -> None:
    """Make `folder`, with the package's data files in it, whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    sources: dict[str, Callable[[str, Path], None]] = {conda_channel(): _from_conda}
    sources[cran()] = _from_cran
    reasons = ""
    for source, fetch in sources.items():
        with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".partial-") as scratch:
            (partial := Path(scratch) / "data").mkdir()
            try:
                fetch(package, partial)
            except (
                *(_NotHere, MissingPackageError, OSError, EOFError, HTTPException),
                *(tarfile.TarError, zipfile.BadZipFile),
            ) as error:
                reasons += f"\n  {source}: {error}"
                continue
            try:
                partial.rename(folder)
            except OSError:
                # Another process may have finished the same download first.
                if not folder.is_dir():
                    raise
            return
    raise PackageUnavailableError(
        f"The R package {package!r} could not be downloaded.{reasons}\n"
        "Check its name. If you are offline, run this once with a connection, or copy the folder "
        f"{folder} from a computer that has."
    )


def _from_conda(package: str, folder: Path) -> None:
    import pyarrow

    record = run_to_end(_newest_record(package))
    inside = rf"lib/R/library/{re.escape(package)}"
    with _downloaded(record.url, package, record.sha256) as file:
        if not record.file_name.endswith(".conda"):
            _extract(file, inside, folder)
            return
        with zipfile.ZipFile(file) as archive:
            packed = archive.read(f"pkg-{record.file_name.removesuffix('.conda')}.tar.zst")
    _extract(pyarrow.input_stream(pyarrow.py_buffer(packed), compression="zstd"), inside, folder)


async def _newest_record(package: str) -> Any:
    rattler = import_extra("rattler", "data", "Downloading from conda-forge")
    from rattler.exceptions import GatewayError

    # Data files are the same on every platform, and Linux has the most builds.
    try:
        found = await rattler.Gateway(cache_folder() / "index").query(
            [conda_channel()], ["noarch", "linux-64"], [conda_name(package)], recursive=False
        )
    except GatewayError as error:
        raise _NotHere(f"it could not be reached ({error})") from error
    records = [record for records in found for record in records]
    if not records:
        raise _NotHere(f"it has no {conda_name(package)}")
    return max(records, key=lambda record: (record.version, record.build_number, record.file_name))


def _from_cran(package: str, folder: Path) -> None:
    with urlopen(f"{cran()}/src/contrib/PACKAGES", timeout=_SECONDS_TO_WAIT) as response:
        index = response.read().decode(errors="replace")
    entry = rf"^Package: ({re.escape(package)})\s+Version: ([\d.-]+)"
    if not (found := re.search(entry, index, re.MULTILINE | re.IGNORECASE)):
        raise _NotHere(f"it has no {package}")
    with _downloaded(f"{cran()}/src/contrib/{found[1]}_{found[2]}.tar.gz", package, None) as file:
        _extract(file, re.escape(package), folder)


def _downloaded(address: str, package: str, sha256: bytes | None) -> IO[bytes]:
    from io import BytesIO

    from tqdm import tqdm

    content = BytesIO()
    with urlopen(address, timeout=_SECONDS_TO_WAIT) as response:
        size = int(response.headers.get("Content-Length", 0)) or None
        label = f"Downloading {package}"
        with tqdm(desc=label, total=size, unit="B", unit_scale=True, leave=False) as bar:
            while piece := response.read(1 << 16):
                bar.update(content.write(piece))
    if sha256 is not None and hashlib.sha256(content.getbuffer()).digest() != sha256:
        raise _NotHere("the download was damaged")
    content.seek(0)
    return content


def _extract(file: IO[bytes], inside: str, folder: Path) -> None:
    """Copy the plain files of the package's `data` folder, and nothing else."""
    wanted = re.compile(rf"{inside}/data/(\w[\w .+-]*)", re.IGNORECASE)
    with tarfile.open(fileobj=file, mode="r|*") as archive:
        for member in archive:
            if member.isfile() and (found := wanted.fullmatch(member.name)):
                source = archive.extractfile(member)
                assert source is not None
                with (folder / found[1]).open("wb") as target:
                    shutil.copyfileobj(source, target)
