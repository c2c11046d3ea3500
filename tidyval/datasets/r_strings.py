"""The strings of R's binary serialisation: each has its flags, its size and its bytes."""

import struct

import numpy as np
from rdata.parser import CharFlags, RObjectType

HEADER = struct.Struct(">ii")
LATIN1, UTF8 = CharFlags.LATIN1.value << 12, CharFlags.UTF8.value << 12
_FEWEST_TOGETHER, _MOST_TOGETHER, _BYTES_EACH = 500, 10_000, 40


def decoded(text: bytes, flags: int, native: str) -> str:
    codec = "utf-8" if flags & UTF8 else "cp1252" if flags & LATIN1 else native
    return text.decode(codec, "backslashreplace")


def read_strings(content: bytes, at: int, count: int, native: str) -> tuple[list[str | None], int]:
    """That many strings from a place on, and the place after them."""
    texts: list[str | None] = []
    while left := min(count - len(texts), _MOST_TOGETHER):
        found: list[str | None] = []
        if left >= _FEWEST_TOGETHER:
            found, at = _together(content, at, left, native)
        if len(found) < _FEWEST_TOGETHER:
            rest, at = _one_by_one(content, at, left - len(found), native)
            found += rest
        texts += found
    return texts, at


def _one_by_one(content: bytes, at: int, count: int, native: str) -> tuple[list[str | None], int]:
    known: dict[bytes, str] = {}
    texts: list[str | None] = []
    for _ in range(count):
        flags, size = HEADER.unpack_from(content, at)
        if size < 0:
            texts.append(None)
            at += 8
            continue
        entry = content[at : (at := at + 8 + size)]
        if (text := known.get(entry)) is None:
            text = known[entry] = decoded(entry[8:], flags, native)
        texts.append(text)
    return texts, at


def _together(content: bytes, at: int, most: int, native: str) -> tuple[list[str | None], int]:
    """As many as can be found by the look of their headers, and decoded in one call."""
    window = np.frombuffer(content, np.uint8)[at : at + most * _BYTES_EACH]
    looks = (window[:-7] == 0) & (window[3:-4] == RObjectType.CHAR.value)
    # A size may look like flags.
    looks[4:] &= ~looks[:-4]
    starts = np.flatnonzero(looks)[:most]
    places = starts[:, None] + np.arange(8)
    flags, sizes = window[places].view(">i4").astype(np.int64).T
    ends = starts + 8 + sizes.clip(0)
    # The guesses hold for as long as each string starts where the last one ended.
    holds = (starts == np.append(0, ends[:-1])) & (ends <= len(window))
    is_ascii = flags & CharFlags.ASCII.value << 12 > 0
    holds &= (
        (flags & UTF8 > 0) | is_ascii | (sizes < 0) | (flags & LATIN1 == 0) & (native == "utf-8")
    )
    count = int(np.logical_and.accumulate(holds).sum())
    if not count:
        return [], at
    # The first byte of each header is a zero, which stays to part the strings.
    is_kept = np.ones(ends[count - 1], np.bool_)
    is_kept[places[:count, 1:]] = False
    joined = decoded(window[: len(is_kept)][is_kept].tobytes(), UTF8, native)
    texts: list[str | None] = [*joined[1:].split("\0")]
    if len(texts) != count:
        return [], at
    if len(set(texts[:_FEWEST_TOGETHER])) < _FEWEST_TOGETHER / 2:
        # Equal strings share their memory.
        texts = list(map(dict[str | None, str | None]().setdefault, texts, texts))
    for missing in np.flatnonzero(sizes[:count] < 0).tolist():
        texts[missing] = None
    return texts, at + len(is_kept)
