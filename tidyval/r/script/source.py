"""A program as the text of a script."""

import polars as pl

from tidyval.core.arguments import check_flag
from tidyval.core.corrections import TIE
from tidyval.core.errors import ArgumentError
from tidyval.core.names import quote_name
from tidyval.r.script.layout import lay_out
from tidyval.r.script.literals import NoRFormError, literal
from tidyval.r.script.program import Program
from tidyval.r.script.statement import Statement
from tidyval.rlang.syntax.deparse import deparse
from tidyval.rlang.syntax.nodes import Node

MOST_CELLS = 500_000


def to_r(obj: object, *, data: bool = True) -> str:
    """The R script that makes a tidyval object, or a frame that a tidyval function returned.

    The script runs as it stands, seeds included, and its last line has the object as its value.
    With `data=False`, comments name the data frames to define, in place of their values.

    >>> tv.set_seed(42)
    >>> split = tv.initial_split(tv.data("iris"), strata="Species")
    >>> print(tv.to_r(tv.testing(split), data=False))
    library(tidymodels)
    <BLANKLINE>
    # Define iris: 150 rows and 5 columns.
    <BLANKLINE>
    set.seed(42)
    data_split <- initial_split(iris, strata = Species)
    test_data <- testing(data_split)
    test_data
    """
    program = Program(obj)
    if obstacle := program.statements[-1].obstacle:
        raise NoRFormError(f"R cannot make this {type(obj).__name__}: {obstacle}.")
    if check_flag(data, "data") and not has_small_data(program):
        raise ArgumentError(
            f"The data have more than {MOST_CELLS:,} values, too many to write into a script. "
            "Use to_r(obj, data=False), and read the data in R."
        )
    return source_of(program, data)


def has_small_data(program: Program) -> bool:
    return sum(frame.height * frame.width for frame in program.inputs.values()) <= MOST_CELLS


def source_of(program: Program, data: bool) -> str:
    blocks = ["\n".join(f"library({package})" for package in program.packages)]
    made = (name for each in program.statements for name in each.corrections)
    if corrected := [name for name in dict.fromkeys(made) if not name.startswith(TIE)]:
        lines = ["R may print other numbers, as tidyval made these corrections:", *corrected]
        blocks.insert(0, "# " + "\n# - ".join(lines))
    for name, frame in program.inputs.items():
        size = f"{frame.height:,} rows and {frame.width:,} columns"
        blocks.append(
            assignment(name, literal(one_based(frame))) if data else f"# Define {name}: {size}."
        )
    was_long = True
    for statement in program.statements:
        text = statement_source(statement)
        is_long = text.count("\n") > len(statement.seeding)
        if was_long or is_long or statement.seeding:
            blocks.append(text)
        else:
            blocks[-1] += f"\n{text}"
        was_long = is_long
    last = program.statements[-1]
    return "\n\n".join(filter(None, blocks)) + (f"\n{last.name}" if last.code else "")


def statement_source(statement: Statement) -> str:
    if statement.code is None:
        return f"# R cannot make {statement.name}: {' '.join(str(statement.obstacle).split())}."
    return "\n".join([*map(deparse, statement.seeding), assignment(statement.name, statement.code)])


def assignment(name: str, code: Node) -> str:
    start = f"{quote_name(name)} <- "
    return start + lay_out(code, taken=len(start))


def one_based(frame: pl.DataFrame, shift: int = 1) -> pl.DataFrame:
    """The frame with its `.row` column as R counts; a `shift` of -1 undoes that."""
    rows = frame.get_column(".row", default=None)
    return (
        frame if rows is None or not rows.dtype.is_integer() else frame.with_columns(rows + shift)
    )
