"""The quick ways of reading files give what the general ways give."""

import random
import warnings

import pytest

import tidyval as tv
from tidyval.datasets import cells, r_strings

USUAL = [["1.5", "-0.25", "3", "1e-3", "NA", ""], ["1", "20", "-3", "0"], ["a", '"b c"', "NA", ""]]
ODD = [
    *("007", "01.5", "-01", " 1", "1 ", "\t2", " 01", "+1", ".5", "5.", "1E5", "1e999", "1e", "-"),
    *("inf", "Inf", "nan", "NaN", "NA ", '"NA"', '"1.5"', '""', '"a,b"', '"a\nb"', '"a""b"', 'a"b'),
    *(
        '"a"b',
        '"',
        "a\rb",
        "1\r",
        "1,2",
        "\n",
        "1\n",
        "TRUE",
        "2024-01-05",
        "0x1A",
        "1_0",
        "\u0663",
    ),
    *("3000000000", "\ufeff1", "x^", " "),
]


def table(draw):
    kinds = draw.choices(USUAL, k=draw.randint(2, 4))
    rows = [[draw.choice(kind) for kind in kinds] for _ in range(draw.randint(1, 4))]
    for row in draw.choices(rows, k=draw.randint(0, 2)):
        if draw.random() < 0.15 and len(row) > 1:
            row.pop()
        else:
            row[draw.randrange(len(row))] = draw.choice(ODD)
    end = draw.choice(["\n", "\r\n"])
    top = draw.choice(["", "", "", "\ufeff", end]) + draw.choice(["a", "a", '"a"', '"a\nb"', ""])
    return end.join(map(",".join, [[top, *"bcd"[: len(kinds) - 1]], *rows])) + end * draw.randint(
        0, 2
    )


def outcome(read, path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            frame = read(path)
        except tv.DataError as error:
            return str(error)
    return frame.schema, frame.rows(), [str(each.message) for each in caught]


@pytest.mark.parametrize("read", [tv.read_csv, tv.read_dot_csv])
def test_plain_tables_are_read_as_any_other(read, tmp_path, monkeypatch, count=80):
    draw, path, plain, taken = random.Random(1), tmp_path / "a.csv", cells.plain_columns, []
    for _ in range(count):
        path.write_bytes((text := table(draw)).encode())
        monkeypatch.setattr(cells, "plain_columns", lambda *a: taken.append(plain(*a)) or taken[-1])
        quick = outcome(read, path)
        monkeypatch.setattr(cells, "plain_columns", lambda *args: None)
        assert quick == outcome(read, path), text
    assert count / 5 < sum(each is not None for each in taken) < count


@pytest.mark.parametrize("odd", ["plain", "\t", "x" * 30_000, "\x00", b"\xe9"], ids=range(5))
def test_many_strings_are_read_as_a_few_are(odd):
    draw = random.Random(1)
    texts = draw.choices(["", "nine long", "caf\u00e9", None, *map(str, range(50))], k=3000)
    texts[1700], content = odd, b"before"
    for text in texts:
        flags = r_strings.LATIN1 if isinstance(text, bytes) else r_strings.UTF8 if text else 0
        own = text.encode() if isinstance(text, str) else text or b""
        content += r_strings.HEADER.pack(flags | 9, -1 if text is None else len(own)) + own
    texts[1700] = odd.decode("cp1252") if isinstance(odd, bytes) else odd
    more = content + r_strings.HEADER.pack(9, 0)
    assert r_strings.read_strings(more, 6, 3000, "utf-8") == (texts, len(content))
