"""The tests that every step passes.

Each module in `steps/` lists `EXAMPLES` and sets `TestContract = contract(EXAMPLES)`, so that R's
answers are recorded beside it. `test_every_step.py` fails for a step that has no example.
"""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from inspect import signature

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tidyval as tv
from tests.recipes.data import DATA, NEW_ROWS
from tidyval.core.errors import collect_warnings
from tidyval.core.frames import pick, to_floats
from tidyval.core.tolerances import TOLERANCES
from tidyval.r.compare import differences
from tidyval.recipes.shapes import drop_columns, replace_columns
from tidyval.testing import r_answer
from tidyval.verbs.record import record_of

TRAINING_ROWS_COMPARED = 6
R_CODE = """
library(recipes)
start <- recipe({outcome} ~ ., train)
set.seed(1)
untrained <- start |> {steps}
rec <- prep(untrained)
baked <- bake(rec, new)
touched <- function(after, before) Filter(Negate(is.null), Map(function(column, name)
  if (!isTRUE(all.equal(column, before[[name]], tolerance = 0))) column, after, names(after)))
last <- function(rec) if ({tidy}) as.list(dplyr::select(tidy(rec, length(rec$steps)), -id))
list(stream = runif(1), names = names(baked), roles = summary(rec)$role, rows = nrow(juice(rec)),
     new = touched(baked, bake(prep(start), new)),
     train = lapply(touched(juice(rec), juice(prep(start))), head, {head}),
     tidy = last(rec), untrained = last(untrained))
"""


@dataclass(frozen=True)
class Example:
    """One use of a step on the columns of `data.py`; the last step that `add` adds is on test.

    `r` is the same in R, or None where R has no such step. `data` names the rows that the step
    accepts, and `same_as_r` those on which R is to give the same. `tidy` is False where R's table
    holds R objects. `along_rows` is for a step that by definition looks at neighbouring rows, and
    `random` for one that draws numbers when it bakes.
    """

    add: Callable
    r: str | None
    outcome: str = "y"
    data: tuple[str, ...] = ("clean", "awkward")
    same_as_r: tuple[str, ...] = ("clean", "awkward")
    tidy: bool = True
    along_rows: bool = False
    random: bool = False

    def start(self, train):
        return tv.recipe(f"{self.outcome} ~ .", train)

    def recipe(self, data="clean"):
        tv.set_seed(1)
        return self.add(self.start(DATA[data].train))

    @property
    def step(self):
        return self.recipe().steps[-1]


def assert_same(ours, theirs, tolerance=1e-12):
    assert not list(differences(ours, theirs, tolerance))


def _touched(after, before):
    return {
        column.name: column
        for column in after
        if column.name not in before.columns
        or any(differences(column, before.get_column(column.name), 0))
    }


def _with_signs_of(ours, theirs):
    def aligned(name, column):
        if name not in theirs or not column.dtype.is_float() or len(column) < 2:
            return column
        values = to_floats(column)
        return values if np.nansum(values * to_floats(pl.Series(theirs[name]))) >= 0 else -values

    return {name: aligned(name, column) for name, column in ours.items()}


def _with_last_step(recipe, **changes):
    return replace(recipe, steps=(*recipe.steps[:-1], replace(recipe.steps[-1], **changes)))


def _seeded_bake(trained, rows):
    tv.set_seed(3)
    return trained.bake(rows)


def _blank(frame):
    return pl.DataFrame([pl.Series(c.name, [None] * 3, dtype=c.dtype) for c in frame])


def _names_columns(example):
    terms = example.step.terms
    only_step = len(example.recipe().steps) == 1
    return only_step and terms and all(isinstance(term, str) for term in terms)


