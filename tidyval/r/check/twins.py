"""The pipeline made again in Python, so that a stage is judged on the same input as R had."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from tidyval.core.context import changed_context
from tidyval.r.check.probes import Probe, probes_of
from tidyval.r.check.rerun import aside, rerun
from tidyval.r.script.statement import Statement
from tidyval.verbs.record import record_of


def probes_for(statement: Statement, off: frozenset[str]) -> list[Probe]:
    """The statement's probes, with these corrections switched off."""
    if statement.obstacle is not None:
        return []
    with aside(), changed_context(switched_off=off):
        return list(probes_of(statement.value, statement))


class Twins:
    """Each statement made again from the twins of those that it needs.

    `handed_on` gives the value that later statements get of a statement and its twin's value, and
    `is_changed` says whether a statement would give another result even from the same input.
    """

    def __init__(
        self,
        off: frozenset[str],
        is_changed: Callable[[Statement], bool],
        handed_on: Callable[[Statement, Any], Any] = lambda statement, value: value,
        change: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
    ) -> None:
        self._off, self._is_changed, self._handed_on = off, is_changed, handed_on
        self._change = change
        self._made: dict[Statement, Statement] = {}
        self._probes: dict[Statement, dict[str, Probe]] = {}

    def probe(self, statement: Statement, quantity: str) -> Probe | None:
        if statement not in self._probes:
            probes = probes_for(self._twin(statement), self._off)
            self._probes[statement] = {probe.quantity: probe for probe in probes}
        return self._probes[statement].get(quantity)

    def _twin(self, statement: Statement) -> Statement:
        if statement not in self._made:
            given = {
                need: self._handed_on(need, self._twin(need).value) for need in statement.needs
            }
            swaps = {n.call.serial: value for n, value in given.items() if value is not n.value}
            is_new = statement.obstacle is None and (swaps or self._is_changed(statement))
            needs = [self._twin(need) for need in statement.needs]
            self._made[statement] = (
                replace(made_again(statement, swaps, self._off, self._change), needs=needs)
                if is_new
                else statement
            )
        return self._made[statement]


def made_again(
    statement: Statement,
    swaps: dict[int, Any],
    off: frozenset[str] = frozenset(),
    change: Callable[[pl.DataFrame], pl.DataFrame] | None = None,
) -> Statement:
    known = dict(swaps)
    for call in sorted(statement.calls, key=lambda call: call.serial):
        if call is statement.call or call.form is not None:
            known[call.serial] = rerun(call, known, off, change)
    value = known[statement.call.serial]
    return replace(
        statement, value=value, calls=[*statement.calls[:-1], record_of(value) or statement.call]
    )
