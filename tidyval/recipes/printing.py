"""How a recipe prints."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from tidyval.recipes.step import Step
from tidyval.recipes.training import Roles, TrainedStep

_MOST_NAMES = 6


def describe(
    roles: Roles,
    steps: Sequence[Step[Any]],
    trained: Sequence[TrainedStep],
    sizes: tuple[int, int] | None,
) -> str:
    counts = Counter(role for held in roles.values() for role in held or ["undeclared role"])
    first = [role for role in ("outcome", "predictor", "case_weights") if role in counts]
    width = max(map(len, counts), default=0) + 1
    lines = ["── Recipe ──", "", "── Inputs", "Number of variables by role"]
    lines += [f"{role + ':':{width}} {counts[role]}" for role in dict.fromkeys([*first, *counts])]
    if sizes is not None:
        lines += ["", "── Training information"]
        lines += [
            f"Training data contained {sizes[0]} data points and "
            f"{sizes[1] or 'no'} incomplete rows."
        ]
    if steps:
        lines += ["", "── Operations"]
    for done in trained:
        lines.append(
            _line(done.step, done.step.affected(done.learned, done.selected)) + " | Trained"
        )
    lines += [_line(step, step.labels()) for step in steps[len(trained) :]]
    return "\n".join(lines)


def _line(step: Step[Any], names: Sequence[str]) -> str:
    shown = ", ".join(names[:_MOST_NAMES]) or "<none>"
    more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
    return f"• {step.title}: {shown}{more}"
