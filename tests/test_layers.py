import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
LINT = "from importlinter.cli import lint_imports_command as lint; lint(['--no-cache'])"


def test_an_import_between_siblings_fails_the_linter(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__", "files")
    shutil.copytree(ROOT / "tidyval", tmp_path / "tidyval", ignore=ignored)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    (tmp_path / "tidyval" / "rsample" / "planted.py").write_text("import tidyval.recipes.step\n")
    ran = subprocess.run(
        [sys.executable, "-c", LINT],
        cwd=tmp_path,
        env={**os.environ, "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert ran.returncode == 1
    assert "tidyval.rsample is not allowed to import tidyval.recipes" in ran.stdout
