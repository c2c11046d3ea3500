"""Tokens as a syntax tree, by precedence climbing. Nothing is evaluated."""

from tidyval.rlang.syntax.lexer import Token, tokenize
from tidyval.rlang.syntax.nodes import (
    Apply,
    Argument,
    Constant,
    Node,
    RSyntaxError,
    Span,
    Symbol,
    syntax_error,
)

MAX_CHARACTERS = 2_000_000
MAX_NESTING = 100

# From loosest to tightest, as R's ?Syntax lists them. "%%" stands for every %operator%.
_LEVELS = [
    "?", "=", "<- <<- :=", "-> ->>", "~", "| ||", "& &&", "!", "== != < > <= >=", "+ -", "* /",
    "%% |>", ":", "sign", "^", "( [ [[ $ @", ":: :::",
]  # fmt: skip
PRECEDENCE = {name: level for level, names in enumerate(_LEVELS, 1) for name in names.split()}
RIGHT_TO_LEFT = {"=", "<-", "<<-", ":=", "^"}
PREFIX_PRECEDENCE = {name: PRECEDENCE["sign" if name in "+-" else name] for name in "+-!~?"}
_SYNTAX = {"function", "if", "for", "while", "repeat", "break", "next", "return", "{", "!"}


def parse(source: str) -> list[Node]:
    """The top-level expressions of R source."""
    if len(source) > MAX_CHARACTERS:
        raise RSyntaxError(f"The R source is longer than {MAX_CHARACTERS:,} characters. Split it.")
    return _Parser(source).statements("end")


def parse_expression(source: str) -> Node:
    """One expression, such as a formula."""
    statements = parse(source)
    if len(statements) != 1:
        raise RSyntaxError(f"Expected one R expression, but {source!r} has {len(statements)}.")
    return statements[0]


def _operation(operator: Token, operands: list[Node], start: int, end: int) -> Apply:
    arguments = tuple(Argument(None, operand) for operand in operands)
    return Apply(Symbol(operator.kind, operator.span), arguments, Span(start, end))


def _is_name(node: Node) -> bool:
    return isinstance(node, Symbol) or (isinstance(node, Constant) and isinstance(node.value, str))


def _takes_pipe(node: Node) -> bool:
    """Whether this may follow `|>`: an ordinary call, or an extraction such as `_$name`."""
    head = node
    while isinstance(head, Apply) and head.name in ("$", "@", "[", "[[") and head.operands:
        head = head.operands[0]
    if head is not node and head == Symbol("_"):
        return True
    return isinstance(node, Apply) and node.name not in _SYNTAX and node.name not in PRECEDENCE


