"""Workflow sets: many workflows, searched on the same resamples."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from inspect import signature
from itertools import product
from time import perf_counter
from typing import Any, TypeAlias, TypeVar

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError, TidyvalError, alternatives, listing, warn
from tidyval.core.frozen import frozen
from tidyval.parsnip.spec import ModelSpec
from tidyval.random.stream import Stream, seed_or_drawn, use_stream
from tidyval.tuning.annealing import tune_sim_anneal
from tidyval.tuning.bayes import tune_bayes
from tidyval.tuning.grid import fit_resamples, tune_grid
from tidyval.tuning.racing import tune_race_anova
from tidyval.tuning.results import TuneResults
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import WorkflowSetVerbs
from tidyval.workflows.building import add_case_weights, workflow
from tidyval.workflows.bundle import Preprocessor, Workflow

Part = TypeVar("Part")
Named: TypeAlias = Mapping[str, Part] | Sequence[Part]

_SEARCHES: dict[str, Callable[..., TuneResults]] = {
    search.__name__: search
    for search in (tune_grid, fit_resamples, tune_bayes, tune_race_anova, tune_sim_anneal)
}
_OPTIONS = (
    *("resamples", "metrics", "control", "grid", "param_info", "iter", "initial", "objective"),
    "eval_time",
)


@frozen
class Member:
    """A workflow, the options for its search, and the search's results or what stopped it."""

    workflow: Workflow
    options: Mapping[str, Any] = field(default_factory=dict)
    result: TuneResults | None = None
    failure: str | None = None

    @property
    def preproc(self) -> str:
        return _kind(self.workflow.preprocessor)


@frozen
class WorkflowSet(WorkflowSetVerbs):
    """Workflows by id. `set[ids]` keeps some of them, and `a + b` joins two sets."""

    keeps_data = True

    members: Mapping[str, Member]

    @property
    def wflow_id(self) -> list[str]:
        return list(self.members)

    def member(self, id: str) -> Member:
        if id not in self.members:
            raise ArgumentError(
                f"There is no workflow {id!r}. " + alternatives(str(id), self.members)
            )
        return self.members[id]

    def results(self) -> dict[str, TuneResults]:
        """The results of the workflows that did not fail."""
        if waiting := [id for id, m in self.members.items() if not (m.result or m.failure)]:
            raise ArgumentError(f"{listing(waiting)} has no results yet. Call workflow_map().")
        if failed := [id for id, member in self.members.items() if member.failure]:
            warn(f"{listing(failed)} failed, and is left out. Print the set to see why.")
        return {id: member.result for id, member in self.members.items() if member.result}

    def __len__(self) -> int:
        return len(self.members)

    def __getitem__(self, ids: str | Sequence[str]) -> "WorkflowSet":
        return WorkflowSet({id: self.member(id) for id in ([ids] if isinstance(ids, str) else ids)})

    def __add__(self, other: "WorkflowSet") -> "WorkflowSet":
        return _new_set([*self.members.items(), *other.members.items()])

    def __repr__(self) -> str:
        width = max(map(len, self.members), default=0)
        lines = [f"# A workflow set of {len(self)}"]
        for id, member in self.members.items():
            state = f"failed: {member.failure}" if member.failure else "no results"
            if member.result is not None:
                count = member.result.candidates.height
                state = f"{count} candidates" if member.result.parameter_ids else "resampled"
            lines.append(
                f"{id:<{width}}  {member.preproc} + {member.workflow.model.model}()  {state}"
            )
        return "\n".join(lines)


def _new_set(members: Sequence[tuple[str, Member]]) -> WorkflowSet:
    if repeated := [id for id, count in Counter(id for id, _ in members).items() if count > 1]:
        raise ArgumentError(f"Two workflows have the id {listing(repeated)}. Name them apart.")
    if not members:
        raise ArgumentError("A workflow set needs at least one workflow.")
    return WorkflowSet(dict(members))


def _kind(part: object) -> str:
    if isinstance(part, ModelSpec):
        return part.model
    return {"str": "formula", "Variables": "workflow_variables"}.get(type(part).__name__, "recipe")


def _named(parts: Named[Part], argument: str) -> list[tuple[str, Part]]:
    if isinstance(parts, Mapping):
        return list(parts.items())
    if not isinstance(parts, list | tuple):
        raise ArgumentError(f"`{argument}` must be a dict or a list, not {type(parts).__name__}.")
    kinds = [_kind(part) for part in parts]
    names = (f"{kind}_{at}" if kinds.count(kind) > 1 else kind for at, kind in enumerate(kinds, 1))
    return list(zip(names, parts, strict=True))


@verb("workflowsets", formulas="preproc", columns="case_weights")
def workflow_set(
    preproc: Named[Preprocessor],
    models: Named[ModelSpec],
    cross: bool = True,
    case_weights: str | None = None,
) -> WorkflowSet:
    """Make a workflow of every preprocessor with every model, or with `cross=False` of each pair.

    `preproc` holds formulas or recipes, and `models` specifications; each is a dict by name, or a
    list. `case_weights` names a column of weights.

    >>> tv.workflow_set({"one": "mpg ~ wt", "all": "mpg ~ ."}, {"lm": tv.linear_reg()}).wflow_id
    ['one_lm', 'all_lm']
    """
    sides = _named(preproc, "preproc"), _named(models, "models")
    counts = {len(side) for side in sides}
    if check_flag(cross, "cross") or 1 in counts:
        pairs = list(product(*sides))
    elif len(counts) == 1:
        pairs = list(zip(*sides, strict=True))
    else:
        raise ArgumentError("With `cross=False`, give as many preprocessors as models.")
    members = []
    for (first, preprocessor), (second, spec) in pairs:
        made = workflow(preprocessor, spec)
        weighted = made if case_weights is None else add_case_weights(made, case_weights)
        members.append((f"{first}_{second}", Member(weighted)))
    return _new_set(members)


