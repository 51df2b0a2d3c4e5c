import ast
import subprocess
import sys
from pathlib import Path

import fuzzysent_cli

PACKAGE = Path(fuzzysent_cli.__file__).parent
LAYERS = [
    "errors",
    "lexicons",
    "records",
    "text",
    "features",
    "model",
    "evaluation",
    "training",
    "api",
    "cli",
]
TRAINING_ONLY = {"torch", "gensim", "transformers"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def test_imports_point_down_and_torch_stays_in_training():
    checked = 0
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for package, *inner in imports(path) if not layer.startswith("__") else ():
            checked += 1
            assert package not in TRAINING_ONLY or layer == "training", path
            if package == "fuzzysent_cli" and inner[0] in LAYERS:
                assert LAYERS.index(inner[0]) <= LAYERS.index(layer), (path, inner)
    assert checked > 500


def packages_loaded(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "fuzzysent_cli", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}


def test_a_hybrid_trains_without_torch(tmp_path):
    rows = PACKAGE.parent / "examples/labelled.jsonl"
    loaded = packages_loaded("train", "--recipe", "hybrid", "-o", tmp_path / "m.fsent", rows)
    assert "sklearn" in loaded
    assert "torch" not in loaded


def test_scoring_imports_nothing_heavy():
    loaded = packages_loaded("predict", "--text", "so good 😍")
    assert "onnxruntime" in loaded
    assert not loaded & {*TRAINING_ONLY, "nltk", "sklearn", "scipy", "matplotlib", "rich"}