class _Parser:
    def __init__(self, source: str) -> None:
        self.source = source
        self.unread = tokenize(source)
        self.tokens: list[Token] = []
        self.at = 0
        self.nesting = 0
        # The innermost open bracket decides whether a line end ends an expression.
        self.brackets = ["top"]

    def peek(self, across_lines: bool = False) -> Token:
        while True:
            if self.at == len(self.tokens):
                self.tokens.append(next(self.unread))
            token = self.tokens[self.at]
            if token.kind != "\n" or not (across_lines or self.brackets[-1] == "("):
                return token
            self.at += 1

    def take(self, kind: str | None = None) -> Token:
        token = self.peek(across_lines=True)
        if token.kind == "end" or kind not in (None, token.kind):
            raise self.unexpected(token)
        self.at += 1
        return token

    def take_on_line(self) -> Token:
        return self.take(self.peek().kind)

    @property
    def end(self) -> int:
        return self.tokens[self.at - 1].span.end

    def unexpected(self, token: Token) -> RSyntaxError:
        text = self.source[token.span.start : token.span.end]
        found = "end of input" if token.kind == "end" else repr(text[:30])
        return syntax_error(self.source, token.span.start, f"Unexpected {found}")

    def statements(self, closer: str) -> list[Node]:
        found: list[Node] = []
        while self.peek(across_lines=True).kind != closer:
            if self.peek().kind == ";" and closer == "}":
                self.take()
                continue
            found.append(self.expression(0))
            if self.peek().kind not in ("\n", ";", closer):
                raise self.unexpected(self.peek())
            if self.peek().kind == ";":
                self.take()
        return found

    def expression(self, loosest: int, *, assigns: bool = True) -> Node:
        """Arguments and conditions cannot assign with `=`."""
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            problem = f"More than {MAX_NESTING} levels of nesting"
            raise syntax_error(self.source, self.peek().span.start, problem)
        left = self.operand()
        compared = False
        while True:
            token = self.peek()
            level = PRECEDENCE.get("%%" if token.kind[0] == "%" else token.kind, 0)
            if level == 0 or level < loosest or token.kind == "!":
                break
            if (compared and level == PRECEDENCE["=="]) or (token.kind == "=" and not assigns):
                raise self.unexpected(token)
            compared = level == PRECEDENCE["=="]
            left = self.continuation(left, self.take(), level, assigns)
        self.nesting -= 1
        return left

    def continuation(self, left: Node, token: Token, level: int, assigns: bool) -> Node:
        start = left.span.start
        if token.kind == "(":
            if isinstance(left, Constant) and isinstance(left.value, str):
                left = Symbol(left.value, left.span)
            return Apply(left, self.arguments(")"), Span(start, self.end))
        if token.kind in ("[", "[["):
            indices = self.arguments(*"]" * len(token.kind)) or (Argument(None, None),)
            arguments = (Argument(None, left), *indices)
            return Apply(Symbol(token.kind, token.span), arguments, Span(start, self.end))
        if token.kind in ("::", ":::") and not _is_name(left):
            raise self.unexpected(token)
        if token.kind in ("$", "@", "::", ":::"):
            right: Node = self.name(self.take() if token.kind in "$@" else self.take_on_line())
        else:
            loosest = level if token.kind in RIGHT_TO_LEFT else level + 1
            right = self.expression(loosest, assigns=assigns or token.kind != "?")
        if token.kind == "|>" and not _takes_pipe(right):
            raise syntax_error(self.source, right.span.start, "Expected a function call after |>")
        return _operation(token, [left, right], start, self.end)

    def name(self, token: Token) -> Symbol:
        atom = token.atom
        if isinstance(atom, Constant) and isinstance(atom.value, str):
            return Symbol(atom.value, atom.span)
        if not isinstance(atom, Symbol):
            raise self.unexpected(token)
        return atom

    def symbol(self) -> Symbol:
        token = self.take()
        if not isinstance(token.atom, Symbol):
            raise self.unexpected(token)
        return token.atom

    def arguments(self, *closers: str) -> tuple[Argument, ...]:
        self.brackets.append("(")
        found = [] if self.peek().kind == closers[0] else [self.argument(closers[0])]
        while self.peek().kind == ",":
            self.take()
            found.append(self.argument(closers[0]))
        for closer in closers:
            self.take(closer)
        self.brackets.pop()
        return tuple(found)

    def argument(self, closer: str) -> Argument:
        if self.peek().kind in (",", closer):
            return Argument(None, None)
        start, name = self.at, None
        token = self.take()
        if token.kind == "atom" and self.peek().kind == "=":
            is_null = token.atom == Constant(None, "NULL")
            name = "NULL" if is_null else self.name(token).name
            self.take()
        else:
            self.at = start
        empty = self.peek().kind in (",", closer)
        return Argument(name, None if empty else self.expression(0, assigns=False))

    def operand(self) -> Node:
        token = self.take()
        if token.atom is not None:
            return token.atom
        if token.kind in ("function", "\\"):
            return self.function(token)
        operands = self.operands(token)
        return _operation(token, operands, token.span.start, self.end)

    def operands(self, token: Token) -> list[Node]:
        match token.kind:
            case "+" | "-" | "!" | "~" | "?":
                return [self.expression(PREFIX_PRECEDENCE[token.kind] + 1)]
            case "(":
                return [self.rest_of_parentheses(assigns=True)]
            case "{":
                self.brackets.append("{")
                body = self.statements("}")
                self.take("}")
                self.brackets.pop()
                return body
            case "if":
                self.take("(")
                return [self.rest_of_parentheses(), self.body(), *self.alternative()]
            case "while":
                self.take("(")
                return [self.rest_of_parentheses(), self.body()]
            case "for":
                self.take("(")
                variable = self.symbol()
                self.take("in")
                return [variable, self.rest_of_parentheses(), self.body()]
            case "repeat":
                return [self.body()]
            case "break" | "next":
                return []
        raise self.unexpected(token)

    def body(self) -> Node:
        return self.expression(PRECEDENCE["="])

    def rest_of_parentheses(self, *, assigns: bool = False) -> Node:
        self.brackets.append("(")
        inner = self.expression(0, assigns=assigns)
        self.take(")")
        self.brackets.pop()
        return inner

    def alternative(self) -> list[Node]:
        before = self.at
        if self.peek(across_lines=len(self.brackets) > 1).kind == "else":
            self.take()
            return [self.body()]
        self.at = before
        return []

    def function(self, token: Token) -> Node:
        self.take("(")
        self.brackets.append("(")
        defaults: dict[str, Node | None] = {}
        while self.peek().kind != ")":
            if defaults:
                self.take(",")
            name = self.symbol()
            if name.name in defaults:
                raise syntax_error(self.source, name.span.start, "Repeated parameter")
            given = self.peek().kind == "=" and self.take()
            defaults[name.name] = self.expression(0, assigns=False) if given else None
        self.take(")")
        self.brackets.pop()
        parameters = (Argument(name, default) for name, default in defaults.items())
        arguments = (*parameters, Argument(None, self.body()))
        return Apply(Symbol("function", token.span), arguments, Span(token.span.start, self.end))
