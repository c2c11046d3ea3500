"""A model specification, and the verbs that change one."""

from collections.abc import Mapping
from dataclasses import field, replace
from typing import Any, NamedTuple

import polars as pl

from tidyval.core.arguments import check_choice, check_flag
from tidyval.core.errors import ArgumentError, argument_alternatives, listing
from tidyval.core.frozen import frozen
from tidyval.core.intake import Data
from tidyval.core.r_packages import install_command
from tidyval.outcomes.outcome import KINDS, Outcome
from tidyval.parsnip.engine import ENGINES, Arguments, Engine, Mode, Takes
from tidyval.verbs.decorator import verb
from tidyval.verbs.methods import ModelSpecVerbs
from tidyval.verbs.placeholders import Tunable, check_tuned, chosen, is_bare_tune, marked, tune
from tidyval.verbs.record import Recorded


class Model(NamedTuple):
    """A kind of model: the name of its function, its title in print, and its modes."""

    name: str
    title: str
    modes: tuple[Mode, ...] = ("classification", "regression")


@frozen
class ModelSpec(ModelSpecVerbs):
    """A model that is described but not yet fitted.

    `args` has every main argument, with None where the engine's default applies. `outside` is an
    engine that does not come from the registry.
    """

    keeps_data = True

    kind: Model
    mode: str
    engine: str
    args: Arguments = field(default_factory=dict)
    eng_args: Arguments = field(default_factory=dict)
    outside: Engine | None = None

    @property
    def model(self) -> str:
        return self.kind.name

    @property
    def outcome_kind(self) -> type[Outcome]:
        return KINDS[self.mode]

    def tunables(self) -> list[Tunable]:
        return [
            Tunable(id, name, "model_spec", self.model, group)
            for group, arguments in (("main", self.args), ("engine", self.eng_args))
            for name, id in marked(arguments).items()
        ]

    def with_values(self, values: Mapping[str, Any]) -> "ModelSpec":
        """Put values, looked up by id, in place of `tune()`."""
        return replace(
            self,
            args={**self.args, **chosen(self.args, values)},
            eng_args={**self.eng_args, **chosen(self.eng_args, values)},
        )

    def implementation(self) -> Engine:
        """The engine that will fit this model."""
        if self.outside is not None:
            return self.outside
        if (self.model, self.engine) not in ENGINES:
            from difflib import get_close_matches

            known = [name for model, name in ENGINES if model == self.model]
            if close := get_close_matches(self.engine, known, n=1, cutoff=0.8):
                raise ArgumentError(
                    f"{self.model}() has no engine {self.engine!r}. Did you mean {close[0]!r}?"
                )
            native = f"Use set_engine() with one of {listing(known)}, or run" if known else "Run"
            raise ArgumentError(
                f"{self.model}() has no native engine {self.engine!r}. {native} R's own with "
                f"set_engine({self.engine!r}, backend='r'), after `{install_command(self.engine)}`."
            )
        return ENGINES[self.model, self.engine]()

    def checked_engine(self) -> Engine:
        """The engine, once it is sure to have the mode and to use every argument."""
        engine = self.implementation()
        if self.mode == "unknown":
            raise ArgumentError(
                f"{self.model}() has no mode yet. Call set_mode() with one of "
                f"{listing(engine.modes)}."
            )
        _check_mode(engine, self.mode)
        for name, value in self.args.items():
            if value is not None and not (
                name in engine.main_arguments or Takes.ANY_ARGUMENT in engine.takes
            ):
                users = [
                    other.name
                    for (model, _), other in ENGINES.items()
                    if model == self.model and name in other.main_arguments
                ]
                remedy = f", or use set_engine() with {listing(users)}" if users else ""
                raise ArgumentError(
                    f"The {engine.name} engine has no use for `{name}`. Remove it{remedy}."
                )
        return engine

    def arguments(self, engine: Engine) -> Arguments:
        """Every argument that the engine is to fit with, its defaults filled in."""
        check_tuned(self.tunables(), "fit the model")
        return {
            **{name: default for name, (_, default) in engine.main_arguments.items()},
            **engine.engine_arguments,
            **{name: value for name, value in self.args.items() if value is not None},
            **self.eng_args,
        }

    def __repr__(self) -> str:
        mode = "unknown mode" if self.mode == "unknown" else self.mode
        parts = [f"{self.kind.title} Model Specification ({mode})"]
        main = {name: value for name, value in self.args.items() if value is not None}
        for heading, values in (("Main", main), ("Engine-Specific", self.eng_args)):
            if values:
                lines = (f"  {name} = {value!r}" for name, value in values.items())
                parts.append("\n".join([f"{heading} Arguments:", *lines]))
        return "\n\n".join([*parts, f"Computational engine: {self.engine}"])


BACKENDS = {"r": "tidyval.r.engine:REngine"}
"""For each `backend` other than "native": its class of engine, which is loaded on first use."""


def new_spec(kind: Model, mode: str, engine: str, /, **args: Any) -> ModelSpec:
    """What a function such as `linear_reg` returns."""
    if not isinstance(engine, str):
        raise ArgumentError(f"`engine` must be a name, not {engine!r}.")
    return ModelSpec(kind, check_choice(mode, "mode", ("unknown", *kind.modes)), engine, args)


def _check_mode(engine: Engine, mode: str) -> None:
    if mode not in ("unknown", *engine.modes):
        raise ArgumentError(
            f"The {engine.name} engine does not do {mode}, only {listing(engine.modes)}."
        )