def contract(examples):
    """A test class for these examples."""

    def each(where=lambda example: True):
        chosen = [example for example in examples if where(example)]
        return _parametrized("example", [(e,) for e in chosen])

    def each_with_data(where=lambda example, data: True):
        chosen = [(e, data) for e in examples for data in e.data if where(e, data)]
        return _parametrized("example, data", chosen)

    def _parametrized(names, cases):
        params = [pytest.param(*c, id="-".join([c[0].step.function, *c[1:]])) for c in cases]
        return pytest.mark.parametrize(names, params) if params else lambda test: None

    class TestContract:
        @pytest.fixture(autouse=True)
        def _quiet(self):
            with collect_warnings():
                yield

        @each_with_data(lambda example, data: example.r and data in example.same_as_r)
        def test_equals_r(self, example, data):
            train, new = DATA[data]
            untrained = example.recipe(data)
            trained, plain = untrained.prep(), example.start(train).prep()
            baked, step = trained.bake(new), untrained.steps[-1]
            ours = {
                "stream": tv.runif(1),
                "names": baked.columns,
                "roles": trained.summary()["role"],
                "rows": trained.juice().height,
                "new": _touched(baked, plain.bake(new)),
                "train": {
                    name: column.to_frame().head(TRAINING_ROWS_COMPARED).to_series()
                    for name, column in _touched(trained.juice(), plain.juice()).items()
                },
            }
            code = R_CODE.format(
                outcome=example.outcome,
                steps=example.r,
                tidy=str(example.tidy).upper(),
                head=TRAINING_ROWS_COMPARED,
            )
            theirs = r_answer(code, train=train, new=new)
            if example.tidy:
                ours["tidy"] = trained.tidy(id=step.id).drop("id").to_dict()
                ours["untrained"] = untrained.tidy(id=step.id).drop("id").to_dict()
            for part, value in ours.items():
                if step.up_to_sign and part in ("new", "train"):
                    value = _with_signs_of(value, theirs[part])
                expected = theirs[part] or {} if isinstance(value, dict) else theirs[part]
                assert not list(differences(value, expected, TOLERANCES[step.parity], part))

        @each_with_data(lambda e, data: not (e.along_rows or e.random) and data == e.data[-1])
        def test_a_baked_row_never_depends_on_the_others(self, example, data):
            trained, new = example.recipe(data).prep(), DATA[data].new
            alone = [trained.bake(new[row : row + 1]) for row in range(NEW_ROWS)]
            together = trained.applied_to(new, for_prediction=True)

            @settings(max_examples=8)
            @given(st.lists(st.integers(0, NEW_ROWS - 1), min_size=1, max_size=12))
            def holds(rows):
                assert_same(trained.applied_to(new[rows], for_prediction=True), together[rows])
                if trained.steps[-1].rows == "kept":
                    assert_same(trained.bake(new[rows]), pl.concat([alone[row] for row in rows]))

            holds()

        @each_with_data()
        def test_zero_and_one_row_keep_the_columns_and_their_types(self, example, data):
            trained, new = example.recipe(data).prep(), DATA[data].new
            for size in (0, 1):
                baked = trained.applied_to(new[:size], for_prediction=True)
                assert (baked.height, baked.schema) == (size, trained.juice().schema)
            assert trained.bake(new[:0]).schema == trained.juice().schema

        @each()
        def test_a_prediction_needs_no_outcome_and_no_column_order(self, example):
            trained, new = example.recipe().prep(), DATA["clean"].new
            bare = drop_columns(pick(new, reversed(new.columns)), [example.outcome])
            results = []
            for rows in (new, bare):
                tv.set_seed(3)
                results.append(
                    pick(trained.applied_to(rows, for_prediction=True), trained.predictors)
                )
            assert results[0].height == NEW_ROWS
            assert_same(*results)

        @each()
        def test_pickles_prints_and_leaves_its_inputs_alone(self, example):
            data = example.data[-1]
            copies = pickle.dumps(DATA[data])
            untrained = example.recipe(data)
            trained, step = untrained.prep(), untrained.steps[-1]
            copy = pickle.loads(pickle.dumps(trained))
            assert_same(
                _seeded_bake(copy, DATA[data].new), _seeded_bake(trained, DATA[data].new), 0
            )
            for rows, before in zip(DATA[data], pickle.loads(copies), strict=True):
                assert_same(rows, before, 0)
            assert step.title in repr(untrained) and "Trained" not in repr(untrained)
            assert repr(trained).endswith("| Trained")
            for recipe in (untrained, trained):
                assert recipe.tidy(id=step.id).columns[-1] == "id"

        @each(lambda example: example.step.terms)
        def test_an_empty_selection_changes_nothing(self, example):
            recipe, new = example.recipe(), DATA["clean"].new
            empty = _with_last_step(recipe, terms=(tv.starts_with("no such"),)).prep()
            assert empty.tidy(len(recipe.steps)).height == 0
            assert "<none>" in repr(empty)
            if recipe.steps[-1].function != "step_select":
                assert_same(
                    empty.bake(new), replace(recipe, steps=recipe.steps[:-1]).prep().bake(new)
                )

        @each(_names_columns)
        def test_odd_names_give_the_same_values(self, example):
            recipe, (train, new) = example.recipe(), DATA["clean"]
            odd = {name: f"^{name} é.*$" for name in recipe.steps[0].terms}

            def renamed(frame):
                return pl.DataFrame([c.alias(odd.get(c.name, c.name)) for c in frame])

            roles = {odd.get(name, name): held for name, held in recipe.roles.items()}
            twin = _with_last_step(replace(recipe, roles=roles), terms=tuple(odd.values()))
            results = []
            for rec, rows in ((recipe, (train, new)), (twin, map(renamed, (train, new)))):
                tv.set_seed(3)
                first, second = rows
                results.append(rec.prep(first).bake(second).get_columns())
            assert_same(*results)

        @each(lambda example: _names_columns(example) and not example.step.skip)
        def test_a_missing_or_retyped_column_is_named_with_the_step(self, example):
            trained, new = example.recipe().prep(), DATA["clean"].new
            done = trained.state.progress.steps[-1]
            for name in {*done.reads} & {*done.selected} - {example.outcome}:
                retyped = replace_columns(new, [pl.Series(name, [b"?"] * NEW_ROWS)])
                for rows in (drop_columns(new, [name]), retyped):
                    with pytest.raises(tv.DataError) as caught:
                        trained.bake(rows)
                    assert done.step.function in str(caught.value)
                    assert repr(name) in str(caught.value)

        @each(lambda example: example.step.accepts and example.step.terms)
        def test_the_wrong_type_is_named_with_the_step(self, example):
            train = DATA["clean"].train.with_columns(blob=pl.lit(b"?"))
            recipe = _with_last_step(example.add(example.start(train)), terms=("blob",))
            with pytest.raises(tv.DataError, match=rf"{example.step.function}\(\).*'blob' must be"):
                recipe.prep()

        @each()
        def test_a_senseless_argument_is_refused(self, example):
            call = record_of(example.recipe())
            function = getattr(tv, call.name)
            for name, parameter in signature(function).parameters.items():
                if parameter.kind is parameter.KEYWORD_ONLY:
                    with pytest.raises(tv.TidyvalError):
                        function(*call.args, **{**call.kwargs, name: object()}).prep()

        @each()
        def test_one_training_row_or_no_values_works_or_is_refused_clearly(self, example):
            train, new = DATA["clean"]
            for rows in (train[:1], _blank(train)):
                try:
                    baked = example.recipe().prep(rows).applied_to(new, for_prediction=True)
                except tv.TidyvalError as error:
                    assert "(): " in str(error)
                else:
                    assert baked.height == NEW_ROWS

    return TestContract
