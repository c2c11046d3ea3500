"""The columns of the files that a program reads. They only ever call for a more careful helper."""

from pathlib import Path

import polars as pl

from tidyval.core.names import make_name

_ROWS_SEEN = 1000


class FileColumns:
    """As far as the start of each file with commas shows them, under readr's names and base R's."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.texts: set[str] = set()
        self.numbers: set[str] = set()
        self._seen: set[Path] = set()

    def note(self, path: Path | None) -> None:
        if path is None or path in self._seen or path.suffix.lower() != ".csv":
            return
        self._seen.add(path)
        try:
            schema = pl.scan_csv(
                path,
                null_values=["NA", ""],
                infer_schema_length=_ROWS_SEEN,
                encoding="utf8-lossy",
                glob=False,
            ).collect_schema()
        except (OSError, pl.exceptions.PolarsError):
            return
        for name, dtype in schema.items():
            spellings = {name, make_name(name)}
            self.names |= spellings
            self.texts |= spellings if dtype == pl.String else set()
            self.numbers |= spellings if dtype.is_numeric() else set()
