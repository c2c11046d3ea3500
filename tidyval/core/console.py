"""Printing to a console that is not UTF-8, such as a pipe on Windows."""

import codecs
import io
import sys

# What tidyval and polars draw with.
_PLAIN = {
    **dict.fromkeys("─╌", "-"),
    **dict.fromkeys("│┆", "|"),
    **dict.fromkeys("┌┬┐├┼┤└┴┘╞╪╡", "+"),
    "═": "=",
    "•": "*",
    "…": "~",
    "μ": "u",
    "µ": "u",
}


def _plain_or_escaped(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    characters = error.object[error.start : error.end]
    return "".join(_PLAIN.get(each) or ascii(each)[1:-1] for each in characters), error.end


def allow_any_console() -> None:
    """Where `print` would raise for a character, draw it plainly or write its escape."""
    console = sys.stdout
    if isinstance(console, io.TextIOWrapper) and not console.encoding.lower().startswith("utf"):
        codecs.register_error("tidyval.plain", _plain_or_escaped)
        if console.errors in ("strict", "surrogateescape"):
            console.reconfigure(errors="tidyval.plain")