@verb("workflowsets")
def as_workflow_set(**results: TuneResults | Workflow) -> WorkflowSet:
    """Gather results that you already have, or workflows, into a set under these names.

    >>> flow = tv.workflow("mpg ~ wt", tv.linear_reg())
    >>> tv.set_seed(1)
    >>> folds = tv.vfold_cv(tv.data("mtcars"), v=4)
    >>> gathered = tv.as_workflow_set(line=flow.fit_resamples(folds))
    >>> gathered.collect_metrics()["wflow_id"].to_list()
    ['line', 'line']
    """
    members = []
    for id, item in results.items():
        if not isinstance(item, TuneResults | Workflow):
            raise ArgumentError(f"`{id}` must be results or a workflow, not {type(item).__name__}.")
        members.append(
            (
                id,
                Member(item)
                if isinstance(item, Workflow)
                else Member(item.search.workflow, {}, item),
            )
        )
    return _new_set(members)


@verb("workflowsets", options=True)
def option_add(
    x: WorkflowSet, *, id: str | Sequence[str] | None = None, strict: bool = False, **options: Any
) -> WorkflowSet:
    """Set arguments of the search, such as `grid`, for the workflows in `id` or for all.

    With `strict=True`, replacing an option is an error.

    >>> formulas = {"weight": "mpg ~ wt", "gears": "mpg ~ gear"}
    >>> flows = tv.workflow_set(formulas, {"lm": tv.linear_reg()})
    >>> flows = flows.option_add(metrics=tv.metric_set(tv.mae))
    >>> results = flows.workflow_map(resamples=tv.vfold_cv(tv.data("mtcars"), v=4))
    >>> results.collect_metrics()[".metric"].to_list()
    ['mae', 'mae']
    """
    for name in options:
        check_choice(name, "option", _OPTIONS)
    members = dict(x.members)
    for key, member in (x if id is None else x[id]).members.items():
        if check_flag(strict, "strict") and (held := set(options) & set(member.options)):
            raise ArgumentError(
                f"{key!r} already has {listing(sorted(held))}. Use option_remove()."
            )
        members[key] = replace(member, options={**member.options, **options})
    return WorkflowSet(members)


@verb("workflowsets")
def option_remove(x: WorkflowSet, *names: str) -> WorkflowSet:
    """Take these options away from every workflow."""
    dropped = {check_choice(name, "option", _OPTIONS) for name in names}
    return WorkflowSet(
        {
            id: replace(
                member, options={k: v for k, v in member.options.items() if k not in dropped}
            )
            for id, member in x.members.items()
        }
    )


def _run(member: Member, fn: str) -> TuneResults:
    if not member.workflow.tunables():
        shared = {
            k: v
            for k, v in member.options.items()
            if k in ("resamples", "metrics", "eval_time", "control")
        }
        return fit_resamples(member.workflow, **shared)
    search = _SEARCHES[fn]
    if foreign := set(member.options) - set(signature(search).parameters):
        raise ArgumentError(f"{fn}() has no option {listing(sorted(foreign))}. Change `fn`.")
    return search(member.workflow, **member.options)


@verb("workflowsets", options=True)
def workflow_map(
    object: WorkflowSet,
    fn: str = "tune_grid",
    verbose: bool = False,
    seed: int | None = None,
    **options: Any,
) -> WorkflowSet:
    """Run the search `fn` on every workflow, with `options` such as `resamples` and `grid`.

    A workflow with nothing to tune is resampled. Each starts from `seed`, which is drawn from the
    stream by default. One that fails is reported while the others go on, and Ctrl-C keeps the
    results so far.

    `verbose` prints a line for each workflow.

    >>> formulas = {"weight": "mpg ~ wt", "gears": "mpg ~ gear"}
    >>> flows = tv.workflow_set(formulas, {"lm": tv.linear_reg()})
    >>> results = flows.workflow_map(resamples=tv.vfold_cv(tv.data("mtcars"), v=4))
    >>> results.collect_metrics()["wflow_id"].unique(maintain_order=True).to_list()
    ['weight_lm', 'gears_lm']
    """
    check_choice(fn, "fn", _SEARCHES)
    check_flag(verbose, "verbose")
    start = seed_or_drawn(seed, 10**4)
    members = {
        id: Member(m.workflow, m.options) for id, m in option_add(object, **options).members.items()
    }
    errors = []
    for id, member in members.items():
        began = perf_counter()
        try:
            with use_stream(Stream.seeded(start)):
                result = _run(member, fn)
        except TidyvalError as error:
            errors.append(error)
            members[id] = replace(member, failure=str(error))
            continue
        except KeyboardInterrupt:
            warn(f"The set was interrupted at {id!r}. Those before it have their results.")
            break
        members[id] = replace(member, result=result)
        if verbose:
            print(f"{id}: done in {perf_counter() - began:.2g} s")
        if not result.complete:
            break
    if len(errors) == len(members):
        raise errors[0]
    for id, member in members.items():
        if member.failure:
            warn(f"Workflow {id!r} failed: {member.failure}")
    return WorkflowSet(members)
