"""One call of a library function, translated from its signature and annotations."""

import inspect
import typing
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from tidyval.rbase.lifting import SHAPES
from tidyval.rlang.syntax.nodes import Apply, Argument, Constant, Node, Symbol
from tidyval.rsample.rset import Rset
from tidyval.rsample.split import Split, ThreeWaySplit
from tidyval.translator import library
from tidyval.translator.calls import Call, Matched
from tidyval.translator.code import (
    EXPRESSIONS,
    SCALARS,
    Code,
    Kind,
    NeedsData,
    Untranslatable,
    as_arguments,
    as_list,
    stored,
    ungrouped,
)
from tidyval.translator.families.formulas import step_expression
from tidyval.translator.families.functions import function_value
from tidyval.translator.families.selections import column_name, injected, selection
from tidyval.translator.masks import lazy
from tidyval.translator.names import python_spelling
from tidyval.translator.translator import Translator
from tidyval.translator.tree import (
    call_of,
    flag_of,
    is_call,
    kept_as_frame,
    name_of,
    number_of,
    operand_of,
    operands_of,
)
from tidyval.verbs.decorator import VERBS
from tidyval.verbs.r_form import RForm
from tidyval.verbs.record import Recorded
from tidyval.verbs.selectors import all_of, any_of, one_of
from tidyval.yardstick.metric import CALLED

# The helpers of `rbase` are no verbs. These parameters of theirs name a column in any case.
_HELPERS_COLUMNS = {"col", "key", "value"}
_UNGROUP = {
    "group_keys",
    "group_nest",
    "cbind",
    "names",
    "colnames",
    "dim",
    "cor",
    "unlist",
    "map",
    "sapply",
    "lapply",
}
_PARTS_OF_SPLIT = ("analysis", "assessment", "training", "testing", "validation")
_KEEP_KIND = {
    "na_omit", "unique", "droplevels", "replace_na", "rev", "sort", "as_integer", "as_numeric",
    "as_character", "as_logical",
}  # fmt: skip
_TABLES = ("data", "new_data", "newdata")
_VECTORS = {"Series", "Any", "Expr", "Iterable"}
_NEVER_MISSING = {"is_na", "is_in", "grepl"}
_GIVE_FLAGS = {*_NEVER_MISSING, "between", "str_detect", "any", "all"}
_WRITE_NUMBERS = {"paste", "paste0", "as_character", "nchar"}


def _may_read_columns(node: Node) -> bool:
    """Whether it has a name that is not the frame or the column of a `$`."""
    if not isinstance(node, Apply):
        return isinstance(node, Symbol)
    return not is_call(node, "$", "nrow") and any(map(_may_read_columns, node.operands))


