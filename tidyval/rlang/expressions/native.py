"""A polars expression with its aggregates fixed at their values in the training rows."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import polars as pl

from tidyval.core.errors import ArgumentError, DataError, alternatives
from tidyval.core.frozen import frozen
from tidyval.core.polars_trees import from_json, has_python_function, is_plain_node, to_json
from tidyval.core.series import unnamed


@frozen
class PolarsExpression:
    """`learned` holds one value for each aggregate, which `expression` reads as a column."""

    source: pl.Expr
    expression: pl.Expr
    inputs: Mapping[str, pl.DataType]
    learned: tuple[pl.Series, ...] = ()

    @property
    def has_aggregates(self) -> bool:
        return bool(self.learned)

    def evaluate(self, columns: Mapping[str, pl.Series], rows: int) -> pl.Series:
        """One unnamed value for each row."""
        inputs = [_column(columns, name) for name in self.inputs]
        inputs += [value.new_from_index(0, rows) for value in self.learned]
        with _explained(self.source):
            frame = pl.DataFrame(inputs or None, height=rows).with_columns(
                self.expression.alias("\0")
            )
        return unnamed(frame.get_column("\0"))


def learn_polars(
    source: pl.Expr, columns: Mapping[str, pl.Series], rows: int, training_only: bool = False
) -> tuple[PolarsExpression, pl.Series]:
    """With `training_only`, new rows will never be put through it, so it may look across rows."""
    if source.meta.has_multiple_outputs():
        raise ArgumentError(
            f"The expression {source} must name its columns one by one. To change several "
            "columns alike, use step_mutate_at()."
        )
    inputs = [_column(columns, name) for name in dict.fromkeys(source.meta.root_names())]
    schema = {column.name: column.dtype for column in inputs}
    bound = PolarsExpression(source, source, schema)
    with _explained(source):
        if not (training_only or _is_row_wise(source, schema)):
            bound = _with_aggregates(source, pl.DataFrame(inputs or None, height=rows))
    return bound, bound.evaluate(columns, rows)


def _column(columns: Mapping[str, pl.Series], name: str) -> pl.Series:
    if name not in columns:
        raise DataError(f"There is no column {name!r}. {alternatives(name, columns)}")
    return columns[name]


def _is_row_wise(expression: pl.Expr, schema: Mapping[str, pl.DataType]) -> bool:
    meta = expression.meta
    return meta.is_row_separable(schema=schema) and (
        meta.is_length_preserving(schema=schema) or meta.is_scalar(schema=schema)
    )


def _with_aggregates(source: pl.Expr, training: pl.DataFrame) -> PolarsExpression:
    refusal = ArgumentError(
        f"The expression {source} would make a row depend on the new rows that come with it. "
        "Only aggregates of a whole column, such as pl.col('x').mean(), can be learned from the "
        "training rows. Compute the column beforehand, or use a step made for it."
    )
    schema = training.schema
    aggregates: dict[str, pl.Expr] = {}
    pending = [source]
    while pending:
        part = pending.pop()
        if part.meta.is_row_separable(schema=schema):
            continue
        if has_python_function(part):
            raise refusal
        text = to_json(part)
        if part.meta.is_scalar(schema=schema):
            aggregates[text] = part
        elif is_plain_node(text):
            pending += part.meta.pop(schema=schema)
        else:
            raise refusal
    text, learned = to_json(source), []
    # Longest first, since one aggregate may lie within another.
    for number, key in enumerate(sorted(aggregates, key=len, reverse=True)):
        learned.append(training.select(aggregates[key].alias(f"\0{number}")).to_series())
        text = text.replace(key, to_json(pl.col(learned[-1].name)))
    expression = from_json(text)
    inputs = {name: schema[name] for name in expression.meta.root_names() if name in schema}
    if not _is_row_wise(expression, inputs | {value.name: value.dtype for value in learned}):
        raise refusal
    return PolarsExpression(source, expression, inputs, tuple(learned))


@contextmanager
def _explained(source: pl.Expr) -> Iterator[None]:
    try:
        yield
    except pl.exceptions.PolarsError as error:
        reason = str(error).split("\n\n")[0]
        raise DataError(f"{source} cannot be computed from these columns: {reason}") from error
