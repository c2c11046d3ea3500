"""Numbers and tables, laid out as R prints them."""

import math
from collections.abc import Sequence


def format_numbers(values: Sequence[float], digits: int = 7, nsmall: int = 0) -> list[str]:
    """R's `format`: one notation and width, with up to `digits` significant digits for each.

    Fixed notation, if it is chosen, shows at least `nsmall` decimals.
    """
    parts = [f"{value:.{digits - 1}e}".split("e") for value in values if math.isfinite(value)]
    needed = [(len(front.strip("-0").replace(".", "")) or 1, int(power)) for front, power in parts]
    decimals = max([0, *(count - power - 1 for count, power in needed)])
    significant = max([1, *(count for count, _ in needed)])
    fixed, scientific = _written(values, f".{decimals}f"), _written(values, f".{significant - 1}e")
    if _width(fixed) > _width(scientific):
        texts = scientific
    else:
        texts = fixed if decimals >= nsmall else _written(values, f".{nsmall}f")
    width = _width(texts)
    return [text.rjust(width) for text in texts]


def _written(values: Sequence[float], style: str) -> list[str]:
    return [
        f"{value + 0.0:{style}}" if math.isfinite(value) else _special(value) for value in values
    ]


def _width(texts: Sequence[str]) -> int:
    return max(map(len, texts), default=0)


def _special(value: float) -> str:
    return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"


def by_points(numbers: Sequence[str]) -> list[str]:
    """The numbers padded to one width, with their decimal points under each other."""
    parts = [number.partition(".") for number in numbers]
    before = _width([whole for whole, _, _ in parts])
    padded = [whole.rjust(before) + point + rest for whole, point, rest in parts]
    width = _width(padded)
    return [number.ljust(width) for number in padded]


def table_lines(columns: Sequence[Sequence[str]], *, left: int = 1, gap: int = 1) -> list[str]:
    """Columns side by side: the first `left` flush left, and the others flush right."""
    padded = []
    for at, column in enumerate(columns):
        width = _width(column)
        padded.append([text.ljust(width) if at < left else text.rjust(width) for text in column])
    return [(" " * gap).join(row).rstrip() for row in zip(*padded, strict=True)]
