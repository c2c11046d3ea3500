from importlib import import_module
from pathlib import Path

from tidyval import recipes


def test_every_step_has_an_example_in_the_contract_suite():
    covered = set()
    for path in (Path(__file__).parent / "steps").glob("test_*.py"):
        module = import_module(f"tests.recipes.steps.{path.stem}")
        if hasattr(module, "TestContract"):
            covered |= {example.step.function for example in module.EXAMPLES}
    steps = {name for name in recipes.__all__ if name.startswith(("step_", "check_"))}
    assert steps - covered == set()
