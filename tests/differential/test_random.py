"""Random pipelines against live R. `make parity` sets TIDYVAL_PIPELINES for a long run."""

import csv
import os
from collections import Counter

import pytest

import tidyval as tv
from tests.differential import menus
from tests.differential.pipelines import pipelines
from tests.differential.verdicts import FAULTS, NOT_PROVEN, outcome_of
from tools.parity.page import LAST_RUN
from tools.parity.surface import REASONS

QUICK_RUN = 24


@pytest.mark.requires_r
def test_random_pipelines_agree_with_r():
    size = int(os.environ.get("TIDYVAL_PIPELINES", QUICK_RUN))
    start = int(os.environ.get("TIDYVAL_PIPELINES_SEED", 1))
    counts, faults = Counter(), []
    for kind, source in pipelines(size, start):
        verdict, note = outcome_of(source)
        counts[kind, verdict] += 1
        if verdict in FAULTS:
            faults.append(f"{source}\n# {verdict}: {note}")
    if size > QUICK_RUN:
        with LAST_RUN.open("w", newline="") as file:
            rows = sorted((*key, count) for key, count in counts.items())
            csv.writer(file, lineterminator="\n").writerows(rows)
    assert not faults, "\n\n".join(faults)
    unproven = sum(count for (_, verdict), count in counts.items() if verdict == NOT_PROVEN)
    assert unproven <= max(0.02 * size, 2)


def test_every_step_that_r_can_replay_is_on_the_menu():
    steps = {name for name in tv.__all__ if name.startswith(("step_", "check_"))}
    absent = {name for entry in REASONS["absent"] for name in entry["functions"]}
    on_menu = {template.partition("(")[0] for template in menus.STEPS}
    assert steps - absent - set(REASONS["own"]) == on_menu
