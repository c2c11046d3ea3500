import random
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, RSyntaxError, Symbol
from tidyval.rlang.syntax.parser import (
    MAX_CHARACTERS,
    MAX_NESTING,
    PRECEDENCE,
    parse,
    parse_expression,
)
from tidyval.testing import r_answer

# Both sides write a tree as the same prefix notation.
R_TREES = r"""
show <- function(x) {
  if (is.symbol(x)) return(as.character(x))
  if (is.null(x)) return("NULL")
  if (!is.call(x)) {
    shown <- if (is.na(x)) "NA" else if (is.numeric(x)) sprintf("%.12g", x) else as.character(x)
    return(paste0(typeof(x), ":", shown))
  }
  parts <- as.list(x)
  head <- show(parts[[1]])
  if (head == "function") parts <- c(parts[1], as.list(parts[[2]]), parts[3])
  if (head %in% c("$", "@", "::", ":::") && length(parts) == 3 && is.character(parts[[3]])) {
    parts[[3]] <- as.symbol(parts[[3]])
  }
  labels <- if (is.null(names(parts))) "" else ifelse(nzchar(names(parts)), names(parts), "")
  paste0("(", paste0(labels, "=", vapply(parts, show, ""), collapse = " "), ")")
}
lapply(unlist(sources), function(source) tryCatch(
  paste(vapply(suppressWarnings(parse(text = source, keep.source = FALSE)), show, ""),
        collapse = ";"),
  error = function(e) "error"
)) |> unname()
"""


def without_sugar(node):
    if node.name in ("->", "->>"):
        return Apply(Symbol({"->": "<-", "->>": "<<-"}[node.name]), node.arguments[::-1])
    if node.name != "|>":
        return node
    value, call = node.operands
    filled = [Argument(a.name, value) if a.value == Symbol("_") else a for a in call.arguments]
    placed = filled != list(call.arguments)
    return Apply(call.function, tuple(filled if placed else [Argument(None, value), *filled]))


def show(node):
    if node is None:
        return ""
    if isinstance(node, Symbol):
        return node.name
    if isinstance(node, Constant):
        value = node.value
        if node.type == "NULL":
            return "NULL"
        if value is None or value != value:
            return f"{node.type}:NA"
        if node.type in ("double", "integer"):
            return f"{node.type}:{value:.12g}".replace("inf", "Inf")
        return f"{node.type}:{str(value).upper() if node.type == 'logical' else value}"
    node = without_sugar(node)
    parts = [Argument(None, node.function), *node.arguments]
    return "(" + " ".join(f"{name or ''}={show(value)}" for name, value in parts) + ")"


def tree(source):
    try:
        return ";".join(map(show, parse(source)))
    except RSyntaxError:
        return "error"


def disagreements(sources):
    theirs = r_answer(R_TREES, sources=sources)
    return [(s, tree(s), r) for s, r in zip(sources, theirs, strict=True) if tree(s) != r]


def token_soup(count, seed):
    operands = ["a", "b", "1", "2L", "'s'", "`q r`", "NULL", "f(a)", "(a)", "x[1]", "{a}", "a\n"]
    infixes = [*PRECEDENCE.keys() - {"(", "[", "[[", "!", "sign", "|>"}, ";", ",", "else"]
    infixes = sorted([*infixes, "\n"])
    prefixes = [*"-!~+?", "if(a)", "function(x)", "\\(x,y=1)", "for(a in b)", "while(a)", "repeat"]
    brackets = [("(", ")"), ("{", "}"), ("f(", ")"), ("x[", "]"), ("x[[", "]]"), ("if(", ")a")]
    draw = random.Random(seed)

    def soup(depth):
        parts = []
        for _ in range(draw.randint(1, 3)):
            parts += draw.choices(prefixes, k=draw.choice([0, 0, 1, 2]))
            nested = depth and draw.random() < 0.3
            parts.append(soup(depth - 1).join(draw.choice(brackets)) if nested else "")
            parts += [] if nested else [draw.choice(operands)]
            parts.append(draw.choice(infixes) + draw.choice(["", "", "", "\n"]))
        return " ".join(parts[:-1])

    # R's lexer loses its place after some line breaks that follow an `if` inside brackets.
    programs = (soup(2) for _ in range(count))
    return [program for program in programs if not re.search(r"(?s)[(\[].*if\(.*\n", program)]


CASES = [
    "-2^2", "2^-1*3", "-a:b", "!a == b & c", "a * !b + c", "y ~ a | b", "~a ~ b", "a <- b = c",
    "1 -> a -> b", "a < b < c", "a %in% b:c", "x$a$b[1][[2]](3)", "x[]", "x[, 1, drop = FALSE]",
    "a[b[1]]", "x[[a[1]]]", "f(a = , b)", "f(,)", "f('a' = 1, NULL = 2)", "f(TRUE = 1)", "'f'(1)",
    "f(a = b = c)", "if (a = b) c", "(a = b)", "if (a) b\nelse c", "{if (a) b\n\nelse c}",
    "function(x, ...) NULL", "function(x, x) 1", "function(x,) 1", "function(x =) 1",
    "function('x') 1", "for ('a' in b) c", "a;;b", ";a", "a;", "{;a;;b}", "a\n;b", "a::b::c",
    "f()::b", "a::\nb", "a$\nb", "a |> f(b) |> g()", "a |> f", "a |> b + c", "a |> f(x = _)",
    "a |> (f)", "a |> function(x) x", "0x1F", "0x1.8p1", "1e3L", "1.5L", "1e-3", ".5", "5.", "1e",
    "3000000000L", "1e999", "NA_real_", "NA_complex_", "NaN", "'a\\nb\\x41\\101'", "'\\u00e9'",
    "'\\q'", "'\\0'", "'a\nb'", "'open", "``", "r'(a\\b)'", 'R"--[a]"]--"', "r'a'", "r'(a",
    "média <- 1", "._a", "_a", "a # b\n+ c", "(a # b\n+ c)", "a %% b %/% c", "a % b", "2 ** 3",
    "a := b", "f(a ? b = c)",
    "..1", "next", "a b", "x[[1]", "", "\n\n",
]  # fmt: skip


def test_agrees_with_r_on_awkward_syntax():
    assert disagreements(CASES) == []


def test_agrees_with_r_on_random_programs():
    assert disagreements(token_soup(300, seed=1)) == []


@settings(max_examples=300)
@given(st.text("ab1.eLx_ \n\r\\'\"`r#%()[]{}<>-=|,;$:~é\0\ud800", max_size=20) | st.text())
def test_any_text_gives_a_tree_or_a_syntax_error(text):
    with suppress(RSyntaxError):
        assert all(0 <= node.span.start < node.span.end <= len(text) for node in parse(text))


def test_an_error_gives_its_line_and_column():
    with pytest.raises(RSyntaxError, match=r"Unexpected '\)' at line 2, column 8"):
        parse("a <- 1\r\nb <- fg)")


@pytest.mark.parametrize("opening", ["(", "-", "f(", "a <- ", "if (a) ", "function(x = "])
def test_deep_nesting_is_refused(opening):
    with pytest.raises(RSyntaxError, match=f"{MAX_NESTING} levels"):
        parse(opening * 100_000)


def test_oversized_source_is_refused():
    with pytest.raises(RSyntaxError, match="longer than"):
        parse("a" * (MAX_CHARACTERS + 1))


def test_one_expression_is_required():
    with pytest.raises(RSyntaxError, match="has 2"):
        parse_expression("a; b")
