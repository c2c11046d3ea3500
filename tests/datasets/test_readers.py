import bz2
import gzip
import lzma
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from threading import Thread

import polars as pl
import pytest

import tidyval as tv
from tidyval.testing import assert_same_as_r, r_answer

AWKWARD = (
    "id,zip,flag,when,at,note, my x,note,,empty,late\n"
    '1,01234,TRUE,2024-01-31,2024-01-31 10:00:00, é ,1.5,"a,""b""",x,,1\n'
    "\n"
    ",,,,,,,,,,\n"
    "2,99999,F,NA,2024-02-01T00:30:00Z,,NA,NA,y,NA,2\n"
    '3,00007,,2024-03-01,,"two\nlines",-1e3,c,z,,2.5\n'
)
IN_R = "path <- tempfile(); writeBin(charToRaw(text), path); as.data.frame({})"


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return save


@pytest.mark.parametrize(
    ("reader", "in_r", "text"),
    [
        (tv.read_csv, "readr::read_csv(path)", AWKWARD),
        (tv.read_csv, "readr::read_csv(path)", "\ufeffa,b\r\n1,x\r\n2,y\r\n"),
        (tv.read_csv, "readr::read_csv(path)", 'a,b\n2024/01/31,"x\n\ny"\n  \n2024/02/01,z\n'),
        (tv.read_dot_csv, "read.csv(path, encoding = 'UTF-8')", AWKWARD),
        (tv.read_csv2, "readr::read_csv2(path)", "a;b;c\n1,5;1.234,5;x,y\n-2;7;NA\n"),
        (tv.read_csv, "readr::read_csv(path)", 'a,b,c\n1,2.5,x\n,"3",\nNA, 4,"NA"\n'),
        (tv.read_csv, "readr::read_csv(path)", "a,b\n1,10\n2,007\n3,8\n"),
        (tv.read_csv, "readr::read_csv(path)", "a,b\n1,2\n3,x\nInf,y\n"),
        (tv.read_csv, "readr::read_csv(path)", 'a, b\n1, "x, y"\n2,  "z"\n'),
        (tv.read_csv, "readr::read_csv(path)", 'a,b\nbolt 5",1\nnail 3",2\n'),
        (tv.read_csv, "readr::read_csv(path)", '"a\nb",c\n1,2\n'),
        (tv.read_csv, "readr::read_csv(path)", "a,b\n2020-01-01 10:00,2020-01-01T12:00:00+02:00\n"),
        (tv.read_csv, "readr::read_csv(path)", "a,b,c\n0.5,-01,1e3\n0,-2,00.5\n"),
        (tv.read_dot_csv, "read.csv(path)", '"a","b"\n"r1",1,2\n"r2",3,4\n'),
        (tv.read_dot_csv, "read.csv(path)", "a,a,a.1\n1,2,3\n"),
        (tv.read_csv, "readr::read_csv(path)", "a,b,c\nt,f,f\nf,NA,m\n"),
        (tv.read_dot_csv, "read.csv(path)", "a,b\nt,T\nf,F\n"),
        (tv.read_tsv, "readr::read_tsv(path)", "a\tb c\n1\tx, y\n"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*no values")
def test_reads_as_r_does(reader, in_r, text, saved):
    assert_same_as_r(reader(saved(text)), IN_R.format(in_r), text=text)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,b\n1,2\n,\n3,4\n", "1 of the rows"), ("a,b,\n1,2,\n3,4,\n", "stray separator")],
)
def test_empty_rows_and_columns_are_noted(text, message, saved):
    with pytest.warns(tv.TidyvalWarning, match=message):
        tv.read_csv(saved(text))


def test_options_work_as_in_r(saved):
    text = "Title\n1,?\n2,b\n"
    ours = [
        tv.read_csv(saved(text), col_names=False, na="?", skip=1),
        tv.read_csv(saved(text), col_names=["p", "q"], skip=1),
        tv.read_dot_csv(saved(text), False, na_strings="?", skip=1, stringsAsFactors=True),
    ]
    in_r = """
    path <- tempfile(); writeBin(charToRaw(text), path)
    lapply(list(
      readr::read_csv(path, col_names = FALSE, na = "?", skip = 1),
      readr::read_csv(path, col_names = c("p", "q"), skip = 1),
      read.csv(path, FALSE, na.strings = "?", skip = 1, stringsAsFactors = TRUE)
    ), as.data.frame)
    """
    assert_same_as_r(ours, in_r, text=text)


def test_marks_between_thousands_are_read_when_named(saved):
    assert tv.read_delim(saved('a\n"1,234.5"\n'), ",", grouping_mark=",").item() == 1234.5
    table = tv.read_delim(saved("a;b\n2.500;1\n"), ";", decimal_mark=",", grouping_mark=".")
    assert table.row(0) == (2500, 1)


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_a_compressed_file(packer, tmp_path):
    path = tmp_path / {gzip: "a.csv.gz", bz2: "a.csv.bz2", lzma: "a.csv.xz"}[packer]
    path.write_bytes(packer.compress(b"a,b\n1,2\n"))
    assert tv.read_csv(path).row(0) == (1, 2)
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(tv.DataError, match="cannot be read"):
        tv.read_csv(path)


def test_short_rows_before_the_last_are_filled(saved):
    with pytest.warns(tv.TidyvalWarning, match="first, line 2"):
        assert tv.read_csv(saved("a,b\n1\n2,3\n")).rows() == [(1, None), (2, 3)]


def test_types_come_from_all_rows(saved):
    table = tv.read_dot_csv(saved("a,b\n" + "1,NA\n" * 5000 + "2.5,7\n"))
    assert table.dtypes == [pl.Float64, pl.Int64]


@pytest.mark.parametrize(
    ("reader", "text", "message"),
    [
        (tv.read_csv, "a;b\n1,5;2\n", r"separated by ';'.*read_csv2"),
        (tv.read_csv, "a\tb\n1\t2\n", "read_tsv"),
        (tv.read_csv2, "a,b\n1,2\n", r"Use read_csv\(\)"),
        (tv.read_csv, "Sales\n\na,b,c\n1,2,3\n", "skip=2"),
        (tv.read_csv, "Sales\na,b\n1,2\n", "skip=1"),
        (tv.read_dot_csv, "Sales,,\na,b,c\n1,2,3\n", "skip=1"),
        (tv.read_csv, 'a,b\n"1,5",2\n"3",4\n', "'a' holds numbers such as '1,5'"),
        (tv.read_csv2, "a;b\n1.5;2\n", "decimal mark"),
        (tv.read_csv, "a,b,c\n1,2,3\n1,2,3,4\n", "more fields"),
        (tv.read_csv, "\n", "no rows"),
        (tv.read_csv, "Sales,\na,b\n1,2\n", "skip=1"),
        (tv.read_csv, "Sales, 2024\na,b,c,d\n1,2,3,4\n", "skip=1"),
        (tv.read_csv, "a,b,c\n1,2,3\n4,5", "line 3, has 2 of 3"),
        (tv.read_csv, 'a,b\n1,"x\n2,y\n', "not closed"),
        (tv.read_csv2, "a;b\n0.234;1,5\n", "decimal mark"),
        (tv.read_csv2, "a;b\n2.500;1\n", "decimal_mark='.' or grouping_mark='.'"),
    ],
)
def test_a_file_that_does_not_fit_names_the_cause(reader, text, message, saved):
    with pytest.raises(tv.DataError, match=message):
        reader(saved(text))


def test_another_encoding_must_be_named(saved):
    path = saved("a\né\n", "cp1252")
    with pytest.raises(tv.DataError, match="encoding"):
        tv.read_csv(path)
    assert tv.read_csv(path, encoding="cp1252")["a"].to_list() == ["é"]


@pytest.mark.parametrize(
    ("cells", "cause"), [("1\n" * 9 + "n/a", "'n/a'"), ("31/01/2024", "ISO"), ("3 kg", "units")]
)
def test_says_why_a_column_stays_text(cells, cause, saved):
    with pytest.warns(tv.TidyvalWarning, match=cause):
        tv.read_csv(saved(f"a\n{cells}\n"))


def test_reads_from_an_address(saved):
    handler = partial(SimpleHTTPRequestHandler, directory=saved("a\r\n1\r\n").parent)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.handle_request).start()
        table = tv.read_csv(f"http://127.0.0.1:{server.server_port}/table.csv")
    assert table.to_dicts() == [{"a": 1}]


def test_a_missing_file_is_named():
    with pytest.raises(tv.ArgumentError, match="no file 'absent"):
        tv.read_csv("absent.csv")


TABLE = """
table <- readr::read_csv(I("x,s,b,day\\n1.5,é,TRUE,2024-01-31\\nNA,NA,NA,NA"))
table$n <- c(1L, NA)
table$f <- factor(c("b", NA), levels = c("b", "a"))
table$o <- factor(c("lo", "hi"), levels = c("lo", "hi"), ordered = TRUE)
table$at <- as.POSIXct(c("2024-01-31 10:00:00", NA), tz = "UTC")
"""


def rds_of(value, tmp_path):
    code = f"path <- tempfile(); saveRDS({value}, path); as.integer(readBin(path, 'raw', 1e5))"
    path = tmp_path / "saved.rds"
    path.write_bytes(bytes(r_answer(TABLE + code)))
    return path


@pytest.mark.parametrize("value", ["table", "as.data.frame(table)[2:1, ]", "head(mtcars, 2)"])
def test_reads_what_r_saved(value, tmp_path):
    assert_same_as_r(tv.read_rds(rds_of(value, tmp_path)), f"{TABLE}as.data.frame({value})")


@pytest.mark.parametrize(
    ("column", "plainly"),
    [
        ("ts(c(11, 12))", "c(11, 12)"),
        ("scale(1:2)", "c(scale(1:2))"),
        ("I(c('a', NA))", "c('a', NA)"),
        ("iconv(c('é', ''), 'UTF-8', 'latin1')", "c('é', '')"),
        ("bit64::as.integer64(c(5, NA))", "c(5L, NA)"),
        (".Date(c(19000L, NA))", ".Date(c(19000, NA))"),
        (".POSIXct(c(1600000000L, NA), 'UTC')", ".POSIXct(c(1600000000, NA), 'UTC')"),
        (".POSIXct(c(1.5, NA), 'Asia/Tokyo')", ".POSIXct(c(1.5, NA), 'Asia/Tokyo')"),
        ("as.difftime(1:2, units = 'days')", "as.difftime(1:2 * 86400, units = 'secs')"),
        ("list(1:2, 3L)", "list(1:2, 3L)"),
    ],
)
def test_a_saved_column_keeps_its_meaning(column, plainly, tmp_path):
    ours = tv.read_rds(rds_of(f"tibble::tibble(x = {column})", tmp_path))
    theirs = r_answer(f"tibble::tibble(x = {plainly})")
    assert ours.schema == theirs.schema and ours.equals(theirs)


def test_no_saved_column_is_lost(tmp_path):
    value = "tibble::tibble(x = 1, y = 2, m = cbind(a = 3, b = 4), d = data.frame(z = 5))"
    value = f"setNames({value}, c('x', 'x', 'm', 'd'))"
    table = tv.read_rds(rds_of(value, tmp_path))
    assert table.to_dicts() == [{"x...1": 1, "x...2": 2, "m.a": 3, "m.b": 4, "d.z": 5}]


def test_text_is_no_rds_file(saved):
    with pytest.raises(tv.DataError, match="not an RDS file"):
        tv.read_rds(saved("a,b\n1,2\n"))
