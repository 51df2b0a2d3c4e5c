import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from fuzzysent_cli.cli.app import COMMANDS
from fuzzysent_cli.text.settings import STEPS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def shell(script, folder):
    done = subprocess.run(
        ["bash", "-euc", script], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True, input=""
    )
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shell("".join(blocks(page, "sh")), tmp_path)
    for program in blocks(page, "python"):
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


def test_the_readme_shows_real_output():
    sessions = blocks(ROOT / "README.md", "console")
    assert sessions
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(sessions), re.MULTILINE):
        # The last digits vary with the processor.
        assert re.sub(r"\d+", "0", shell(command, ROOT)) == re.sub(r"\d+", "0", shown)


def test_every_page_command_and_step_is_documented():
    readme, everything = (
        PAGES[0].read_text(encoding="utf-8"),
        "".join(p.read_text(encoding="utf-8") for p in PAGES),
    )
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    assert [name for name in COMMANDS if f"fsent {name}" not in everything] == []
    assert [step for step in STEPS if f"`{step}`" not in everything] == []


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
