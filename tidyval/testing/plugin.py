"""Loads the pytest plugin for `pytest -p tidyval.testing.plugin`."""

pytest_plugins = ["pytest_tidyval"]
