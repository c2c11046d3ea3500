"""The files that R code reads, so that its recorded answer lasts only as long as they do."""

import hashlib
import os
import re
from pathlib import Path

from tidyval.r import session
from tidyval.r.session import Answer
from tidyval.r.wire import Wire, from_wire, parts_of

_MAY_READ = re.compile(r"source|read|load|dget|scan|import", re.IGNORECASE)
_QUOTED = re.compile(r"""["']([^"'\n]{1,200})["']""")

# `source`, `readRDS`, `load` and `read.csv` all open their file through one of these two.
# Packages are left out one by one, as renv links each into its library from elsewhere.
_WATCHED = """
.opened <- character()
for (.opener in c("file", "gzfile")) suppressMessages(trace(
  .opener, bquote(.(function(path) .opened <<- c(.opened, path))(description)),
  print = FALSE, where = baseenv()
))
.value <- tryCatch({{
{code}
}}, finally = suppressMessages(untrace(c("file", "gzfile"), where = baseenv())))
.opened <- normalizePath(unique(.opened[utils::file_test("-f", .opened)]), "/")
for (.own in normalizePath(c(R.home(), dir(.libPaths(), full.names = TRUE), tempdir()), "/")) {{
  .opened <- .opened[!startsWith(.opened, paste0(.own, "/"))]
}}
list(value = .value, files = as.list(.opened))
"""


def answer_with_files(code: str, inputs: Wire, folder: Path) -> tuple[Answer, dict[str, str]]:
    """R's answer, and the digest of each file that it read, by its path from `folder`."""
    if not _MAY_READ.search(code):
        return session.answer(code, inputs), {}
    value, versions = session.answer(_WATCHED.format(code=code), inputs)
    parts = parts_of(value)
    # Packages such as readr open files in compiled code, so the names in the code count too.
    named = (name for name in _QUOTED.findall(code) if os.path.isfile(name))  # noqa: PTH113
    files = {Path(name).resolve() for name in [*from_wire(parts["files"]), *named]}
    digests = {_from(folder, file): digest_of(file) for file in sorted(files)}
    return Answer(parts["value"], versions), digests


def _from(folder: Path, file: Path) -> str:
    """Windows has no relative path to another drive."""
    is_near = file.drive == folder.resolve().drive
    return Path(os.path.relpath(file, folder.resolve()) if is_near else file).as_posix()


def digest_of(file: Path) -> str:
    """git may change the line ends of a text file, so they do not count."""
    content = file.read_bytes().replace(b"\r\n", b"\n") if file.is_file() else b""
    return hashlib.sha256(content).hexdigest()[:16]
