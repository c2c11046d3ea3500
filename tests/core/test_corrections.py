import ast
from pathlib import Path

import tidyval
from tidyval.core.corrections import (
    TIE,
    collect_corrections,
    corrections,
    differences,
    note_correction,
)
from tools import write_differences


def noted_in_the_source():
    files = Path(tidyval.__file__).parent.rglob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    constants = {
        node.targets[0].id: node.value
        for node in nodes
        if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "").isupper()
    }

    def texts(node):
        if isinstance(node, ast.IfExp):
            return texts(node.body) + texts(node.orelse)
        node = constants.get(getattr(node, "id", None), node)
        return [node.value] if isinstance(node, ast.Constant) else []

    prefixes = {"note_correction": "", "corrects": "", "note_tie": TIE}
    return {
        prefixes[node.func.id] + text
        for node in nodes
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) in prefixes
        for text in texts(node.args[0])
    }


def test_the_registry_holds_exactly_the_corrections_that_code_notes():
    assert noted_in_the_source() == set(corrections())


def test_no_two_entries_share_a_name():
    assert len(corrections()) == sum(entry.name is not None for entry in differences())


def test_the_page_is_that_of_the_registry():
    assert write_differences.PAGE.read_text("utf-8") == write_differences.page()


def test_a_fault_of_some_engines_is_noted_for_those_alone():
    with collect_corrections() as names:
        note_correction("strings are factors to the model", "lm")
        assert names == []
        note_correction("strings are factors to the model", "kernlab")
    assert names == ["strings are factors to the model"]