def _engine_arguments(spec: ModelSpec, given: Arguments) -> Arguments:
    """The arguments under their Python names, once the engine is sure to accept them."""
    if not given:
        return {}
    engine = spec.implementation()
    if Takes.ANY_ARGUMENT in engine.takes:
        return given
    renamed = {
        name.replace(".", "_"): tune(name) if "." in name and is_bare_tune(value) else value
        for name, value in given.items()
    }
    main = {in_r.replace(".", "_"): name for name, (in_r, _) in engine.main_arguments.items()}
    for name in renamed:
        if name in engine.engine_arguments:
            continue
        if name in spec.args or name in main:
            raise ArgumentError(
                f"`{name}` is not an engine argument. "
                f"Give it as {spec.model}({main.get(name, name)}=...)."
            )
        raise ArgumentError(
            f"Neither {spec.model}() nor its {engine.name} engine has an argument `{name}`. "
            + argument_alternatives(name, [*engine.engine_arguments, *engine.main_arguments])
        )
    return renamed


@verb("parsnip", options=True)
def set_engine(
    object: ModelSpec, engine: str | Engine, *, backend: str = "native", **arguments: Any
) -> ModelSpec:
    """Choose the engine that fits a model, with that engine's own arguments.

    Engines keep R's names and run natively; `backend="r"` runs the engine in R instead. An
    argument that the engine does not have is an error. Earlier engine arguments are dropped.

    The help of each model lists its choices of `engine`, and their `arguments`.

    >>> tv.linear_reg(penalty=0.1).set_engine("glmnet", nlambda=50).eng_args
    {'nlambda': 50}
    """
    if not isinstance(engine, str | Engine):
        raise ArgumentError(f"`engine` must be a name, not {engine!r}.")
    if check_choice(backend, "backend", ["native", *BACKENDS]) != "native":
        from pkgutil import resolve_name

        name = engine if isinstance(engine, str) else engine.name
        engine = resolve_name(BACKENDS[backend])(object.kind, name, object.args)
    if isinstance(engine, str):
        spec = replace(object, engine=engine, outside=None)
    else:
        spec = replace(object, engine=engine.name, outside=engine)
    _check_mode(spec.implementation(), spec.mode)
    return replace(spec, eng_args=_engine_arguments(spec, arguments))


@verb("parsnip")
def set_mode(object: ModelSpec, mode: str) -> ModelSpec:
    """Say whether a model is for "regression" or for "classification".

    `mode` is that word.

    >>> tv.decision_tree().set_mode("classification").mode
    'classification'
    """
    return replace(object, mode=check_choice(mode, "mode", object.kind.modes))


def _with_arguments(spec: ModelSpec, given: Arguments) -> ModelSpec:
    main = {name: value for name, value in given.items() if name in spec.args}
    others = {name: value for name, value in given.items() if name not in main}
    return replace(
        spec,
        args={**spec.args, **main},
        eng_args={**spec.eng_args, **_engine_arguments(spec, others)},
    )


@verb("parsnip", options=True)
def set_args(object: ModelSpec, **arguments: Any) -> ModelSpec:
    """Change main or engine arguments, leaving the others as they are.

    >>> tv.decision_tree().set_args(tree_depth=3).args["tree_depth"]
    3
    """
    if not arguments:
        raise ArgumentError("set_args() needs at least one named argument.")
    return _with_arguments(object, arguments)


@verb("parsnip")
def update(
    object: ModelSpec,
    parameters: Data | Mapping[str, Any] | None = None,
    *,
    fresh: bool = False,
    **arguments: Any,
) -> ModelSpec:
    """Change arguments, given by name or as a one-row frame; `fresh` clears all the others."""
    if isinstance(parameters, pl.DataFrame) and parameters.height == 1:
        parameters = parameters.row(0, named=True)
    if not isinstance(parameters, Mapping | None):
        raise ArgumentError("`parameters` must be a dict or a frame with one row.")
    values = {name: value for name, value in (parameters or {}).items() if name != ".config"}
    if check_flag(fresh, "fresh"):
        object = replace(object, args=dict.fromkeys(object.args), eng_args={})
    return _with_arguments(object, {**arguments, **values})


@frozen
class Translation(Recorded):
    """A specification, and the call of the engine that it stands for."""

    spec: ModelSpec
    function: str
    arguments: Arguments

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={value!r}" for name, value in self.arguments.items())
        return f"{self.spec}\n\nModel fit template:\n{self.function}({shown})"


@verb("parsnip")
def translate(x: ModelSpec, engine: str | None = None) -> Translation:
    """Show the engine's own names for a model's arguments, and the defaults that it will use.

    `engine` is by default the model's own.

    >>> tv.linear_reg(penalty=0.1, mixture=0.5).translate("glmnet").arguments["alpha"]
    0.5
    """
    spec = x if engine is None or str(engine) == x.engine else set_engine(x, engine)
    fitter = spec.checked_engine()
    main = dict(fitter.main_arguments.values())
    for name, value in spec.args.items():
        if value is not None:
            main[fitter.main_arguments.get(name, (name,))[0]] = value
    defaults = {**main, **fitter.engine_arguments}
    shown = {name: value for name, value in defaults.items() if value is not None}
    return Translation(spec, fitter.function or fitter.name, {**shown, **spec.eng_args})


@verb("parsnip")
def show_engines(x: str) -> pl.DataFrame:
    """List the native engines of a model, such as "linear_reg", with their modes.

    >>> tv.show_engines("nearest_neighbor").rows()
    [('kknn', 'classification'), ('kknn', 'regression')]
    """
    check_choice(x, "x", sorted({model for model, _ in ENGINES}))
    rows = [
        (name, mode) for (model, name), one in ENGINES.items() if model == x for mode in one.modes
    ]
    return pl.DataFrame(rows, schema=["engine", "mode"], orient="row")
