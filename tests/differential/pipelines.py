"""Random pipelines. Each is a short script whose `result` is to be cross-checked."""

import re
from random import Random

import tidyval as tv
from tests.differential import menus
from tests.differential.frames import CLASSES, NOMINAL, NUMERIC, QUIRKS, random_shape
from tidyval.core.names import quote_name
from tidyval.parsnip.engine import ENGINES, Takes
from tidyval.verbs.decorator import VERBS
from tidyval.yardstick.metric import METRICS
from tools.parity.surface import REASONS

_CHOICE = re.compile(r"\[([^][]*\|[^][]*)\]")
_DATED = re.compile(r'"day"|"time"')
_OUTCOMES = {"regression": ("numeric",), "classification": tuple(CLASSES)}
# The pinned R lacks the packages of the models outside parsnip, and R has no gradient descent.
# It lacks earth and lightgbm too, and mgcv needs a formula of its own.
_ENGINES = sorted(
    (model, engine, mode)
    for (model, engine), kind in ENGINES.items()
    for mode in kind.modes
    if mode in _OUTCOMES
    and VERBS[getattr(tv, model)].package == "parsnip"
    and engine not in ("gradient_descent", "sgd", "earth", "lightgbm", "mgcv")
)
_METRICS = {
    kind: sorted(
        metric.name
        for metric in METRICS.values()
        if metric.kind == kind
        and metric.name not in REASONS["own"]
        and not any(metric.name in entry["functions"] for entry in REASONS["absent"])
    )
    for kind in ("numeric", "class", "prob")
}


def _filled(rng, template, shape):
    def chosen(choice):
        return rng.choice(choice[1].split("|")).strip()

    x, z = rng.sample(shape.names(NUMERIC), 2)
    g = rng.choice(shape.names(NOMINAL) or [z])
    columns = {"x": x, "z": z, "g": g}
    every_nominal = "tv.all_nominal_predictors()"
    return _CHOICE.sub(chosen, template).format(
        xs=rng.choice(["tv.all_numeric_predictors()", repr(x)]),
        gs=rng.choice([every_nominal, every_nominal if g == z else repr(g)]),
        **{key: repr(name) for key, name in columns.items()},
        **{f"r_{key}": quote_name(name) for key, name in columns.items()},
    )


def _one_of(rng, templates, shape):
    return _filled(rng, rng.choice(templates), shape)


def _start(shape):
    return [f"train, new = frames({shape})", f"tv.set_seed({shape.seed})"]


def _suits(step, shape, for_model):
    if re.search(r"\{(gs?|r_g)\}", step) and not shape.names(NOMINAL):
        return False
    if _DATED.search(step):
        return not for_model
    return shape.outcome == "numeric" or not re.search(r'step_log\("y"|y - ', step)


def _recipe(rng, shape, count, cleaning=()):
    usable = [step for step in menus.STEPS if _suits(step, shape, bool(cleaning))]
    steps = sorted(rng.sample(usable, count), key=usable.index)
    calls = [_filled(rng, step, shape).replace("(", "(rec, ", 1) for step in (*steps, *cleaning)]
    dates = ["train, new = with_dates(train), with_dates(new)"] * any(map(_DATED.search, steps))
    piped = (f"rec = tv.{call.replace(', )', ')')}" for call in calls)
    return [*dates, 'rec = tv.recipe("y ~ .", train)', *piped]


def _model(rng, engines=_ENGINES, tuned=False, weighted=True):
    """A shape that suits a model, and the line that makes that model."""
    model, engine, mode = rng.choice(engines)
    outcomes = {"logistic_reg": ("two",), "multinom_reg": ("three",)}.get(model, _OUTCOMES[mode])
    weighted &= Takes.WEIGHTS in ENGINES[model, engine].takes
    shape = random_shape(rng, outcomes, [q for q in QUIRKS if weighted or q != "weights"])
    arguments = _filled(rng, menus.MODEL_ARGUMENTS.get(engine, ""), shape)
    if tuned:
        arguments = re.sub(rf"({menus.TUNED[engine][0]})=[^,]+", r"\1=tv.tune()", arguments)
    line = f'spec = tv.{model}(mode="{mode}", engine="{engine}", {arguments})'
    return shape, engine, line.replace(", )", ")")


def _workflow(rng, shape):
    weighing = ['flow = tv.add_case_weights(flow, "w")'] * ("weights" in shape.quirks)
    if rng.random() < 0.25:
        return [f'flow = tv.workflow("y ~ {_one_of(rng, menus.TERMS, shape)}", spec)', *weighing]
    needs = ["missing" in shape.quirks, "unseen" in shape.quirks]
    needs += [needs[0], bool(shape.names(NOMINAL)), True]
    cleaning = [step for step, need in zip(menus.CLEANING, needs, strict=True) if need]
    return [
        *_recipe(rng, shape, rng.randint(0, 2), cleaning),
        "flow = tv.workflow(rec, spec)",
        *weighing,
    ]


def _prediction(rng, shape):
    kind = "" if shape.outcome == "numeric" else rng.choice(["", ', type="prob"'])
    return f"result = tv.predict(fitted, new{kind})"