class Binding:
    """`path` is the Python that names the function. `subject` is the first argument if a rule has
    translated it already, and `skip` passes over a method's `self`."""

    def __init__(
        self,
        t: Translator,
        call: Call,
        function: Callable[..., Any],
        path: str,
        subject: Code | None = None,
        skip: int = 0,
    ) -> None:
        self.t, self.call, self.function, self.path, self.subject = t, call, function, path, subject
        self.name = "" if call.callee else path.rpartition(".")[2]
        self.is_helper = path == f"rbase.{self.name}"
        owner = library.find(self.name, "classic" if path.startswith("classic.") else "tune", ())
        self.is_generic = path == str(owner) and bool(owner and library.is_generic(owner.value))
        undeclared = CALLED if call.callee else RForm(None, self.name, options=self.is_generic)
        self.form = VERBS.get(function, undeclared)
        self.passes_options = self.form.options
        parameters = library.parameters(function, skip)
        self.unnameable, self.positional = parameters.unnameable, parameters.positional
        self.keywords = parameters.keywords
        self.dots, self.named_dots = parameters.dots, parameters.named_dots
        self.forwarded: list[tuple[str | None, Node]] = []
        unnamed = [node for name, node in call.arguments if name is None]
        self.passed_on = None
        """The program's own `...`, where it can only fill the parameters that are left."""
        if unnamed[-1:] == [Symbol("...")] and not self.dots and function not in SHAPES:
            self.passed_on = t.variable("...")
        self.whole_call = call
        if self.passed_on is not None:
            self.call = call.changed([a for a in call.arguments if a[1] is not unnamed[-1]])
        self.matched = self._matched()
        if self.passed_on is None:
            call.require(self.matched, parameters.required)

    def _matched(self) -> Matched:
        def spelling(name: str) -> str:
            return "\0" if name in self.unnameable and self.named_dots else python_spelling(name)

        partial = not self.named_dots or self.passes_options
        keywords = [name for name in self.keywords if not name.startswith("_")]
        matched = self.call.match(self.positional, keywords, spelling=spelling, partial=partial)
        takes_function = any("Callable" in self._accepts(name) for name in matched.given)
        if self.is_helper and takes_function and not self.dots:
            self.forwarded, matched = matched.dots, replace(matched, dots=[])
        extra = [a for a in matched.dots if not (self.named_dots if a[0] else self.dots)]
        self.call.refuse_extra(extra)
        has_name = [bool(name) for name, _ in matched.dots]
        is_mixed = has_name != sorted(has_name) and not self.passes_options
        if is_mixed and "Mapping" in self._accepts(self.dots):
            # Python's keywords come last, so a value keeps its place in a dict of its own.
            listed = (Apply(Symbol("list"), (Argument(*a),), a[1].span) for a in matched.dots)
            each = zip(listed, matched.dots, strict=True)
            return replace(matched, dots=[(None, one if a[0] else a[1]) for one, a in each])
        if is_mixed:
            raise Untranslatable(f"{self.call.name}() is covered only with its named values last")
        return matched

    def _accepts(self, parameter: str) -> frozenset[str]:
        return library.accepted(self.function, parameter)

    def code(self) -> Code:
        given = {name: self._argument(name, node) for name, node in self.matched.given.items()}
        rest = [
            (name, self._argument(self.named_dots if name else self.dots, node))
            for name, node in self.matched.dots
        ]
        spread = [code for name, code in rest if name is None]
        every = [*given.values(), *(code for _, code in rest)]
        written_in = {n for c in every if c.kind is Kind.STRING for n in c.parameters or ()}
        for name in {"data", "recipe"} & given.keys() if written_in else ():
            # R would take a column of that name before the variable.
            guarded = as_arguments([given[name], *map(repr, sorted(written_in))])
            given[name] = given[name].written(f"rbase.lacking({guarded})")
        first = given.get(self.positional[0]) if self.positional else next(iter(spread), None)
        if first is not None and first.cls is not None and self._cannot_take(first.cls):
            raise Untranslatable(f"{self.call.name}() is not covered for a {first.cls.__name__}")
        leading = []
        for name in self.positional:
            by_position = name in self.matched.by_position or name in self.unnameable
            if name not in given or not (spread or by_position or self._is_piped(name)):
                break
            leading.append(given.pop(name))
        if spread and len(leading) < len(self.positional):
            raise Untranslatable(f"{self.call.name}() is not covered with these arguments")
        spread += filter(None, [self.passed_on])

        def spell(name: str) -> str:
            return python_spelling(name) if self.passes_options else name

        # R names a tuned argument's column for the argument, in R's spelling.
        rest = [
            (name, code.written(f"tv.tune({name!r})"))
            if name and spell(name) != name and code.text == "tv.tune()"
            else (name, code)
            for name, code in rest
        ]
        named: dict[str, object] = {**given, **{spell(name): code for name, code in rest if name}}
        if len(named) < len(given) + len(rest) - len(spread):
            raise Untranslatable(f"{self.call.name}() has two arguments with one name")
        if any(str(code).startswith("*") for code in named.values()):
            raise Untranslatable("`...` is covered only where a function can take it by position")
        groups = first.groups if first else ()
        grouping = self._grouping()
        if groups and grouping:
            named[grouping] = list(groups)
        result = self.result(self._text([*leading, *spread], named, bool(leading)), first)
        if self.function in SHAPES:
            return self._shaped(result.text, every)
        # Groups cannot be followed into a resample's rows, or out of a function that is mapped.
        are_lost = result.cls is Rset and not self.t.called.isdisjoint(_PARTS_OF_SPLIT[:2])
        for code in every:
            ungrouped(code if are_lost else code.inner or Code(""))
        keeps = self.is_helper and result.kind in (Kind.FRAME, Kind.UNKNOWN)
        keeps = keeps or result.cls in (Split, ThreeWaySplit) or self.name in _PARTS_OF_SPLIT
        return replace(result, groups=groups) if keeps and self.name not in _UNGROUP else result

    def _cannot_take(self, cls: type) -> bool:
        """Whether the verb is only for other classes, and this one has no method of its name."""
        if self.function not in VERBS or not self.positional or self.call.callee:
            return False
        owners = library.members(self._first_annotation(), self.function)
        if not all(isinstance(owner, type) and issubclass(owner, Recorded) for owner in owners):
            return False
        is_related = any(issubclass(cls, owner) or issubclass(owner, cls) for owner in owners)
        return not (is_related or library.methods(self.function.__name__, cls))

    def _grouping(self) -> str | None:
        """The parameter that takes the groups of a grouped frame."""
        if self.is_helper:
            return "_by" if "_by" in self.keywords else None
        return "by" if "by" in self.keywords else None

    def _is_piped(self, parameter: str) -> bool:
        return self.matched.given[parameter] is self.call.piped

    def _text(self, positional: list[Code], named: dict[str, object], leads: bool) -> str:
        """A method of the first argument where it is one, and a step of a chain if it is piped."""
        first = positional[0] if leads else Code("")
        is_piped = leads and self._is_piped(self.positional[0]) and first.text[0] != "*"
        if first.cls is not None:
            is_method = getattr(first.cls, self.name, None) is self.function
        else:
            owners = library.described("", self._first_annotation(), self.function)
            is_method = owners.kind is Kind.OBJECT and first.kind in (Kind.OBJECT, Kind.UNKNOWN)
        if is_method and not self.is_helper and (is_piped or (self.is_generic and first.cls)):
            path, positional = f"{first}.{self.name}", positional[1:]
        elif is_piped and first.kind is Kind.FRAME and not first.text.isidentifier():
            path, positional = f"{first}.pipe", [Code(self.path), *positional[1:]]
        else:
            path = self.path
        return f"{path}({self.t.with_options(as_arguments(positional, named), self.whole_call)})"

    def _first_annotation(self) -> Any:
        parameters = library.signature(self.function).parameters
        return parameters[self.positional[0]].annotation if self.positional else Any

    def result(self, text: str, first: Code | None = None) -> Code:
        annotation = library.signature(self.function).return_annotation
        if self.form.gives_rows:
            unless = {k: v for k, v in self.form.unless.items() if k in self.matched.given}
            flags = {key: flag_of(self.matched[key]) for key in unless}
            if None in flags.values():
                raise Untranslatable(
                    f"{self.name}() is covered only with TRUE or FALSE written out"
                )
            if not flags.items() & unless.items():
                return Code(text, Kind.ROWS)
        is_same = isinstance(annotation, typing.TypeVar) and annotation is self._first_annotation()
        if first and is_same:
            return first.written(text)
        keeping = (Kind.SERIES,) if self.name.startswith("as_") else (Kind.FRAME, Kind.SERIES)
        if first and self.name in _KEEP_KIND and first.kind in keeping:
            return Code(text, first.kind, logical=self.name == "as_logical")
        code = library.described(text, annotation, inspect.unwrap(self.function))
        # A helper's array is a matrix, and a library's is a vector unless it can also be a frame.
        return Code(text) if code.kind is Kind.ARRAY and self.is_helper else code

    def _shaped(self, text: str, arguments: list[Code]) -> Code:
        kinds, shape = {code.kind for code in arguments}, SHAPES[self.function]
        logical = self.name in _GIVE_FLAGS
        if kinds & EXPRESSIONS:
            assert self.t.mask is not None
            self.t.mask.spans_rows |= shape != "elementwise"
            by_row = shape != "summary" and kinds & {Kind.COLUMN, Kind.SERIES}
            return Code(text, Kind.COLUMN if by_row else Kind.SUMMARY, logical=logical)
        if shape == "summary" or kinds <= SCALARS:
            may_be_text = Kind.STRING in kinds or self.name in ("first", "last", "min", "max")
            if self.name in _NEVER_MISSING:
                return Code(text, Kind.FLAG)
            return Code(
                text, Kind.UNKNOWN if may_be_text or logical else Kind.NUMBER, logical=logical
            )
        is_series = Kind.SERIES in kinds and kinds <= {*SCALARS, Kind.SERIES, Kind.LITERAL}
        return Code(text, Kind.SERIES if is_series else Kind.UNKNOWN, logical=logical)

    def _argument(self, parameter: str, node: Node) -> Code:
        t, accepts = self.t, self._accepts(parameter)
        if self.subject is not None and node is self.call.operands[0]:
            return self._fitted(parameter, self.subject)
        if isinstance(node, Constant) and node.value is None and not self.is_helper:
            return Code("None", Kind.NULL)
        if accepts - {"None"} == {"bool"} and number_of(node) in (0, 1):
            return Code(repr(bool(number_of(node))), Kind.FLAG)
        dots = t.variable("...") if node == Symbol("...") else None
        if dots and "Selector" not in accepts and self.function not in SHAPES:
            return dots
        if parameter == "na_action" and isinstance(node, Symbol) and node.name.startswith("na."):
            return Code(repr(node.name), Kind.STRING)
        if parameter == "selectionFunction" and (
            is_call(node, "function") or t.variable(name_of(node) or "")
        ):
            raise Untranslatable("a selection function of one's own would count rows from one")
        if self.form.roles.get(parameter) == "rows" and "Expr" in accepts:
            test = lazy(t, node, ())
            return test if test and test.logical else self._fitted(parameter, t.raw(node))
        if "Selector" in accepts and not is_call(node, "~"):
            return selection(t, node)
        if "Expr" in accepts and self.function not in SHAPES and "Series" not in accepts:
            code = step_expression(t, node) if "str" in accepts else lazy(t, node, ())
            if code is None:
                raise Untranslatable(f"`{parameter}` is not covered with this expression", node)
            return code
        is_lambda = bool(operands_of(node, "~", 1)) and "str" not in accepts
        is_function = is_call(node, "function") or is_lambda or self.is_helper
        if "Callable" in accepts and is_function:
            return function_value(t, node, library.arity(self.function, parameter), self.forwarded)
        if "str" in accepts and (inner := operand_of(node, "all_of")) is not None:
            return self._fitted(parameter, t.raw(inner))
        if self.form.roles.get(parameter) == "columns" and is_call(node, "[["):
            node = injected(node) or node
        if isinstance(node, Symbol) and self._names_column(parameter, node):
            return Code(repr(node.name), Kind.STRING)
        is_masked = parameter == "weights" and self._has_formula() and _may_read_columns(node)
        if is_masked and (data := self._data()):
            # R looks for the names in a model's weights among the columns first.
            node = call_of("with", data, node, like=node)
        if self.is_helper and "DataFrame" in accepts:
            return t.frame(node)
        wants_values = self.is_helper or bool(accepts & {"Series", "float", "int"})
        is_table = parameter in _TABLES and "DataFrame" in accepts and not self.is_helper
        node = kept_as_frame(node, is_sure=True) if is_table else node
        return self._fitted(
            parameter, t.raw(node) if wants_values else t.whole_object(injected(node) or node)
        )

    def _data(self) -> Node | None:
        """After a formula, the data may stand where `x` would have its `y`."""
        operands = self.call.operands
        is_second = (
            len(operands) > 1 and is_call(operands[0], "~") and not self.call.arguments[1][0]
        )
        return self.matched.get("data") or (operands[1] if is_second else None)

    def _has_formula(self) -> bool:
        return any(self.form.roles.get(name) == "formula" for name in self.matched.given)

    def _names_column(self, parameter: str, node: Symbol) -> bool:
        accepts = self._accepts(parameter)
        if "str" not in accepts or accepts & {"Callable", "DataFrame"}:
            return False
        if self.function in (all_of, any_of, one_of):
            return False
        is_column = self.form.roles.get(parameter) == "columns" or parameter == self.dots
        if (
            is_column or (self.is_helper and parameter in _HELPERS_COLUMNS)
        ) and "Series" not in accepts:
            return column_name(self.t, node) is not None
        is_free = self.t.variable(node.name) is None and self.t.mask is None
        return is_free and not ("bool" in accepts and flag_of(node) is not None)

    def _fitted(self, parameter: str, code: Code) -> Code:
        """The value in a form that the parameter takes."""
        accepts = self._accepts(parameter)
        if code.kind in EXPRESSIONS and not (self.function in SHAPES and "Expr" in accepts):
            raise NeedsData
        if self.form.roles.get(parameter) == "rows":
            if code.kind in (Kind.ROWS, Kind.FRAME):
                return code
            data = self._data()
            among = f", {self.t.computed(data)}" if isinstance(data, Symbol) else ""
            return Code(f"rbase.zero_based({stored(code)}{among})")
        if code.scientific and self.name in _WRITE_NUMBERS:
            return Code(f"float({code})", Kind.NUMBER)
        # To a helper that is open to anything, a Python list or dict is an R list.
        is_open = self.is_helper and "Any" in accepts and self.function not in SHAPES
        is_literal = code.kind is Kind.NAMED or (code.kind is Kind.LITERAL and is_open)
        if code.kind in (Kind.ROWS, Kind.NOTHING) or (self.is_helper and is_literal):
            return stored(code)
        is_option = "Any" in accepts and self.passes_options
        if code.kind is Kind.SERIES and (is_option or not accepts & _VECTORS):
            # A column of a frame with one row, such as the best penalty, is a single value.
            is_list = "Sequence" in accepts and not accepts & {"int", "float"}
            if accepts <= {"int", "float", "str", "bool", "None", "Tune"}:
                return Code(f"{code}.item()")
            return Code(f"{code}.to_list()" if is_list else f"rbase.plain({code})")
        takes_one = accepts & {"int", "str", "float", "bool", "Any"}
        if code.kind in SCALARS and accepts & {"Series", "Sequence"} and not takes_one:
            return Code(as_list([code]), Kind.LITERAL)
        return code
