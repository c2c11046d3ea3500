"""Pictures that are read from a file, or written to one."""

import atexit
import re
from io import BytesIO
from pathlib import Path
from typing import Any

from tidyval.core.arguments import check_choice, check_number, check_string
from tidyval.core.errors import DataError
from tidyval.core.files import write_whole
from tidyval.rbase.graphics import device
from tidyval.rbase.values import elements, single

__all__ = ["dev_off", "ggsave", "image_file", "to_file"]

_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}
_NUMBER = re.compile(r"%\d?\d?d")
_R_INCHES = 7
_LARGEST_INCHES = 100


def _inches(width: Any, height: Any, units: str, dpi: float) -> tuple[float, float]:
    per_inch = {**_PER_INCH, "px": dpi}[check_choice(units, "units", [*_PER_INCH, "px"])]
    across, up = (
        _R_INCHES
        if size is None
        else check_number(single(size), name, 0, _LARGEST_INCHES * per_inch, exclusive=True)
        / per_inch
        for name, size in (("width", width), ("height", height))
    )
    return across, up


def _path(filename: Any) -> Path:
    return Path(check_string(single(filename), "filename")).expanduser()


def _write(target: device.Target) -> None:
    from matplotlib.backends.backend_pdf import PdfPages

    path, files = target.path, dict[Path, list[Any]]()
    if not path.parent.is_dir():
        raise DataError(f"There is no folder {str(path.parent)!r}. Make it first.")
    for count, figure in enumerate(target.figures, 1):
        figure.set_size_inches(target.size)
        place = _NUMBER.search(path.name)
        name = path.name.replace(place[0], place[0] % count, 1) if place else path.name
        files.setdefault(path.with_name(name), []).append(figure)
    for file, figures in files.items():
        content, kind = BytesIO(), file.suffix.lower().lstrip(".") or "png"
        if kind == "pdf":
            with PdfPages(content) as pages:
                for figure in figures:
                    pages.savefig(figure)
        else:
            figures[-1].savefig(content, format=kind, dpi=target.dpi)
        write_whole(file, content.getvalue())


@device.picture()
def image_file(path: Any) -> None:
    """Show each picture file, as knitr's `include_graphics` does."""
    from matplotlib.image import imread

    for name in elements(path):
        try:
            pixels = imread(Path(name))
        except (OSError, SyntaxError) as error:
            raise DataError(f"{name} is no picture file that can be shown.") from error
        axes = device.begin()
        axes.imshow(pixels)
        axes.set_axis_off()


@device.picture()
def ggsave(
    filename: Any,
    plot: Any,
    *,
    width: Any = None,
    height: Any = None,
    units: str = "in",
    dpi: float = 300,
) -> None:
    """Write a plot to a file, whose ending says the format."""
    if isinstance(plot, device.Skipped):
        plot.show()
        return
    size = _inches(width, height, units, dpi)
    _write(device.Target(_path(filename), size, dpi, [device.figure_of(plot)]))


def to_file(
    filename: Any, width: Any = None, height: Any = None, units: str = "in", res: float = 72
) -> None:
    """R's `png`, `pdf` and the like: until `dev_off`, pictures go to this file.

    A `%d` in its name numbers the pictures. Otherwise a PDF has a page for each, and any other
    file holds the last.
    """
    device.show()
    size = _inches(width, height, units, res)
    device.targets.append(device.Target(_path(filename), size, res, []))


@atexit.register
@device.picture()
def dev_off() -> None:
    """Write the file that `to_file` began. Pictures are then shown again."""
    device.show()
    if device.targets:
        _write(device.targets.pop())