def _metric_set(rng, shape):
    names = (
        _METRICS["numeric"] if shape.outcome == "numeric" else _METRICS["class"] + _METRICS["prob"]
    )
    chosen = rng.sample(names, rng.randint(1, 3))
    return chosen, f"tv.metric_set({', '.join(f'tv.{name}' for name in chosen)})"


def recipes(rng):
    shape = random_shape(rng)
    lines = [*_start(shape), *_recipe(rng, shape, rng.randint(1, 3))]
    return [*lines, "result = tv.bake(tv.prep(rec), new)"]


def models(rng):
    shape, _, spec = _model(rng, weighted=False)
    fit = f'fitted = tv.fit(spec, "y ~ {_one_of(rng, menus.TERMS, shape)}", train)'
    return [*_start(shape), spec, fit, _prediction(rng, shape)]


def workflows(rng):
    shape, _, spec = _model(rng)
    lines = [*_start(shape), spec, *_workflow(rng, shape), "fitted = tv.fit(flow, train)"]
    return [*lines, _prediction(rng, shape)]


def resamples(rng):
    shape = random_shape(rng, quirks=("missing", "odd names"))
    grouped = f"train = with_groups(train, {shape.seed})"
    return [*_start(shape), grouped, f"result = tv.{_one_of(rng, menus.RESAMPLERS, shape)}"]


def metrics(rng):
    shape = random_shape(rng, quirks=("missing",))
    chosen, scorer = _metric_set(rng, shape)
    options = "[ | , case_weights='w'][ | | , by='group']"
    if shape.outcome == "numeric":
        columns = "'.pred'"
    else:
        levels = CLASSES[shape.outcome]
        if shape.outcome == "two":
            event = rng.choice([0, 1])
            levels, options = [levels[event]], options + ", event_level='second'" * event
        wanted = [f".pred_{level}" for level in levels if set(chosen) & set(_METRICS["prob"])]
        columns = ", ".join([*map(repr, wanted), "estimate='.pred_class'"])
    call = _filled(rng, f"result = scorer(rows, 'y', {columns}{options})", shape)
    return [f"rows = predictions({shape})", f"scorer = {scorer}", call]


def searches(rng):
    tuned = rng.random() < 0.5
    quick = [e for e in _ENGINES if e[1] in menus.TUNED or (not tuned and e[1] in ("lm", "glm"))]
    shape, engine, spec = _model(rng, quick, tuned)
    lines = [*_start(shape), spec, *_workflow(rng, shape)]
    lines += [f"folds = tv.{_one_of(rng, menus.FOLDS, shape)}"]
    lines += [f"scorer = {_metric_set(rng, shape)[1]}"]
    if not tuned:
        return [*lines, "result = tv.fit_resamples(flow, folds, metrics=scorer)"]
    grid = f"pl.DataFrame({dict([menus.TUNED[engine]])})"
    return [*lines, f"result = tv.tune_grid(flow, folds, grid={grid}, metrics=scorer)"]


def trains(rng):
    method = rng.choice([*menus.METHODS])
    outcomes, options = menus.METHODS[method]
    shape = random_shape(rng, outcomes, ("odd names",))
    control = f"control = tv.caret.trainControl({_one_of(rng, menus.CONTROLS, shape)})"
    options = _filled(rng, options + menus.PREPROCESSING, shape)
    call = f'tv.caret.train("y ~ .", data=train, method="{method}", trControl=control{options})'
    return [*_start(shape), control, f"result = {call}"]


def tailors(rng):
    plain = [e for e in _ENGINES if e[1] in ("lm", "glm", "glmnet", "rpart", "kknn")]
    shape, _, spec = _model(rng, plain)
    while shape.outcome not in menus.ADJUSTMENTS:
        shape, _, spec = _model(rng, plain)
    adjustment = _one_of(rng, menus.ADJUSTMENTS[shape.outcome], shape)
    lines = [*_start(shape), spec, *_workflow(rng, shape)]
    lines += [f"flow = tv.add_tailor(flow, tv.tailor().{adjustment})"]
    if rng.random() < 0.7:
        return [*lines, "fitted = tv.fit(flow, train)", _prediction(rng, shape)]
    folds = f"folds = tv.{_one_of(rng, menus.FOLDS, shape)}"
    return [*lines, folds, "result = tv.fit_resamples(flow, folds)"]


# Each kind with its share of a run; the dearer that it is in R, the smaller.
KINDS = {
    "recipe": (recipes, 0.29),
    "model": (models, 0.18),
    "workflow": (workflows, 0.11),
    "resamples": (resamples, 0.12),
    "metrics": (metrics, 0.16),
    "search": (searches, 0.05),
    "caret": (trains, 0.06),
    "tailor": (tailors, 0.03),
}


def pipelines(size, start):
    """The kinds and sources of a run from the seed `start`, mixed so that any part is a sample."""
    drawn = [
        (kind, "\n".join(make(Random(f"{kind} {start} {number}"))))
        for kind, (make, share) in KINDS.items()
        for number in range(round(size * share))
    ]
    Random(start).shuffle(drawn)
    return drawn
