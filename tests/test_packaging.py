"""What an editable install hides, and a wheel would lack."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCES = sorted((ROOT / "fuzzysent_cli").rglob("*.py"))
CONFIG = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
MODULE_OF = {"scikit-learn": "sklearn", "smart-open": "smart_open"}


def test_every_package_is_listed():
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in SOURCES}
    assert found <= set(CONFIG["tool"]["setuptools"]["packages"])


def test_every_import_is_declared():
    project = CONFIG["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    names = {re.match(r"[\w.-]+", requirement)[0] for group in groups for requirement in group}
    imported = set()
    for node in (node for path in SOURCES for node in ast.walk(ast.parse(path.read_bytes()))):
        if isinstance(node, ast.Import):
            imported.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.partition(".")[0])
    outside = imported - sys.stdlib_module_names - {"fuzzysent_cli"}
    assert "numpy" in outside
    assert outside <= {MODULE_OF.get(name, name) for name in names}
